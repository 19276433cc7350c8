#include "passes/support/layers.h"

#include "core/graph/text.h"
#include "passes/support/arguments.h"

#define LAYERS "Conv ConvTranspose Gemm MatMul"
#define NORMALISATIONS "BatchNormalization InstanceNormalization LayerNormalization"
#define MOVES "Transpose Reshape Flatten Squeeze Unsqueeze"

enum { LOST_AXIS = -2 };

static gboolean
is_one_of (const PlNode *node, const char *ops)
{
  return node->domain[0] == '\0' && pl_text_has_word (ops, node->op) && pl_node_op (node) != NULL;
}

static gboolean
is_convolution (const PlNode *node)
{
  return pl_node_is (node, "Conv") || pl_node_is (node, "ConvTranspose");
}

const PlTensor *
pl_layer_weight (const PlLayer *layer)
{
  return pl_value_constant (layer->node->inputs[1]);
}

PlValue *
pl_layer_bias (const PlLayer *layer)
{
  return layer->bias_node != NULL ? pl_node_input (layer->bias_node, layer->bias_index) : NULL;
}

/* The axis of the weight along which the input or output channels lie. In a convolution, axis 1 holds one group's. */
static int
weight_axis (const PlLayer *layer, gboolean of_input)
{
  const PlNode *node = layer->node;
  if (is_convolution (node))
    return pl_node_is (node, "Conv") == of_input;
  if (pl_node_is (node, "Gemm"))
    return (pl_node_int (node, "transB", 0) != 0) == of_input;
  return MAX (pl_layer_weight (layer)->type.rank - 1 - of_input, 0);
}

static gint64
groups_along (const PlLayer *layer, int axis)
{
  return is_convolution (layer->node) && axis == 1 ? pl_node_int (layer->node, "group", 1) : 1;
}

gint64
pl_layer_channels (const PlLayer *layer, gboolean of_input)
{
  int axis = weight_axis (layer, of_input);
  return pl_layer_weight (layer)->type.dims[axis] * groups_along (layer, axis);
}

PlTensor *
pl_layer_spread (const PlLayer *layer, const PlTensor *numbers, gboolean of_input)
{
  const PlType *weight = &pl_layer_weight (layer)->type;
  int axis = weight_axis (layer, of_input);
  gint64 groups = numbers->count > 1 ? groups_along (layer, axis) : 1;
  PlType shape = *weight;

  for (int i = 0; i < shape.rank; i++)
    shape.dims[i] = numbers->count > 1 && (i == axis || (i == 0 && groups > 1)) ? weight->dims[i] : 1;
  if (groups == 1)
    return pl_tensor_view (numbers, &shape);

  PlTensor *spread = pl_tensor_new (&shape);
  gsize width = shape.dims[1], rows_per_group = shape.dims[0] / groups;
  for (gsize i = 0; i < spread->count; i++)
    pl_tensor_set (spread, i, pl_tensor_get (numbers, i / width / rows_per_group * width + i % width));
  return spread;
}

/* The axis of `to` that holds the same index as `axis` of `from`, where both have the same elements in order. */
static int
reshaped_axis (const PlType *from, int axis, const PlType *to)
{
  PlDim stride = 1, other = 1;

  for (int i = axis + 1; i < from->rank; i++)
    stride = pl_dim_mul (stride, from->dims[i]);
  for (int i = to->rank - 1; i >= 0; i--) {
    if (pl_dim_equal (stride, other) && pl_dim_equal (from->dims[axis], to->dims[i]))
      return i;
    other = pl_dim_mul (other, to->dims[i]);
  }
  return LOST_AXIS;
}

static int
moved_axis (PlMatch *match, const PlNode *move, int axis, gboolean downstream)
{
  const PlType *input = &move->inputs[0]->facts.type, *output = &move->outputs[0]->facts.type;
  PlInts perm;

  if (axis < 0)
    return axis;
  if (!pl_node_is (move, "Transpose"))
    return downstream ? reshaped_axis (input, axis, output) : reshaped_axis (output, axis, input);
  for (int i = 0; pl_require_perm (match, move, &perm) && i < perm.count; i++)
    if ((downstream ? perm.at[i] : i) == axis)
      return downstream ? i : (int) perm.at[i];
  return LOST_AXIS;
}

