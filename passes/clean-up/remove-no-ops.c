/* Identity(x), x * 1, Cast(x, type of x), …  =>  x */
#include "core/graph/text.h"
#include "passes/builtin.h"
#include "passes/support/arguments.h"

#define DOES_SOMETHING "does-something"

/* Each returns the input that the result equals, or declines and returns NULL. */
typedef PlValue *(*Test) (PlMatch *match, const PlNode *node);

static PlValue *
first_if (const PlNode *node, gboolean holds)
{
  return holds ? node->inputs[0] : NULL;
}

static PlValue *
always (PlMatch *match, const PlNode *node)
{
  return node->inputs[0];
}

static PlValue *
if_same_shape (PlMatch *match, const PlNode *node)
{
  return first_if (node, pl_require_same_shape (match, node->inputs[0], node->outputs[0], DOES_SOMETHING));
}

static PlValue *
if_one_operand (PlMatch *match, const PlNode *node)
{
  guint ports = MAX (pl_node_is (node, "Split") ? 0 : node->n_inputs, node->n_outputs);
  return first_if (node, pl_require (match, ports == 1, DOES_SOMETHING, node, "there is just one part", "%N has %d",
                                     node, (int) ports));
}

static PlValue *
if_same_elem (PlMatch *match, const PlNode *node)
{
  PlElem from = node->inputs[0]->facts.type.elem, to = node->outputs[0]->facts.type.elem;
  return first_if (node, pl_require (match, from == to && from != PL_ELEM_UNKNOWN, DOES_SOMETHING, node,
                                     "the element type stays the same", "%N turns %s into %s", node,
                                     pl_elem_name (from), pl_elem_name (to)));
}

static PlValue *
if_inference (PlMatch *match, const PlNode *node)
{
  const PlValue *training = pl_node_input (node, 2), *mask = pl_node_output (node, 1);
  const PlTensor *mode =
      training != NULL ? pl_require_constant (match, training, "the training mode is a constant") : NULL;

  return first_if (node, (training == NULL
                          || (mode != NULL
                              && pl_require (match, pl_tensor_is_all (mode, 0), DOES_SOMETHING, node,
                                             "it is not training", "the training mode is %C", mode)))
                             && pl_require (match, mask == NULL || mask->n_uses == 0, "mask-is-read", node,
                                            "nothing reads the mask", "!%N reads %V",
                                            mask != NULL ? pl_value_first_reader (mask, NULL) : NULL, mask));
}

static PlValue *
if_unpermuted (PlMatch *match, const PlNode *node)
{
  const PlType *type = &node->inputs[0]->facts.type;
  gboolean stays = TRUE;
  PlInts perm;

  if (!pl_require_perm (match, node, &perm))
    return NULL;
  for (int i = 0; i < perm.count; i++)
    stays &= perm.at[i] == i || (type->rank >= 0 && type->dims[i] == 1 && type->dims[perm.at[i]] == 1);
  return first_if (node, pl_require (match, stays, DOES_SOMETHING, node, "every axis stays in its place",
                                     "!%N moves axes of %T", node, type));
}

static PlValue *
if_whole_slice (PlMatch *match, const PlNode *node)
{
  gboolean forwards = TRUE;
  PlInts steps;

  if (if_same_shape (match, node) == NULL || !pl_require_ints (match, node, "steps", &steps))
    return NULL;
  for (int i = 0; i < steps.count; i++)
    forwards &= steps.at[i] > 0;
  return first_if (node, pl_require (match, forwards, DOES_SOMETHING, node, "the elements stay in order",
                                     "!%N reverses an axis", node));
}

static PlValue *
if_unpadded (PlMatch *match, const PlNode *node)
{
  gboolean all_zero = TRUE;
  PlInts pads;

  if (!pl_require_ints (match, node, "pads", &pads))
    return NULL;
  for (int i = 0; i < pads.count; i++)
    all_zero &= pads.at[i] == 0;
  return first_if (node, pl_require (match, all_zero && pads.count >= 0, DOES_SOMETHING, node, "all pads are 0",
                                     "!%N pads or crops", node));
}

static PlValue *
if_neutral_operand (PlMatch *match, const PlNode *node)
{
  guint side = pl_text_has_word ("Add Mul And Or", node->op) ? pl_constant_side (node) : 1;
  double neutral = pl_text_has_word ("Mul Div Pow And", node->op);
  const PlValue *operand = node->inputs[side];
  const PlTensor *tensor = pl_value_constant (operand);

  if (!pl_require (match, tensor != NULL && pl_tensor_is_all (tensor, neutral), DOES_SOMETHING, node,
                   neutral != 0 ? "an operand is a constant of ones" : "an operand is a constant of zeros",
                   tensor != NULL ? "%V is %C" : "%V is not a constant", operand, tensor))
    return NULL;
  return pl_match_include (match, operand->producer)
                 && pl_require_broadcasts_to (match, operand, node->inputs[1 - side])
             ? node->inputs[1 - side]
             : NULL;
}

