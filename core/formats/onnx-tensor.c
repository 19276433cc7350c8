/* Tensors, to and from ONNX's TensorProto. */
#include "core/formats/foreign-private.h"
#include "core/formats/limits-private.h"
#include "core/formats/onnx-private.h"
#include "core/graph/deferred.h"

#include <string.h>

G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

enum {
  EXTERNAL = 1,
  LARGEST_COPIED = 512,
  SMALLEST_EXTERNAL = 1024,
  /* Runtimes map a large weight if it starts on a page. */
  SMALLEST_PAGED = 1 << 20,
  PAGE = 4096,
  CACHE_LINE = 64,
};

typedef struct {
  guint64 offset, size;
} Placed;

/* Where external weights lie. */
typedef struct {
  const PlWeightsFile *file; /* NULL if it is missing */
  guint64 offset, length;
} Extent;

static gboolean
read_shape (const PlOnnx__Tensor *message, PlType *type, GError **error)
{
  if (message->data_type <= 0)
    return pl_fail (error, PL_ERROR_INVALID, "it has no element type");
  if (message->n_dims > PL_MAX_RANK)
    return pl_fail (error, PL_ERROR_INVALID, "its rank is %zu, and the limit is %d", message->n_dims, PL_MAX_RANK);

  *type = (PlType){ message->data_type, (int) message->n_dims, { 0 } };
  for (int i = 0; i < type->rank; i++) {
    type->dims[i] = message->dims[i];
    if (type->dims[i] < 0)
      return pl_fail (error, PL_ERROR_INVALID, "axis %d has the negative size %" G_GINT64_FORMAT, i, type->dims[i]);
  }
  return pl_tensor_type_fits (type, error);
}

static gboolean
read_offset (PlSlice text, const char *key, guint64 *number, GError **error)
{
  g_autoptr (GString) digits = g_string_new (NULL);
  return g_ascii_string_to_unsigned (pl_slice_escape (text, digits), 10, 0, G_MAXINT64, number, NULL)
         || pl_fail (error, PL_ERROR_INVALID, "the %s of its external weights, \"%s\", is not a size", key,
                     digits->str);
}

/* `size` is negative if the type does not tell. */
static gboolean
find_extent (const PlOnnx__Tensor *message, gint64 size, PlWeights *weights, Extent *extent, GError **error)
{
  g_autoptr (GString) location = g_string_new (NULL);
  guint64 offset = 0, length = 0;

  for (gsize i = 0; i < message->n_external_data; i++) {
    const PlOnnx__Entry *entry = message->external_data[i];
    if (pl_slice_is (entry->key, "location"))
      pl_slice_escape (entry->value, location);
    if ((pl_slice_is (entry->key, "offset") && !read_offset (entry->value, "offset", &offset, error))
        || (pl_slice_is (entry->key, "length") && !read_offset (entry->value, "length", &length, error)))
      return FALSE;
  }
  if (location->len == 0)
    return pl_fail (error, PL_ERROR_INVALID, "its weights are external, but no file is named");
  GError *problem = NULL;
  const PlWeightsFile *file = pl_weights_file (weights, location->str, &problem);
  if (problem != NULL) {
    g_propagate_error (error, problem);
    return FALSE;
  }
  if (file != NULL && length == 0)
    length = size >= 0 ? (guint64) size : file->size - MIN (offset, file->size);
  *extent = (Extent){ file, offset, file != NULL ? length : (guint64) MAX (size, 0) };
  if (file == NULL || offset + length <= file->size)
    return TRUE;

  g_autoptr (GBytes) head = pl_weights_read (file, 0, MIN (file->size, PAGE), NULL);
  const char *kind = pl_foreign_kind (pl_slice_of_bytes (head));
  return pl_fail (error, PL_ERROR_INVALID,
                  "the weights file %s has %" G_GUINT64_FORMAT " bytes where %" G_GUINT64_FORMAT
                  " are needed: it is %s",
                  location->str, file->size, offset + length, kind != NULL ? kind : "cut short, or another model's");
}

