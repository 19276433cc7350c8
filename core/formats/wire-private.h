/* Reading Protocol Buffers without copying what is large. */
#pragma once

#include <glib.h>
#include <protobuf-c/protobuf-c.h>

/* Borrowed bytes. */
typedef ProtobufCBinaryData PlSlice;

/* Protocol Buffers' own limit on a message. */
#define PL_MAX_MESSAGE_BYTES G_MAXINT32

typedef struct {
  guint32 number;
  ProtobufCWireType type;
  PlSlice content; /* without tag and length */
  PlSlice whole;
} PlField;

/* Takes the first field off `rest`. FALSE at the end, or where the bytes are no field: `rest` is then not empty. */
gboolean pl_wire_next (PlSlice *rest, PlField *field);
gboolean pl_wire_is_message (PlSlice bytes);
/* The content of the last field of this number; its `data` is NULL if there is none. */
PlSlice pl_wire_find (PlSlice message, guint32 number);

/* A message whose own `bytes` fields are slices of `bytes`, or NULL if it is damaged. */
gpointer pl_wire_decode (const ProtobufCMessageDescriptor *descriptor, PlSlice bytes);
/* Declares a variable that frees the decoded message it points to. */
#define PL_DECODED __attribute__ ((cleanup (pl_wire_clear)))
void pl_wire_clear (gpointer variable);

/* The fields that the schema does not name, or NULL if there are none. Free the array. */
GByteArray *pl_wire_unknown (gconstpointer message);
/* Appends a field of bytes to `*fields`, which is made if it is NULL. */
void pl_wire_append (GByteArray **fields, guint32 number, PlSlice content);
/* Writes at most ten bytes, and returns how many. */
guint pl_wire_varint (guint64 number, guint8 *bytes);

/* Accepts NULL. */
PlSlice pl_slice_of_bytes (GBytes *bytes);
PlSlice pl_slice_of_string (const char *text);
gboolean pl_slice_is (PlSlice slice, const char *text);

/* Any bytes as a C string, in `buffer`: a NUL becomes C0 80, and a C0 that could be mistaken for such a pair C0 81.
 * Neither occurs in UTF-8. */
const char *pl_slice_escape (PlSlice slice, GString *buffer);
/* The inverse: a slice of `text` itself or, where that holds a pair, of a copy in `copies`. */
PlSlice pl_slice_unescape (const char *text, GStringChunk *copies);

/* A table whose keys are borrowed names. Exporters' names are long, so it hashes eight bytes at a time. */
GHashTable *pl_name_table_new (void);
