/* A set of rules, and what its two readers share. */
#include "core/rewrite/pattern-private.h"

#include "core/formats/json-private.h"
#include "core/formats/json.h"
#include "core/formats/notation.h"
#include "core/formats/source-private.h"
#include "core/graph/text.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static void
clear_pattern (gpointer pattern)
{
  g_array_unref (((PlPattern *) pattern)->variables);
}

static void
free_rule (gpointer data)
{
  PlRule *rule = data;
  g_array_unref (rule->patterns);
  g_array_unref (rule->reasons);
  g_free (rule);
}

PlRules *
pl_rules_new (void)
{
  PlRules rules = { g_ptr_array_new_with_free_func (free_rule), g_ptr_array_new (), pl_model_new (0) };
  return g_memdup2 (&rules, sizeof rules);
}

void
pl_rules_free (PlRules *rules)
{
  g_ptr_array_unref (rules->passes);
  g_ptr_array_unref (rules->rules);
  pl_model_free (rules->store);
  g_free (rules);
}

const GPtrArray *
pl_rules_passes (const PlRules *rules)
{
  return rules->passes;
}

PlRule *
pl_rules_add (PlRules *rules)
{
  PlRule *rule = g_new (PlRule, 1);

  *rule = (PlRule){ { .summary = "a rule of your own",
                      .reads_opaque = TRUE,
                      .pipeline = PL_PIPELINE_DEFAULT,
                      .rewrite = pl_rule_rewrite,
                      .data = rule,
                      .rounds = TRUE },
                    .is_builtin = rules->are_builtin,
                    .patterns = g_array_new (FALSE, FALSE, sizeof (PlPattern)),
                    .reasons = g_array_new (TRUE, FALSE, sizeof (PlReason)) };
  g_array_set_clear_func (rule->patterns, clear_pattern);
  g_ptr_array_add (rules->rules, rule);
  return rule;
}

const PlRule *
pl_pass_rule (const PlPass *pass)
{
  return pass->rewrite == pl_rule_rewrite ? pass->data : NULL;
}

gboolean
pl_rule_set_name (PlRule *rule, const char *name, GError **error)
{
  rule->pass.name = name;
  if (*name == '\0' || strcspn (name, " \t\n,:@()") < strlen (name))
    return pl_fail (error, PL_ERROR_INVALID, "its name must fit in --passes: no spaces, and none of , : @ ( )");
  return !pl_text_has_word ("default kernels none", name)
         || pl_fail (error, PL_ERROR_INVALID, "a pipeline has that name");
}

PlPattern *
pl_rule_add_pattern (PlRule *rule)
{
  PlPattern pattern = { g_array_new (FALSE, FALSE, sizeof (PlVariable)) };
  g_array_append_val (rule->patterns, pattern);
  return &g_array_index (rule->patterns, PlPattern, rule->patterns->len - 1);
}

int
pl_pattern_add_variable (PlPattern *pattern, PlVariable variable)
{
  return (int) g_array_append_val (pattern->variables, variable)->len - 1;
}

PlTerm *
pl_term_new (PlModel *store, PlTerm term)
{
  term.weight = 1;
  for (guint i = 0; i < term.n_operands; i++)
    term.weight += term.operands[i]->weight;
  term.operands = pl_model_copy_memory (store, term.operands, term.n_operands * sizeof (PlTerm *));
  term.attrs = pl_model_copy_memory (store, term.attrs, term.n_attrs * sizeof (PlTermAttr));
  return pl_model_copy_memory (store, &term, sizeof term);
}

const PlTerm *
pl_term_resolve (const PlPattern *pattern, const PlTerm *term)
{
  while (term->kind == PL_TERM_NAME && pl_pattern_variable (pattern, term->slot)->definition != NULL)
    term = pl_pattern_variable (pattern, term->slot)->definition;
  return term;
}

gboolean
pl_term_is_expression (const PlPattern *pattern, const PlTerm *term)
{
  PlTermKind kind = pl_term_resolve (pattern, term)->kind;
  return kind == PL_TERM_LITERAL || kind == PL_TERM_LIST || kind == PL_TERM_CALL;
}

/* A slip of the keyboard would otherwise be an opaque operator that never matches. */
static gboolean
check_unknown_operator (const char *op, GError **error)
{
  g_autoptr (GPtrArray) names = pl_ops_list ();

  for (guint i = 0; i < names->len; i++)
    names->pdata[i] = (gpointer) ((const PlOp *) names->pdata[i])->name;
  g_ptr_array_add (names, "Input");
  g_ptr_array_add (names, "Const");
  g_autofree char *suggestion = pl_text_suggest (op, names);
  return *suggestion == '\0'
         || pl_fail (error, PL_ERROR_INVALID, "the operator %s is unknown%s If it is meant, give its domain, ai.onnx",
                     op, suggestion);
}

