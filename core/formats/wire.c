#include "core/formats/wire-private.h"

#include <string.h>

enum { LEAD = 0xc0, FOR_NUL = 0x80, FOR_LEAD = 0x81, SMALL_MESSAGE = 256, MOST_FIELDS = 16 };

static inline gboolean
take_varint (PlSlice *rest, guint64 *number)
{
  *number = 0;
  for (guint shift = 0; shift < 64 && rest->len > 0; shift += 7) {
    guint8 byte = *rest->data++;
    rest->len--;
    *number |= (guint64) (byte & 0x7f) << shift;
    if (byte < 0x80)
      return TRUE;
  }
  return FALSE;
}

/* Inlined into the loops of this file, which meet every field of a model. */
static inline __attribute__ ((always_inline)) gboolean
next_field (PlSlice *rest, PlField *field)
{
  PlSlice at = *rest, probe;
  guint64 tag, size;

  if (!take_varint (&at, &tag) || tag < 8 || tag > G_MAXUINT32)
    return FALSE;
  switch (tag & 7) {
  case PROTOBUF_C_WIRE_TYPE_32BIT: size = 4; break;
  case PROTOBUF_C_WIRE_TYPE_64BIT: size = 8; break;
  case PROTOBUF_C_WIRE_TYPE_VARINT:
    probe = at;
    if (!take_varint (&probe, &size))
      return FALSE;
    size = at.len - probe.len;
    break;
  case PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED:
    if (!take_varint (&at, &size))
      return FALSE;
    break;
  default: return FALSE;
  }
  if (size > at.len)
    return FALSE;
  *field = (PlField){ tag >> 3, tag & 7, { size, at.data }, { rest->len - at.len + size, rest->data } };
  *rest = (PlSlice){ at.len - size, at.data + size };
  return TRUE;
}

gboolean
pl_wire_next (PlSlice *rest, PlField *field)
{
  return next_field (rest, field);
}

gboolean
pl_wire_is_message (PlSlice bytes)
{
  PlField field;
  while (next_field (&bytes, &field))
    ;
  return bytes.len == 0;
}

PlSlice
pl_wire_find (PlSlice message, guint32 number)
{
  PlSlice found = { 0, NULL };
  for (PlField field; next_field (&message, &field);)
    if (field.number == number)
      found = field.content;
  return found;
}

/* The index of the field in the schema if it is one of `bytes`, else -1. */
static int
lifted_index (const ProtobufCMessageDescriptor *descriptor, const PlField *field)
{
  for (guint i = 0; i < descriptor->n_fields; i++)
    if (descriptor->fields[i].id == field->number)
      return descriptor->fields[i].type == PROTOBUF_C_TYPE_BYTES && field->type != PROTOBUF_C_WIRE_TYPE_VARINT ? (int) i
                                                                                                               : -1;
  return -1;
}

static void
set_slice (ProtobufCMessage *message, const ProtobufCFieldDescriptor *member, PlSlice slice, gsize total)
{
  if (member->label != PROTOBUF_C_LABEL_REPEATED) {
    G_STRUCT_MEMBER (protobuf_c_boolean, message, member->quantifier_offset) = TRUE;
    G_STRUCT_MEMBER (PlSlice, message, member->offset) = slice;
    return;
  }
  PlSlice **list = &G_STRUCT_MEMBER (PlSlice *, message, member->offset);
  if (*list == NULL)
    *list = g_new (PlSlice, total);
  (*list)[G_STRUCT_MEMBER (size_t, message, member->quantifier_offset)++] = slice;
}

gpointer
pl_wire_decode (const ProtobufCMessageDescriptor *descriptor, PlSlice bytes)
{
  guint8 space[SMALL_MESSAGE];
  ProtobufCBufferSimple kept = PROTOBUF_C_BUFFER_SIMPLE_INIT (space);
  gsize counts[MOST_FIELDS] = { 0 };
  PlSlice rest = bytes;
  PlField field;

  while (next_field (&rest, &field)) {
    int index = lifted_index (descriptor, &field);
    if (index >= 0)
      counts[index]++;
    else
      kept.base.append (&kept.base, field.whole.len, field.whole.data);
  }
  ProtobufCMessage *message = rest.len == 0 ? protobuf_c_message_unpack (descriptor, NULL, kept.len, kept.data) : NULL;
  PROTOBUF_C_BUFFER_SIMPLE_CLEAR (&kept);

  while (message != NULL && next_field (&bytes, &field)) {
    int index = lifted_index (descriptor, &field);
    if (index >= 0)
      set_slice (message, &descriptor->fields[index], field.content, counts[index]);
  }
  return message;
}

