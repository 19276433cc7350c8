/* a = Add(x, y), read twice  =>  a = Subgraph{Add}(x, y) */
#include "passes/builtin.h"
#include "passes/support/subgraphs.h"

static gboolean
start (PlMatch *match, const PlNode *node)
{
  int readers = (int) node->outputs[0]->n_uses;

  if (!pl_require_fusible (match, node)
      || !pl_require (match, readers > 1, "no-fan-out", node, "the result is read more than once",
                      readers == 1 ? "%N is read once" : "%N is read %d times", node, readers)
      || !pl_require_no_subgraph_input (match, node))
    return FALSE;
  pl_fusion_start (node,
                   pl_match_fire (match, "%N (%s) is read %d times, and starts a Subgraph.", node, node->op, readers));
  return TRUE;
}

const PlPass pl_pass_start_subgraph = {
  .name = "start-subgraph",
  .summary = "Starts a Subgraph at an elementwise node whose result is read more than once",
  .ops = PL_FUSIBLE_OPS,
  .pipeline = PL_PIPELINE_KERNELS,
  .rewrite = start,
  .identity = "Op(x, y) = Subgraph{Op}(x, y)",
  .description =
      "A Subgraph runs as one loop, so it needs no full-size intermediate tensors. This pass creates a Subgraph of one "
      "node, which attach-to-subgraph then extends. Constants of one element move inside it.",
  .reasons = (const PlReason[]){ { "wrong-type", "A value is not f32.", TRUE },
                                 { "no-fan-out", "The result is read at most once.", TRUE },
                                 { "reads-subgraph", "The node reads a Subgraph.", TRUE },
                                 { NULL } },
  .fires = { "a = Input f32[2,3]\nb = Input f32[3]\nsum = Add(a, b)\ngate = Sigmoid(sum)\nswish = Mul(sum, gate)\ny = "
             "Output(swish)",
             "sum" },
  .declines = { "a = Input f32[2,3]\nb = Input f32[3]\nsum = Add(a, b)\ngate = Sigmoid(sum)\ny = Output(gate)", "sum",
                "no-fan-out" },
};
