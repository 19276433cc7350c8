/* Unsqueeze(ReduceSum(x, axes, keepdims=0), axes)  =>  ReduceSum(x, axes, keepdims=1), and the other way round */
#include "passes/builtin.h"
#include "passes/support/arguments.h"

#define REDUCTIONS                                                                                                     \
  "ReduceSum ReduceMean ReduceMax ReduceMin ReduceProd ReduceL1 ReduceL2 ReduceSumSquare ReduceLogSum "                \
  "ReduceLogSumExp ArgMax ArgMin"

static PlType
reduced (const PlType *type, const PlInts *axes, gboolean keeps)
{
  PlType result = { type->elem };
  guint mask = 0;

  for (int i = 0; i < axes->count; i++)
    mask |= 1U << axes->at[i];
  for (int i = 0; i < type->rank; i++)
    if (keeps || !(mask >> i & 1))
      result.dims[result.rank++] = mask >> i & 1 ? 1 : type->dims[i];
  return result;
}

static gboolean
merge (PlMatch *match, const PlNode *node)
{
  const PlNode *reduction = pl_match_producer (match, node->inputs[0], REDUCTIONS);
  const PlType *wanted = &node->outputs[0]->facts.type;
  PlInts axes;

  if (reduction == NULL || !pl_require_axes (match, reduction, &axes))
    return FALSE;

  gboolean keeps = pl_node_int (reduction, "keepdims", 1) == 0;
  PlType other = reduced (&reduction->inputs[0]->facts.type, &axes, keeps);
  if (!pl_require (match, pl_type_same_shape (&other, wanted), "other-shape", node,
                   "changing keepdims would give the same shape", "it gives %T, and %N gives %T", &other, node, wanted)
      || !pl_require_sole_reader (match, reduction, node))
    return FALSE;

  PlRewriter *rewriter = pl_match_fire (match,
                                        keeps ? "%N now keeps its reduced axes, which makes %N unnecessary."
                                              : "%N now drops its reduced axes, which makes %N unnecessary.",
                                        reduction, node);
  pl_rewrite_set_attr (rewriter, reduction, pl_attr_int ("keepdims", keeps));
  pl_rewrite_absorb (rewriter, reduction, node);
  return TRUE;
}

const PlPass pl_pass_merge_reductions = {
  .name = "merge-reductions",
  .summary = "Removes a reshape after a reduction, by changing the reduction's keepdims",
  .ops = "Reshape Flatten Squeeze Unsqueeze",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = merge,
  .identity = "Unsqueeze(ReduceSum(x, axes, keepdims=0), axes) = ReduceSum(x, axes, keepdims=1)",
  .description = "This works for every Reduce operator, and for ArgMax and ArgMin.",
  .reasons = (const PlReason[]){ { "other-shape", "The reshape does more than add or remove the reduced axes.", TRUE },
                                 { "shared", "The reduction has another reader." },
                                 { NULL } },
  .fires = { "x = Input f32[batch,8]\nsum = ReduceSum(x, {1}) keepdims=0\ncolumn = Unsqueeze(sum, {1})\ny = "
             "Output(column)",
             "column" },
  .declines = { "x = Input f32[batch,8]\nsum = ReduceSum(x, {1}) keepdims=0\nrow = Unsqueeze(sum, {0})\ny = "
                "Output(row)",
                "row", "other-shape" },
};
