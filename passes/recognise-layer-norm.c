/* d = x - ReduceMean(x);  d / Sqrt(ReduceMean(d²) + ε) * γ + β  =>  LayerNormalization(x, γ, β) */
#include "passes/builtin.h"
#include "passes/support/arguments.h"

enum { OPSET_WITH_LAYER_NORM = 17 };

typedef struct {
  PlValue *x, *scale, *bias;
  const PlTensor *epsilon;
  int n_axes; /* the last so many */
} Norm;

/* A mean over the last `*n_axes` axes, keeping them. */
static gboolean
require_mean (PlMatch *match, const PlNode *mean, int *n_axes)
{
  const PlValue *data = mean->inputs[0];
  int rank = data->facts.type.rank;
  PlInts axes;

  if (!pl_require_ints (match, mean, "axes", &axes) || !pl_require_known_rank (match, data))
    return FALSE;
  gboolean fits = axes.count > 0 && pl_axes_normalize (&axes, rank) && pl_node_int (mean, "keepdims", 1) != 0
                  && (*n_axes == 0 || *n_axes == axes.count);
  for (int i = 0; i < axes.count; i++)
    fits &= axes.at[i] >= rank - axes.count;
  *n_axes = axes.count;
  return pl_require (match, fits, "other-axes", mean, "both means are over the same last axes, and keep them",
                     "!%N is not", mean);
}

static const PlNode *
match_square (PlMatch *match, const PlValue *value)
{
  const PlNode *square = pl_match_producer (match, value, "Pow Mul");
  if (square == NULL)
    return NULL;

  const PlTensor *exponent = pl_value_constant (square->inputs[1]);
  gboolean squares = pl_node_is (square, "Mul") ? square->inputs[0] == square->inputs[1]
                                                : exponent != NULL && exponent->count == 1 && exponent->type.rank <= 1
                                                      && pl_tensor_is_all (exponent, 2);
  return pl_require (match, squares, PL_NOT_A_CANDIDATE, square, "the deviation is squared", "!%N does something else",
                     square)
             ? square
             : NULL;
}

/* From the Div up to x. */
static gboolean
match_normalised (PlMatch *match, const PlNode *div, Norm *norm)
{
  const PlNode *root = pl_match_producer (match, div->inputs[1], "Sqrt");
  const PlNode *add = root != NULL ? pl_match_producer (match, root->inputs[0], "Add") : NULL;
  const PlNode *variance =
      add != NULL ? pl_match_producer (match, add->inputs[1 - pl_constant_side (add)], "ReduceMean") : NULL;
  const PlNode *square = variance != NULL ? match_square (match, variance->inputs[0]) : NULL;
  const PlNode *sub = square != NULL ? pl_match_producer (match, square->inputs[0], "Sub") : NULL;
  const PlNode *mean = sub != NULL ? pl_match_producer (match, sub->inputs[1], "ReduceMean") : NULL;
  if (mean == NULL)
    return FALSE;

  norm->x = sub->inputs[0];
  return pl_require (match, div->inputs[0] == sub->outputs[0] && mean->inputs[0] == norm->x, PL_NOT_A_CANDIDATE, sub,
                     "one value is centred, and divided by its own deviation", "!%N mixes several", div)
         && require_mean (match, mean, &norm->n_axes) && require_mean (match, variance, &norm->n_axes)
         && (norm->epsilon = pl_require_constant (match, add->inputs[pl_constant_side (add)], "ε is a constant"))
                != NULL
         && pl_require_valid (match, add,
                              norm->epsilon->count == 1 && norm->epsilon->type.rank <= norm->x->facts.type.rank);
}

static gboolean
spans_axes (const Norm *norm, const PlValue *value)
{
  const PlType *type = &value->facts.type, *data = &norm->x->facts.type;
  gboolean spans = type->rank == norm->n_axes;

  for (int i = 1; spans && i <= type->rank; i++)
    spans = pl_dim_equal (type->dims[type->rank - i], data->dims[data->rank - i]);
  return spans;
}

