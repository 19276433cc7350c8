#include "passes/attention/layout.h"

#include "passes/support/slices.h"

enum { LONGEST_CHAIN = 12 };

static gboolean
append (PlLayout *layout, PlDim size, PlDim stride)
{
  if (layout->count == G_N_ELEMENTS (layout->runs))
    return FALSE;
  if (size != 1)
    layout->runs[layout->count++] = (PlRun){ size, stride };
  return TRUE;
}

static PlDim
stride_of (const PlType *shape, int axis)
{
  PlDim stride = 1;
  for (int i = axis + 1; i < shape->rank; i++)
    stride = pl_dim_mul (stride, shape->dims[i]);
  return stride;
}

PlLayout
pl_layout_transposed (const PlType *shape, const int *perm)
{
  PlLayout layout = { 0 };

  for (int i = 0; i < shape->rank; i++) {
    int axis = perm != NULL ? perm[i] : i;
    append (&layout, shape->dims[axis], stride_of (shape, axis));
  }
  return layout;
}

PlLayout
pl_layout_repeated (const PlType *shape, int axis, PlDim times)
{
  PlLayout layout = { 0 };

  for (int i = 0; i < shape->rank; i++) {
    append (&layout, shape->dims[i], stride_of (shape, i));
    append (&layout, i == axis ? times : 1, 0);
  }
  return layout;
}

/* Joins the neighbours that make one run. Symbolic ones may not come apart again, so they are joined only if asked. */
static PlLayout
joined (const PlLayout *layout, gboolean symbolic_too)
{
  PlLayout result = { .offset = layout->offset };

  for (int i = 0; i < layout->count; i++) {
    PlRun run = layout->runs[i], *last = &result.runs[MAX (result.count - 1, 0)];
    if (result.count > 0 && (symbolic_too || (pl_dim_is_number (run.size) && pl_dim_is_number (last->size)))
        && pl_dim_equal (last->stride, pl_dim_mul (run.size, run.stride)))
      *last = (PlRun){ pl_dim_mul (last->size, run.size), run.stride };
    else
      append (&result, run.size, run.stride);
  }
  return result;
}

static gboolean
same_layout (const PlLayout *a, const PlLayout *b)
{
  PlLayout left = joined (a, TRUE), right = joined (b, TRUE);
  gboolean same = left.count == right.count && pl_dim_equal (left.offset, right.offset);

  for (int i = 0; same && i < left.count; i++)
    same = pl_dim_equal (left.runs[i].size, right.runs[i].size)
           && pl_dim_equal (left.runs[i].stride, right.runs[i].stride);
  return same;
}

/* PL_DIM_UNKNOWN unless `b` provably divides `a`. */
static PlDim
quotient (PlDim a, PlDim b)
{
  PlDim result = pl_dim_equal (a, b) ? 1 : pl_dim_div (a, b);
  return pl_dim_equal (pl_dim_mul (result, b), a) ? result : PL_DIM_UNKNOWN;
}

/* Shares the runs out among the axes of `shape`. The first axis takes what is left, so its size need not be known. */
static gboolean
cut (const PlLayout *layout, const PlType *shape, PlLayout *axes)
{
  PlLayout rest = joined (layout, FALSE);

  for (int axis = shape->rank - 1; axis > 0; axis--) {
    int end = rest.count;
    PlDim needed = shape->dims[axis];

    axes[axis] = (PlLayout){ 0 };
    for (PlDim left; rest.count > 0 && (left = quotient (needed, rest.runs[rest.count - 1].size)) != PL_DIM_UNKNOWN;
         rest.count--)
      needed = left;
    if (needed != 1) {
      PlRun *run = &rest.runs[MAX (rest.count - 1, 0)];
      if (rest.count == 0 || quotient (run->size, needed) == PL_DIM_UNKNOWN)
        return FALSE;
      append (&axes[axis], needed, run->stride);
      *run = (PlRun){ quotient (run->size, needed), pl_dim_mul (run->stride, needed) };
    }
    for (int i = rest.count; i < end; i++)
      append (&axes[axis], rest.runs[i].size, rest.runs[i].stride);
  }
  axes[0] = rest;
  return shape->rank > 0;
}

/* Keeps `size` places of an axis, from `start` on. */
static gboolean
narrow (PlLayout *axis, PlDim start, PlDim size, PlDim *offset)
{
  PlLayout whole = joined (axis, TRUE);
  PlDim stride = whole.count > 0 ? whole.runs[0].stride : 0;

  *offset = pl_dim_add (*offset, pl_dim_mul (start, stride));
  axis->count = 0;
  return whole.count <= 1 && append (axis, size, stride);
}

