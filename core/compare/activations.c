#include "core/compare/activations-private.h"
#include "core/eval/extremes.h"

#include <math.h>

enum { MOST_CONVERTER_INPUTS = 3, MOST_STEPS = 16 };

typedef struct {
  double scale, zero;
} Quantization;

/* It changes how the numbers of its first input are stored, by constants alone. */
static gboolean
is_converter (const PlNode *node)
{
  const PlOp *op = pl_node_op (node);

  if (op == NULL || node->n_inputs > MOST_CONVERTER_INPUTS || node->n_outputs != 1 || node->outputs[0] == NULL
      || pl_node_input (node, 0) == NULL)
    return FALSE;
  for (guint i = 1; i < node->n_inputs; i++)
    if (node->inputs[i] != NULL && pl_value_content (node->inputs[i]) == NULL)
      return FALSE;
  if (op->traits & PL_OP_DEQUANTIZES && op->cost == NULL && op->family == PL_FAMILY_QUANTIZATION)
    return TRUE;

  PlElem from = node->inputs[0]->facts.type.elem, to = node->outputs[0]->facts.type.elem;
  gboolean casts = node->n_inputs == 1 && op->traits & PL_OP_ELEMENTWISE && pl_elem_is_real (to);
  return pl_elem_is_real (from) && from != to && (casts || (op->family == PL_FAMILY_QUANTIZATION && op->cost == NULL));
}

/* The first of its readers, if all of them are converters. */
static const PlNode *
next_converter (const PlValue *value)
{
  const PlNode *first = NULL;

  PL_FOR_EACH_USE (use, value->uses) {
    if (pl_node_measures (use->node))
      continue;
    if (use->index != 0 || !is_converter (use->node))
      return NULL;
    first = first == NULL || pl_node_precedes (use->node, first) ? use->node : first;
  }
  return first;
}

const PlValue *
pl_activation_origin (const PlValue *value)
{
  for (int i = 0; i < MOST_STEPS && is_converter (value->producer); i++)
    value = value->producer->inputs[0];
  return value;
}

const PlValue *
pl_activation_end (const PlValue *value)
{
  const PlNode *next;
  for (int i = 0; i < MOST_STEPS && (next = next_converter (value)) != NULL; i++)
    value = next->outputs[0];
  return value;
}

/* An operator that reads quantised integers takes their scale and zero point as its next two operands. */
static gboolean
read_quantization (const PlUse *use, Quantization *found)
{
  const PlOp *op = pl_node_op (use->node);
  const PlValue *zero_point = pl_node_input (use->node, use->index + 2);
  const PlTensor *scale = pl_value_content (pl_node_input (use->node, use->index + 1)),
                 *zero = pl_value_content (zero_point);

  if (op == NULL || (op->family != PL_FAMILY_QUANTIZATION && !(op->traits & PL_OP_JUMPS)) || scale == NULL
      || scale->count != 1 || !pl_elem_is_float (scale->type.elem)
      || (zero_point != NULL && (zero == NULL || zero->count != 1 || !pl_elem_is_integer (zero->type.elem))))
    return FALSE;
  *found = (Quantization){ pl_tensor_get (scale, 0), zero != NULL ? pl_tensor_get (zero, 0) : 0 };
  return found->scale > 0;
}

/* A reader such as Reshape or MaxPool passes the integers on to one that knows. */
static gboolean
find_quantization (const PlValue *value, PlElem elem, Quantization *found)
{
  if (!pl_elem_is_integer (elem) || pl_elem_bits (elem) > 16)
    return FALSE;
  for (int i = 0; i < MOST_STEPS && value != NULL; i++) {
    const PlValue *passed = NULL;
    PL_FOR_EACH_USE (use, value->uses) {
      const PlValue *result = pl_node_output (use->node, 0);
      if (read_quantization (use, found))
        return TRUE;
      if (use->index == 0 && result != NULL && result->facts.type.elem == elem)
        passed = result;
    }
    value = passed;
  }
  return FALSE;
}

static PlTensor *
convert (const PlNode *converter, const PlTensor *tensor)
{
  const PlTensor *inputs[MOST_CONVERTER_INPUTS] = { tensor };
  PlTensor *result = NULL;

  for (guint i = 1; i < converter->n_inputs; i++)
    inputs[i] = pl_value_content (converter->inputs[i]);
  return pl_node_evaluate (converter, inputs, &result, NULL, NULL, NULL) ? result : NULL;
}

PlTensor *
pl_activation_read (const PlValue *value, const PlTensor *tensor)
{
  g_autoptr (PlTensor) stored = pl_tensor_ref (tensor);
  Quantization quantization;

  for (const PlValue *end = pl_activation_end (value); stored != NULL && value != end;) {
    const PlNode *converter = next_converter (value);
    g_autoptr (PlTensor) before = stored;
    stored = convert (converter, before);
    value = converter->outputs[0];
  }
  if (stored == NULL || pl_elem_is_float (stored->type.elem))
    return g_steal_pointer (&stored);
  if (!find_quantization (value, stored->type.elem, &quantization))
    return NULL;

  PlType type = stored->type;
  type.elem = PL_F32;
  PlTensor *numbers = pl_tensor_new (&type);
  for (gsize i = 0; numbers != NULL && i < numbers->count; i++)
    pl_tensor_set (numbers, i, (pl_tensor_get (stored, i) - quantization.zero) * quantization.scale);
  return numbers;
}