static GBytes *
join_runs (const PlSlice *runs, gsize count, GBytes *source)
{
  if (count == 1)
    return pl_source_share (source, runs[0]);
  GString *joined = g_string_new (NULL);
  for (gsize i = 0; i < count; i++)
    g_string_append_len (joined, (const char *) runs[i].data, runs[i].len);
  return g_string_free_to_bytes (joined);
}

/* The low `width` bytes of each number. Elements of less than a byte come packed already. */
static GBytes *
narrow (gconstpointer numbers, gsize count, gsize stride, gsize width)
{
  width = CLAMP (width, 1, stride);
  char *content = g_malloc_n (count, width);
  for (gsize i = 0; i < count; i++)
    memcpy (content + i * width, (const char *) numbers + i * stride, width);
  return g_bytes_new_take (content, count * width);
}

static GBytes *
own_content (const PlOnnx__Tensor *message, GBytes *source)
{
  gsize width = pl_elem_bits (message->data_type) / 8;
  if (message->raw_data.len > 0)
    return pl_source_share (source, message->raw_data);
  if (message->n_float_data > 0)
    return join_runs (message->float_data, message->n_float_data, source);
  if (message->n_double_data > 0)
    return join_runs (message->double_data, message->n_double_data, source);
  if (message->n_int64_data > 0)
    return narrow (message->int64_data, message->n_int64_data, sizeof (gint64), width);
  if (message->n_uint64_data > 0)
    return narrow (message->uint64_data, message->n_uint64_data, sizeof (guint64), width);
  return narrow (message->int32_data, message->n_int32_data, sizeof (gint32), width);
}

/* For elements of no known size. `external` may be NULL. */
static GBytes *
encoded_content (PlSlice bytes, GBytes *external)
{
  static const guint32 content_fields = 1 << 4 | 1 << 5 | 1 << 6 | 1 << 7 | 1 << 9 | 1 << 10 | 1 << 11;
  GByteArray *fields = g_byte_array_new ();

  for (PlField field; pl_wire_next (&bytes, &field);)
    if (field.number < 32 && (content_fields >> field.number & 1) != 0)
      g_byte_array_append (fields, field.whole.data, field.whole.len);
  if (external != NULL)
    pl_wire_append (&fields, TENSOR_RAW, pl_slice_of_bytes (external));
  return g_byte_array_free_to_bytes (fields);
}

static PlTensor *
wrong_amount (const PlType *type, gsize found, gint64 needed, const char *unit, GError **error)
{
  g_autofree char *text = pl_type_to_string (type);
  pl_fail (error, PL_ERROR_INVALID, "it has %zu %s, but %s needs %" G_GINT64_FORMAT, found, unit, text, needed);
  return NULL;
}

/* The bytes that are the elements as they stand, if there is one such run. */
static PlSlice
verbatim_content (const PlOnnx__Tensor *message)
{
  if (message->raw_data.len == 0 && message->n_float_data == 1)
    return message->float_data[0];
  if (message->raw_data.len == 0 && message->n_float_data == 0 && message->n_double_data == 1)
    return message->double_data[0];
  return message->raw_data;
}

