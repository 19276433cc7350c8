/* Follows an input's elements through the graph, to the operands whose roles say what they mean. */
#include "core/eval/usage-private.h"

#include "core/eval/call.h"

#include <math.h>

enum { MOST_VISITS = 2000, LEAST_PENALTY = 1000 };

/* A value whose elements come from the input. Where `scale` is not NaN, they are scale * input + offset. */
typedef struct {
  const PlValue *value;
  double scale, offset;
  gboolean is_summed;
} Flow;

typedef struct {
  PlUsage usage;
  PlRelations *relations;
  gboolean is_float;
  gboolean masks, computes; /* whether a use treats it as a mask, and whether one treats it as numbers */
  GArray *flows;            /* of Flow */
  GHashTable *seen;
} Study;

static void
add_hint (PlHints *hints, PlDim hint)
{
  for (guint i = 0; i < hints->count; i++)
    if (hints->items[i] == hint)
      return;
  if (hints->count < PL_MOST_HINTS)
    hints->items[hints->count++] = hint;
}

static void
follow (Study *study, Flow flow, const PlValue *value)
{
  flow.value = value;
  if (value != NULL && g_hash_table_add (study->seen, (gpointer) value))
    g_array_append_val (study->flows, flow);
}

static gboolean
is_whole (double number)
{
  return fabs (number) < 1e15 && number == floor (number);
}

/* The elements of `flow` stay below `limit`. */
static void
add_bound (Study *study, const Flow *flow, PlDim limit)
{
  if (!(flow->scale >= 1) || !is_whole (flow->scale) || !is_whole (flow->offset))
    return;
  PlHints *bounds = &study->usage.bounds;
  PlDim bound = pl_dim_div_up (pl_dim_sub (limit, (PlDim) flow->offset), (PlDim) flow->scale);

  study->usage.least = MAX (study->usage.least, (gint64) ceil (-flow->offset / flow->scale));
  for (guint i = 0; i < bounds->count; i++)
    if (pl_dim_is_number (bound) && pl_dim_is_number (bounds->items[i]))
      bound = bounds->items[i] = MIN (bounds->items[i], bound);
  add_hint (bounds, bound);
}

static void
note_limit (Study *study, const Flow *flow, const PlUse *use, gboolean is_length)
{
  PlUsage *usage = &study->usage;
  PlLimit limit = { PL_DIM_UNKNOWN };

  pl_node_operand_limit (use->node, use->index, 0, &limit);
  if (flow->is_summed) {
    /* What is counted to give a length or a position marks the tokens. */
    study->masks = TRUE;
    usage->is_full |= limit.is_exact;
  } else if (limit.is_exact && flow->scale == 1 && is_whole (flow->offset)) {
    add_hint (&usage->exact, pl_dim_sub (limit.size, (PlDim) flow->offset));
  } else if (!limit.is_coordinate) {
    usage->is_length |= is_length;
    add_bound (study, flow, pl_dim_add (limit.size, is_length));
  } else {
    const PlType *type = &flow->value->facts.type;
    gboolean is_direct = flow == &g_array_index (study->flows, Flow, 0) && usage->coordinates.count == 0;
    PlDim width = type->rank > 0 && pl_dim_is_number (type->dims[type->rank - 1]) ? type->dims[type->rank - 1] : 1;
    is_direct &= width <= PL_MOST_HINTS;
    for (int i = 0; i < MIN (width, PL_MAX_RANK) && pl_node_operand_limit (use->node, use->index, i, &limit); i++) {
      if (is_direct)
        usage->coordinates.items[usage->coordinates.count++] = limit.size;
      else
        add_bound (study, flow, limit.size);
    }
  }
}

static const PlTensor *
scalar_of (const PlValue *value)
{
  const PlTensor *tensor = pl_value_content (value);
  return tensor != NULL && tensor->count == 1 && pl_elem_is_plain (tensor->type.elem) ? tensor : NULL;
}

/* Runs an element-wise operator on a few numbers to see if it is linear in this operand. Other operands that are not
 * one constant count as 0, which is the usual start of a range. */
