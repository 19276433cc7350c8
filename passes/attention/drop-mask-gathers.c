/* mask[arange(batch)[:, None, None, None], arange(keys)]  =>  Unsqueeze(mask) */
#include "passes/attention/attention.h"
#include "passes/attention/layout.h"
#include "passes/attention/passes.h"

enum { MOST_VISITS = 32 };

/* Each element of an index is the sum of its place on each axis times a step. The axes count from the last. */
typedef struct {
  PlDim steps[PL_MAX_RANK];
} Steps;

static gboolean find_steps (const PlValue *index, Steps *steps, int *budget);

static PlDim
size_from_end (const PlType *type, int axis)
{
  return axis < type->rank ? type->dims[type->rank - 1 - axis] : 1;
}

static gboolean
is_single (const PlValue *value, PlDim wanted)
{
  PlDim number;
  return pl_value_sizes (value, &number, 1) == 1 && number == wanted;
}

/* Of a node that only adds or removes axes of size 1. */
static gboolean
move_steps (const PlType *from, const PlType *to, Steps *steps)
{
  Steps moved = { 0 };
  int next = 0;

  for (int axis = 0; axis < from->rank; axis++) {
    if (size_from_end (from, axis) == 1)
      continue;
    while (next < to->rank && size_from_end (to, next) == 1)
      next++;
    if (next == to->rank || !pl_dim_equal (size_from_end (from, axis), size_from_end (to, next)))
      return FALSE;
    moved.steps[next++] = steps->steps[axis];
  }
  *steps = moved;
  return TRUE;
}

/* Of an input as it is broadcast to the result. */
static gboolean
find_input_steps (const PlNode *node, guint index, Steps *steps, int *budget)
{
  const PlType *own = &node->inputs[index]->facts.type, *wide = &node->outputs[0]->facts.type;
  gboolean ok = find_steps (node->inputs[index], steps, budget);

  for (int axis = 0; ok && axis < own->rank; axis++) {
    steps->steps[axis] = size_from_end (own, axis) == 1 ? 0 : steps->steps[axis];
    ok = steps->steps[axis] == 0 || pl_dim_equal (size_from_end (own, axis), size_from_end (wide, axis));
  }
  return ok;
}

static gboolean
find_steps (const PlValue *index, Steps *steps, int *budget)
{
  const PlNode *node = index->producer;
  Steps other;
  PlDim factor;

  *steps = (Steps){ { 1 } };
  if (pl_node_op (node) == NULL || index->facts.type.elem != PL_I64 || index->facts.type.rank < 0 || --*budget < 0)
    return FALSE;
  if (pl_node_is (node, "Range"))
    return is_single (node->inputs[0], 0) && is_single (node->inputs[2], 1);
  if (pl_node_has_trait (node, PL_OP_RESHAPES))
    return find_steps (node->inputs[0], steps, budget)
           && move_steps (&node->inputs[0]->facts.type, &index->facts.type, steps);
  if (pl_node_is (node, "Expand"))
    return find_input_steps (node, 0, steps, budget);
  if (pl_node_is (node, "Add") && find_input_steps (node, 0, steps, budget)
      && find_input_steps (node, 1, &other, budget)) {
    for (int axis = 0; axis < PL_MAX_RANK; axis++)
      steps->steps[axis] = pl_dim_add (steps->steps[axis], other.steps[axis]);
    return TRUE;
  }
  if (!pl_node_is (node, "Mul") || pl_value_sizes (node->inputs[1], &factor, 1) != 1
      || !find_input_steps (node, 0, steps, budget))
    return FALSE;
  for (int axis = 0; axis < PL_MAX_RANK; axis++)
    steps->steps[axis] = steps->steps[axis] == 0 ? 0 : pl_dim_mul (steps->steps[axis], factor);
  return TRUE;
}

/* Whether `index` has these steps along the first axis and along the axis `keys`, and no other axis. */
static gboolean
counts (const PlValue *index, int keys, PlDim row_step, PlDim key_step)
{
  const PlType *type = &index->facts.type;
  Steps steps;
  gboolean ok = keys > 0 && find_steps (index, &steps, &(int){ MOST_VISITS });

  for (int i = 0; ok && i < type->rank; i++) {
    PlDim step = steps.steps[type->rank - 1 - i];
    ok = type->dims[i] == 1 || (i == 0 ? pl_dim_equal (step, row_step) : i == keys && pl_dim_equal (step, key_step));
  }
  return ok;
}

