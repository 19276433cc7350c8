/* Reshape(x: [batch,sequence,32], Concat(batch, sequence, 4, 8))  =>  Reshape(x, {0, 0, 4, 8}) */
#include "passes/builtin.h"
#include "passes/support/reshapes.h"

/* An Expand leaves an axis as it is where its target has a 1. */
static gboolean
fix_expand (PlMatch *match, const PlNode *node)
{
  const PlType *from = &node->inputs[0]->facts.type, *to = &node->outputs[0]->facts.type;
  gint64 target[PL_MAX_RANK];

  for (int i = 0, missing = to->rank - from->rank; i < to->rank; i++) {
    target[i] =
        from->rank >= 0 && i >= missing && pl_dim_equal (from->dims[i - missing], to->dims[i]) ? 1 : to->dims[i];
    if (!pl_require_number (match, node->outputs[0], target[i]))
      return FALSE;
  }
  PlRewriter *rewriter =
      pl_match_fire (match, "%N turns %T into %T, which a constant target shape can express.", node, from, to);
  pl_rewrite_set_input (rewriter, node, 1, pl_rewrite_ints (rewriter, "shape", target, to->rank));
  return TRUE;
}

static gboolean
fix (PlMatch *match, const PlNode *node)
{
  const PlValue *shape = node->inputs[1], *result = node->outputs[0];
  const PlType *from = &node->inputs[0]->facts.type, *to = &result->facts.type;
  PlInts target;

  if (!pl_require (match, pl_value_constant (shape) == NULL, PL_NOT_A_CANDIDATE, node,
                   "the target shape is computed at run time", "!%V is a constant already", shape)
      || !pl_require_known_rank (match, result))
    return FALSE;

  if (pl_node_is (node, "Expand"))
    return fix_expand (match, node);

  if (!pl_reshape_target (node, node->inputs[0], &target)) {
    for (int i = 0; i < to->rank; i++)
      if (!(i < from->rank && from->dims[i] == to->dims[i]) && !pl_require_number (match, result, to->dims[i]))
        return FALSE;
    return pl_require (match, FALSE, "empty-axis", node, "no size is 0, which a target shape would take to mean a copy",
                       "%V is %T", result, to);
  }
  pl_require (match, TRUE, NULL, NULL,
              "each size is a number, is copied from the input, or is the only one that is neither", "%T becomes %T",
              from, to);

  PlRewriter *rewriter =
      pl_match_fire (match, "%N turns %T into %T, which a constant target shape can express.", node, from, to);
  pl_rewrite_as_reshape (rewriter, node, node->inputs[0], &target);
  return TRUE;
}

const PlPass pl_pass_fix_reshape_targets = {
  .name = "fix-reshape-targets",
  .summary = "Replaces the computed target shape of a Reshape or Expand with a constant",
  .ops = "Reshape Expand",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = fix,
  .identity = "Reshape(x, Concat(batch, sequence, 4, 8)) = Reshape(x, {0, 0, 4, 8}), where x is [batch,sequence,32]",
  .description =
      "In a target shape, 0 copies the input's size at that axis, and -1 stands for whatever size is left. A constant "
      "can therefore replace the nodes that computed the shape, while the axes stay dynamic. A target with both 0 and "
      "-1 fails if a copied axis is empty, so the pass uses both only if the model already fails in that case.",
  .reasons = (const PlReason[]){ { "unknown-shape", "The shape has more symbolic sizes than 0 and -1 can express." },
                                 { "empty-axis", "A size is 0." },
                                 { NULL } },
  .fires = { "x = Input f32[batch,32]\nbatch = Shape(x) end=1\ntarget = Concat(batch, {4, 8}) axis=0\nheads = "
             "Reshape(x, target)\ny = Output(heads)",
             "heads" },
  .declines = { "x = Input f32[m,n]\nm = Shape(x) end=1\nn = Shape(x) start=1\ntarget = Concat(n, m) axis=0\nturned = "
                "Reshape(x, target)\ny = Output(turned)",
                "turned", "unknown-shape" },
};
