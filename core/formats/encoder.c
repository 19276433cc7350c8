#include "core/formats/encoder-private.h"

#include "core/graph/deferred.h"

enum { WORTH_LENDING = 4096 };

/* What belongs at one place of the bytes: lent data, a deferred tensor, or else a length. */
typedef struct {
  gsize at;
  const guint8 *data;
  guint64 size;
  const PlTensor *tensor;
} Gap;

PlEncoder *
pl_encoder_new (void)
{
  PlEncoder encoder = { 0, g_string_new (NULL), g_array_new (FALSE, FALSE, sizeof (Gap)), g_string_chunk_new (256) };
  return g_memdup2 (&encoder, sizeof encoder);
}

void
pl_encoder_free (PlEncoder *encoder)
{
  g_string_free (encoder->bytes, TRUE);
  g_array_unref (encoder->gaps);
  g_string_chunk_free (encoder->texts);
  g_free (encoder);
}

PlSlice
pl_encoder_text (PlEncoder *encoder, const char *text)
{
  return pl_slice_unescape (text, encoder->texts);
}

void
pl_encoder_put_message (PlEncoder *encoder, gconstpointer message)
{
  gsize at = encoder->bytes->len;
  g_string_set_size (encoder->bytes, at + protobuf_c_message_get_packed_size (message));
  encoder->size += protobuf_c_message_pack (message, (guint8 *) encoder->bytes->str + at);
}

void
pl_encoder_put (PlEncoder *encoder, PlSlice bytes)
{
  g_string_append_len (encoder->bytes, (const char *) bytes.data, bytes.len);
  encoder->size += bytes.len;
}

static void
lend (PlEncoder *encoder, PlSlice bytes)
{
  Gap gap = { encoder->bytes->len, bytes.data, bytes.len };
  if (bytes.len < WORTH_LENDING) {
    pl_encoder_put (encoder, bytes);
    return;
  }
  g_array_append_val (encoder->gaps, gap);
  encoder->size += bytes.len;
}

void
pl_encoder_lend_tensor (PlEncoder *encoder, const PlTensor *tensor)
{
  Gap gap = { encoder->bytes->len, NULL, tensor->size, tensor };
  if (tensor->raw != NULL) {
    lend (encoder, (PlSlice){ tensor->size, (guint8 *) tensor->raw });
    return;
  }
  g_array_append_val (encoder->gaps, gap);
  encoder->size += tensor->size;
}

void
pl_encoder_put_except (PlEncoder *encoder, PlSlice message, guint32 number)
{
  for (PlField field; pl_wire_next (&message, &field);)
    if (field.number != number)
      pl_encoder_put (encoder, field.whole);
}

void
pl_encoder_put_field (PlEncoder *encoder, guint32 number, PlSlice content)
{
  guint opened = pl_encoder_open (encoder, number);
  pl_encoder_put (encoder, content);
  pl_encoder_close (encoder, opened);
}

guint
pl_encoder_open (PlEncoder *encoder, guint32 number)
{
  guint8 tag[10];
  pl_encoder_put (encoder, (PlSlice){ pl_wire_varint (number << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED, tag), tag });
  Gap gap = { encoder->bytes->len, NULL, encoder->size };
  g_array_append_val (encoder->gaps, gap);
  return encoder->gaps->len - 1;
}

void
pl_encoder_close (PlEncoder *encoder, guint opened)
{
  Gap *gap = &g_array_index (encoder->gaps, Gap, opened);
  guint8 digits[10];

  gap->size = encoder->size - gap->size;
  guint count = pl_wire_varint (gap->size, digits);
  encoder->size += count;
  /* With no gap after it, the length can go in at once. */
  if (opened + 1 == encoder->gaps->len) {
    g_string_insert_len (encoder->bytes, gap->at, (const char *) digits, count);
    encoder->gaps->len--;
  }
}

/* The bytes come in 2 * gaps + 1 pieces. */
static PlSlice
piece (const PlEncoder *encoder, guint index, guint8 *digits)
{
  const Gap *gaps = (const Gap *) encoder->gaps->data;
  guint i = index / 2;

  if (index % 2 == 1)
    return gaps[i].data != NULL ? (PlSlice){ gaps[i].size, (guint8 *) gaps[i].data }
                                : (PlSlice){ pl_wire_varint (gaps[i].size, digits), digits };
  gsize start = i > 0 ? gaps[i - 1].at : 0, end = i < encoder->gaps->len ? gaps[i].at : encoder->bytes->len;
  return (PlSlice){ end - start, (guint8 *) encoder->bytes->str + start };
}

void
pl_encoder_append (const PlEncoder *encoder, GByteArray *bytes)
{
  guint8 digits[10];
  for (guint i = 0; i <= 2 * encoder->gaps->len; i++) {
    PlSlice next = piece (encoder, i, digits);
    g_byte_array_append (bytes, next.data, next.len);
  }
}

static gboolean
write_piece (const guint8 *bytes, gsize size, gpointer output, GError **error)
{
  return pl_output_write (output, bytes, size, error);
}

PlOutput *
pl_encoder_stage (const PlEncoder *encoder, const char *path, PlLinkMode links, const PlProgress *progress,
                  GError **error)
{
  g_autoptr (PlOutput) output = pl_output_new (path, links, progress, error);
  guint8 digits[10];

  if (output == NULL)
    return NULL;
  pl_output_expect (output, encoder->size);
  for (guint i = 0; i <= 2 * encoder->gaps->len; i++) {
    PlSlice next = piece (encoder, i, digits);
    const PlTensor *tensor = i % 2 == 1 ? g_array_index (encoder->gaps, Gap, i / 2).tensor : NULL;
    if (tensor != NULL ? !pl_tensor_stream (tensor, write_piece, output, error)
                       : !pl_output_write (output, next.data, next.len, error))
      return NULL;
  }
  return g_steal_pointer (&output);
}