static gboolean
has_plain_weight (const PlLayer *layer)
{
  const PlNode *node = layer->node;
  const PlType *type = &pl_layer_weight (layer)->type;
  gint64 groups = is_convolution (node) ? pl_node_int (node, "group", 1) : 1;

  if (pl_type_count (type) == 0 || node->outputs[0] == NULL || node->outputs[0]->facts.type.elem != type->elem)
    return FALSE;
  if (is_convolution (node))
    return type->rank >= 3 && groups >= 1 && type->dims[0] % groups == 0;
  if (!is_one_of (node, NORMALISATIONS))
    return type->rank == 2 || (type->rank > 2 && pl_node_is (node, "MatMul"));
  return type->rank == 1 && node->n_outputs == 1 && pl_node_int (node, "training_mode", 0) == 0;
}

static int
channel_axis (const PlLayer *layer, gboolean of_input)
{
  const PlNode *node = layer->node;
  if (pl_node_is (node, "MatMul") || pl_node_is (node, "LayerNormalization"))
    return (of_input ? node->inputs[0] : node->outputs[0])->facts.type.rank - 1;
  return !(of_input && pl_node_int (node, "transA", 0) != 0);
}

static gboolean
is_unpadded (const PlNode *node)
{
  const PlAttr *pads = pl_node_attr (node, "pads");
  const char *automatic = pl_node_string (node, "auto_pad", "NOTSET");

  for (guint i = 0; pads != NULL && i < pads->count; i++)
    if (pads->kind != PL_ATTR_INTS || pads->ints[i] != 0)
      return FALSE;
  return !pl_node_is (node, "ConvTranspose") && !g_str_has_prefix (automatic, "SAME");
}

static gboolean
require_layer (PlMatch *match, PlLayer *layer, int axis, gboolean of_input, gboolean needs_bias)
{
  const PlNode *node = layer->node;

  if (!pl_node_is (node, "MatMul")) {
    layer->bias_node = node;
    layer->bias_index = 2;
  }
  const PlValue *weight = node->inputs[1], *bias = pl_layer_bias (layer);
  return pl_require_constant (match, weight, "the weight is a constant") != NULL && pl_require_float (match, weight)
         && pl_require_valid (match, node, has_plain_weight (layer))
         && (bias == NULL || (of_input && !needs_bias)
             || pl_require_constant (match, bias, "the bias is a constant") != NULL)
         && pl_require (match, axis == PL_ALL_CHANNELS || (axis >= 0 && axis == channel_axis (layer, of_input)),
                        "not-per-channel", node, "the constant is one number, or one per channel",
                        "!the constant varies along an axis that is not the channels of %N", node)
         && (!needs_bias
             || pl_require (match,
                            layer->bias_node != NULL
                                && (!of_input || pl_layer_weight (layer)->type.rank == 2 || is_convolution (node)),
                            "no-bias", node, "the layer has a place for a bias", "!%N is a MatMul, which has none",
                            node))
         && (!needs_bias || !of_input
             || pl_require (match, is_unpadded (node), "padded", node,
                            "the bias reaches every element that the layer reads", "!%N pads its input with zeros",
                            node));
}

/* A MatMul is a layer together with the Add of a constant that follows it. */
static gboolean
is_bias_of_matmul (const PlNode *add)
{
  return is_one_of (add, "Add") && pl_value_constant (add->inputs[pl_constant_side (add)]) != NULL
         && is_one_of (add->inputs[1 - pl_constant_side (add)]->producer, "MatMul");
}

static const PlValue *
before_moves (const PlValue *data, PlLayer *layer)
{
  const PlNode *upwards[PL_MOST_MOVES];

  for (layer->n_moves = 0; layer->n_moves < PL_MOST_MOVES && is_one_of (data->producer, MOVES);
       data = data->producer->inputs[0])
    upwards[layer->n_moves++] = data->producer;
  for (guint i = 0; i < layer->n_moves; i++)
    layer->moves[i] = upwards[layer->n_moves - 1 - i];
  return data;
}