static void
probe (const PlUse *use, Flow *flow)
{
  const PlNode *node = use->node;
  const double points[] = { 0, 1, 100, pl_elem_is_signed (flow->value->facts.type.elem) ? -100 : 2 };
  g_autoptr (GPtrArray) operands = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref);
  g_autoptr (PlTensor) result = NULL;
  gboolean is_linear = node->n_outputs == 1 && node->n_inputs <= PL_WIDE;

  for (guint i = 0; is_linear && i < node->n_inputs; i++) {
    const PlValue *value = node->inputs[i];
    const PlTensor *scalar = scalar_of (value);
    PlTensor *operand =
        value == NULL
            ? NULL
            : pl_tensor_new (&(PlType){ value->facts.type.elem, value == flow->value, { G_N_ELEMENTS (points) } });
    for (gsize n = 0; operand != NULL && n < operand->count; n++)
      pl_tensor_set (operand, n, value == flow->value ? points[n] : scalar != NULL ? pl_tensor_get (scalar, 0) : 0);
    is_linear = operand != NULL || value == NULL;
    g_ptr_array_add (operands, operand);
  }
  is_linear = is_linear && pl_node_evaluate (node, (const PlTensor *const *) operands->pdata, &result, NULL, NULL, NULL)
              && result != NULL && result->count == G_N_ELEMENTS (points) && pl_elem_is_plain (result->type.elem);

  double offset = is_linear ? pl_tensor_get (result, 0) : 0, scale = is_linear ? pl_tensor_get (result, 1) - offset : 0;
  /* A mask's penalty overflows on anything but 0 and 1. */
  for (gsize n = 2; is_linear && fabs (scale) < LEAST_PENALTY && n < result->count; n++)
    is_linear = pl_tensor_get (result, n) == scale * points[n] + offset;
  flow->scale *= is_linear && scale != 0 ? scale : NAN;
  flow->offset = scale * flow->offset + offset;
}

/* An element-wise operator with a bool result: a comparison, or a conversion. */
static void
note_test (Study *study, const Flow *flow, const PlUse *use)
{
  const PlNode *node = use->node;
  const PlValue *other = node->n_inputs == 2 ? node->inputs[1 - use->index] : NULL;
  const PlTensor *scalar = scalar_of (other);
  gboolean converts = pl_node_op (node)->family == PL_FAMILY_MOVEMENT;
  double constant = converts ? 0 : scalar != NULL ? pl_tensor_get (scalar, 0) : NAN;
  double point = (constant - flow->offset) / flow->scale;

  if (flow->is_summed)
    return;
  if (converts && (point == 0 || point == 1))
    study->masks = TRUE;
  else if (study->is_float)
    study->computes = TRUE;
  else if (is_whole (point))
    add_hint (&study->usage.favourites, (PlDim) point);
  else if (other != NULL && scalar == NULL && !isnan (flow->scale)) {
    /* Places are compared with a length, or with the place of a token. */
    PlDim last = pl_relations_last (study->relations, other);
    if (last == PL_DIM_UNKNOWN || pl_value_content (other) != NULL)
      return;
    study->usage.is_position = TRUE;
    add_bound (study, flow, pl_dim_add (last, 1));
  }
}

