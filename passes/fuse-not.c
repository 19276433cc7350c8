/* Where(Not(c), a, b)  =>  Where(c, b, a)        If(Not(c), A, B)  =>  If(c, B, A) */
#include "passes/builtin.h"
#include "passes/support/arguments.h"

static gboolean
fuse (PlMatch *match, const PlNode *node)
{
  const PlNode *negation = pl_match_producer (match, node->inputs[0], "Not");
  const PlAttr *then_branch = pl_node_attr (node, "then_branch"), *else_branch = pl_node_attr (node, "else_branch");
  gboolean is_where = pl_node_is (node, "Where");

  if (negation == NULL || !pl_require_readers_alike (match, negation, node, "Where If")
      || !pl_require_valid (match, node, is_where || (then_branch != NULL && else_branch != NULL)))
    return FALSE;

  PlRewriter *rewriter = pl_match_fire (match, "%N swaps its two sides, in place of %N.", node, negation);
  if (is_where) {
    pl_rewrite_change (rewriter, node,
                       &(PlNode){ .op = "Where", PL_INPUTS (negation->inputs[0], node->inputs[2], node->inputs[1]) });
  } else {
    PlAttr swapped[] = { *else_branch, *then_branch };
    swapped[0].name = then_branch->name;
    swapped[1].name = else_branch->name;
    pl_rewrite_change (rewriter, node,
                       &(PlNode){ .op = "If", PL_INPUTS (negation->inputs[0]), .attrs = swapped, .n_attrs = 2 });
  }
  return TRUE;
}

const PlPass pl_pass_fuse_not = {
  .name = "fuse-not",
  .summary = "Swaps the sides of a Where or If, in place of negating its condition",
  .ops = "Where If",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = fuse,
  .identity = "Where(Not(c), a, b) = Where(c, b, a)",
  .reasons = (const PlReason[]){ { "shared", "The Not has a reader of another kind." }, { NULL } },
  .fires = { "c = Input bool[4]\nx = Input f32[4]\nnot = Not(c)\npick = Where(not, x, 0.0)\ny = Output(pick)", "pick" },
  .declines = { "c = Input bool[4]\nx = Input f32[4]\nnot = Not(c)\npick = Where(not, x, 0.0)\ny = Output(pick)\nz = "
                "Output(not)",
                "pick", "shared" },
};