gboolean
pl_has_layer_before (const PlValue *data)
{
  const PlNode *node = before_moves (data, &(PlLayer){ NULL })->producer;
  return is_bias_of_matmul (node)
         || (is_one_of (node, LAYERS " " NORMALISATIONS) && pl_value_constant (node->inputs[0]) == NULL);
}

gboolean
pl_require_layer_before (PlMatch *match, const PlNode *reader, const PlValue *data, int axis, gboolean needs_bias,
                         PlLayer *layer)
{
  *layer = (PlLayer){ NULL };
  data = before_moves (data, layer);
  if (is_bias_of_matmul (data->producer)) {
    layer->bias_node = data->producer;
    layer->bias_index = pl_constant_side (data->producer);
    data = data->producer->inputs[1 - layer->bias_index];
  }
  if ((layer->node = pl_match_producer (match, data, LAYERS " " NORMALISATIONS)) == NULL
      || pl_require_constant (match, layer->node->inputs[1], "the weight is a constant") == NULL)
    return FALSE;

  for (guint i = layer->n_moves; i-- > 0; reader = layer->moves[i]) {
    if (!pl_match_include (match, layer->moves[i]) || !pl_require_sole_reader (match, layer->moves[i], reader))
      return FALSE;
    axis = moved_axis (match, layer->moves[i], axis, FALSE);
  }
  const PlNode *add = layer->bias_node;
  if (add != NULL
      && (!pl_match_include (match, add) || !pl_require_sole_reader (match, add, reader)
          || !pl_require_broadcasts_to (match, add->inputs[layer->bias_index], data)))
    return FALSE;
  return pl_require_sole_reader (match, layer->node, add != NULL ? add : reader)
         && require_layer (match, layer, axis, FALSE, needs_bias);
}

/* The reader of `node` that takes it as data and is one of `ops`; the first, if there are several. */
static const PlNode *
data_reader (const PlNode *node, const char *ops)
{
  const PlNode *found = NULL;
  PL_FOR_EACH_USE (use, node->outputs[0] != NULL ? node->outputs[0]->uses : NULL)
    if (use->index == 0 && is_one_of (use->node, ops) && (found == NULL || pl_node_precedes (use->node, found)))
      found = use->node;
  return found;
}

static const PlNode *
after_moves (const PlNode *node, PlLayer *layer)
{
  for (layer->n_moves = 0;
       layer->n_moves < PL_MOST_MOVES && data_reader (node, LAYERS) == NULL && data_reader (node, MOVES) != NULL;)
    layer->moves[layer->n_moves++] = node = data_reader (node, MOVES);
  return data_reader (node, LAYERS);
}

gboolean
pl_has_layer_after (const PlNode *node)
{
  const PlNode *layer = after_moves (node, &(PlLayer){ NULL });
  return layer != NULL && pl_value_constant (layer->inputs[1]) != NULL;
}

gboolean
pl_require_layer_after (PlMatch *match, const PlNode *node, int axis, gboolean needs_bias, PlLayer *layer)
{
  *layer = (PlLayer){ NULL };
  layer->node = after_moves (node, layer);
  if (!pl_require (match, layer->node != NULL, PL_NOT_A_CANDIDATE, node, "a layer with weights reads the result",
                   "!no such layer is next to it")
      || layer->node == NULL)
    return FALSE;

  for (guint i = 0; i <= layer->n_moves; i++) {
    const PlNode *reader = i < layer->n_moves ? layer->moves[i] : layer->node;
    if (!pl_match_include (match, reader) || !pl_require_sole_reader (match, node, reader))
      return FALSE;
    axis = i < layer->n_moves ? moved_axis (match, reader, axis, TRUE) : axis;
    node = reader;
  }
  const PlValue *product = node->outputs[0];
  if (needs_bias && product->n_uses == 1 && node->followers == NULL && is_bias_of_matmul (product->uses->node)
      && product->uses->node->graph == node->graph) {
    layer->bias_node = product->uses->node;
    layer->bias_index = pl_constant_side (layer->bias_node);
  }
  return require_layer (match, layer, axis, TRUE, needs_bias);
}