/* A small tensor is copied, which aligns it and takes fewer allocations. */
static PlTensor *
read_content (PlSlice bytes, const PlOnnx__Tensor *message, const PlType *type, PlWeights *weights,
              gboolean *is_missing, GError **error)
{
  gint64 size = pl_type_bytes (type);
  PlSlice verbatim = verbatim_content (message);
  g_autoptr (GBytes) content = NULL;
  Extent extent = { NULL };

  if (weights->file != NULL && message->data_location != EXTERNAL && pl_elem_is_numeric (type->elem)
      && (gint64) verbatim.len == size && verbatim.len >= pl_smallest_deferred ())
    return pl_tensor_new_in_file (type, weights->file, verbatim.data - pl_slice_of_bytes (weights->source).data);
  if (!pl_weights_fill_holes (weights, bytes, error))
    return NULL;

  if (message->data_location == EXTERNAL) {
    if (!find_extent (message, size, weights, &extent, error))
      return NULL;
    *is_missing = extent.file == NULL;
    if (size >= 0 && extent.length != (guint64) size)
      return wrong_amount (type, extent.length, size, "bytes", error);
    if (extent.file != NULL && pl_elem_is_numeric (type->elem))
      return pl_weights_tensor (weights, extent.file, extent.offset, type, error);
    if (size < 0 && extent.length > PL_MAX_MESSAGE_BYTES) {
      pl_fail (error, PL_ERROR_INVALID, "its element type is unknown, and the limit for such a tensor is 2 GB");
      return NULL;
    }
    content = extent.file != NULL ? pl_weights_read (extent.file, extent.offset, extent.length, error)
                                  : pl_source_zeros (extent.length, error);
    if (content == NULL)
      return NULL;
  } else if (size > 0 && size <= LARGEST_COPIED && message->raw_data.len == (gsize) size
             && pl_elem_is_numeric (type->elem)) {
    PlTensor *tensor = pl_tensor_new (type);
    memcpy (pl_tensor_fill (tensor), message->raw_data.data, size);
    return tensor;
  }
  if (type->elem == PL_STRING && (gint64) message->n_string_data != pl_type_count (type))
    return wrong_amount (type, message->n_string_data, pl_type_count (type), "strings", error);
  if (size < 0) {
    g_autoptr (GBytes) fields = encoded_content (bytes, content);
    return pl_tensor_new_from_bytes (type, fields);
  }
  if (content == NULL)
    content = own_content (message, weights->source);
  if (g_bytes_get_size (content) != (gsize) size)
    return wrong_amount (type, g_bytes_get_size (content), size, "bytes", error);
  return pl_tensor_new_from_bytes (type, content);
}

PlTensor *
pl_onnx_read_tensor (PlSlice bytes, PlWeights *weights, gboolean keep_name, GError **error)
{
  PL_DECODED PlOnnx__Tensor *message = pl_wire_decode (&pl_onnx__tensor__descriptor, bytes);
  PlType type = PL_TYPE_UNKNOWN;
  gboolean is_missing = FALSE;

  if (message == NULL) {
    pl_fail (error, PL_ERROR_INVALID, "the tensor is damaged");
    return NULL;
  }
  PlTensor *tensor =
      read_shape (message, &type, error) ? read_content (bytes, message, &type, weights, &is_missing, error) : NULL;
  if (tensor == NULL)
    return NULL;
  tensor->is_missing = is_missing;

  GByteArray *extra = pl_wire_unknown (message);
  if (keep_name && message->name.len > 0)
    pl_wire_append (&extra, TENSOR_NAME, message->name);
  tensor->extra = extra != NULL ? g_byte_array_free_to_bytes (extra) : NULL;
  return tensor;
}

static void
put_entry (PlEncoder *encoder, const char *key, const char *value)
{
  guint opened = pl_encoder_open (encoder, TENSOR_EXTERNAL);
  pl_encoder_put_field (encoder, ENTRY_KEY, pl_slice_of_string (key));
  pl_encoder_put_field (encoder, ENTRY_VALUE, pl_slice_of_string (value));
  pl_encoder_close (encoder, opened);
}

/* The offset of the tensor's bytes in the weights file. */
static guint64
place (const PlTensor *tensor, const PlExternal *external)
{
  static const guint8 zeros[PAGE];
  const Placed *earlier = g_hash_table_lookup (external->placed, pl_tensor_identity (tensor));
  guint64 alignment = tensor->size >= SMALLEST_PAGED ? PAGE : CACHE_LINE;

  if (earlier != NULL && earlier->size == tensor->size)
    return earlier->offset;
  pl_encoder_put (external->content, (PlSlice){ -external->content->size % alignment, (guint8 *) zeros });
  Placed placed = { external->content->size, tensor->size };
  pl_encoder_lend_tensor (external->content, tensor);
  g_hash_table_insert (external->placed, (gpointer) pl_tensor_identity (tensor), g_memdup2 (&placed, sizeof placed));
  return placed.offset;
}

