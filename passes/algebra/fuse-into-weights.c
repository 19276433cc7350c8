/* Conv(x, W, B) * m + a  =>  Conv(x, W*m, B*m + a)        Conv(x*m + a, W, B)  =>  Conv(x, W*m, B + W·a) */
#include "passes/builtin.h"
#include "passes/support/arguments.h"
#include "passes/support/arithmetic.h"
#include "passes/support/blocks.h"
#include "passes/support/layers.h"

#include <math.h>

/* The root, as x*numbers or x+numbers. */
typedef struct {
  const PlNode *node;
  PlValue *data, *operand;
  gboolean is_scale;
  int axis;
  PlTensor *numbers; /* a vector */
  PlLayer layer;
  PlTensor *weight, *bias; /* new ones; NULL where the old stays */
} Fusion;

static void
clear_fusion (Fusion *fusion)
{
  pl_tensor_unref (fusion->numbers);
  pl_tensor_unref (fusion->weight);
  pl_tensor_unref (fusion->bias);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Fusion, clear_fusion)

static gboolean
require_numbers (PlMatch *match, Fusion *fusion)
{
  const PlTensor *tensor = pl_value_constant (fusion->operand);
  const PlNode *node = fusion->node;
  int varying = 0;

  if (!pl_require_float (match, fusion->operand) || !pl_require_broadcasts_to (match, fusion->operand, fusion->data))
    return FALSE;
  fusion->axis = PL_ALL_CHANNELS;
  for (int i = 0; i < tensor->type.rank; i++) {
    varying += tensor->type.dims[i] != 1;
    fusion->axis = tensor->type.dims[i] != 1 ? fusion->data->facts.type.rank - tensor->type.rank + i : fusion->axis;
  }
  if (!pl_require (match, varying <= 1 && tensor->count > 0, "not-per-channel", fusion->operand->producer,
                   "the constant varies along at most one axis", "%V is %T", fusion->operand, &tensor->type))
    return FALSE;

  fusion->numbers = pl_tensor_new (&(PlType){ tensor->type.elem, 1, { (PlDim) tensor->count } });
  for (gsize i = 0; i < tensor->count; i++) {
    double number = pl_tensor_get (tensor, i);
    pl_tensor_set (fusion->numbers, i,
                   pl_node_is (node, "Div")   ? 1 / number
                   : pl_node_is (node, "Sub") ? -number
                                              : number);
    if (pl_node_is (node, "Div")
        && !pl_require (match, pl_elem_holds (tensor->type.elem, 1 / number), "out-of-range", node,
                        "the type holds the divisor's reciprocal", "!that is %g", 1 / number))
      return FALSE;
  }
  return TRUE;
}

static PlTensor *
filled (PlElem elem, gint64 count, double number)
{
  PlTensor *tensor = pl_tensor_new (&(PlType){ elem, 1, { count } });
  for (gsize i = 0; tensor != NULL && i < tensor->count; i++)
    pl_tensor_set (tensor, i, number);
  return tensor;
}

static PlTensor *
times (const Fusion *fusion, const PlTensor *tensor, double factor)
{
  g_autoptr (PlTensor) scalar = filled (fusion->numbers->type.elem, 1, factor);
  return factor == 1 && tensor != NULL ? pl_tensor_ref (tensor) : pl_compute (fusion->node, "Mul", tensor, scalar);
}

/* The layer's bias as it is added, plus `extra`. */
static PlTensor *
add_to_bias (const Fusion *fusion, const PlTensor *extra)
{
  const PlValue *bias = pl_layer_bias (&fusion->layer);
  g_autoptr (PlTensor) old =
      bias != NULL ? times (fusion, pl_value_constant (bias), pl_node_float (fusion->layer.node, "beta", 1))
                   : filled (fusion->numbers->type.elem, pl_layer_channels (&fusion->layer, FALSE), 0);
  return pl_compute (fusion->node, "Add", old, extra);
}

/* What the layer, without its bias, makes of an input that holds the numbers everywhere: one per output channel. `peak`
 * is raised to the largest term of those sums. */