static PlValue *
if_decided (PlMatch *match, const PlNode *node)
{
  const PlTensor *condition = pl_value_constant (node->inputs[0]);
  guint taken = condition != NULL && pl_tensor_is_all (condition, 0) ? 2 : 1;
  gboolean decided =
      taken == 2 || node->inputs[1] == node->inputs[2] || (condition != NULL && pl_tensor_is_all (condition, 1));

  return pl_require (match, decided, DOES_SOMETHING, node, "the condition always picks the same operand",
                     "!%V is not all true or all false", node->inputs[0])
                 && pl_require_broadcasts_to (match, node->inputs[0], node->inputs[taken])
                 && pl_require_broadcasts_to (match, node->inputs[3 - taken], node->inputs[taken])
             ? node->inputs[taken]
             : NULL;
}

static PlValue *
if_undoing (PlMatch *match, const PlNode *node)
{
  const PlNode *inner = pl_match_producer (match, node->inputs[0], node->op);
  return inner != NULL ? inner->inputs[0] : NULL;
}

#define SAME_SHAPE_OPS "Expand Tile Flatten Squeeze ReduceSum ReduceMean ReduceMax ReduceMin ReduceProd"
#define ONE_OPERAND_OPS "Concat Split Sum Mean Max Min"
#define NEUTRAL_OPS "Add Sub Mul Div Pow And Or"

static const struct {
  const char *ops;
  Test test;
} tests[] = {
  { "Identity", always },
  { "Cast CastLike", if_same_elem },
  { NEUTRAL_OPS, if_neutral_operand },
  { ONE_OPERAND_OPS, if_one_operand },
  { "Transpose", if_unpermuted },
  { "Slice", if_whole_slice },
  { SAME_SHAPE_OPS, if_same_shape },
  { "Dropout", if_inference },
  { "Pad", if_unpadded },
  { "Where", if_decided },
  { "Neg Not", if_undoing },
};

static gboolean
remove_no_op (PlMatch *match, const PlNode *node)
{
  guint which = 0;
  while (!pl_text_has_word (tests[which].ops, node->op))
    which++;

  PlValue *result = node->outputs[0];
  PlValue *equal = pl_require_valid (match, node, result != NULL) ? tests[which].test (match, node) : NULL;
  if (equal == NULL || (pl_node_is (node, "Identity") && !pl_require_spare_name (match, result, equal))
      || !pl_require (match, node->followers == NULL || !pl_node_is (equal->producer, "Switch"), "names-branch", node,
                      "no control edge needs the node", "!a control edge refers to a branch of %N through %N",
                      equal->producer, node))
    return FALSE;
  pl_rewrite_bypass (pl_match_fire (match, "%N (%s) gives %V unchanged.", node, node->op, equal), result, equal);
  return TRUE;
}

const PlPass pl_pass_remove_no_ops = {
  .name = "remove-no-ops",
  .summary = "Bypasses operators that change nothing",
  .ops = "Identity Dropout Cast CastLike Transpose Slice Pad Where Neg Not " NEUTRAL_OPS " " ONE_OPERAND_OPS
         " " SAME_SHAPE_OPS,
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = remove_no_op,
  .identity = "Identity(x) = x * 1 = x + 0 = Cast(x, type of x) = Expand(x, shape of x) = -(-x) = x",
  .description = "It also removes a Dropout that is not training, a Slice that takes everything, a Pad that adds "
                 "nothing, a Transpose that moves nothing, a Concat or Split of one part, a reduction over axes of "
                 "size 1, and a Where that always picks the same operand. A constant must be exactly 1 or 0. The only "
                 "visible change is that -0 + 0 now gives -0.",
  .reasons =
      (const PlReason[]){ { DOES_SOMETHING, "The node changes its input.", TRUE },
                          { "widens-shape", "Another operand broadcasts the input to a larger shape or rank." },
                          { "unknown-shape", "The shapes are not known well enough to compare." },
                          { "not-constant", "An argument is not a constant." },
                          { "mask-is-read", "A Dropout's mask is read." },
                          { "names-output", "The Identity is needed to give an output its name.", TRUE },
                          { "names-branch", "A control edge uses the node to refer to one branch of a Switch.", TRUE },
                          { NULL } },
  .fires = { "x = Input f32[3]\nsame = Mul(x, 1.0)\nrelu = Relu(same)\ny = Output(relu)", "same" },
  .declines = { "x = Input f32[3]\nraised = Mul(x, f32[1,1,1]{1})\nrelu = Relu(raised)\ny = Output(relu)", "raised",
                "widens-shape" },
};
