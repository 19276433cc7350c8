#include "core/eval/recipe.h"

#include "core/graph/deferred.h"

/* A result that takes more steps than this stays in memory, which bounds both time and recursion. */
enum { MOST_COST = 16 };

/* One application of an operator, apart from any model. */
typedef struct {
  const char *op, *domain; /* interned */
  int opset;
  guint n_outputs, output;
  GPtrArray *inputs; /* of PlTensor, NULL where omitted */
  GArray *attrs;     /* of PlAttr */
  GPtrArray *memory; /* what those point to */
} Application;

static void
free_application (gpointer data)
{
  Application *application = data;
  g_ptr_array_unref (application->inputs);
  g_array_unref (application->attrs);
  g_ptr_array_unref (application->memory);
  g_free (application);
}

static PlTensor *
apply (gconstpointer data, GError **error)
{
  const Application *application = data;
  guint n_inputs = application->inputs->len, n_outputs = application->n_outputs;
  g_autoptr (PlModel) model = pl_model_new (application->opset);
  g_autoptr (GPtrArray) results = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref);
  g_autofree PlValue **ports = g_new (PlValue *, n_inputs + n_outputs);
  PlValue port = { .name = application->op, .n_uses = 1 };

  for (guint i = 0; i < n_inputs + n_outputs; i++)
    ports[i] = i >= n_inputs || application->inputs->pdata[i] != NULL ? &port : NULL;
  PlNode node = { .graph = model->graph,
                  .name = "folded",
                  .op = application->op,
                  .domain = application->domain,
                  .n_inputs = n_inputs,
                  .inputs = ports,
                  .n_outputs = n_outputs,
                  .outputs = ports + n_inputs,
                  .n_attrs = application->attrs->len,
                  .attrs = (const PlAttr *) application->attrs->data };
  g_ptr_array_set_size (results, (gint) n_outputs);
  pl_node_evaluate (&node, (const PlTensor *const *) application->inputs->pdata, (PlTensor **) results->pdata, NULL,
                    NULL, error);
  return g_steal_pointer (&results->pdata[application->output]);
}

static gconstpointer
keep (Application *application, gpointer memory)
{
  g_ptr_array_add (application->memory, memory);
  return memory;
}

static PlRecipe
describe (const PlNode *node, const PlTensor *const *inputs, guint output, guint cost)
{
  Application *application = g_new (Application, 1);

  *application = (Application){ node->op,
                                node->domain,
                                node->graph->opset,
                                node->n_outputs,
                                output,
                                g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref),
                                g_array_new (FALSE, FALSE, sizeof (PlAttr)),
                                g_ptr_array_new_with_free_func (g_free) };
  for (guint i = 0; i < node->n_inputs; i++)
    g_ptr_array_add (application->inputs, inputs[i] != NULL ? pl_tensor_ref (inputs[i]) : NULL);
  for (guint i = 0; i < node->n_attrs; i++) {
    PlAttr attr = node->attrs[i];
    attr.name = keep (application, g_strdup (attr.name));
    attr.extra = NULL;
    if (attr.kind == PL_ATTR_STRING)
      attr.s = keep (application, g_strdup (attr.s));
    else if (attr.kind == PL_ATTR_INTS)
      attr.ints = keep (application, g_memdup2 (attr.ints, attr.count * sizeof (gint64)));
    else if (attr.kind == PL_ATTR_FLOATS)
      attr.floats = keep (application, g_memdup2 (attr.floats, attr.count * sizeof (float)));
    g_array_append_val (application->attrs, attr);
  }
  return (PlRecipe){ apply, application, free_application, cost };
}

static gboolean
is_self_contained (const PlNode *node)
{
  for (guint i = 0; i < node->n_attrs; i++) {
    PlAttrKind kind = node->attrs[i].kind;
    if (node->attrs[i].reference != NULL
        || (kind != PL_ATTR_INT && kind != PL_ATTR_FLOAT && kind != PL_ATTR_STRING && kind != PL_ATTR_INTS
            && kind != PL_ATTR_FLOATS))
      return FALSE;
  }
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] == NULL)
      return FALSE;
  return *node->domain == '\0' && pl_node_function (node) == NULL;
}

/* 0 if the node's results are not to be recipes. */
static guint
cost_of (const PlNode *node, const PlTensor *const *inputs)
{
  gboolean reads_deferred = FALSE;
  guint cost = node->n_outputs;

  for (guint i = 0; i < node->n_inputs; i++) {
    reads_deferred |= inputs[i] != NULL && inputs[i]->raw == NULL;
    cost += inputs[i] != NULL ? pl_tensor_recipe_cost (inputs[i]) : 0;
  }
  return reads_deferred && cost <= MOST_COST && is_self_contained (node) ? cost : 0;
}

void
pl_node_defer_results (const PlNode *node, const PlTensor *const *inputs, PlTensor **results)
{
  guint cost = cost_of (node, inputs);

  for (guint i = 0; cost > 0 && i < node->n_outputs; i++) {
    if (results[i] == NULL || results[i]->raw == NULL || results[i]->size < pl_smallest_deferred ()
        || !pl_elem_is_numeric (results[i]->type.elem))
      continue;
    g_autoptr (PlTensor) result = results[i];
    PlRecipe recipe = describe (node, inputs, i, cost);
    results[i] = pl_tensor_new_recipe (result, &recipe);
  }
}

PlTensor *
pl_node_defer_permutation (const PlNode *node, const PlTensor *input, const gint64 *order)
{
  guint cost = node->n_inputs == 1 && node->n_outputs == 1 ? cost_of (node, &input) : 0;
  if (cost == 0 || !pl_elem_is_plain (input->type.elem))
    return NULL;

  PlRecipe recipe = describe (node, &input, 0, cost);
  return pl_tensor_new_permuted (input, order, &recipe);
}