void
pl_wire_clear (gpointer variable)
{
  ProtobufCMessage *message = *(ProtobufCMessage **) variable;
  if (message == NULL)
    return;
  for (guint i = 0; i < message->descriptor->n_fields; i++) {
    const ProtobufCFieldDescriptor *member = &message->descriptor->fields[i];
    if (member->type == PROTOBUF_C_TYPE_BYTES && member->label == PROTOBUF_C_LABEL_REPEATED) {
      g_clear_pointer (&G_STRUCT_MEMBER (PlSlice *, message, member->offset), g_free);
      G_STRUCT_MEMBER (size_t, message, member->quantifier_offset) = 0;
    } else if (member->type == PROTOBUF_C_TYPE_BYTES) {
      G_STRUCT_MEMBER (PlSlice, message, member->offset).data = NULL;
    }
  }
  protobuf_c_message_free_unpacked (message, NULL);
}

guint
pl_wire_varint (guint64 number, guint8 *bytes)
{
  guint count = 0;
  for (; number >= 0x80; number >>= 7)
    bytes[count++] = number | 0x80;
  bytes[count] = number;
  return count + 1;
}

static void
append_varint (GByteArray *bytes, guint64 number)
{
  guint8 digits[10];
  g_byte_array_append (bytes, digits, pl_wire_varint (number, digits));
}

GByteArray *
pl_wire_unknown (gconstpointer message)
{
  const ProtobufCMessage *base = message;
  GByteArray *fields = base->n_unknown_fields > 0 ? g_byte_array_new () : NULL;
  for (guint i = 0; i < base->n_unknown_fields; i++) {
    const ProtobufCMessageUnknownField *field = &base->unknown_fields[i];
    append_varint (fields, (guint64) field->tag << 3 | field->wire_type);
    g_byte_array_append (fields, field->data, field->len);
  }
  return fields;
}

void
pl_wire_append (GByteArray **fields, guint32 number, PlSlice content)
{
  if (*fields == NULL)
    *fields = g_byte_array_new ();
  append_varint (*fields, (guint64) number << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED);
  append_varint (*fields, content.len);
  g_byte_array_append (*fields, content.data, content.len);
}

PlSlice
pl_slice_of_bytes (GBytes *bytes)
{
  PlSlice slice = { 0, NULL };
  if (bytes != NULL)
    slice.data = (guint8 *) g_bytes_get_data (bytes, &slice.len);
  return slice;
}

PlSlice
pl_slice_of_string (const char *text)
{
  return (PlSlice){ strlen (text), (guint8 *) text };
}

gboolean
pl_slice_is (PlSlice slice, const char *text)
{
  return slice.len == strlen (text) && (slice.len == 0 || memcmp (slice.data, text, slice.len) == 0);
}

static gboolean
starts_pair (PlSlice slice, gsize i)
{
  return slice.data[i] == LEAD && i + 1 < slice.len && (slice.data[i + 1] == FOR_NUL || slice.data[i + 1] == FOR_LEAD);
}

const char *
pl_slice_escape (PlSlice slice, GString *buffer)
{
  g_string_truncate (buffer, 0);
  if (slice.len > 0 && memchr (slice.data, 0, slice.len) == NULL && memchr (slice.data, LEAD, slice.len) == NULL)
    return g_string_append_len (buffer, (const char *) slice.data, slice.len)->str;
  for (gsize i = 0; i < slice.len; i++) {
    g_string_append_c (buffer, slice.data[i] == 0 ? (char) LEAD : (char) slice.data[i]);
    if (slice.data[i] == 0 || starts_pair (slice, i))
      g_string_append_c (buffer, slice.data[i] == 0 ? (char) FOR_NUL : (char) FOR_LEAD);
  }
  return buffer->str;
}

PlSlice
pl_slice_unescape (const char *text, GStringChunk *copies)
{
  PlSlice slice = pl_slice_of_string (text);
  if (memchr (text, LEAD, slice.len) == NULL)
    return slice;

  PlSlice copy = { 0, (guint8 *) g_string_chunk_insert (copies, text) };
  for (gsize i = 0; i < slice.len; i++) {
    gboolean pair = starts_pair (slice, i);
    copy.data[copy.len++] = pair && slice.data[i + 1] == FOR_NUL ? 0 : slice.data[i];
    i += pair;
  }
  return copy;
}

static guint
hash_name (gconstpointer name)
{
  gsize length = strlen (name);
  guint64 hash = length, word = 0;

  if (length < sizeof word)
    return g_str_hash (name);
  for (gsize at = 0; at < length; at += sizeof word) {
    memcpy (&word, (const char *) name + MIN (at, length - sizeof word), sizeof word);
    hash = (hash ^ word) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
    hash ^= hash >> 32;
  }
  return hash;
}

GHashTable *
pl_name_table_new (void)
{
  return g_hash_table_new (hash_name, g_str_equal);
}