static gboolean
has_argument (const PlTerm *term, const char *name)
{
  PL_FOR_EACH_VERSION (definition, term->domain, term->op)
    if (pl_definition_attr (definition, name) != NULL || pl_definition_find_operand (definition, name) > 0)
      return TRUE;
  return FALSE;
}

/* Operands at the end may be given by name instead. */
static gboolean
takes_operands (const PlTerm *term)
{
  for (guint i = 0; i < term->n_operands; i++)
    if (term->operands[i]->variadic)
      return TRUE;
  PL_FOR_EACH_VERSION (definition, term->domain, term->op) {
    int count = (int) term->n_operands;
    for (guint i = 0; i < term->n_attrs; i++)
      count = MAX (count, pl_definition_find_operand (definition, term->attrs[i].name) + 1);
    if (pl_definition_takes (definition, count))
      return TRUE;
  }
  return FALSE;
}

gboolean
pl_term_check_operator (const PlTerm *term, gboolean is_meant, GError **error)
{
  if (pl_definition_find (term->domain, term->op, 0) == NULL)
    return is_meant || check_unknown_operator (term->op, error);
  for (guint i = 0; i < term->n_attrs; i++)
    if (!has_argument (term, term->attrs[i].name))
      return pl_fail (error, PL_ERROR_INVALID, "%s has no attribute %s", term->op, term->attrs[i].name);
  return takes_operands (term)
         || pl_fail (error, PL_ERROR_INVALID, "%s does not take %u input%s", term->op, term->n_operands,
                     term->n_operands == 1 ? "" : "s");
}

PlRules *
pl_rules_parse (const char *text, GError **error)
{
  g_autoptr (PlRules) rules = pl_rules_new ();
  return pl_rules_read_notation (rules, text, error) ? g_steal_pointer (&rules) : NULL;
}

PlRules *
pl_rules_parse_builtin (const char *text, GError **error)
{
  g_autoptr (PlRules) rules = pl_rules_new ();
  rules->are_builtin = true;
  return pl_rules_read_notation (rules, text, error) ? g_steal_pointer (&rules) : NULL;
}

static PlRules *
read_source (GBytes *source, GError **error)
{
  PlSlice slice = pl_slice_of_bytes (source);
  g_autofree char *copy = g_strndup (slice.len > 0 ? (const char *) slice.data : "", slice.len);
  char *text = g_str_has_prefix (copy, BYTE_ORDER_MARK) ? copy + strlen (BYTE_ORDER_MARK) : copy;
  /* JSON with something before it is better explained by its own reader. */
  gboolean is_json = text[strspn (text, " \t\r\n")] == '{' || strstr (text, "\"format\":") != NULL;

  if (!is_json) {
    g_autofree char *plain = pl_notation_decode (slice.len > 0 ? slice.data : (gconstpointer) "", slice.len, error);
    return plain != NULL ? pl_rules_parse (plain, error) : NULL;
  }

  g_autoptr (cJSON) root = pl_json_parse (slice, error);
  g_autoptr (PlRules) rules = pl_rules_new ();
  return root != NULL && pl_rules_read_json (rules, root, error) ? g_steal_pointer (&rules) : NULL;
}

PlRules *
pl_rules_read (const char *path, const PlOptions *options, GError **error)
{
  GBytes *held =
      options != NULL && options->held_rules != NULL ? g_hash_table_lookup (options->held_rules, path) : NULL;
  g_autoptr (GBytes) source = held != NULL ? g_bytes_ref (held) : pl_source_read (path, NULL, error);
  PlRules *rules = source != NULL ? read_source (source, error) : NULL;

  if (rules == NULL)
    g_prefix_error (error, "%s: ", path);
  return rules;
}

void
pl_options_hold_rules (PlOptions *options)
{
  g_clear_pointer (&options->held_rules, g_hash_table_unref);
  options->held_rules = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_bytes_unref);
  for (char **path = options->rules; path != NULL && *path != NULL; path++) {
    GBytes *source = pl_source_read (*path, NULL, NULL);
    if (source != NULL)
      g_hash_table_insert (options->held_rules, g_strdup (*path), source);
  }
}