static PlTensor *
response (const Fusion *fusion, double *peak)
{
  const PlLayer *layer = &fusion->layer;
  const PlNode *node = layer->node;
  g_autoptr (PlTensor) spread = pl_layer_spread (layer, fusion->numbers, TRUE),
                       terms = pl_compute (node, "Mul", pl_layer_weight (layer), spread);
  if (terms == NULL)
    return NULL;

  *peak = MAX (*peak, pl_tensor_peak (terms) * fabsf (pl_node_float (node, "alpha", 1)));
  gboolean channels_first = pl_node_is (node, "Conv") || pl_node_int (node, "transB", 0) != 0;
  PlDim channels = pl_layer_channels (layer, FALSE), others = (PlDim) terms->count / channels;
  g_autoptr (PlTensor) matrix = pl_tensor_view (
      terms,
      &(PlType){ terms->type.elem, 2, { channels_first ? channels : others, channels_first ? others : channels } });
  g_autoptr (PlTensor) ones = filled (terms->type.elem, others, pl_node_float (node, "alpha", 1));
  return channels_first ? pl_compute (node, "MatMul", matrix, ones) : pl_compute (node, "MatMul", ones, matrix);
}

/* One channel's inputs may be as much larger than the others' as its weights are smaller, so in f16 each slice of the
 * weight must keep its digits. In f32 only the dead channels of trained models come near underflow. */
static gboolean
require_channels (PlMatch *match, const Fusion *fusion, const PlTensor *spread)
{
  const PlTensor *weight = pl_layer_weight (&fusion->layer);
  g_autoptr (PlTensor) loaded = weight->type.elem == PL_F16 ? pl_tensor_load (weight, NULL) : NULL;
  const PlTensor *old = loaded != NULL ? loaded : weight;
  gsize stride = 1;
  g_autofree float *exact = old->type.elem == PL_F16 ? g_new (float, old->count) : NULL;

  for (gsize i = 0; exact != NULL && i < old->count; i++)
    exact[i] = (float) fabs (pl_tensor_get (old, i)
                             * pl_tensor_get (spread, pl_broadcast_index (&spread->type, &old->type, i)));
  for (int axis = old->type.rank - 1; exact != NULL && axis >= 0; stride *= old->type.dims[axis--]) {
    gsize size = old->type.dims[axis];
    g_autofree double *was = g_new0 (double, size), *is = g_new0 (double, size);
    for (gsize i = 0; i < old->count; i++) {
      was[i / stride % size] = fmax (was[i / stride % size], fabs (pl_tensor_get (old, i)));
      is[i / stride % size] = fmax (is[i / stride % size], exact[i]);
    }
    for (gsize c = 0; c < size; c++)
      if (is[c] != was[c] && !pl_elem_holds (PL_F16, is[c]))
        return pl_require (match, FALSE, "out-of-range", fusion->node, "the new weights of each channel fit the type",
                           "at index %d of axis %d the largest is %g, which f16 does not hold", (int) c, axis, is[c]);
  }
  return TRUE;
}

/* A product may vanish only where a factor does. Single weights may underflow; the largest may not. */
static gboolean
require_range (PlMatch *match, const Fusion *fusion)
{
  PlElem elem = fusion->numbers->type.elem;
  double weight = fusion->weight != NULL ? pl_tensor_peak (fusion->weight) : 0,
         bias = fusion->bias != NULL ? pl_tensor_peak (fusion->bias) : 0;
  gboolean computed = fusion->is_scale ? fusion->weight != NULL : fusion->bias != NULL;
  gboolean vanishes = fusion->is_scale && weight == 0 && pl_tensor_peak (fusion->numbers) != 0;
  gboolean coarse = fusion->is_scale && !pl_elem_holds (elem, weight / 16);

  return pl_require (match, computed && pl_elem_holds (elem, weight) && !coarse && !vanishes && isfinite (bias),
                     "out-of-range", fusion->node, "the new weights neither overflow nor underflow the type",
                     "in %s they reach %g", pl_elem_name (elem), isfinite (bias) ? weight : bias);
}

