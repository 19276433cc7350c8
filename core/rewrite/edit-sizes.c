/* Exporters write the sizes of the traced example into the targets of Reshape and Resize, and into other constants.
 * When an input gets another size, these follow.
 *
 * A Reshape keeps the order of elements, so each axis spans a range of strides: the product of the sizes before it, up
 * to that times its own. An axis that has changed passes its factor to the axis of the result that spans the same.
 *
 *   [1, 116, 8, 8] → [1, 2, 58, 8, 8]     becomes     [batch, 116, 8, 8] → [batch, 2, 58, 8, 8]
 *   [1, 12, 9, 64] → [12, 9, 64]                      [batch, 12, 9, 64] → [12*batch, 9, 64]
 */
#include "core/rewrite/edit-private.h"

#include "core/eval/infer.h"
#include "core/eval/static-faults.h"
#include "core/graph/walk.h"

/* Whether the changed size is the slower or the faster part of an axis that it was merged into. */
typedef enum { OUTER = 1 << 0, INNER = 1 << 1 } Side;

enum { UNDECIDED = -1, STAND_IN = 101 };

/* The products of the sizes before each axis, and of all. */
typedef struct {
  int rank;
  gint64 before[PL_MAX_RANK + 1];
} Spans;

PlMerges *
pl_merges_new (void)
{
  return g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
}

static PlDim
stand_in (PlDim symbol, gpointer data)
{
  return STAND_IN;
}

static gboolean
find_spans (const PlType *type, Spans *spans)
{
  *spans = (Spans){ type->rank, { 1 } };
  for (int i = 0; i < type->rank; i++) {
    spans->before[i + 1] = pl_dim_mul (spans->before[i], pl_dim_substitute (type->dims[i], stand_in, NULL));
    if (!pl_dim_is_number (spans->before[i + 1]) || spans->before[i + 1] <= 0)
      return FALSE;
  }
  return type->rank >= 0;
}

/* The axis of size 1 that has `n` others before it at this place, or else the last there. */
static int
find_unit (const Spans *spans, gint64 place, int n)
{
  int found = UNDECIDED;
  for (int i = 0; i < spans->rank && n >= 0; i++) {
    if (spans->before[i] == place && spans->before[i + 1] == place) {
      found = i;
      n--;
    }
  }
  return found;
}

static int
count_units (const Spans *spans, gint64 place, int end)
{
  int count = 0;
  for (int i = 0; i < end; i++)
    count += spans->before[i] == place && spans->before[i + 1] == place;
  return count;
}

static int
count_all_units (const Spans *spans)
{
  int count = 0;
  for (int i = 0; i < spans->rank; i++)
    count += spans->before[i] == spans->before[i + 1];
  return count;
}

/* An axis of size 1 spans nothing. If the result has none in its place, it joins the next axis, as a batch joins the
 * heads; but not the last, which holds the features. If the result has one elsewhere instead, the node stands for a
 * Transpose. */
static int
place_unit (const Spans *from, const Spans *to, int axis)
{
  gint64 place = from->before[axis];
  int unit = find_unit (to, place, count_units (from, place, axis)), next = 0;

  if (unit != UNDECIDED)
    return unit;
  if (count_all_units (to) >= count_all_units (from))
    return UNDECIDED;
  while (next < to->rank && to->before[next + 1] <= place)
    next++;
  return next == to->rank || (next > 0 && next == to->rank - 1 && to->before[next] == place) ? next - 1 : next;
}

/* The one change that the edit made to sizes, or NULL if it made several. */
static const PlResizedAxis *
sole_change (const PlEditor *editor)
{
  const PlResizedAxis *all = (const PlResizedAxis *) editor->resized->data;
  for (guint i = 1; i < editor->resized->len; i++)
    if (all[i].was != all[0].was || all[i].is != all[0].is || all[i].axis != all[0].axis)
      return NULL;
  return all;
}

