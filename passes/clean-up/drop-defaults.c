/* LSTM(x, …, initial_h = zeros)  =>  LSTM(x, …)        Conv(x, W, zeros)  =>  Conv(x, W) */
#include "core/graph/text.h"
#include "passes/builtin.h"

enum { OPSET_WITH_OPTIONAL_C = 11, LONGEST_LOOK = 8, BIAS = 2, INITIAL_H = 5, INITIAL_C = 6 };

static gboolean
is_zeros (const PlValue *value)
{
  for (int steps = 0; value != NULL && steps < LONGEST_LOOK; steps++) {
    const PlNode *node = value->producer;
    const PlAttr *fill = pl_node_attr (node, "value");
    if (node->kind == PL_NODE_CONST)
      return !node->keep && pl_tensor_is_all (node->tensor, 0);
    if (pl_node_op (node) == NULL || node->domain[0] != '\0' || node->keep)
      return FALSE;
    if (pl_node_is (node, "ConstantOfShape"))
      return fill == NULL || (fill->kind == PL_ATTR_TENSOR && pl_tensor_is_all (fill->tensor, 0));
    value = pl_text_has_word ("Expand Tile Slice Split Gather Reshape Squeeze Unsqueeze Transpose Cast", node->op)
                ? node->inputs[0]
                : NULL;
  }
  return FALSE;
}

static gboolean
drop (PlMatch *match, const PlNode *node)
{
  gboolean is_recurrent = pl_node_op (node)->family == PL_FAMILY_RECURRENT;
  guint index = !is_recurrent ? BIAS : is_zeros (pl_node_input (node, INITIAL_C)) ? INITIAL_C : INITIAL_H;
  const PlValue *value = pl_node_input (node, index);

  if (!pl_require (match, is_zeros (value), "not-zeros", node,
                   is_recurrent ? "an initial state is all zeros" : "the bias is all zeros", "!%N has none that is",
                   node)
      || (pl_node_is (node, "Gemm") && !pl_require_opset (match, OPSET_WITH_OPTIONAL_C, "a Gemm without addend")))
    return FALSE;

  PlRewriter *rewriter = pl_match_fire (match, "%V is all zeros, which %N assumes without it.", value, node);
  pl_rewrite_set_input (rewriter, node, index, NULL);
  PlNode draft = *node;
  while (draft.inputs[draft.n_inputs - 1] == NULL)
    draft.n_inputs--;
  pl_rewrite_change (rewriter, node, &draft);
  return TRUE;
}

const PlPass pl_pass_drop_defaults = {
  .name = "drop-defaults",
  .summary = "Omits a bias or initial state that is all zeros",
  .ops = "Conv ConvTranspose Gemm LSTM GRU RNN",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = drop,
  .identity = "LSTM(x, W, R, B, initial_h = 0) = LSTM(x, W, R, B)",
  .description = "Exporters build an initial state of zeros at run time, so that it fits the batch. The nodes that "
                 "build it can then be removed too.",
  .reasons = (const PlReason[]){ { "not-zeros", "No bias or initial state is all zeros.", TRUE },
                                 { "old-opset", "Before opset 11, a Gemm needs an addend." },
                                 { NULL } },
  .fires = { "x = Input f32[5,batch,2]\nbatch = Shape(x) start=1 end=2\nshape = Concat({1}, batch, {3}) axis=0\nzeros "
             "= ConstantOfShape(shape)\n"
             "rnn = RNN(x, f32[1,3,2], f32[1,3,3], _, _, zeros) hidden_size=3\ny = Output(rnn)",
             "rnn" },
  .declines = { "x = Input f32[1,2,4]\nconv = Conv(x, f32[3,2,1], f32[3]{0, 0, 1e-30})\ny = Output(conv)", "conv",
                "not-zeros" },
};