/* The only reader of `node`, if it is `op` by a constant of the normalised shape. */
static const PlNode *
affine_step (const Norm *norm, const PlNode *node, const char *op, PlValue **operand)
{
  const PlValue *value = node->outputs[0];
  const PlNode *reader = value->n_uses == 1 && node->followers == NULL ? value->uses->node : NULL;

  if (reader == NULL || !pl_node_is (reader, op) || pl_node_op (reader) == NULL || reader->keep
      || reader->graph != node->graph)
    return node;
  PlValue *other = reader->inputs[1 - value->uses->index];
  if (pl_value_constant (other) == NULL || !spans_axes (norm, other))
    return node;
  *operand = other;
  return reader;
}

static gboolean
recognise (PlMatch *match, const PlNode *div)
{
  Norm norm = { NULL };

  if (!match_normalised (match, div, &norm) || !pl_require_opset (match, OPSET_WITH_LAYER_NORM, "LayerNormalization"))
    return FALSE;

  const PlType *data = &norm.x->facts.type;
  PlType shape = { data->elem, norm.n_axes };
  for (int i = 0; i < shape.rank; i++)
    if (!pl_require_number (match, norm.x, shape.dims[i] = data->dims[data->rank - shape.rank + i]))
      return FALSE;
  if (!pl_require (match, pl_type_count (&shape) != 0, "empty-axis", norm.x->producer,
                   "there are elements to normalise", "!%V is %T", norm.x, data))
    return FALSE;
  /* The operator takes its statistics in f32. */
  if (!pl_require (match, data->elem == PL_F32, "wrong-type", norm.x->producer, "the elements are f32", "%V is %T",
                   norm.x, data))
    return FALSE;

  const PlNode *last = affine_step (&norm, div, "Mul", &norm.scale);
  last = affine_step (&norm, last, "Add", &norm.bias);
  if (norm.scale == NULL && !pl_require_room (match, pl_type_bytes (&shape) < 0 ? G_MAXINT64 : pl_type_bytes (&shape)))
    return FALSE;

  PlRewriter *rewriter = pl_match_fire (match, "The nodes from %V to %N become one LayerNormalization.", norm.x, last);
  if (norm.scale == NULL) {
    g_autoptr (PlTensor) ones = pl_tensor_new (&shape);
    for (gsize i = 0; i < ones->count; i++)
      pl_tensor_set (ones, i, 1);
    norm.scale = pl_rewrite_const (rewriter, "scale", ones);
  }
  PlNode draft = { .op = "LayerNormalization",
                   PL_INPUTS (norm.x, norm.scale, norm.bias),
                   PL_ATTRS (pl_attr_int ("axis", -norm.n_axes),
                             pl_attr_float ("epsilon", (float) pl_tensor_get (norm.epsilon, 0))) };
  draft.n_inputs -= norm.bias == NULL;
  pl_rewrite_change (rewriter, last, &draft);
  return TRUE;
}

#define EXAMPLE                                                                                                        \
  "x = Input f32[2,8]\nmean = ReduceMean(x) axes=[-1]\ncentred = Sub(x, mean)\nsquare = Pow(centred, 2.0)\n"           \
  "variance = ReduceMean(square) axes=[-1]\nsafe = Add(variance, 1e-5)\ndeviation = Sqrt(safe)\nnormal = "             \
  "Div(centred, deviation)\n"                                                                                          \
  "scaled = Mul(normal, f32[8])\nshifted = Add(scaled, f32[8])\ny = Output(shifted)"

const PlPass pl_pass_recognise_layer_norm = {
  .name = "recognise-layer-norm",
  .summary = "Writes a spelled-out layer normalisation as the operator",
  .ops = "Div",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = recognise,
  .identity = "(x − mean(x)) / sqrt(mean((x − mean(x))²) + ε) * γ + β = LayerNormalization(x, γ, β)",
  .description = "It starts from the Div, and takes in the Mul and Add after it where they have the normalised shape.",
  .rounds = TRUE,
  .reasons = (const PlReason[]){ { "other-axes", "The means are not over the same last axes." },
                                 { "not-constant", "The axes or ε are computed." },
                                 { "unknown-shape", "The normalised sizes are unknown." },
                                 { "empty-axis", "A normalised size is 0, which runtimes refuse.", TRUE },
                                 { "old-opset", "LayerNormalization came with opset 17." },
                                 { "wrong-type",
                                   "The elements are not f32, in which the operator computes whatever it is given." },
                                 { NULL } },
  .fires = { EXAMPLE, "normal" },
  .declines = { "opset 14\n" EXAMPLE, "normal", "old-opset" },
};