static gboolean
follow_slice (PlMatch *match, const PlNode *node, PlLayout *axes, PlDim *offset)
{
  const PlType *from = &node->inputs[0]->facts.type, *to = &node->outputs[0]->facts.type;
  PlCuts cuts;
  gboolean ok = pl_require_cuts (match, node, &cuts);

  for (int i = 0; ok && i < cuts.axes.count; i++) {
    gint64 axis = cuts.axes.at[i], start = cuts.starts.at[i], size = from->dims[axis];
    ok = cuts.steps.at[i] == 1 && pl_dim_is_number (size)
         && narrow (&axes[axis], CLAMP (start < 0 ? start + size : start, 0, size), to->dims[axis], offset);
  }
  return ok;
}

static gboolean
follow_split (const PlValue *part, gint64 axis, PlLayout *axes, PlDim *offset)
{
  PlDim start = 0;

  for (guint i = 0; i < part->port; i++) {
    const PlValue *earlier = part->producer->outputs[i];
    if (earlier == NULL || earlier->facts.type.rank <= axis)
      return FALSE;
    start = pl_dim_add (start, earlier->facts.type.dims[axis]);
  }
  return narrow (&axes[axis], start, part->facts.type.dims[axis], offset);
}

/* The indices are neighbours, each as often as the first: 3, or 0 0 1 1. */
static gboolean
follow_gather (const PlNode *node, gint64 axis, PlLayout *axes, PlDim *offset)
{
  const PlTensor *indices = pl_value_content (node->inputs[1]);
  gsize times = 1;

  if (indices == NULL || indices->count == 0)
    return FALSE;
  gint64 first = pl_tensor_get_int (indices, 0);
  while (times < indices->count && pl_tensor_get_int (indices, times) == first)
    times++;
  gboolean ok = first >= 0 && first <= G_MAXINT32 && indices->count % times == 0;
  for (gsize i = times; ok && i < indices->count; i++)
    ok = pl_tensor_get_int (indices, i) == first + (gint64) (i / times);
  return ok && narrow (&axes[axis], first, (PlDim) (indices->count / times), offset)
         && append (&axes[axis], (PlDim) times, 0);
}

/* Expand and Tile both repeat whole axes. */
static gboolean
follow_repeats (const PlType *from, const PlType *to, const PlLayout *axes, PlLayout *result)
{
  gboolean ok = to->rank >= from->rank;

  for (int i = 0, axis = from->rank - to->rank; ok && i < to->rank; i++, axis++) {
    PlDim times = quotient (to->dims[i], axis >= 0 ? from->dims[axis] : 1);
    ok = times != PL_DIM_UNKNOWN && append (result, times, 0);
    for (int k = 0; ok && axis >= 0 && k < axes[axis].count; k++)
      ok = append (result, axes[axis].runs[k].size, axes[axis].runs[k].stride);
  }
  return ok;
}

/* Turns the layout of the first input of the producer of `value` into that of `value`. */
static gboolean
follow (PlMatch *match, const PlValue *value, PlLayout *layout)
{
  const PlNode *node = value->producer;
  const PlType before = pl_nonempty_type (node->inputs[0]), after = pl_nonempty_type (value), *from = &before;
  PlLayout axes[PL_MAX_RANK], result = { .offset = layout->offset };
  PlInts perm = { -1 }, axis;
  gboolean ok;

  if (pl_node_has_trait (node, PL_OP_RESHAPES))
    return TRUE;
  if (!cut (layout, from, axes))
    return FALSE;
  if (pl_node_is (node, "Expand") || pl_node_is (node, "Tile")) {
    ok = follow_repeats (from, &after, axes, &result);
    *layout = result;
    return ok;
  }
  if (pl_node_is (node, "Transpose"))
    ok = pl_require_perm (match, node, &perm) && perm.count == from->rank;
  else if (pl_node_is (node, "Slice"))
    ok = follow_slice (match, node, axes, &result.offset);
  else
    ok = pl_require_axes (match, node, &axis) && axis.count == 1
         && (pl_node_is (node, "Split") ? follow_split (value, axis.at[0], axes, &result.offset)
                                        : follow_gather (node, axis.at[0], axes, &result.offset));
  for (int i = 0; ok && i < from->rank; i++) {
    const PlLayout *part = &axes[perm.count >= 0 ? perm.at[i] : i];
    for (int k = 0; ok && k < part->count; k++)
      ok = append (&result, part->runs[k].size, part->runs[k].stride);
  }
  *layout = result;
  return ok;
}