static gboolean
frees_batch (const PlEditor *editor)
{
  const PlResizedAxis *change = sole_change (editor);
  return change != NULL && change->axis == 0 && change->was == 1;
}

static int
place_axis (const PlEditor *editor, const Spans *from, const Spans *to, int axis, Side side)
{
  gint64 start = from->before[axis], end = from->before[axis + 1];
  const PlResizedAxis *change = sole_change (editor);
  int first = 0, last = to->rank - 1;

  if (start == end)
    return place_unit (from, to, axis);
  /* A size of 1 that was merged into this axis may be split off again. */
  if (side != 0 && (change == NULL || change->was == 1)) {
    int outer = side & OUTER && count_units (to, start, to->rank) > count_units (from, start, from->rank)
                    ? find_unit (to, start, 0)
                    : UNDECIDED;
    int inner = side & INNER && count_units (to, end, to->rank) > count_units (from, end, from->rank)
                    ? find_unit (to, end, 0)
                    : UNDECIDED;
    if (outer != UNDECIDED || inner != UNDECIDED)
      return change == NULL || MIN (outer, inner) != UNDECIDED ? UNDECIDED : MAX (outer, inner);
  }
  while (to->before[first + 1] <= start)
    first++;
  while (to->before[last] >= end)
    last--;
  if (first == last)
    return first;
  return change == NULL || side == (OUTER | INNER) ? UNDECIDED : side == INNER ? last : first;
}

/* Turns `result`, the node's old type, into what it should be now. */
static gboolean
resize_result (const PlEditor *editor, const PlType *was, const PlType *is, PlMerges *merges, PlType *result)
{
  Spans from, to;

  if (!find_spans (was, &from) || !find_spans (result, &to) || from.before[from.rank] != to.before[to.rank])
    return FALSE;
  for (int axis = 0; axis < was->rank; axis++) {
    if (was->dims[axis] == is->dims[axis] || pl_dim_vagueness (was->dims[axis]) > 1)
      continue;
    Side side = GPOINTER_TO_UINT (g_hash_table_lookup (merges, &is->dims[axis]));
    int place = place_axis (editor, &from, &to, axis, side);
    if (place == UNDECIDED)
      return FALSE;

    PlDim product = pl_dim_mul (result->dims[place], is->dims[axis]);
    PlDim size = result->dims[place] == was->dims[axis] ? is->dims[axis] : pl_dim_div (product, was->dims[axis]);
    if (!pl_dim_equal (pl_dim_mul (size, was->dims[axis]), product))
      return FALSE;
    result->dims[place] = size;
  }
  return TRUE;
}

/* What a node has merged into a changed size, another may split off again. */
static void
note_merges (const PlNode *node, const PlType *was, const PlType *result, PlMerges *merges)
{
  const PlType *is = &node->inputs[0]->facts.type;
  Spans from, to;
  PlType now;
  int axis = 0;

  while (axis < was->rank && was->dims[axis] == is->dims[axis])
    axis++;
  if (axis == was->rank || !find_spans (was, &from) || !find_spans (result, &to)
      || !pl_node_try_shape_rule (node, FALSE, &now, NULL) || now.rank != result->rank)
    return;
  for (int i = 0; i < now.rank; i++) {
    if (now.dims[i] == result->dims[i] || result->dims[i] == was->dims[axis] || result->dims[i] == 1)
      continue;
    gboolean is_inner =
        to.before[i] < from.before[axis] || GPOINTER_TO_UINT (g_hash_table_lookup (merges, &is->dims[axis])) == INNER;
    guint sides = GPOINTER_TO_UINT (g_hash_table_lookup (merges, &now.dims[i])) | (is_inner ? INNER : OUTER);
    g_hash_table_insert (merges, g_memdup2 (&now.dims[i], sizeof (PlDim)), GUINT_TO_POINTER (sides));
  }
}

static PlValue *
add_beside (PlEditor *editor, const PlNode *node, const char *role, PlNode draft)
{
  draft.graph = node->graph;
  draft.name = node->name;
  return pl_rewrite_add (editor->rewriter, role, &draft);
}

