/* BatchNormalization(x, γ, β, μ, σ²)  =>  (x + -μ) * (γ / sqrt(σ² + ε)) + β */
#include "passes/builtin.h"
#include "passes/support/arguments.h"
#include "passes/support/arithmetic.h"
#include "passes/support/layers.h"

#include <math.h>

enum { SCALE, BIAS, MEAN, VARIANCE, N_PARAMETERS, CHANNEL_AXIS = 1 };

static gboolean
require_parameters (PlMatch *match, const PlNode *node, const PlTensor **parameters)
{
  const PlType *type = &node->inputs[0]->facts.type;
  gboolean is_inference = pl_node_int (node, "training_mode", 0) == 0 && node->n_outputs == 1;

  if (!pl_require (match, is_inference, "training", node, "it uses the stored statistics",
                   "!%N computes them from the batch", node))
    return FALSE;
  for (guint i = 0; i < N_PARAMETERS; i++) {
    if ((parameters[i] = pl_require_constant (match, node->inputs[1 + i], "the parameters are constants")) == NULL
        || !pl_require_valid (match, node,
                              parameters[i]->type.rank == 1 && parameters[i]->count == parameters[0]->count
                                  && parameters[i]->count > 0))
      return FALSE;
  }
  return pl_require_known_rank (match, node->inputs[0]) && pl_require_float (match, node->inputs[0])
         && pl_require_valid (match, node, type->rank >= 2 && type->dims[CHANNEL_AXIS] == (PlDim) parameters[0]->count);
}

static gboolean
require_room_for_weight (PlMatch *match, const PlLayer *layer)
{
  const PlValue *weight = layer->node->inputs[1];
  return pl_require_room (match, pl_type_bytes (&weight->facts.type) - pl_bytes_freed (weight, layer->node));
}

static gboolean
require_absorber (PlMatch *match, const PlNode *node, PlLayer *layer)
{
  const PlValue *data = node->inputs[0];
  gboolean before = pl_has_layer_before (data), after = pl_has_layer_after (node);
  /* A MatMul of matrices gets a place for the bias by becoming a Gemm. */
  gboolean needs_bias = !pl_node_is (data->producer, "MatMul") || data->producer->inputs[0]->facts.type.rank != 2;

  return pl_require (match, before || after, "nothing-absorbs", data->producer,
                     "a layer with weights comes before or after, to absorb the Mul and Add", "!%V comes from %s", data,
                     data->producer->op)
         && ((before && pl_require_layer_before (match, node, data, CHANNEL_AXIS, needs_bias, layer)
              && require_room_for_weight (match, layer))
             || (after && pl_require_layer_after (match, node, CHANNEL_AXIS, TRUE, layer)
                 && require_room_for_weight (match, layer)));
}

