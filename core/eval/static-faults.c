#include "core/eval/static-faults.h"

#include "core/eval/call-private.h"

enum { MOST_STEPS = 8 };

gboolean
pl_node_try_shape_rule (const PlNode *node, gboolean literal, PlType *first, GError **error)
{
  const PlOp *op = pl_node_op (node);
  PlCallSpace space;

  *first = PL_TYPE_UNKNOWN;
  if (op == NULL || op->infer == NULL || (op->traits & PL_OP_RUNS_BODIES))
    return TRUE;

  pl_call_space_init (&space, node, NULL);
  space.call.inference = pl_inference_without_bodies ();
  for (guint i = 0; i < node->n_inputs; i++) {
    const PlValue *value = node->inputs[i];
    if (value == NULL)
      continue;
    space.input_facts[i] = (PlFacts){ value->facts.type, literal ? pl_value_constant (value) : pl_value_content (value),
                                      literal ? NULL : value->facts.sizes };
    space.inputs[i] = &space.input_facts[i];
  }
  gboolean ok = op->infer (&space.call) && space.call.error == NULL;
  if (ok && node->n_outputs > 0)
    *first = space.call.outputs[0].type;
  if (space.call.error != NULL)
    g_propagate_error (error, g_steal_pointer (&space.call.error));
  pl_call_space_clear (&space);
  return ok;
}

/* A window over a known size gives an unknown one only where ONNX's formula and the runtimes disagree. */
static gboolean
has_disputed_window (const PlNode *node)
{
  PlFamily family = pl_node_op (node)->family;
  if ((family != PL_FAMILY_POOLING && family != PL_FAMILY_CONVOLUTION) || pl_node_output (node, 0) == NULL)
    return FALSE;

  const PlType *image = &node->inputs[0]->facts.type, *result = &node->outputs[0]->facts.type;
  for (int i = 2; i < image->rank; i++)
    if (pl_dim_is_number (image->dims[i]) && (i >= result->rank || !pl_dim_is_number (result->dims[i])))
      return TRUE;
  return FALSE;
}

/* Runtimes let a slope widen the result, to which ONNX's inference gives the shape of the data. */
static gboolean
has_widening_slope (const PlNode *node)
{
  if (!pl_node_is (node, "PRelu") || pl_node_output (node, 0) == NULL)
    return FALSE;

  const PlType *data = &node->inputs[0]->facts.type, *result = &node->outputs[0]->facts.type;
  for (int i = 0; data->rank == result->rank && i < data->rank; i++)
    if (data->dims[i] == 1 && result->dims[i] != 1)
      return TRUE;
  return data->rank >= 0 && result->rank > data->rank;
}

gboolean
pl_node_is_misjudged (const PlNode *node)
{
  return pl_node_op (node) != NULL && (has_disputed_window (node) || has_widening_slope (node));
}

/* Before opset 11, ONNX's inference takes the branches of an If to give one shape. */
static gboolean
has_unlike_old_branches (const PlNode *node)
{
  const PlGraph *a = pl_node_body (node, 0), *b = pl_node_body (node, 1);
  if (!pl_node_is (node, "If") || node->graph->opset >= 11 || b == NULL)
    return FALSE;

  for (guint i = 0; i < MIN (a->outputs->len, b->outputs->len); i++)
    if (!pl_type_same_shape (&((const PlNode *) a->outputs->pdata[i])->inputs[0]->facts.type,
                             &((const PlNode *) b->outputs->pdata[i])->inputs[0]->facts.type))
      return TRUE;
  return FALSE;
}

/* Whether `value` comes, by a few steps, from a node to which ONNX gives a shape that runs do not. */
static gboolean
has_disputed_shape (const PlValue *value)
{
  for (int i = 0; i < MOST_STEPS && value != NULL && value->facts.type.rank < 0; i++) {
    g_autoptr (GError) error = NULL;
    PlType type;
    if (!pl_node_try_shape_rule (value->producer, FALSE, &type, &error))
      return g_error_matches (error, PL_ERROR, PL_ERROR_DECLINED);
    value = pl_node_input (value->producer, 0);
  }
  return FALSE;
}

char *
pl_node_static_fault (const PlNode *node)
{
  g_autoptr (GError) error = NULL;
  PlType type;

  if (pl_node_op (node) == NULL)
    return NULL;
  if (!pl_node_try_shape_rule (node, FALSE, &type, &error))
    return g_strdup (error != NULL ? error->message : "its operands do not fit it");
  for (guint i = 0; node->n_inputs > 1 && i < node->n_inputs; i++)
    if (has_disputed_shape (node->inputs[i]))
      return g_strdup ("runtimes disagree on the shape of one operand, which the others may not fit");
  if (has_disputed_window (node))
    return g_strdup ("runtimes disagree on how often its window fits");
  return has_unlike_old_branches (node) ? g_strdup ("its branches give different shapes, which needs opset 11") : NULL;
}
