/* Reshape(x, shape of x)  =>  x        Reshape(Reshape(x, a), b)  =>  Reshape(x, b) */
#include "passes/builtin.h"
#include "passes/support/reshapes.h"

static void
leave_constant (PlRewriter *rewriter, const PlValue *target)
{
  if (pl_value_constant (target) != NULL)
    pl_rewrite_leave (rewriter, target);
}

static gboolean
remove_reshape (PlMatch *match, const PlNode *node)
{
  PlValue *data = node->inputs[0], *target = node->inputs[1], *result = node->outputs[0];
  const PlNode *inner = data->producer;
  gboolean keeps_shape = pl_type_same_shape (&data->facts.type, &result->facts.type);

  if (keeps_shape || !pl_node_is (inner, "Reshape") || pl_node_op (inner) == NULL) {
    if (!pl_require_same_shape (match, data, result, "changes-shape"))
      return FALSE;
    PlRewriter *rewriter = pl_match_fire (match, "%N leaves the shape %T as it is.", node, &data->facts.type);
    leave_constant (rewriter, target);
    pl_rewrite_bypass (rewriter, result, data);
    return TRUE;
  }

  if (!pl_match_include (match, inner) || !pl_reshape_skip_to (match, node, inner->inputs[0]))
    return FALSE;
  PlRewriter *rewriter = pl_match_fire (match, "%N reshapes %V directly, without %N.", node, inner->inputs[0], inner);
  leave_constant (rewriter, target);
  leave_constant (rewriter, inner->inputs[1]);
  return TRUE;
}

const PlPass pl_pass_remove_reshapes = {
  .name = "remove-reshapes",
  .summary = "Bypasses a Reshape that keeps the shape, and merges consecutive ones",
  .ops = "Reshape",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = remove_reshape,
  .identity = "Reshape(x, shape of x) = x\nReshape(Reshape(x, a), b) = Reshape(x, b)",
  .description = "A Reshape is bypassed only if its shape provably stays the same, and two unknown sizes never count "
                 "as equal. When two Reshapes are merged, a 0 in the second target shape would copy a size from the "
                 "first, so the pass writes a new target. It leaves unused shape constants for prune to remove.",
  .reasons =
      (const PlReason[]){
          { "changes-shape", "The Reshape changes the shape.", TRUE },
          { "unknown-shape", "The shapes are not known well enough to compare." },
          { "copies-size",
            "The second target shape may contain a 0, which copies a size from the result of the first Reshape." },
          { NULL } },
  .fires = { "x = Input f32[batch,6]\nsame = Reshape(x, {-1, 6})\nrelu = Relu(same)\ny = Output(relu)", "same" },
  .declines = { "x = Input f32[2,6]\nflat = Reshape(x, {12})\ny = Output(flat)", "flat", "changes-shape" },
};