static void
note_data (Study *study, Flow flow, const PlUse *use)
{
  const PlNode *node = use->node;
  const PlOp *op = pl_node_op (node);
  const PlValue *result = pl_node_output (node, 0);
  const PlFunction *function = pl_node_function (node);
  gboolean reduces = op != NULL && op->family == PL_FAMILY_REDUCTION && !(op->traits & PL_OP_JUMPS);

  if (function != NULL && function->body != NULL && use->index < function->body->inputs->len) {
    follow (study, flow, ((const PlNode *) function->body->inputs->pdata[use->index])->outputs[0]);
    study->computes = TRUE;
  } else if (op == NULL || result == NULL) {
    study->computes = TRUE;
  } else if (((op->moves >> MIN (use->index, 31)) & 1) || (op->traits & PL_OP_RESHAPES)
             || (reduces && !pl_node_rounds (node))) {
    for (guint i = 0; i < node->n_outputs; i++)
      follow (study, flow, node->outputs[i]);
  } else if (reduces && !study->is_float) {
    follow (study, (Flow){ .scale = NAN, .is_summed = TRUE }, result);
  } else if (!(op->traits & PL_OP_ELEMENTWISE)) {
    study->computes |= !flow.is_summed;
  } else if (result->facts.type.elem == PL_BOOL) {
    note_test (study, &flow, use);
  } else if (pl_node_operand_role (node, 0) == PL_ROLE_CONDITION) {
    follow (study, flow, result);
  } else {
    if (!isnan (flow.scale))
      probe (use, &flow);
    /* 1 - mask, and for floats, which could be any fraction, that times a penalty. */
    if (flow.scale == -flow.offset && (study->is_float ? fabs (flow.scale) >= LEAST_PENALTY : flow.scale <= -1))
      study->masks = TRUE;
    else if (study->is_float && isnan (flow.scale))
      study->computes = TRUE;
    else if (!isnan (flow.scale) || !pl_elem_is_float (result->facts.type.elem) || study->flows->len < PL_MOST_HINTS)
      follow (study, flow, result);
  }
}

static void
note_use (Study *study, const Flow *flow, const PlUse *use)
{
  PlUsage *usage = &study->usage;
  const PlValue *data = pl_node_input (use->node, 0);
  PlRole role = pl_node_operand_role (use->node, use->index);

  switch (role) {
  case PL_ROLE_INDEX:
  case PL_ROLE_LENGTH:
    if (!study->is_float || flow->scale == 1)
      note_limit (study, flow, use, role == PL_ROLE_LENGTH);
    break;
  case PL_ROLE_SIZE:
    study->masks |= flow->is_summed;
    usage->is_size |= !flow->is_summed;
    if (pl_node_has_trait (use->node, PL_OP_RESHAPES) && flow == &g_array_index (study->flows, Flow, 0))
      usage->shape_like = data;
    break;
  case PL_ROLE_AXIS: usage->rank = data != NULL ? MAX (data->facts.type.rank, 1) : 1; break;
  case PL_ROLE_CONDITION: study->masks |= !study->is_float; break;
  case PL_ROLE_THRESHOLD: usage->is_threshold = TRUE; break;
  case PL_ROLE_DIVISOR:
    usage->is_divisor |= !flow->is_summed && !study->is_float;
    study->computes = TRUE;
    break;
  case PL_ROLE_TYPE: break;
  default: note_data (study, *flow, use);
  }
}

/* Whether all that it is compared with is 0 or 1. */
static gboolean
is_flag (const PlHints *favourites)
{
  for (guint i = 0; i < favourites->count; i++)
    if (favourites->items[i] != 0 && favourites->items[i] != 1)
      return FALSE;
  return favourites->count > 0;
}

PlUsage
pl_usage_of (const PlNode *input, PlRelations *relations)
{
  PlElem elem = input->outputs[0]->facts.type.elem;
  g_autoptr (GArray) flows = g_array_new (FALSE, FALSE, sizeof (Flow));
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  Study study = { .relations = relations, .is_float = pl_elem_is_float (elem), .flows = flows, .seen = seen };

  if (study.is_float || pl_elem_is_integer (elem))
    follow (&study, (Flow){ .scale = 1 }, input->outputs[0]);
  for (guint i = 0; i < MIN (flows->len, MOST_VISITS); i++) {
    PL_FOR_EACH_USE (use, g_array_index (flows, Flow, i).value->uses)
      note_use (&study, &g_array_index (flows, Flow, i), use);
  }

  PlUsage usage = study.usage;
  gboolean counts = usage.bounds.count > 0 || usage.coordinates.count > 0 || usage.is_size;
  usage.is_mask = !counts && study.masks && !(study.is_float && study.computes);
  usage.is_flag = !counts && !study.computes && is_flag (&usage.favourites);
  usage.is_full &= usage.is_mask;
  return usage;
}