gboolean
pl_node_rearranges (const PlNode *node)
{
  return pl_node_op (node) != NULL && !node->keep
         && (pl_node_has_trait (node, PL_OP_RESHAPES) || pl_node_is (node, "Transpose") || pl_node_is (node, "Expand")
             || pl_node_is (node, "Tile") || pl_node_is (node, "Split") || pl_node_is (node, "Slice")
             || pl_node_is (node, "Gather"));
}

/* `value` and what it is moved from, nearest first. */
static int
list_chain (PlValue *value, PlValue **chain)
{
  int count = 0;

  for (; count < LONGEST_CHAIN && value->facts.type.rank >= 0; value = value->producer->inputs[0]) {
    chain[count++] = value;
    if (!pl_node_rearranges (value->producer))
      break;
  }
  return count;
}

/* The layout of the first of `chain` in its entry `source`. */
static gboolean
trace (PlMatch *match, PlValue *const *chain, int source, PlLayout *layout)
{
  gboolean was_aloud = pl_match_set_aloud (match, FALSE), ok = TRUE;

  PlType shape = pl_nonempty_type (chain[source]);

  *layout = pl_layout_transposed (&shape, NULL);
  for (int i = source - 1; ok && i >= 0; i--)
    ok = follow (match, chain[i], layout);
  pl_match_set_aloud (match, was_aloud);
  return ok;
}

static gboolean
is_all_of (PlMatch *match, PlValue *const *chain, int source, const PlLayout *wanted)
{
  PlType shape = pl_nonempty_type (chain[source]);
  PlLayout layout;
  PlDim count = 1;

  for (int i = 0; i < wanted->count; i++)
    count = pl_dim_mul (count, wanted->runs[i].stride != 0 ? wanted->runs[i].size : 1);
  return pl_dim_equal (count, pl_type_count (&shape)) && trace (match, chain, source, &layout)
         && same_layout (&layout, wanted);
}

gboolean
pl_has_layout (PlMatch *match, PlValue *value, const PlValue *source, const PlLayout *wanted)
{
  PlValue *chain[LONGEST_CHAIN];

  for (int i = list_chain (value, chain) - 1; i >= 0; i--)
    if (chain[i] == source)
      return is_all_of (match, chain, i, wanted);
  return FALSE;
}

PlValue *
pl_find_source (PlMatch *match, PlValue *value, const PlLayout *wanted, const PlType *shape)
{
  PlValue *chain[LONGEST_CHAIN], *found = NULL;

  for (int i = list_chain (value, chain) - 1; i >= 0; i--) {
    gboolean has_shape = pl_nonempty_shape_is (chain[i], shape);
    if ((found == NULL || has_shape) && is_all_of (match, chain, i, wanted)) {
      found = chain[i];
      if (has_shape)
        break;
    }
  }
  return found;
}

gboolean
pl_find_columns (PlMatch *match, PlValue *value, gint64 heads, gint64 size, PlColumns *columns)
{
  const PlType own = pl_nonempty_type (value), *type = &own;
  int head_axis = type->rank == 4 ? 1 : 2, token_axis = 3 - head_axis;
  PlType shape = { .rank = 4, .dims = { type->dims[0], heads, heads, size } };
  PlValue *chain[LONGEST_CHAIN];

  shape.dims[token_axis] = type->dims[token_axis];
  for (int i = list_chain (value, chain) - 1; i >= 0; i--) {
    const PlType wide = pl_nonempty_type (chain[i]), *source = &wide;
    PlLayout layout, axes[4];
    if (source->rank != 3 || !pl_dim_equal (source->dims[0], shape.dims[0])
        || !pl_dim_equal (source->dims[1], shape.dims[token_axis]) || !pl_dim_is_number (source->dims[2])
        || !trace (match, chain, i, &layout) || !cut (&layout, &shape, axes))
      continue;

    PlDim step = axes[head_axis].count > 0 ? axes[head_axis].runs[0].stride : size;
    PlDim strides[4] = { stride_of (source, 0), step, step, 1 };
    PlLayout wanted = { .offset = layout.offset };
    strides[token_axis] = source->dims[2];
    for (int axis = 0; axis < 4; axis++)
      append (&wanted, shape.dims[axis], strides[axis]);
    *columns = (PlColumns){ chain[i], layout.offset, step };
    if (pl_dim_is_number (step) && pl_dim_is_number (layout.offset) && same_layout (&layout, &wanted)
        && pl_dim_at_most (pl_dim_add (pl_dim_mul (heads - 1, step), pl_dim_add (layout.offset, size)),
                           source->dims[2]))
      return TRUE;
  }
  return FALSE;
}