static void
put_external (PlEncoder *encoder, const PlTensor *tensor, const PlExternal *external)
{
  g_autofree char *offset = g_strdup_printf ("%" G_GUINT64_FORMAT, place (tensor, external));
  g_autofree char *length = g_strdup_printf ("%zu", tensor->size);
  put_entry (encoder, "location", external->location);
  put_entry (encoder, "offset", offset);
  put_entry (encoder, "length", length);
}

void
pl_onnx_put_tensor (PlEncoder *encoder, const PlTensor *tensor, const char *name, const PlExternal *external)
{
  PlOnnx__Tensor message = PL_ONNX__TENSOR__INIT;
  gboolean is_raw = pl_elem_bits (tensor->type.elem) > 0;

  message.n_dims = tensor->type.rank;
  message.dims = (gint64 *) tensor->type.dims;
  message.has_data_type = TRUE;
  message.data_type = tensor->type.elem;
  message.has_name = name != NULL;
  message.name = pl_encoder_text (encoder, name != NULL ? name : "");
  message.has_data_location = is_raw && external != NULL && tensor->size >= SMALLEST_EXTERNAL;
  message.data_location = EXTERNAL;
  pl_encoder_put_message (encoder, &message);

  if (message.has_data_location) {
    put_external (encoder, tensor, external);
  } else if (is_raw) {
    guint opened = pl_encoder_open (encoder, TENSOR_RAW);
    pl_encoder_lend_tensor (encoder, tensor);
    pl_encoder_close (encoder, opened);
  } else {
    pl_encoder_lend_tensor (encoder, tensor);
  }
  pl_encoder_put_except (encoder, pl_slice_of_bytes (tensor->extra), name != NULL ? TENSOR_NAME : 0);
}

PlTensor *
pl_onnx_string_tensor (const PlType *type, const char *const *strings)
{
  g_autoptr (GStringChunk) copies = g_string_chunk_new (256);
  GByteArray *fields = g_byte_array_new ();

  for (PlDim i = 0, count = pl_type_count (type); i < count; i++)
    pl_wire_append (&fields, TENSOR_STRING, pl_slice_unescape (strings[i], copies));
  g_autoptr (GBytes) content = g_byte_array_free_to_bytes (fields);
  return pl_tensor_new_from_bytes (type, content);
}

/* The tensor that the attribute of a Constant gives, or NULL if it has to stay an operator. */
static PlTensor *
tensor_of_attr (const PlAttr *attr)
{
  PlType type = { PL_F32, attr->kind >= PL_ATTR_FLOATS, { attr->count } };
  g_autoptr (GBytes) content = NULL;

  if (attr->reference != NULL || !g_str_has_prefix (attr->name, attr->kind == PL_ATTR_TENSOR ? "value" : "value_"))
    return NULL;
  switch (attr->kind) {
  case PL_ATTR_TENSOR: return pl_tensor_ref (attr->tensor);
  case PL_ATTR_INT: return pl_tensor_new_ints (&attr->i, -1);
  case PL_ATTR_INTS: return pl_tensor_new_ints (attr->ints, (int) attr->count);
  case PL_ATTR_STRING:
  case PL_ATTR_STRINGS:
    type.elem = PL_STRING;
    return pl_onnx_string_tensor (&type, type.rank > 0 ? attr->strings : &attr->s);
  case PL_ATTR_FLOAT:
  case PL_ATTR_FLOATS:
    content = g_bytes_new (type.rank > 0 ? attr->floats : &attr->f, pl_type_bytes (&type));
    return pl_tensor_new_from_bytes (&type, content);
  default: return NULL;
  }
}

void
pl_onnx_settle_constant (PlNode *draft)
{
  if (draft->kind != PL_NODE_OPERATOR || !pl_node_is (draft, "Constant") || draft->n_inputs != 0
      || draft->n_outputs != 1 || draft->outputs[0] == NULL)
    return;
  if (draft->n_attrs == 1)
    draft->tensor = tensor_of_attr (draft->attrs);
  if (draft->tensor != NULL) {
    draft->kind = PL_NODE_CONST;
    draft->n_attrs = 0;
    draft->attrs = NULL;
  }
}
