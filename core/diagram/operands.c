#include "core/diagram/operands.h"

#include "core/graph/text.h"

/* ONNX's names for the operands from the second on, where A, B, C would not do. */
static const struct {
  const char *ops;
  const char *names[7];
} operand_names[] = {
  { "Unsqueeze Squeeze ReduceMean ReduceSum ReduceMax ReduceMin ReduceProd ReduceL2", { "axes" } },
  { "Gather GatherElements GatherND ScatterND ScatterElements", { "indices", "updates" } },
  { "Reshape Expand", { "shape" } },
  { "Slice", { "starts", "ends", "axes", "steps" } },
  { "Conv ConvTranspose", { "W", "B" } },
  { "BatchNormalization LayerNormalization InstanceNormalization GroupNormalization RMSNormalization",
    { "scale", "B", "mean", "var" } },
  { "Pow", { "exponent" } },
  { "Clip", { "min", "max" } },
  { "Where", { "then", "else" } },
  { "Pad", { "pads", "value", "axes" } },
  { "Split", { "split" } },
  { "Range", { "limit", "delta" } },
  { "Tile", { "repeats" } },
  { "Resize", { "roi", "scales", "sizes" } },
  { "LSTM GRU RNN", { "W", "R", "B", "lengths", "h0", "c0", "P" } },
  { "QuantizeLinear DequantizeLinear", { "scale", "zero" } },
  { "Switch", { "predicate" } },
};

const char *
pl_operand_name (const PlNode *node, guint index)
{
  static const char *const letters[] = { "A", "B", "C" };

  if (node->kind != PL_NODE_OPERATOR)
    return "value";
  if (index == 0 && (pl_node_is (node, "Where") || pl_node_is (node, "If")))
    return "condition";
  for (guint i = 0; i < G_N_ELEMENTS (operand_names) && *node->domain == '\0'; i++) {
    if (!pl_text_has_word (operand_names[i].ops, node->op))
      continue;
    if (index == 0)
      return pl_node_is (node, "Range") ? "start" : "input";
    if (index <= G_N_ELEMENTS (operand_names[i].names) && operand_names[i].names[index - 1] != NULL)
      return operand_names[i].names[index - 1];
  }
  if (node->n_inputs == 1)
    return "input";
  return node->n_inputs <= G_N_ELEMENTS (letters) && !pl_node_is (node, "Concat") ? letters[index] : NULL;
}
