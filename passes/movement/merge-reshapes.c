/* Unsqueeze(Unsqueeze(x))  =>  Unsqueeze(x)        Squeeze(Unsqueeze(x))  =>  x        Reshape(Flatten(x))  =>
 * Reshape(x) */
#include "passes/builtin.h"
#include "passes/support/blocks.h"
#include "passes/support/reshapes.h"

#define RESHAPING "Reshape Flatten Squeeze Unsqueeze Transpose"

/* A Transpose is a reshape if only axes of size 1 change places. */
static gboolean
require_reshaping (PlMatch *match, const PlNode *node)
{
  const PlType *type = &node->inputs[0]->facts.type;
  gboolean in_order = type->rank >= 0;
  gint64 last = -1;
  PlInts perm;

  if (!pl_node_is (node, "Transpose"))
    return TRUE;
  if (!pl_require_perm (match, node, &perm))
    return FALSE;
  for (int i = 0; i < perm.count && in_order; i++) {
    in_order = type->dims[perm.at[i]] == 1 || perm.at[i] > last;
    last = type->dims[perm.at[i]] == 1 ? last : perm.at[i];
  }
  return pl_require (match, in_order, PL_NOT_A_CANDIDATE, node, "the elements stay in order", "!%N moves elements",
                     node);
}

/* The axes of `longer` that are ones and leave `shorter` when dropped; FALSE if there are no such. */
static gboolean
find_extra_ones (const PlType *shorter, const PlType *longer, PlInts *axes)
{
  int matched = 0;

  axes->count = 0;
  for (int i = 0; i < longer->rank; i++) {
    if (matched < shorter->rank && pl_dim_equal (longer->dims[i], shorter->dims[matched]))
      matched++;
    else if (longer->dims[i] == 1)
      axes->at[axes->count++] = i;
    else
      return FALSE;
  }
  return matched == shorter->rank && axes->count > 0;
}

static void
change_to_axes_op (PlRewriter *rewriter, const PlNode *node, const char *op, PlValue *data, const PlInts *axes)
{
  pl_rewrite_change (rewriter, node,
                     &(PlNode){ .op = op, PL_INPUTS (data), PL_ATTRS (pl_attr_ints ("axes", axes->at, axes->count)) });
}

static gboolean
merge (PlMatch *match, const PlNode *node)
{
  const PlNode *inner = pl_match_producer (match, node->inputs[0], RESHAPING);
  if (inner == NULL || !require_reshaping (match, node) || !require_reshaping (match, inner))
    return FALSE;

  PlValue *source = inner->inputs[0], *result = node->outputs[0];
  const PlType *from = &source->facts.type, *to = &result->facts.type;
  if (pl_type_same_shape (from, to)) {
    pl_rewrite_bypass (pl_match_fire (match, "%N undoes %N.", node, inner), result, source);
    return TRUE;
  }
  if (!pl_require (match, node->op != inner->op || !(pl_node_is (node, "Reshape") || pl_node_is (node, "Transpose")),
                   PL_NOT_A_CANDIDATE, node, "no other pass handles this pair", "!two of %s have a pass of their own",
                   node->op)
      || !pl_require_readers_alike (match, inner, node, "Reshape Flatten Squeeze Unsqueeze")
      || !pl_require_outside_mask (match, node))
    return FALSE;
  if (pl_node_is (node, "Reshape"))
    return pl_reshape_skip_to (match, node, source);

  PlInts ints;
  const char *op = find_extra_ones (from, to, &ints)   ? "Unsqueeze"
                   : find_extra_ones (to, from, &ints) ? "Squeeze"
                                                       : NULL;
  if (!pl_require_known_rank (match, result)
      || !pl_require (match, op != NULL || pl_reshape_target (node, source, &ints), "sizes-move", node,
                      "one operator with constant arguments gives the result", "%T becomes %T", from, to))
    return FALSE;

  PlRewriter *rewriter = pl_match_fire (match, "%N and %N become one %s.", inner, node, op != NULL ? op : "Reshape");
  if (op != NULL)
    change_to_axes_op (rewriter, node, op, source, &ints);
  else
    pl_rewrite_as_reshape (rewriter, node, source, &ints);
  return TRUE;
}

const PlPass pl_pass_merge_reshapes = {
  .name = "merge-reshapes",
  .summary = "Merges chains of Squeeze, Unsqueeze, Flatten and Reshape",
  .ops = RESHAPING,
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = merge,
  .identity = "Squeeze(Unsqueeze(x, 0), 0) = x\nUnsqueeze(Unsqueeze(x, 1), 2) = Unsqueeze(x, {1, 2})",
  .description = "These operators keep the elements in the same order, and so does a Transpose that moves only axes of "
                 "size 1. When two follow each other, only the final shape matters. So they become one Squeeze, "
                 "Unsqueeze or Reshape, or disappear.",
  .reasons =
      (const PlReason[]){
          { "shared", "Another kind of node also reads the first node." },
          { "unknown-shape", "The rank of the result is unknown." },
          { "sizes-move", "The result has more symbolic sizes than a constant target shape can express." },
          { "copies-size",
            "The Reshape's target shape may contain a 0, which copies a size from the result of the first node." },
          { "runtime-pattern",
            "The two nodes are part of an attention mask, which ONNX Runtime fuses only in this form.", TRUE },
          { NULL } },
  .fires = { "x = Input f32[batch,n]\na = Unsqueeze(x, {1})\nb = Unsqueeze(a, {2})\ny = Output(b)", "b" },
  .declines = { "x = Input f32[batch,n]\na = Unsqueeze(x, {1})\nb = Unsqueeze(a, {2})\ny = Output(b)\nz = Output(a)",
                "b", "shared" },
};