static void
set_operand (PlEditor *editor, const PlNode *node, guint index, const char *role, PlTensor *tensor)
{
  PlValue *constant = add_beside (editor, node, role, (PlNode){ .kind = PL_NODE_CONST, .tensor = tensor });
  pl_rewrite_set_input (editor->rewriter, node, index, constant);
}

static gboolean
fail_to_mend (const PlNode *node, const PlType *was, const PlType *result, const char *advice, GError **error)
{
  g_autofree char *from = pl_type_to_string (was), *to = pl_type_to_string (result),
                  *now = pl_type_to_string (&node->inputs[0]->facts.type);
  return pl_fail (error, PL_ERROR_INVALID,
                  "node %s (%s) gave %s for %s, and it is not clear what it should give for %s; first %s", node->name,
                  node->op, to, from, now, advice);
}

/* A target can say one symbolic size as -1, and others as 0 where the input has them in the same place. */
static gboolean
write_target (PlEditor *editor, const PlNode *node, const PlType *wanted)
{
  const PlType *input = &node->inputs[0]->facts.type;
  gint64 target[PL_MAX_RANK] = { 0 };
  int n_open = 0, n_asked = 0;

  for (int i = 0; i < wanted->rank; i++)
    n_open += !pl_dim_is_number (wanted->dims[i]);
  for (int i = 0; i < wanted->rank; i++) {
    gboolean copies = n_open > 1 && i < input->rank && input->dims[i] == wanted->dims[i];
    target[i] = pl_dim_is_number (wanted->dims[i]) ? wanted->dims[i] : copies ? 0 : -1;
    n_asked += target[i] == -1;
  }
  if (n_asked > 1)
    return FALSE;

  g_autoptr (PlTensor) tensor = pl_tensor_new_ints (target, wanted->rank);
  set_operand (editor, node, 1, "shape", tensor);
  if (n_open > 1)
    pl_rewrite_drop_attr (editor->rewriter, node, "allowzero");
  return TRUE;
}

static gboolean
mend_reshape (PlEditor *editor, const PlNode *node, const PlType *was, const PlType *result, PlMerges *merges,
              GError **error)
{
  const PlType *is = &node->inputs[0]->facts.type;
  PlDim target[PL_MAX_RANK];
  PlType wanted = *result;
  gboolean is_stale = FALSE, asks = FALSE;

  if (pl_value_sizes (pl_node_input (node, 1), target, PL_MAX_RANK) != result->rank)
    return TRUE;
  gboolean is_decided = resize_result (editor, was, is, merges, &wanted);
  for (int i = 0; i < result->rank; i++) {
    gboolean copies = target[i] == 0 && i < is->rank;
    /* A target that is computed from shapes follows by itself. */
    if (copies ? is->dims[i] != was->dims[i] : target[i] != -1 && target[i] != result->dims[i])
      return TRUE;
    asks |= target[i] == -1;
    is_stale |= target[i] != -1 && wanted.dims[i] != result->dims[i];
    if (editor->merger == NULL && frees_batch (editor) && target[i] > 1 && wanted.dims[i] != result->dims[i])
      editor->merger = node;
  }
  if (is_decided ? !is_stale || write_target (editor, node, &wanted)
                 : asks || pl_dim_equal (pl_type_count (is), pl_type_count (was)))
    return TRUE;
  return fail_to_mend (node, was, result, "give it a target with -1 and 0 in it", error);
}