static gboolean
decompose (PlMatch *match, const PlNode *node)
{
  const PlTensor *parameters[N_PARAMETERS];
  PlLayer layer;

  if (!require_parameters (match, node, parameters) || !require_absorber (match, node, &layer))
    return FALSE;

  PlValue *data = node->inputs[0];
  PlType type = { data->facts.type.elem, data->facts.type.rank - CHANNEL_AXIS, { (PlDim) parameters[0]->count } };
  for (int i = 1; i < type.rank; i++)
    type.dims[i] = 1;

  g_autoptr (PlTensor) shift = pl_tensor_new (&type), scale = pl_tensor_new (&type), bias = pl_tensor_new (&type);
  double epsilon = pl_node_float (node, "epsilon", 1e-5F);
  for (gsize i = 0; i < shift->count; i++) {
    pl_tensor_set (shift, i, -pl_tensor_get (parameters[MEAN], i));
    pl_tensor_set (scale, i,
                   pl_tensor_get (parameters[SCALE], i) / sqrt (pl_tensor_get (parameters[VARIANCE], i) + epsilon));
    pl_tensor_set (bias, i, pl_tensor_get (parameters[BIAS], i));
  }
  double peak = pl_tensor_peak (scale), mean = pl_tensor_peak (shift);
  if (!pl_require (match, pl_elem_holds (type.elem, peak) && isfinite (mean + pl_tensor_peak (bias)), "out-of-range",
                   node, "the scale fits the type", "it reaches %g", peak))
    return FALSE;

  double shifted = 0;
  for (gsize i = 0; i < shift->count; i++) {
    double gain = pl_tensor_get (scale, i);
    if (type.elem == PL_F16 && pl_tensor_get (parameters[SCALE], i) != 0
        && (gain == 0 || !pl_elem_holds (PL_F16, gain)))
      return pl_require (match, FALSE, "out-of-range", node, "the scale fits the type", "that of channel %d underflows",
                         (int) i);
    shifted = MAX (shifted, fabs (pl_tensor_get (shift, i) * gain));
  }
  if (!pl_require_small_offset (match, node, type.elem, MAX (mean, shifted))
      || (pl_node_precedes (node, layer.node)
          && !pl_require_small_offset_before_layer (match, node, type.elem, shifted)))
    return FALSE;

  PlRewriter *rewriter = pl_match_fire (match, "%N becomes Add, Mul and Add, which %N can absorb.", node, layer.node);
  data = pl_rewrite_add (rewriter, "centred",
                         &(PlNode){ .op = "Add", PL_INPUTS (data, pl_rewrite_const (rewriter, "minus_mean", shift)) });
  data = pl_rewrite_add (rewriter, "normalised",
                         &(PlNode){ .op = "Mul", PL_INPUTS (data, pl_rewrite_const (rewriter, "gain", scale)) });
  pl_rewrite_change (rewriter, node,
                     &(PlNode){ .op = "Add", PL_INPUTS (data, pl_rewrite_const (rewriter, "beta", bias)) });
  return TRUE;
}

const PlPass pl_pass_decompose_batch_norm = {
  .name = "decompose-batch-norm",
  .summary = "Decomposes a BatchNormalization into Mul and Add, if a layer can absorb them",
  .ops = "BatchNormalization",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = decompose,
  .identity = "BatchNormalization(x, γ, β, μ, σ²) = (x − μ) * (γ / sqrt(σ² + ε)) + β",
  .description = "During inference the mean and variance are constants, so the node is just a chain of Add and Mul by "
                 "constants. fuse-linear shortens that chain, and fuse-into-weights moves it into the layer. If no "
                 "layer can absorb it, the BatchNormalization stays, because one operator is better than two.",
  .rounds = TRUE,
  .reasons =
      (const PlReason[]){
          { "training", "The node is in training mode, so it computes the mean and variance from the batch.", TRUE },
          { "not-constant", "A parameter, or the layer's weight, is not a constant." },
          { "unknown-shape", "The rank of the input is unknown." },
          { "nothing-absorbs", "No layer with weights comes directly before or after." },
          { "shared", "The layer's result has another reader." },
          { "not-per-channel", "The layer's channels lie along another axis." },
          { "padded", "The layer after it pads its input." },
          { "too-large", "A copy of a shared weight would exceed the fold limit." },
          { "out-of-range", "The scale would overflow or underflow the type." },
          { "loses-precision", "The mean is so large that the result would lose its precision." },
          { NULL } },
  .fires = { "x = Input f32[1,2,5,5]\nconv = Conv(x, f32[3,2,3,3])\nnorm = BatchNormalization(conv, f32[3], f32[3], "
             "f32[3], f32[3])\ny = Output(norm)",
             "norm" },
  .declines = { "x = Input f32[1,3,5,5]\nrelu = Relu(x)\nnorm = BatchNormalization(relu, f32[3], f32[3], f32[3], "
                "f32[3])\ny = Output(norm)",
                "norm", "nothing-absorbs" },
};
