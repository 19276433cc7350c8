#include "core/eval/extremes.h"

#include <math.h>

typedef enum { BELOW = 1 << 0, ABOVE = 1 << 1, INFINITE = 1 << 2, KNOWN = 1 << 3 } Mask;

struct PlMasks {
  const PlModel *model;
  guint8 *by_value; /* of Mask */
};

PlExtremes
pl_tensor_extremes (const PlTensor *given)
{
  g_autoptr (PlTensor) loaded = pl_tensor_load (given, NULL);
  const PlTensor *tensor = loaded != NULL ? loaded : given;
  PlExtremes found = { INFINITY, -INFINITY, INFINITY };
  const float *floats = tensor->type.elem == PL_F32 ? pl_tensor_data (tensor) : NULL;
  gsize count = pl_elem_is_numeric (tensor->type.elem) ? tensor->count : 0;

  for (gsize i = 0; i < count; i++) {
    double number = floats != NULL ? floats[i] : pl_tensor_get (tensor, i);
    if (!isfinite (number)) {
      *(isnan (number) ? &found.n_nan : number > 0 ? &found.n_above : &found.n_below) += 1;
      continue;
    }
    if (number < found.next_min && number != found.min) {
      found.next_min = MAX (number, found.min);
      found.min = MIN (number, found.min);
    }
    found.max = MAX (number, found.max);
  }
  return found;
}

PlMasks *
pl_masks_new (const PlModel *model)
{
  PlMasks *masks = g_new (PlMasks, 1);
  *masks = (PlMasks){ model, g_new0 (guint8, model->values->len + 1) };
  return masks;
}

void
pl_masks_free (PlMasks *masks)
{
  g_free (masks->by_value);
  g_free (masks);
}

static gboolean
is_two_valued (const PlExtremes *extremes)
{
  return extremes->next_min >= extremes->max;
}

/* The kinds of mask that its numbers reach far enough to be. */
static Mask
reach_of (const PlExtremes *extremes)
{
  return (extremes->n_below > 0 || extremes->min < PL_MASKED_BELOW ? BELOW : 0) | (extremes->n_above > 0 ? ABOVE : 0)
         | (extremes->n_below + extremes->n_above > 0 ? INFINITE : 0);
}

/* For a tensor whose history is not known. */
static Mask
judge_by_looks (const PlExtremes *extremes)
{
  return is_two_valued (extremes) || (extremes->n_below > 0 && extremes->n_above == 0) ? reach_of (extremes) : 0;
}

static Mask
mask_of_operand (PlMasks *masks, const PlValue *value, const PlTensor *tensor)
{
  guint8 *mask = &masks->by_value[value->id];

  if (value->producer->kind == PL_NODE_INPUT || !(*mask & KNOWN)) {
    PlExtremes extremes = pl_tensor_extremes (tensor);
    *mask = KNOWN | judge_by_looks (&extremes);
  }
  return *mask;
}

/* As in Log (mask). */
static gboolean
maps_flags (const PlNodeRun *run)
{
  if (run->node->n_inputs != 1 || !pl_node_has_trait (run->node, PL_OP_ELEMENTWISE))
    return FALSE;
  PlExtremes flags = pl_tensor_extremes (run->inputs[0]);
  return flags.min == 0 && flags.next_min == 1 && flags.max == 1;
}

static Mask
inherit (PlMasks *masks, const PlNodeRun *run, const PlExtremes *result)
{
  const PlNode *node = run->node;
  /* A huge scalar masks where it is chosen or scales a flag, not where it scales or bounds the data. */
  gboolean scalars_mask = is_two_valued (result) || (!pl_node_rounds (node) && result->next_min >= PL_MASKED_BELOW);
  gboolean may_flip = is_two_valued (result) && (result->n_above == 0 || result->n_below == 0);
  gboolean reads_floats = FALSE;
  Mask mask = 0;

  for (guint i = 0; i < node->n_inputs; i++) {
    if (run->inputs[i] == NULL || !pl_elem_is_real (run->inputs[i]->type.elem)
        || pl_node_operand_role (node, i) == PL_ROLE_TYPE)
      continue;
    Mask given = mask_of_operand (masks, node->inputs[i], run->inputs[i]);
    reads_floats = TRUE;
    if (run->inputs[i]->count > 1 || scalars_mask || given & INFINITE)
      mask |= given & INFINITE && may_flip ? given | BELOW | ABOVE : given;
  }
  if (pl_node_has_trait (node, PL_OP_RUNS_BODIES) || pl_node_has_trait (node, PL_OP_ON_SEQUENCE)
      || (!reads_floats && is_two_valued (result)))
    return judge_by_looks (result);
  if (run->multiply_adds >= 0)
    return 0;
  return mask & (BELOW | ABOVE) ? mask | INFINITE : result->n_below > 0 && maps_flags (run) ? BELOW | INFINITE : 0;
}

/* A row that is masked whole makes a Softmax NaN, and exporters follow that with a test that puts it right. */
static gboolean
is_guarded (PlMasks *masks, const PlNodeRun *run, const PlValue *value)
{
  const PlValue *read = pl_node_input (run->node, 0);

  if (read == NULL || !pl_masks_cover (masks, read))
    return FALSE;
  PL_FOR_EACH_USE (use, value->uses) {
    const PlOp *op = pl_node_op (use->node);
    if (op != NULL && op->family == PL_FAMILY_LOGIC && use->node->n_inputs == 1)
      return TRUE;
  }
  return FALSE;
}

static gboolean
explains_infinities (Mask mask, const PlExtremes *extremes)
{
  return (extremes->n_below == 0 || mask & BELOW) && (extremes->n_above == 0 || mask & ABOVE);
}

gboolean
pl_masks_follow (PlMasks *masks, const PlNodeRun *run, guint port, const PlExtremes *result)
{
  const PlValue *value = run->node->outputs[port];

  if (run->node->graph->model != masks->model)
    return TRUE;
  Mask reach = reach_of (result), mask = reach != 0 ? reach & inherit (masks, run, result) : 0;
  masks->by_value[value->id] = KNOWN | (mask & (BELOW | ABOVE) ? mask : 0);
  return explains_infinities (mask, result) && (result->n_nan == 0 || is_guarded (masks, run, value));
}

gboolean
pl_masks_explain_input (const PlExtremes *input)
{
  return input->n_nan == 0 && explains_infinities (judge_by_looks (input), input);
}

gboolean
pl_masks_cover (const PlMasks *masks, const PlValue *value)
{
  return (masks->by_value[value->id] & BELOW) != 0;
}

gboolean
pl_extremes_look_masked (const PlExtremes *input)
{
  return (judge_by_looks (input) & BELOW) != 0;
}
