/* Add(x, Expand(b, shape of x))  =>  Add(x, b) */
#include "passes/builtin.h"

static gboolean
is_expanded (const PlValue *value)
{
  const PlNode *node = value->producer;
  return (pl_node_is (node, "Expand") || pl_node_is (node, "ConstantOfShape")) && pl_node_op (node) != NULL;
}

static gboolean
broadcasts_alone (const PlNode *node, guint index)
{
  const PlNode *expand = node->inputs[index]->producer;
  PlType shape = pl_node_is (expand, "Expand") ? expand->inputs[0]->facts.type : (PlType){ 0 };

  for (guint i = 0; i < node->n_inputs; i++)
    if (i != index && !pl_type_broadcast (&shape, &node->inputs[i]->facts.type))
      return FALSE;
  return pl_type_same_shape (&shape, &node->outputs[0]->facts.type);
}

static PlValue *
unexpanded (PlRewriter *rewriter, const PlNode *expand)
{
  if (pl_node_is (expand, "Expand"))
    return expand->inputs[0];

  const PlAttr *given = pl_node_attr (expand, "value");
  g_autoptr (PlTensor) scalar = given != NULL ? pl_tensor_view (given->tensor, &(PlType){ given->tensor->type.elem })
                                              : pl_tensor_new (&(PlType){ PL_F32 });
  if (given == NULL)
    pl_tensor_set (scalar, 0, 0);
  return pl_rewrite_const (rewriter, "fill", scalar);
}

static gboolean
drop (PlMatch *match, const PlNode *node)
{
  guint index = 0;

  if ((pl_node_is (node, "Max") || pl_node_is (node, "Min"))
      && !pl_require_opset (match, 8, "a broadcasting Max and Min"))
    return FALSE;
  for (guint i = 0; i < node->n_inputs; i++)
    if (is_expanded (node->inputs[i]) && (!is_expanded (node->inputs[index]) || broadcasts_alone (node, i)))
      index = i;

  const PlNode *expand = pl_match_producer (match, node->inputs[index], "Expand ConstantOfShape");
  const PlValue *result = node->outputs[0];
  if (expand == NULL || !pl_require_known_rank (match, result)
      || !pl_require (match, pl_elem_is_plain (expand->outputs[0]->facts.type.elem) && broadcasts_alone (node, index),
                      "sets-shape", expand, "the other operands give the result its shape",
                      "!without %N the result might not be %T", expand, &result->facts.type))
    return FALSE;

  PlRewriter *rewriter = pl_match_fire (match, "%N broadcasts by itself, so it does not need %N.", node, expand);
  pl_rewrite_set_input (rewriter, node, index, unexpanded (rewriter, expand));
  return TRUE;
}

const PlPass pl_pass_drop_expands = {
  .name = "drop-expands",
  .summary = "Drops an Expand before an operator that broadcasts anyway",
  .ops = "Add Sub Mul Div Pow Mod Max Min And Or Xor Equal Less Greater LessOrEqual GreaterOrEqual Where",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = drop,
  .identity = "Add(x, Expand(b, shape of x)) = Add(x, b)",
  .description =
      "The expanded tensor then never has to be created. A ConstantOfShape counts as the Expand of a scalar.",
  .reasons = (const PlReason[]){ { "sets-shape", "The Expand is what gives the result its shape.", TRUE },
                                 { "unknown-shape", "The rank of the result is unknown." },
                                 { NULL } },
  .fires = { "x = Input f32[batch,3]\nb = Input f32[3]\nshape = Shape(x)\nwide = Expand(b, shape)\nsum = Add(x, "
             "wide)\ny = Output(sum)",
             "sum" },
  .declines = { "x = Input f32[3]\nb = Input f32[3]\nwide = Expand(b, {2, 3})\nsum = Add(x, wide)\ny = Output(sum)",
                "sum", "sets-shape" },
};