static gboolean
compute (PlMatch *match, Fusion *fusion, gboolean of_input)
{
  const PlLayer *layer = &fusion->layer;
  const PlValue *weight = layer->node->inputs[1], *bias = pl_layer_bias (layer);
  PlElem elem = fusion->numbers->type.elem;
  gsize count = fusion->numbers->count;

  if (!pl_require_valid (match, layer->node,
                         weight->facts.type.elem == elem
                             && (count == 1 || (gint64) count == pl_layer_channels (layer, of_input)))
      || (fusion->is_scale
          && !pl_require_room (match, pl_type_bytes (&weight->facts.type) - pl_bytes_freed (weight, layer->node))))
    return FALSE;

  if (!fusion->is_scale) {
    double offset = pl_tensor_peak (fusion->numbers);
    g_autoptr (PlTensor) extra = of_input ? response (fusion, &offset) : pl_tensor_ref (fusion->numbers);
    fusion->bias = add_to_bias (fusion, extra);
    return (!of_input || pl_require_small_offset_before_layer (match, fusion->node, elem, offset))
           && require_range (match, fusion);
  }
  g_autoptr (PlTensor) spread = pl_layer_spread (layer, fusion->numbers, of_input);
  fusion->weight = pl_compute (fusion->node, "Mul", pl_layer_weight (layer), spread);
  if (fusion->weight != NULL && !require_channels (match, fusion, spread))
    return FALSE;
  if (of_input || bias == NULL)
    return require_range (match, fusion);

  fusion->bias = pl_compute (fusion->node, "Mul", pl_value_constant (bias), fusion->numbers);
  return pl_require_valid (match, layer->node, fusion->bias != NULL) && require_range (match, fusion)
         && pl_require_small_offset (match, layer->bias_node, elem,
                                     MAX (pl_tensor_peak (pl_value_constant (bias)), pl_tensor_peak (fusion->bias)));
}

static void
install (PlRewriter *rewriter, const Fusion *fusion)
{
  const PlLayer *layer = &fusion->layer;

  if (fusion->weight != NULL)
    pl_rewrite_set_input (rewriter, layer->node, 1,
                          pl_rewrite_const_for (rewriter, layer->node, "weight", fusion->weight));
  if (fusion->bias != NULL)
    pl_rewrite_set_input (rewriter, layer->bias_node, layer->bias_index,
                          pl_rewrite_const_for (rewriter, layer->node, "bias", fusion->bias));
  if (!fusion->is_scale && pl_node_attr (layer->node, "beta") != NULL)
    pl_rewrite_drop_attr (rewriter, layer->node, "beta");
}

static gboolean
fuse_backwards (PlMatch *match, Fusion *fusion)
{
  const PlLayer *layer = &fusion->layer;

  if (!pl_require_layer_before (match, fusion->node, fusion->data, fusion->axis, !fusion->is_scale, &fusion->layer)
      || !compute (match, fusion, FALSE))
    return FALSE;

  PlRewriter *rewriter = pl_match_fire (match, "The %s of %N goes into the weights of %N.",
                                        fusion->is_scale ? "scale" : "bias", fusion->node, layer->node);
  const PlNode *last = fusion->data->producer;
  install (rewriter, fusion);
  /* Every value on the way now holds something else, and the last holds the root's result. */
  if (layer->node != last && fusion->is_scale)
    pl_rewrite_renew (rewriter, layer->node);
  if (layer->bias_node != NULL && layer->bias_node != last && (layer->bias_node != layer->node || !fusion->is_scale))
    pl_rewrite_renew (rewriter, layer->bias_node);
  for (guint i = 0; i + 1 < layer->n_moves; i++)
    pl_rewrite_renew (rewriter, layer->moves[i]);
  pl_rewrite_absorb (rewriter, last, fusion->node);
  return TRUE;
}

