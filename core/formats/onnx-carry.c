/* Messages that are carried through unread may still point into the weights file of the model that they came from. */
#include "core/formats/limits-private.h"
#include "core/formats/onnx-private.h"

/* The fields that lead to tensors. */
static const struct {
  PlCarried from;
  guint32 field;
  PlCarried to;
} ways[] = {
  { PL_CARRIED_MODEL, MODEL_TRAINING, PL_CARRIED_TRAINING },
  { PL_CARRIED_TRAINING, TRAINING_INITIALIZATION, PL_CARRIED_GRAPH },
  { PL_CARRIED_TRAINING, TRAINING_ALGORITHM, PL_CARRIED_GRAPH },
  { PL_CARRIED_FUNCTION, FUNCTION_NODE, PL_CARRIED_NODE },
  { PL_CARRIED_FUNCTION, FUNCTION_DEFAULT, PL_CARRIED_ATTRIBUTE },
  { PL_CARRIED_GRAPH, GRAPH_NODE, PL_CARRIED_NODE },
  { PL_CARRIED_GRAPH, GRAPH_INITIALIZER, PL_CARRIED_TENSOR },
  { PL_CARRIED_GRAPH, GRAPH_SPARSE_INITIALIZER, PL_CARRIED_SPARSE },
  { PL_CARRIED_NODE, NODE_ATTRIBUTE, PL_CARRIED_ATTRIBUTE },
  { PL_CARRIED_ATTRIBUTE, ATTRIBUTE_TENSOR, PL_CARRIED_TENSOR },
  { PL_CARRIED_ATTRIBUTE, ATTRIBUTE_TENSORS, PL_CARRIED_TENSOR },
  { PL_CARRIED_ATTRIBUTE, ATTRIBUTE_GRAPH, PL_CARRIED_GRAPH },
  { PL_CARRIED_ATTRIBUTE, ATTRIBUTE_GRAPHS, PL_CARRIED_GRAPH },
  { PL_CARRIED_ATTRIBUTE, ATTRIBUTE_SPARSE, PL_CARRIED_SPARSE },
  { PL_CARRIED_ATTRIBUTE, ATTRIBUTE_SPARSES, PL_CARRIED_SPARSE },
  { PL_CARRIED_SPARSE, SPARSE_VALUES, PL_CARRIED_TENSOR },
  { PL_CARRIED_SPARSE, SPARSE_INDICES, PL_CARRIED_TENSOR },
};

static gboolean
take_in (PlSlice bytes, PlWeights *weights, GByteArray *copy, GError **error)
{
  g_autoptr (PlTensor) tensor = pl_onnx_read_tensor (bytes, weights, TRUE, error);
  if (tensor == NULL || tensor->is_missing)
    return tensor != NULL;
  weights->taken_in += tensor->size;
  if (weights->taken_in > PL_MAX_MESSAGE_BYTES / 2)
    return pl_fail (error, PL_ERROR_INVALID,
                    "the external weights of functions and sparse tensors exceed the limit of 1 GB");

  g_autoptr (PlTensor) loaded = pl_tensor_load (tensor, error);
  if (loaded == NULL)
    return FALSE;
  if (loaded != tensor)
    loaded->extra = g_steal_pointer (&tensor->extra);
  g_autoptr (PlEncoder) encoder = pl_encoder_new ();
  pl_onnx_put_tensor (encoder, loaded, NULL, NULL);
  pl_encoder_append (encoder, copy);
  return TRUE;
}

static GByteArray *
carry (PlCarried kind, PlSlice bytes, guint depth, PlWeights *weights, GError **error)
{
  g_autoptr (GByteArray) copy = g_byte_array_new ();
  PlSlice location = kind == PL_CARRIED_TENSOR ? pl_wire_find (bytes, TENSOR_LOCATION) : (PlSlice){ 0, NULL };

  if (pl_slice_is (location, "\1"))
    return take_in (bytes, weights, copy, error) ? g_steal_pointer (&copy) : NULL;
  if (depth > MOST_MESSAGE_DEPTH) {
    pl_fail_too_deep (error);
    return NULL;
  }
  for (PlField field; pl_wire_next (&bytes, &field);) {
    guint way = 0;
    while (way < G_N_ELEMENTS (ways) && (ways[way].from != kind || ways[way].field != field.number))
      way++;
    if (way == G_N_ELEMENTS (ways) || field.type != PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED) {
      g_byte_array_append (copy, field.whole.data, field.whole.len);
      continue;
    }
    g_autoptr (GByteArray) inner = carry (ways[way].to, field.content, depth + 1, weights, error);
    if (inner == NULL)
      return NULL;
    pl_wire_append (&copy, field.number, (PlSlice){ inner->len, inner->data });
  }
  if (bytes.len > 0)
    pl_fail (error, PL_ERROR_INVALID, "a part of the model is damaged");
  return bytes.len == 0 ? g_steal_pointer (&copy) : NULL;
}

GByteArray *
pl_onnx_carry (PlCarried kind, PlSlice bytes, PlWeights *weights, GError **error)
{
  return pl_weights_fill_holes (weights, bytes, error) ? carry (kind, bytes, 0, weights, error) : NULL;
}