gboolean
pl_activation_counts (const PlActivation *activation, double number)
{
  return !activation->is_masked || !(number < PL_MASKED_BELOW);
}

PlTensor *
pl_activation_write (const PlValue *value, const PlTensor *tensor, const PlActivation *wanted)
{
  PlElem elem = tensor->type.elem;
  gboolean is_float = pl_elem_is_float (elem);
  Quantization quantization = { 1, 0 };

  if (tensor->count != wanted->numbers->count || (!is_float && !find_quantization (value, elem, &quantization)))
    return pl_tensor_ref (tensor);

  PlTensor *written = pl_tensor_new (&tensor->type);
  for (gsize i = 0; written != NULL && i < written->count; i++) {
    double number = pl_tensor_get (wanted->numbers, i);
    if (!pl_activation_counts (wanted, number))
      number = pl_tensor_get (tensor, i);
    else if (!is_float)
      number = fmin (fmax (rint (number / quantization.scale) + quantization.zero, (double) pl_elem_least (elem)),
                     (double) pl_elem_most (elem));
    pl_tensor_set (written, i, number);
  }
  return written != NULL ? written : pl_tensor_ref (tensor);
}

gsize
pl_axis_order_place (const PlAxisOrder *order, const PlType *second, gsize index)
{
  gsize coordinates[PL_MOST_REORDERED] = { 0 }, place = 0;

  for (int axis = order->rank - 1; axis >= 0; axis--) {
    gsize size = (gsize) second->dims[order->axes[axis]];
    coordinates[order->axes[axis]] = index % size;
    index /= size;
  }
  for (int axis = 0; axis < order->rank; axis++)
    place = place * (gsize) second->dims[axis] + coordinates[axis];
  return order->rank > 0 ? place : index;
}

PlTensor *
pl_axis_order_apply (const PlAxisOrder *order, const PlTensor *first)
{
  PlType type = first->type;

  if (order->rank == 0 || order->rank != type.rank)
    return order->rank == 0 ? pl_tensor_ref (first) : NULL;
  for (int axis = 0; axis < order->rank; axis++)
    type.dims[order->axes[axis]] = first->type.dims[axis];
  PlTensor *second = pl_tensor_new (&type);
  for (gsize i = 0; second != NULL && i < second->count; i++)
    pl_tensor_set (second, pl_axis_order_place (order, &type, i), pl_tensor_get (first, i));
  return second;
}

typedef enum { FROM_INPUTS = 1 << 0, VISITED = 1 << 1 } State;

typedef struct {
  const PlModel *model;
  PlMasks *masks;
  guint8 *states; /* of State, by value id */
  void (*visit) (const PlActivation *activation, gpointer data);
  gpointer data;
} Visitor;

static void
visit_value (Visitor *visitor, const PlValue *value, const PlTensor *tensor, gboolean is_masked)
{
  g_autoptr (PlTensor) numbers = visitor->states[value->id] & VISITED ? NULL : pl_activation_read (value, tensor);

  visitor->states[value->id] |= VISITED;
  if (numbers != NULL && numbers->count > 0)
    visitor->visit (&(PlActivation){ value, numbers, is_masked }, visitor->data);
}

static void
observe (const PlNodeRun *run, gpointer data)
{
  Visitor *visitor = data;
  const PlNode *node = run->node;
  gboolean is_live = pl_node_body (node, 0) != NULL;

  if (!pl_graph_encloses (visitor->model->graph, node->graph))
    return;
  for (guint i = 0; i < node->n_inputs; i++) {
    const PlValue *read = node->inputs[i];
    is_live |= read != NULL
               && (visitor->states[read->id] & FROM_INPUTS
                   || (read->producer->kind == PL_NODE_INPUT && read->producer->tensor == NULL));
  }
  for (guint i = 0; i < node->n_outputs; i++) {
    if (run->results[i] == NULL)
      continue;
    if (pl_elem_is_float (run->results[i]->type.elem)) {
      PlExtremes extremes = pl_tensor_extremes (run->results[i]);
      pl_masks_follow (visitor->masks, run, i, &extremes);
    }
    visitor->states[node->outputs[i]->id] |= is_live ? FROM_INPUTS : 0;
    if (is_live && !is_converter (node))
      visit_value (visitor, node->outputs[i], run->results[i], pl_masks_cover (visitor->masks, node->outputs[i]));
  }
}

gboolean
pl_run_activations (const PlRun *run, void (*visit) (const PlActivation *activation, gpointer data), gpointer data,
                    GError **error)
{
  g_autoptr (PlMasks) masks = pl_masks_new (run->model);
  g_autofree guint8 *states = g_new0 (guint8, run->model->values->len + 1);
  Visitor visitor = { run->model, masks, states, visit, data };

  for (guint i = 0; i < run->inputs->len; i++) {
    const PlNode *input = run->model->graph->inputs->pdata[i];
    if (run->inputs->pdata[i] == NULL || input->tensor != NULL)
      continue;
    PlExtremes extremes = pl_tensor_extremes (run->inputs->pdata[i]);
    visit_value (&visitor, input->outputs[0], run->inputs->pdata[i], pl_extremes_look_masked (&extremes));
  }
  return pl_run_observed (run, observe, &visitor, error);
}
