#include "tests/kernels/harness.h"

#include <math.h>
#include <string.h>

enum { MOST_BYTES = 16 << 20 };

/* Names the last statement if need be, and makes an Output of each of its results. */
static char *
with_outputs (const char *graph)
{
  const char *last = graph;
  int depth = 0;
  for (const char *at = graph; *at != '\0'; at++) {
    depth += *at == '"' && strchr (at + 1, '"') != NULL ? (at = strchr (at + 1, '"'), 0) : (*at == '<') - (*at == '>');
    last = depth == 0 && (*at == ';' || *at == '\n') ? at + 1 : last;
  }

  gsize length = strcspn (last, "=(");
  gboolean named = last[length] == '=';
  g_autofree char *list = named ? g_strndup (last, length) : g_strdup ("result");
  g_auto (GStrv) names = g_strsplit (list, ",", -1);
  GString *text = g_string_new_len (graph, last - graph);
  g_string_append_printf (text, "%s%s", named ? "" : " result = ", last);
  for (guint i = 0; names[i] != NULL; i++)
    if (strcmp (g_strstrip (names[i]), "_") != 0)
      g_string_append_printf (text, "; Output(%s)", names[i]);
  return g_string_free (text, FALSE);
}

static const PlValue *
output_value (const PlModel *model, guint index)
{
  return ((const PlNode *) model->graph->outputs->pdata[index])->inputs[0];
}

static void
print_facts (const PlValue *value, GString *text)
{
  g_autofree char *type = pl_type_to_string (&value->facts.type);
  PlDim sizes[PL_MAX_TRACKED];
  int count =
      value->facts.sizes != NULL || value->facts.tensor != NULL ? pl_value_sizes (value, sizes, PL_MAX_TRACKED) : 0;

  g_string_append_printf (text, "%s%s", text->len > 0 ? "; " : "", type);
  for (int i = 0; i < count; i++) {
    g_string_append (text, i == 0 ? "{" : ", ");
    pl_dim_print (sizes[i], text);
  }
  g_string_append (text, count > 0 ? "}" : "");
}

gboolean
test_tensors_close (const PlTensor *a, const PlTensor *b)
{
  if (!pl_elem_is_float (a->type.elem) || !pl_type_identical (&a->type, &b->type))
    return pl_tensor_equal (a, b);

  double tolerance = a->type.elem == PL_F16 ? 2e-3 : 1e-5;
  for (gsize i = 0; i < a->count; i++) {
    double x = pl_tensor_get (a, i), y = pl_tensor_get (b, i);
    if (x != y && !(isnan (x) && isnan (y)) && !(fabs (x - y) <= tolerance * (0.1 + MIN (fabs (x), fabs (y)))))
      return FALSE;
  }
  return TRUE;
}

/* Whether running the model does as expected; `found` says what it did. */
static gboolean
runs_as_expected (const PlModel *model, const char *expected, GString *found)
{
  static const char *const codes[] = { [PL_ERROR_INVALID] = "invalid: ",
                                       [PL_ERROR_FAULT] = "fault: ",
                                       [PL_ERROR_UNSUPPORTED] = "unsupported: ",
                                       [PL_ERROR_DECLINED] = "declined: " };
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) results = pl_model_run (model, NULL, NULL, &error);

  if (results == NULL) {
    const char *code = codes[error->code];
    g_string_append_printf (found, "%s%s", code, error->message);
    return g_str_has_prefix (expected, code) && strstr (error->message, expected + strlen (code)) != NULL;
  }

  g_auto (GStrv) parts = g_strsplit (expected, ";", -1);
  gboolean right = g_strv_length (parts) == results->len && strchr (expected, ':') == NULL;
  for (guint i = 0; i < results->len; i++) {
    const PlTensor *result = results->pdata[i];
    g_autoptr (PlTensor) wanted = right ? test_tensor (parts[i]) : NULL;
    g_autofree char *type = pl_type_to_string (&result->type),
                    *inferred = pl_type_to_string (&output_value (model, i)->facts.type);
    right = right && test_tensors_close (result, wanted)
            && !pl_type_conflicts (&result->type, &output_value (model, i)->facts.type);
    g_string_append_printf (found, "%s (inferred as %s) ", type, inferred);
    pl_tensor_print (result, 100, found);
    g_string_append (found, "; ");
  }
  return right;
}

PlModel *
test_case_model (const TestCase *test)
{
  g_autofree char *notation = with_outputs (test->graph);
  return test_model (notation);
}

void
test_case_check (const TestCase *test)
{
  g_autoptr (PlModel) model = test_case_model (test);
  g_autoptr (GString) found = g_string_new (NULL);
  gboolean symbolic = model->graph->inputs->len > 0;

  for (guint i = 0; symbolic && i < model->graph->outputs->len; i++)
    print_facts (output_value (model, i), found);
  if (symbolic ? strcmp (found->str, test->expected) != 0 : !runs_as_expected (model, test->expected, found)) {
    g_test_message ("%s\n  expected %s\n  found    %s", test->graph, test->expected, found->str);
    g_test_fail ();
  }
}

typedef struct {
  const TestCase *cases;
  gsize count;
} CaseList;

