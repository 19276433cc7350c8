/* Declared types, to and from ONNX's ValueInfo. */
#include "core/formats/onnx-private.h"

static PlDim
read_size (const PlOnnx__Dimension *dim)
{
  if (dim->has_dim_value)
    return dim->dim_value >= 0 ? dim->dim_value : PL_DIM_UNKNOWN;
  if (dim->dim_param.len == 0 || pl_slice_is (dim->dim_param, "?"))
    return PL_DIM_UNKNOWN;
  g_autoptr (GString) name = g_string_new (NULL);
  return pl_dim_symbol (pl_slice_escape (dim->dim_param, name));
}

/* `exact` is cleared if the message says more than `type` can. */
static gboolean
read_type (const PlOnnx__Type *message, PlType *type, gboolean *exact, GError **error)
{
  const PlOnnx__TensorType *tensor = message->tensor_type;
  const PlOnnx__Shape *shape = tensor != NULL ? tensor->shape : NULL;

  *exact =
      tensor != NULL && tensor->elem_type > 0 && message->base.n_unknown_fields + tensor->base.n_unknown_fields == 0;
  type->elem = tensor != NULL ? MAX (tensor->elem_type, 0) : PL_ELEM_UNKNOWN;
  if (shape == NULL)
    return TRUE;
  if (shape->n_dim > PL_MAX_RANK)
    return pl_fail (error, PL_ERROR_INVALID, "its rank is %zu, and the limit is %d", shape->n_dim, PL_MAX_RANK);
  type->rank = (int) shape->n_dim;
  for (int i = 0; i < type->rank; i++) {
    const PlOnnx__Dimension *dim = shape->dim[i];
    type->dims[i] = read_size (dim);
    if (shape->base.n_unknown_fields + dim->base.n_unknown_fields > 0
        || (type->dims[i] == PL_DIM_UNKNOWN && (dim->has_dim_value || dim->has_dim_param)))
      *exact = FALSE;
  }
  return TRUE;
}

gboolean
pl_onnx_read_value_info (PlSlice bytes, PlType *type, GByteArray **extra, GError **error)
{
  PL_DECODED PlOnnx__ValueInfo *info = pl_wire_decode (&pl_onnx__value_info__descriptor, bytes);
  PL_DECODED PlOnnx__Type *message = info != NULL ? pl_wire_decode (&pl_onnx__type__descriptor, info->type) : NULL;
  gboolean exact;

  *type = PL_TYPE_UNKNOWN;
  if (message == NULL)
    return pl_fail (error, PL_ERROR_INVALID, "its type is damaged");
  if (!read_type (message, type, &exact, error))
    return FALSE;
  *extra = pl_wire_unknown (info);
  if (info->has_type && !exact)
    pl_wire_append (extra, VALUE_INFO_TYPE, info->type);
  return TRUE;
}

static void
set_size (PlEncoder *encoder, PlOnnx__Dimension *dim, PlDim size)
{
  const char *name = pl_dim_symbol_name (size);
  dim->has_dim_value = pl_dim_is_number (size);
  dim->dim_value = size;
  dim->has_dim_param = name != NULL;
  if (name != NULL)
    dim->dim_param = pl_encoder_text (encoder, name);
}

/* Whatever `original` says beyond `type` stays, down to the single axis. */
static void
put_type (PlEncoder *encoder, const PlType *type, const PlOnnx__Type *original)
{
  PlOnnx__Type message = *original;
  PlOnnx__TensorType tensor = PL_ONNX__TENSOR_TYPE__INIT;
  PlOnnx__Shape shape = PL_ONNX__SHAPE__INIT;
  PlOnnx__Dimension dims[PL_MAX_RANK], *list[PL_MAX_RANK];

  if (original->tensor_type != NULL)
    tensor = *original->tensor_type;
  if (tensor.shape != NULL && (int) tensor.shape->n_dim == type->rank)
    shape = *tensor.shape;
  for (int i = 0; i < type->rank; i++) {
    dims[i] = shape.n_dim > 0 ? *shape.dim[i] : (PlOnnx__Dimension) PL_ONNX__DIMENSION__INIT;
    if (read_size (&dims[i]) != type->dims[i])
      set_size (encoder, &dims[i], type->dims[i]);
    list[i] = &dims[i];
  }
  shape.n_dim = MAX (type->rank, 0);
  shape.dim = list;
  tensor.shape = type->rank >= 0 ? &shape : NULL;
  tensor.has_elem_type |= type->elem != PL_ELEM_UNKNOWN;
  tensor.elem_type = type->elem;
  if (type->elem != PL_ELEM_UNKNOWN || original->tensor_type != NULL)
    message.tensor_type = &tensor;

  guint opened = pl_encoder_open (encoder, VALUE_INFO_TYPE);
  pl_encoder_put_message (encoder, &message);
  pl_encoder_close (encoder, opened);
}

void
pl_onnx_put_value_info (PlEncoder *encoder, guint32 field, const char *name, const PlType *type, GBytes *extra)
{
  static const PlOnnx__Type none = PL_ONNX__TYPE__INIT;
  PlSlice said = pl_wire_find (pl_slice_of_bytes (extra), VALUE_INFO_TYPE);
  PL_DECODED PlOnnx__Type *original = said.data != NULL ? pl_wire_decode (&pl_onnx__type__descriptor, said) : NULL;
  guint opened = pl_encoder_open (encoder, field);

  pl_encoder_put_field (encoder, VALUE_INFO_NAME, pl_encoder_text (encoder, name));
  if (original != NULL || type->elem != PL_ELEM_UNKNOWN)
    put_type (encoder, type, original != NULL ? original : &none);
  pl_encoder_put_except (encoder, pl_slice_of_bytes (extra), VALUE_INFO_TYPE);
  pl_encoder_close (encoder, opened);
}