/* An axis that the node left alone is still left alone. Only scales can say that of a symbolic one. */
static gboolean
mend_resize (PlEditor *editor, const PlNode *node, const PlType *was, const PlType *result, GError **error)
{
  const PlType *is = &node->inputs[0]->facts.type;
  PlDim sizes[PL_MAX_RANK];
  gboolean is_stale = FALSE, is_static = TRUE;

  if (pl_value_sizes (pl_node_input (node, 3), sizes, PL_MAX_RANK) != was->rank || result->rank != was->rank)
    return TRUE;
  for (int i = 0; i < was->rank; i++) {
    if (sizes[i] == was->dims[i] && sizes[i] != is->dims[i]) {
      sizes[i] = is->dims[i];
      is_stale = TRUE;
    }
    is_static &= pl_dim_is_number (sizes[i]);
  }
  if (!is_stale)
    return TRUE;

  g_autoptr (PlTensor) tensor =
      is_static ? pl_tensor_new_ints (sizes, was->rank) : pl_tensor_new (&(PlType){ PL_F32, 1, { was->rank } });
  for (int i = 0; !is_static && i < was->rank; i++) {
    PlDim scale = sizes[i] == is->dims[i] ? 1 : pl_dim_div (sizes[i], is->dims[i]);
    if (!pl_dim_is_number (scale) || pl_dim_mul (scale, is->dims[i]) != sizes[i])
      return fail_to_mend (node, was, result, "replace it with one that has scales, or computes its sizes", error);
    pl_tensor_set (tensor, i, (double) scale);
  }
  set_operand (editor, node, is_static ? 3 : 2, is_static ? "sizes" : "scales", tensor);
  if (!is_static)
    pl_rewrite_set_input (editor->rewriter, node, 3, NULL);
  return TRUE;
}

/* Whether the constant indices of a Gather or GatherND take all of the data, in its order. */
static gboolean
takes_all (const PlNode *node, const PlType *data, const PlType *result)
{
  const PlTensor *indices = pl_value_content (pl_node_input (node, 1));
  gboolean has_tuples = pl_node_is (node, "GatherND");

  if (indices == NULL || !(has_tuples || pl_node_is (node, "Gather")) || !pl_type_is_static (data)
      || pl_node_int (node, has_tuples ? "batch_dims" : "axis", 0) != 0
      || pl_type_count (data) != pl_type_count (result) || pl_type_count (data) == 0)
    return FALSE;
  gsize depth = has_tuples ? indices->type.dims[indices->type.rank - 1] : 1;
  for (gsize i = 0; depth > 0 && i < indices->count / depth; i++) {
    gint64 rest = (gint64) i;
    for (gsize axis = depth; axis-- > 0; rest /= data->dims[axis])
      if (pl_tensor_get_int (indices, i * depth + axis) != rest % data->dims[axis])
        return FALSE;
  }
  return TRUE;
}

/* Whether the node still selects as much as it did, though its operand now has a batch where it had one sample. */
static gboolean
loses_samples (const PlEditor *editor, const PlNode *node, const PlType *result)
{
  PlType now;

  return frees_batch (editor) && (pl_node_op (node)->family == PL_FAMILY_INDEXING || pl_node_is (node, "Slice"))
         && pl_type_is_static (&pl_editor_old_facts (editor, node->inputs[0])->type)
         && pl_node_try_shape_rule (node, FALSE, &now, NULL) && pl_type_same_shape (&now, result);
}

/* Traced masks are indexed by a range over the batch, which only gives them more axes. */
static gboolean
mend_indexing (PlEditor *editor, const PlNode *node, const PlType *was, const PlType *result, PlMerges *merges,
               GError **error)
{
  PlType wanted = *result;

  if (takes_all (node, was, result) && resize_result (editor, was, &node->inputs[0]->facts.type, merges, &wanted)) {
    pl_rewrite_change (editor->rewriter, node,
                       &(PlNode){ .op = "Reshape", PL_INPUTS (node->inputs[0], node->inputs[1]) });
    if (write_target (editor, node, &wanted))
      return TRUE;
  }
  return pl_fail (error, PL_ERROR_INVALID, "node %s (%s) would take only the first sample; first replace it%s",
                  node->name, node->op,
                  pl_value_content (pl_node_input (node, 1)) == NULL
                      ? ", or optimise the model so that its indices are constant"
                      : "");
}

