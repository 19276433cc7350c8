/* If(true) then A else B  =>  A */
#include "core/graph/walk.h"
#include "passes/builtin.h"
#include "passes/support/arguments.h"

static gboolean
inline_branch (PlMatch *match, const PlNode *node)
{
  const PlTensor *condition = pl_value_content (node->inputs[0]);
  if (condition == NULL && (condition = pl_require_constant (match, node->inputs[0], "the condition is known")) == NULL)
    return FALSE;

  const char *taken = condition->count == 1 && pl_tensor_get_int (condition, 0) != 0 ? "then_branch" : "else_branch";
  const PlGraph *body = pl_node_graph (node, taken);
  if (!pl_require_valid (match, node,
                         condition->count == 1 && body != NULL && body->inputs->len == 0
                             && body->outputs->len == node->n_outputs))
    return FALSE;

  PlRewriter *rewriter =
      pl_match_fire (match, "The condition of %N is %C, so its %s takes its place.", node, condition, taken);
  g_autoptr (GPtrArray) inner = pl_graph_sort (body, NULL);
  for (guint i = 0; i < inner->len; i++)
    if (((const PlNode *) inner->pdata[i])->kind != PL_NODE_OUTPUT)
      pl_rewrite_hoist (rewriter, inner->pdata[i], node->graph);
  for (guint i = 0; i < node->n_outputs && node->graph != NULL; i++)
    if (node->outputs[i] != NULL)
      pl_rewrite_bypass (rewriter, node->outputs[i], ((const PlNode *) body->outputs->pdata[i])->inputs[0]);
  if (node->graph != NULL)
    pl_rewrite_remove (rewriter, node);
  return TRUE;
}

const PlPass pl_pass_inline_branch = {
  .name = "inline-branch",
  .summary = "Replaces an If whose condition is known with the branch that it takes",
  .ops = "If",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = inline_branch,
  .identity = "If(true, A, B) = A",
  .description = "The condition may be a constant, or may follow from known shapes. The nodes and constants of the "
                 "branch move into the surrounding graph, and are renamed only if a name would clash.",
  .reasons = (const PlReason[]){ { "not-constant", "The condition is known only at run time." }, { NULL } },
  .fires = { "x = Input f32[3]\npick = If(bool[]{true}) then_branch=<a = Relu(x); Output(a)> else_branch=<b = Neg(x); "
             "Output(b)>\ny = Output(pick)",
             "pick" },
  .declines = { "x = Input f32[3]\np = Input bool[]\npick = If(p) then_branch=<a = Relu(x); Output(a)> else_branch=<b "
                "= Neg(x); Output(b)>\ny = Output(pick)",
                "pick", "not-constant" },
};