static void
check_cases (gconstpointer data)
{
  const CaseList *list = data;
  for (gsize i = 0; i < list->count; i++)
    test_case_check (&list->cases[i]);
}

void
test_add_case_list (const char *path, const TestCase *cases, gsize count)
{
  g_test_add_data_func_full (path, g_memdup2 (&(CaseList){ cases, count }, sizeof (CaseList)), check_cases, g_free);
}

typedef struct {
  GRand *random;
  int least, most;
  GHashTable *axes;   /* sizes by interned name */
  GPtrArray *tensors; /* by value id */
} Trial;

static PlDim
real_size (PlDim symbol, gpointer data)
{
  Trial *trial = data;
  gpointer name = (gpointer) pl_dim_symbol_name (symbol);
  guint id, axis;

  if (pl_dim_is_anonymous (symbol, &id, &axis) && trial->tensors->pdata[id] != NULL)
    return ((const PlTensor *) trial->tensors->pdata[id])->type.dims[axis];
  if (name != NULL && g_hash_table_contains (trial->axes, name))
    return *(const PlDim *) g_hash_table_lookup (trial->axes, name);

  PlDim size = g_rand_int_range (trial->random, trial->least, trial->most + 1);
  if (name != NULL)
    g_hash_table_insert (trial->axes, name, g_memdup2 (&size, sizeof size));
  return size;
}

static PlType
real_type (Trial *trial, PlType type)
{
  for (int i = 0; i < type.rank; i++)
    type.dims[i] = pl_dim_substitute (type.dims[i], real_size, trial);
  return type;
}

static PlTensor *
draw_input (Trial *trial, const PlValue *value)
{
  PlType type = real_type (trial, value->facts.type);
  PlTensor *tensor = pl_tensor_new (&type);
  g_assert_nonnull (tensor);
  for (gsize i = 0; i < tensor->count; i++)
    pl_tensor_set (tensor, i,
                   pl_elem_is_float (type.elem) ? g_rand_double_range (trial->random, -2, 2)
                                                : g_rand_boolean (trial->random));
  return tensor;
}

static gboolean
facts_hold (Trial *trial, const PlFacts *facts, const PlTensor *real)
{
  PlType type = real_type (trial, facts->type);
  gboolean hold =
      !pl_type_conflicts (&type, &real->type) && (facts->tensor == NULL || test_tensors_close (facts->tensor, real));

  for (gsize i = 0; hold && facts->sizes != NULL && i < real->count; i++) {
    PlDim size = pl_dim_substitute (pl_tensor_get_int (facts->sizes, i), real_size, trial);
    hold = size == PL_DIM_UNKNOWN || size == pl_tensor_get_int (real, i);
  }
  return hold;
}

/* A result that a kernel would make, but too slowly for a test. */
static gboolean
is_cumbersome (Trial *trial, const PlValue *value)
{
  PlType type = value != NULL ? real_type (trial, value->facts.type) : PL_TYPE_UNKNOWN;
  return pl_type_bytes (&type) > MOST_BYTES && pl_type_bytes (&type) <= PL_MAX_TENSOR_BYTES;
}

static gboolean
run_node (Trial *trial, const PlNode *node)
{
  g_autofree const PlTensor **inputs = g_new0 (const PlTensor *, node->n_inputs);
  g_autofree PlTensor **results = g_new0 (PlTensor *, node->n_outputs + 1);

  for (guint i = 0; i < node->n_inputs; i++)
    inputs[i] = node->inputs[i] != NULL ? trial->tensors->pdata[node->inputs[i]->id] : NULL;
  if (node->kind == PL_NODE_INPUT || node->kind == PL_NODE_CONST)
    results[0] = node->tensor != NULL ? pl_tensor_ref (node->tensor) : draw_input (trial, node->outputs[0]);
  else if (node->kind == PL_NODE_OPERATOR
           && (is_cumbersome (trial, node->outputs[0]) || !pl_node_evaluate (node, inputs, results, NULL, NULL, NULL)))
    return FALSE;

  for (guint i = 0; i < node->n_outputs; i++) {
    const PlValue *value = node->outputs[i];
    if (value == NULL || results[i] == NULL) {
      pl_tensor_unref (results[i]);
      continue;
    }
    trial->tensors->pdata[value->id] = results[i];
    if (!facts_hold (trial, &value->facts, results[i])) {
      g_autoptr (GString) text = g_string_new (NULL);
      print_facts (value, text);
      g_string_append_printf (text, ", and is %s ", pl_type_to_string (&results[i]->type));
      pl_tensor_print (results[i], PL_MAX_TRACKED, text);
      g_error ("%s (%s) was inferred as %s", value->name, node->op, text->str);
    }
  }
  return TRUE;
}

gboolean
test_facts_hold (const PlModel *model, GRand *random, int least, int most)
{
  g_autoptr (GHashTable) axes = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (GPtrArray) tensors = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref);
  g_autoptr (GPtrArray) nodes = pl_graph_sort (model->graph, NULL);
  Trial trial = { random, least, most, axes, tensors };

  g_ptr_array_set_size (tensors, model->values->len);
  for (guint i = 0; i < nodes->len; i++)
    if (!run_node (&trial, nodes->pdata[i]))
      return FALSE;
  return TRUE;
}
