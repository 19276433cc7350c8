/* Writing Protocol Buffers in one pass. Lengths are filled in, and weights fetched, only as the bytes stream out. */
#pragma once

#include "core/formats/output-private.h"
#include "core/formats/wire-private.h"
#include "core/graph/tensor.h"

typedef struct {
  guint64 size; /* of all that has been put and closed */

  /*< private >*/
  GString *bytes;
  GArray *gaps;
  GStringChunk *texts;
} PlEncoder;

PlEncoder *pl_encoder_new (void);
void pl_encoder_free (PlEncoder *encoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlEncoder, pl_encoder_free)

/* The bytes that a name stands for. They last as long as `text` and the encoder. */
PlSlice pl_encoder_text (PlEncoder *encoder, const char *text);

/* Puts the fields of a protobuf-c message. */
void pl_encoder_put_message (PlEncoder *encoder, gconstpointer message);
/* Puts bytes as they are. */
void pl_encoder_put (PlEncoder *encoder, PlSlice bytes);
/* The tensor must outlast the encoder. The bytes of a deferred one are read or computed as they are written, and then
 * let go. */
void pl_encoder_lend_tensor (PlEncoder *encoder, const PlTensor *tensor);
/* Puts the fields of an encoded message, but for those of this number. */
void pl_encoder_put_except (PlEncoder *encoder, PlSlice message, guint32 number);
void pl_encoder_put_field (PlEncoder *encoder, guint32 number, PlSlice content);

/* What is put between these two is the content of a field. */
guint pl_encoder_open (PlEncoder *encoder, guint32 number);
void pl_encoder_close (PlEncoder *encoder, guint opened);

/* Appends all that was put, among which is no deferred tensor, to `bytes`. */
void pl_encoder_append (const PlEncoder *encoder, GByteArray *bytes);
/* Writes all that was put, for the caller to commit. */
PlOutput *pl_encoder_stage (const PlEncoder *encoder, const char *path, PlLinkMode links, const PlProgress *progress,
                            GError **error);
