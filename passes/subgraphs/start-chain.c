/* Relu(Add(x, y))  =>  Relu(Subgraph{Add}(x, y)) */
#include "passes/builtin.h"
#include "passes/support/subgraphs.h"

static gboolean
runs_into (const PlNode *node, const PlNode *reader)
{
  return pl_is_fusible (node) && pl_is_fusible (reader) && node->graph == reader->graph && !node->keep && !reader->keep
         && node->outputs[0]->n_uses == 1;
}

static gboolean
start (PlMatch *match, const PlNode *node)
{
  const PlNode *reader = pl_value_first_reader (node->outputs[0], NULL), *earlier = NULL;

  for (guint i = 0; i < node->n_inputs; i++)
    earlier =
        node->inputs[i] != NULL && runs_into (node->inputs[i]->producer, node) ? node->inputs[i]->producer : earlier;
  if (!pl_require_fusible (match, node) || !pl_match_include (match, node)
      || !pl_require (match, reader != NULL && runs_into (node, reader), "no-chain", node,
                      "the only reader is elementwise too", "!%N is read by %N", node, reader)
      || !pl_require (match, earlier == NULL, "not-the-head", earlier, "the chain starts here", "!%N comes before",
                      earlier)
      || !pl_require_no_subgraph_input (match, node))
    return FALSE;
  pl_fusion_start (node,
                   pl_match_fire (match, "%N (%s) is the first node of an elementwise chain, and starts a Subgraph.",
                                  node, node->op));
  return TRUE;
}

const PlPass pl_pass_start_chain = {
  .name = "start-chain",
  .summary = "Starts a Subgraph at the first node of an unbranched chain of elementwise nodes",
  .ops = PL_FUSIBLE_OPS,
  .pipeline = PL_PIPELINE_KERNELS,
  .rewrite = start,
  .identity = "f(g(x)) = f(Subgraph{g}(x))",
  .description = "start-subgraph ignores a chain in which each result is read only once, although such a chain gains "
                 "just as much from running as one loop.",
  .reasons = (const PlReason[]){ { "wrong-type", "A value is not f32.", TRUE },
                                 { "no-chain", "The result does not go to just one elementwise node.", TRUE },
                                 { "not-the-head", "The chain starts earlier.", TRUE },
                                 { "reads-subgraph", "The node reads a Subgraph.", TRUE },
                                 { NULL } },
  .fires = { "a = Input f32[2,3]\nb = Input f32[3]\nsum = Add(a, b)\ngate = Sigmoid(sum)\ny = Output(gate)", "sum" },
  .declines = { "a = Input f32[2,3]\nb = Input f32[3]\nsum = Add(a, b)\nlog = Log(sum)\ny = Output(log)", "sum",
                "no-chain" },
};
