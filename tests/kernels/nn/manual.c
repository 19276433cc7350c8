/* The table in docs/operators.md is made from the registry. With --update this writes it; otherwise it checks it. */
#include "core/eval/op.h"
#include "tests/support/support.h"

#define MARK "<!-- The table is generated from the registry by ./dev docs. -->\n"

static void
print_row (const PlOp *op, GString *text)
{
  const char *domain = op->domain != NULL ? op->domain : "";
  const PlDefinition *newest = pl_definition_find (domain, op->name, PL_NEWEST_OPSET);
  int since = op->since > 0 ? op->since : pl_definition_find (domain, op->name, 0)->since;

  g_string_append_printf (text, "| %s%s%s%s | %s | ", domain, op->domain != NULL ? "." : "", op->name,
                          op->run == NULL ? " (no kernel)" : "", pl_family_name (op->family));
  if (since > 1)
    g_string_append_printf (text, "%d", since);
  g_string_append (text, " |");
  for (guint i = 0; i < newest->n_operands; i++) {
    const PlParameter *parameter = &newest->operands[i];
    g_string_append_printf (text, " %s%s", parameter->name, parameter->variadic ? "…" : parameter->optional ? "?" : "");
  }
  g_string_append (text, " |");
  for (guint i = 0; i < newest->n_attrs; i++)
    g_string_append_printf (text, " %s", newest->attrs[i].fallback.name);
  g_string_append (text, " |\n");
}

/* The page with all that follows the mark made anew. */
static char *
renew (const char *page)
{
  const char *mark = strstr (page, MARK);
  g_assert_nonnull (mark);

  g_autoptr (GPtrArray) ops = pl_ops_list ();
  GString *text = g_string_new_len (page, mark - page);
  g_string_append (text, MARK
                   "\n| Operator | Family | From opset | Inputs | Attributes |\n| --- | --- | --- | --- | --- |\n");
  for (guint i = 0; i < ops->len; i++)
    if (!g_str_equal (((const PlOp *) ops->pdata[i])->name, PL_OP_FUNCTION_CALL))
      print_row (ops->pdata[i], text);
  return g_string_free (text, FALSE);
}

static void
test_table (gconstpointer updates)
{
  const char *path = test_source ("docs/operators.md");
  g_autofree char *page = NULL;

  g_assert_true (g_file_get_contents (path, &page, NULL, NULL));
  g_autofree char *renewed = renew (page);
  if (updates != NULL)
    g_assert_true (g_file_set_contents (path, renewed, -1, NULL));
  else if (!g_str_equal (page, renewed))
    g_test_fail_printf ("docs/operators.md is out of date: run ./dev docs");
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_data_func ("/operator-table", GINT_TO_POINTER (g_strv_contains ((const char *const *) argv, "--update")),
                        test_table);
  return g_test_run ();
}