static gboolean
fuse_forwards (PlMatch *match, Fusion *fusion)
{
  const PlLayer *layer = &fusion->layer;

  if (!pl_require_outside (match, fusion->node, "normalisation-end")
      || !pl_require_outside (match, fusion->node, "gelu-half")
      || !pl_require_layer_after (match, fusion->node, fusion->axis, !fusion->is_scale, &fusion->layer)
      || !compute (match, fusion, TRUE))
    return FALSE;

  PlRewriter *rewriter = pl_match_fire (match, "The %s of %N goes into the weights of %N.",
                                        fusion->is_scale ? "scale" : "bias", fusion->node, layer->node);
  install (rewriter, fusion);
  pl_rewrite_set_input (rewriter, layer->n_moves > 0 ? layer->moves[0] : layer->node, 0, fusion->data);
  for (guint i = 0; i < layer->n_moves; i++)
    pl_rewrite_renew (rewriter, layer->moves[i]);
  if (layer->bias_node != NULL && layer->bias_node != layer->node)
    pl_rewrite_renew (rewriter, layer->node);
  return TRUE;
}

static gboolean
fuse (PlMatch *match, const PlNode *node)
{
  guint side = pl_node_has_trait (node, PL_OP_COMMUTATIVE) ? pl_constant_side (node) : 1;
  g_auto (Fusion) fusion = { node, node->inputs[1 - side], node->inputs[side],
                             pl_node_is (node, "Mul") || pl_node_is (node, "Div") };
  gboolean before = pl_has_layer_before (fusion.data), after = pl_has_layer_after (node);

  if (!pl_require (match, before || after, PL_NOT_A_CANDIDATE, fusion.data->producer,
                   "a layer with weights comes before or after", "!%V comes from %s", fusion.data,
                   fusion.data->producer->op)
      || pl_require_constant (match, fusion.operand, "the scale or bias is a constant") == NULL
      || !require_numbers (match, &fusion))
    return FALSE;
  if (before && fuse_backwards (match, &fusion))
    return TRUE;
  g_clear_pointer (&fusion.weight, pl_tensor_unref);
  g_clear_pointer (&fusion.bias, pl_tensor_unref);
  return after && fuse_forwards (match, &fusion);
}

const PlPass pl_pass_fuse_into_weights = {
  .name = "fuse-into-weights",
  .summary = "Moves a constant scale or bias into the layer before or after it",
  .ops = "Mul Div Add Sub",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = fuse,
  .identity = "Conv(x, W, B) * m = Conv(x, W*m, B*m)\nConv(x, W, B) + a = Conv(x, W, B + a)\nConv(x*m + a, W, B) = "
              "Conv(x, W*m, B + W·a), without padding",
  .description = "The layer is a Conv, a ConvTranspose, a Gemm, or a MatMul with its Add. A layer before the node may "
                 "also be a batch, instance or layer normalisation. Reshapes and Transposes may lie in between. The "
                 "pass creates new weights, so other layers that share the old ones are not affected. The last Mul of "
                 "a Gelu or a layer normalisation stays, since runtimes fuse those patterns whole.",
  .rounds = TRUE,
  .reasons =
      (const PlReason[]){
          { "not-constant", "The scale, the bias or the weight is not a constant." },
          { "wrong-type", "The elements are not floats." },
          { "widens-shape", "The constant broadcasts the data to a larger shape or rank." },
          { "unknown-shape",
            "The data's shape is not known well enough to be sure that the constant does not enlarge it." },
          { "not-per-channel", "The constant varies along an axis other than the layer's channels." },
          { "shared", "A value between the node and the layer has another reader." },
          { "no-bias", "A MatMul has no place for a bias.", TRUE },
          { "padded", "The layer pads its input, and the padding would not get the bias." },
          { "runtime-pattern", "The node is the last one of a pattern that runtimes fuse.", TRUE },
          { "too-large", "A copy of a shared weight would exceed the fold limit." },
          { "out-of-range", "The new weights would overflow or underflow the type." },
          { "loses-precision", "An offset is so large that the result would lose its precision." },
          { NULL } },
  .fires = { "x = Input f32[1,2,5,5]\nw = Const f32[3,2,3,3]\nm = Const f32[3,1,1] {2, 3, 4}\nconv = Conv(x, "
             "w)\nscaled = Mul(conv, m)\ny = Output(scaled)",
             "scaled" },
  .declines = { "x = Input f32[1,2,5,5]\nw = Const f32[3,2,3,3]\nrow = Const f32[3] {2, 3, 4}\nconv = Conv(x, w)\nsum "
                "= Add(conv, row)\ny = Output(sum)",
                "sum", "not-per-channel" },
};