static gboolean
depends_on_inputs (const PlValue *value)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) stack = g_ptr_array_new ();

  g_ptr_array_add (stack, value->producer);
  while (stack->len > 0) {
    PlNode *node = g_ptr_array_steal_index_fast (stack, stack->len - 1);
    if (node->kind == PL_NODE_INPUT)
      return TRUE;
    if (g_hash_table_add (seen, node))
      pl_node_predecessors (node, stack);
  }
  return FALSE;
}

/* `value` once for each sample of `batch`, which has its rank. */
static PlValue *
repeat_for_batch (PlEditor *editor, const PlNode *node, PlValue *value, PlValue *batch)
{
  gint64 ones[PL_MAX_RANK] = { 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1 };
  g_autoptr (PlTensor) first = pl_tensor_new_ints ((gint64[]){ 0 }, 1),
                       rest = pl_tensor_new_ints (ones, batch->facts.type.rank - 1);
  PlValue *shape = add_beside (editor, node, "shape", (PlNode){ .op = "Shape", PL_INPUTS (batch) });
  PlValue *place = add_beside (editor, node, "first", (PlNode){ .kind = PL_NODE_CONST, .tensor = first });
  PlValue *size = add_beside (editor, node, "batch", (PlNode){ .op = "Gather", PL_INPUTS (shape, place) });
  PlValue *others = add_beside (editor, node, "ones", (PlNode){ .kind = PL_NODE_CONST, .tensor = rest });
  PlValue *target = add_beside (
      editor, node, "target", (PlNode){ .op = "Concat", PL_INPUTS (size, others), PL_ATTRS (pl_attr_int ("axis", 0)) });
  return add_beside (editor, node, "repeated", (PlNode){ .op = "Expand", PL_INPUTS (value, target) });
}

/* A constant that was joined to the one sample, as a class token is, is joined to each. */
static void
mend_concat (PlEditor *editor, const PlNode *node)
{
  gint64 axis = pl_node_int (node, "axis", 0);
  PlValue *batch = NULL;

  for (guint i = 0; frees_batch (editor) && i < node->n_inputs; i++) {
    const PlFacts *old = pl_editor_old_facts (editor, node->inputs[i]);
    const PlType *now = old != NULL ? &node->inputs[i]->facts.type : NULL;
    if (now != NULL && now->rank > 1 && old->type.rank == now->rank && axis % now->rank != 0 && old->type.dims[0] == 1
        && now->dims[0] != 1)
      batch = node->inputs[i];
  }
  for (guint i = 0; batch != NULL && i < node->n_inputs; i++) {
    PlValue *value = node->inputs[i];
    if (value != NULL && value->facts.type.rank > 0 && value->facts.type.dims[0] == 1 && !depends_on_inputs (value))
      pl_rewrite_set_input (editor->rewriter, node, i, repeat_for_batch (editor, node, value, batch));
  }
}

gboolean
pl_editor_mend (PlEditor *editor, const PlNode *node, PlMerges *merges, GError **error)
{
  const PlFacts *input = pl_editor_old_facts (editor, pl_node_input (node, 0)),
                *result = pl_editor_old_facts (editor, pl_node_output (node, 0));

  if (pl_node_is (node, "Concat"))
    mend_concat (editor, node);
  if (input == NULL || result == NULL || input->type.rank < 0 || result->type.rank < 0 || pl_node_op (node) == NULL
      || input->type.rank != node->inputs[0]->facts.type.rank
      || pl_type_same_shape (&input->type, &node->inputs[0]->facts.type))
    return TRUE;
  if (pl_node_has_trait (node, PL_OP_RESHAPES)) {
    if (pl_node_is (node, "Reshape") && !mend_reshape (editor, node, &input->type, &result->type, merges, error))
      return FALSE;
    note_merges (node, &input->type, &result->type, merges);
    return TRUE;
  }
  if (loses_samples (editor, node, &result->type))
    return mend_indexing (editor, node, &input->type, &result->type, merges, error);
  return !pl_node_is (node, "Resize") || mend_resize (editor, node, &input->type, &result->type, error);
}