/* The Gather takes the flattened mask whole. */
static gboolean
takes_all (const PlNode *node)
{
  const PlType *mask = &node->inputs[0]->facts.type, *index = &node->inputs[1]->facts.type;

  return pl_node_int (node, "axis", 0) == 0 && mask->rank > 0 && index->rank > 1
         && pl_dim_equal (mask->dims[0], pl_type_count (index))
         && counts (node->inputs[1], index->rank - 1, size_from_end (index, 0), 1);
}

/* The GatherND takes the start of each row of the mask. */
static gboolean
takes_start (const PlNode *node)
{
  const PlType *mask = &node->inputs[0]->facts.type, *index = &node->inputs[1]->facts.type;
  const PlNode *pairs = node->inputs[1]->producer;
  gint64 axis = pl_node_int (pairs, "axis", 0);

  return pl_node_int (node, "batch_dims", 0) == 0 && mask->rank == 2 && index->rank > 2
         && pl_dim_equal (mask->dims[0], index->dims[0]) && pl_node_is (pairs, "Concat") && pl_node_op (pairs) != NULL
         && pairs->n_inputs == 2 && (axis == -1 || axis == index->rank - 1)
         && counts (pairs->inputs[0], index->rank - 2, 1, 0) && counts (pairs->inputs[1], index->rank - 2, 0, 1);
}

static gboolean
drop (PlMatch *match, const PlNode *node)
{
  PlValue *mask = node->inputs[0];
  const PlType *shape = &node->outputs[0]->facts.type;
  gboolean is_flat = pl_node_is (node, "Gather");

  if (!pl_require (match, mask->facts.type.elem == PL_BOOL && shape->rank > 0, PL_NOT_A_CANDIDATE, node,
                   "the node takes elements of a mask", "!%V is %T", mask, &mask->facts.type)
      || !pl_require (match, is_flat ? takes_all (node) : takes_start (node), "other-order", node->inputs[1]->producer,
                      "the indices provably take every element of the mask in order", "!%V may hold others",
                      node->inputs[1])
      || !pl_require_fused_attention (match))
    return FALSE;

  PlRewriter *rewriter = pl_match_fire (match, "%N takes %V in its own order, and needs no indices.", node, mask);
  PlBuilder builder = { match };
  PlDim keys = size_from_end (shape, 0);
  pl_builder_offer (&builder, node->inputs[1]);
  if (!is_flat && !pl_dim_equal (keys, mask->facts.type.dims[1])) {
    PlValue *start = pl_build_sizes (&builder, (const PlDim[]){ 0 }, 1), *end = pl_build_sizes (&builder, &keys, 1);
    PlValue *axis = pl_build_sizes (&builder, (const PlDim[]){ 1 }, 1);
    mask = pl_build (&builder, "start", &(PlNode){ .op = "Slice", PL_INPUTS (mask, start, end, axis) });
  }
  PlLayout in_order = pl_layout_transposed (shape, NULL);
  PlValue *source = is_flat ? pl_find_source (match, mask, &in_order, shape) : NULL;
  mask = pl_build_reshape (&builder, source != NULL ? source : mask, shape);
  if (mask != NULL)
    pl_rewrite_bypass (rewriter, node->outputs[0], mask);
  return mask != NULL;
}

#define MASK                                                                                                           \
  "opset 23\nreal = Input bool[batch,tokens]\nsizes = Shape(real)\nbatch = Gather(sizes, 0)\n"                         \
  "tokens = Gather(sizes, 1)\nrows = Range(0, batch, 1)\nkeys = Range(0, tokens, 1)\ncolumn = Unsqueeze(rows, {1})\n"  \
  "starts = Mul(column, tokens)\nplaces = Add(starts, keys)\nflat = Reshape(real, {-1})\n"                             \
  "mask = Gather(flat, places)\ny = Output(mask)\n"

const PlPass pl_pass_drop_mask_gathers = {
  .name = "drop-mask-gathers",
  .summary = "Reads a padding mask directly, instead of indexing it with ranges",
  .ops = "Gather GatherND",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = drop,
  .identity = "mask[arange(batch)[:, None], arange(keys)] = mask[:, :keys]",
  .description = "The transformers library builds its masks this way. Other optimisers need that form to recognise an "
                 "attention, so the pass waits until the model has a fused attention.",
  .reasons = (const PlReason[]){ { "other-order", "The indices are not ranges over the mask's axes.", TRUE },
                                 { "runtime-pattern", "The model has no fused attention.", TRUE },
                                 { NULL } },
  .fires = { MASK "q = Input f32[1,2,3,4]\nattention = Attention(q, q, q)\nOutput(attention)", "mask" },
  .declines = { MASK, "mask", "runtime-pattern" },
};
