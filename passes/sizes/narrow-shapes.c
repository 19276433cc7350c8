/* Unsqueeze(Gather(Shape(x), 1))  =>  Shape(x, start=1, end=2) */
#include "passes/builtin.h"
#include "passes/support/blocks.h"

enum { OPSET_WITH_SHAPE_RANGE = 15 };

/* Where `sizes` stand in a row among the axes of `type`, or -1. */
static int
find_run (const PlType *type, const PlDim *sizes, int count)
{
  for (int start = 0; count > 0 && start + count <= type->rank; start++) {
    int same = 0;
    while (same < count && pl_dim_equal (type->dims[start + same], sizes[same]))
      same++;
    if (same == count)
      return start;
  }
  return -1;
}

static gboolean
narrow (PlMatch *match, const PlNode *node)
{
  const PlNode *before =
      pl_match_producer (match, node->inputs[0], pl_node_is (node, "Unsqueeze") ? "Gather" : "Shape");
  const PlNode *shape = pl_node_is (before, "Gather") ? pl_match_producer (match, before->inputs[0], "Shape") : before;
  if (shape == NULL)
    return FALSE;

  const PlValue *result = node->outputs[0];
  PlDim sizes[PL_MAX_RANK];
  int count =
      result->facts.type.rank == 1 && result->facts.sizes != NULL ? pl_value_sizes (result, sizes, PL_MAX_RANK) : 0;
  int start = find_run (&shape->inputs[0]->facts.type, sizes, count);
  if (!pl_require (match, start >= 0, PL_NOT_A_CANDIDATE, node,
                   "the result is a vector of the symbolic sizes of consecutive axes", "!%V is something else", result)
      || !pl_require (match, before->outputs[0]->n_uses == 1, "no-gain", before, "the rewrite removes a node",
                      "!%N has other readers", before)
      || !pl_require_opset (match, OPSET_WITH_SHAPE_RANGE, "a Shape with start and end")
      || !pl_require_shape_range_harmless (match, shape))
    return FALSE;

  PlRewriter *rewriter =
      pl_match_fire (match, "%N takes only the sizes that it needs from %V.", node, shape->inputs[0]);
  pl_rewrite_change (rewriter, node,
                     &(PlNode){ .op = "Shape",
                                PL_INPUTS (shape->inputs[0]),
                                PL_ATTRS (pl_attr_int ("start", start), pl_attr_int ("end", start + count)) });
  return TRUE;
}

const PlPass pl_pass_narrow_shapes = {
  .name = "narrow-shapes",
  .summary = "Replaces a part of a Shape's result with a Shape of only those axes",
  .ops = "Gather Slice Unsqueeze",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = narrow,
  .identity = "Slice(Shape(x), a, b) = Shape(x, start=a, end=b)",
  .reasons =
      (const PlReason[]){ { "no-gain", "The previous node has other readers, so no node would be removed.", TRUE },
                          { "old-opset", "Shape has the attributes start and end only from opset 15." },
                          { "runtime-pattern",
                            "ONNX Runtime's transformer optimiser misreads a Shape with start and end. The model has "
                            "attention, and has no such Shape yet.",
                            TRUE },
                          { NULL } },
  .fires = { "x = Input f32[batch,8]\nshape = Shape(x)\nbatch = Gather(shape, {0})\ny = Output(batch)", "batch" },
  .declines = { "opset 13\nx = Input f32[batch,8]\nshape = Shape(x)\nbatch = Gather(shape, {0})\ny = Output(batch)",
                "batch", "old-opset" },
};
