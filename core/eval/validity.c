#include "core/eval/validity.h"

#include "core/eval/static-faults.h"
#include "core/graph/error.h"
#include "core/graph/text.h"
#include "core/graph/walk.h"

static gboolean
is_defined (const PlNode *node, gboolean in_function, GError **error)
{
  /* Export adds the imports that a graph which was never an ONNX file lacks. A function has imports of its own. */
  if (node->domain[0] != '\0')
    return in_function || node->graph->model->ir_version == 0 || pl_node_opset (node) > 0
           || pl_fail (error, PL_ERROR_INVALID, "the model does not import the domain %s", node->domain);
  if (pl_definition_find ("", node->op, 0) != NULL || pl_node_function (node) != NULL)
    return TRUE;

  g_autoptr (GPtrArray) names = pl_ops_list ();
  for (guint i = 0; i < names->len; i++)
    names->pdata[i] = (gpointer) ((const PlOp *) names->pdata[i])->name;
  g_autofree char *suggestion = pl_text_suggest (node->op, names);
  return pl_fail (error, PL_ERROR_INVALID, "ONNX has no operator %s%s", node->op, suggestion);
}

/* Exporters write branches that suit only the sizes at which they are taken. */
static gboolean
is_in_branch (const PlNode *node)
{
  while ((node = node->graph->owner) != NULL)
    if (pl_node_operand_role (node, 0) == PL_ROLE_CONDITION)
      return TRUE;
  return FALSE;
}

/* What is beyond a shape rule is no fault of the model's. */
static gboolean
operands_fit (const PlNode *node, GError **error)
{
  g_autoptr (GError) cause = NULL;
  PlType result;

  if (is_in_branch (node) || pl_node_try_shape_rule (node, FALSE, &result, &cause)
      || !g_error_matches (cause, PL_ERROR, PL_ERROR_INVALID))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

static gboolean
is_as_declared (const PlValue *value, const PlType *declared, GError **error)
{
  if (value == NULL || declared == NULL || value->facts.type.elem == PL_SEQUENCE
      || !pl_type_conflicts (declared, &value->facts.type))
    return TRUE;
  g_autofree char *said = pl_type_to_string (declared), *found = pl_type_to_string (&value->facts.type);
  return pl_fail (error, PL_ERROR_INVALID, "%s is declared as %s, and is %s", value->name, said, found);
}

/* The facts in a function's body are those of whichever call was inferred last, so only its form is judged. */
static gboolean
is_valid (const PlNode *node, GError **error)
{
  gboolean in_function = !pl_graph_encloses (node->graph->model->graph, node->graph);

  if (node->kind == PL_NODE_OPERATOR && !is_defined (node, in_function, error))
    return FALSE;
  if ((node->kind == PL_NODE_OPERATOR && in_function && node->domain[0] != '\0') || node->kind == PL_NODE_INPUT)
    return TRUE;
  if (!pl_node_conforms (node, error))
    return FALSE;
  if (in_function)
    return TRUE;
  if (node->kind == PL_NODE_OUTPUT)
    return is_as_declared (node->inputs[0], node->declared, error);
  for (guint i = 0; i < node->n_outputs; i++)
    if (!is_as_declared (node->outputs[i], node->outputs[i] != NULL ? node->outputs[i]->declared : NULL, error))
      return FALSE;
  return operands_fit (node, error);
}

static void
add_problems (GArray *problems, const PlGraph *graph, PlNodeTest passes)
{
  g_autoptr (GPtrArray) nodes = pl_graph_sort_deep (graph);

  for (guint i = 0; i < nodes->len; i++) {
    g_autoptr (GError) error = NULL;
    if (!passes (nodes->pdata[i], &error))
      g_array_append_val (problems, ((PlProblem){ nodes->pdata[i], g_strdup (error->message) }));
  }
}

static void
clear_problem (gpointer problem)
{
  g_free (((PlProblem *) problem)->message);
}

GArray *
pl_model_find_problems (const PlModel *model, PlNodeTest passes)
{
  GArray *problems = g_array_new (FALSE, FALSE, sizeof (PlProblem));
  g_array_set_clear_func (problems, clear_problem);
  add_problems (problems, model->graph, passes);
  for (guint i = 0; i < model->functions->len; i++)
    if (g_array_index (model->functions, PlFunction, i).body != NULL)
      add_problems (problems, g_array_index (model->functions, PlFunction, i).body, passes);
  return problems;
}

static gboolean
is_valid_in_runtime (const PlNode *node, GError **error)
{
  const PlDefinition *definition = pl_node_op (node) != NULL && node->domain[0] == '\0'
                                       ? pl_definition_find ("", node->op, pl_node_opset (node))
                                       : NULL;

  if (definition != NULL && (definition->unofficial || definition->since > pl_node_opset (node)))
    return operands_fit (node, error);
  if (node->kind == PL_NODE_OPERATOR && node->domain[0] != '\0' && pl_node_function (node) == NULL
      && !g_str_has_prefix (node->domain, "com.microsoft") && !pl_text_has_word ("ai.onnx ai.onnx.ml", node->domain))
    return pl_fail (error, PL_ERROR_INVALID, "ONNX Runtime has no operator %s.%s, unless you register it", node->domain,
                    node->op);
  return is_valid (node, error);
}

static GArray *
problems_at_opset (const PlModel *model, PlNodeTest passes, GError **error)
{
  if (model->graph->opset <= PL_NEWEST_OPSET)
    return pl_model_find_problems (model, passes);
  pl_fail (error, PL_ERROR_UNSUPPORTED, "the model has opset %d, and Passlens knows the operators up to opset %d",
           model->graph->opset, PL_NEWEST_OPSET);
  return NULL;
}

GArray *
pl_model_problems (const PlModel *model, GError **error)
{
  return problems_at_opset (model, is_valid, error);
}

GArray *
pl_model_problems_in_runtime (const PlModel *model, GError **error)
{
  return problems_at_opset (model, is_valid_in_runtime, error);
}
