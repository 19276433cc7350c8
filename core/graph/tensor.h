/* Tensors: immutable once shared, reference-counted across threads, and never copied to be passed on. */
#pragma once

#include "core/graph/type.h"

/* The most that one computed tensor may take. */
#define PL_MAX_TENSOR_BYTES (G_GINT64_CONSTANT (16) << 30)

typedef struct PlTensor PlTensor;
typedef struct PlDeferred PlDeferred;

struct PlTensor {
  PlType type; /* static */
  gsize count; /* elements */
  gsize size;  /* bytes */
  /* Little-endian, row-major and maybe unaligned: for memcpy and memcmp; else see pl_tensor_data (). NULL for a
   * deferred tensor, which is a large weight that is still in its file or has yet to be computed. Kernels are given
   * none. */
  const void *raw;
  GBytes *extra;       /* owned, may be NULL: what the file said of it that Passlens does not interpret */
  gboolean is_missing; /* its weights file was not found, so only its type is true; the elements read as zeros */

  /*< private >*/
  int references;
  GBytes *storage;
  PlTensor *parent;
  void *aligned;
  PlDeferred *deferred; /* the parent's, in a view */
};

/* Whether a static type is within PL_MAX_TENSOR_BYTES. */
gboolean pl_tensor_type_fits (const PlType *type, GError **error);

/* Uninitialised, to be filled through pl_tensor_fill (). NULL if `type` is not static and numeric, passes
 * PL_MAX_TENSOR_BYTES, or finds no memory. */
PL_API PlTensor *pl_tensor_new (const PlType *type);
/* Shares `bytes`, which for a numeric type must have exactly its size. */
PL_API PlTensor *pl_tensor_new_from_bytes (const PlType *type, GBytes *bytes);
/* A vector of `count` i64, or one scalar where `count` is negative. */
PL_API PlTensor *pl_tensor_new_ints (const gint64 *numbers, int count);
/* The same bytes under another type of the same size. */
PL_API PlTensor *pl_tensor_view (const PlTensor *tensor, const PlType *type);

PL_API PlTensor *pl_tensor_ref (const PlTensor *tensor);
/* Accepts NULL. */
PL_API void pl_tensor_unref (PlTensor *tensor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlTensor, pl_tensor_unref)

/* The tensor with its elements in memory: itself, unless it is deferred. Unref the result when done with them. It fails
 * if there is no memory, or if the file has changed. */
PL_API PlTensor *pl_tensor_load (const PlTensor *tensor, GError **error);
/* The elements, aligned. The first call on an unaligned or deferred tensor makes a copy that lasts as long as the
 * tensor, so a pass should load a weight first. */
PL_API const void *pl_tensor_data (const PlTensor *tensor);
/* The elements of a tensor that the caller has made and not yet shared. */
PL_API void *pl_tensor_fill (PlTensor *tensor);

/* One element of a numeric tensor, converted. Floats saturate when they become i64 or, if finite, a narrow float;
 * integers wrap. For tight loops use the data. */
PL_API double pl_tensor_get (const PlTensor *tensor, gsize index);
PL_API gint64 pl_tensor_get_int (const PlTensor *tensor, gsize index);
PL_API void pl_tensor_set (PlTensor *tensor, gsize index, double number);
PL_API void pl_tensor_set_int (PlTensor *tensor, gsize index, gint64 number);
/* Copies `count` elements between numeric tensors of one element type. */
PL_API void pl_tensor_copy (PlTensor *target, gsize to, const PlTensor *source, gsize from, gsize count);

/* The bits of each element of a narrow tensor as a u8, and the inverse. NULL if there is no memory. */
PlTensor *pl_tensor_unpack (const PlTensor *tensor);
PlTensor *pl_tensor_pack (const PlTensor *codes, PlElem elem);

/* The same type and bits. */
PL_API gboolean pl_tensor_equal (const PlTensor *a, const PlTensor *b);
/* Goes with pl_tensor_equal (). It reads only the first bytes of a large tensor. */
guint pl_tensor_hash (const PlTensor *tensor);
/* Whether the tensor is plain and each element equals `number`. */
PL_API gboolean pl_tensor_is_all (const PlTensor *tensor, double number);

/* Appends "2.5" for a scalar, else "[1, 2, …]" with at most `most` elements. */
PL_API void pl_tensor_print (const PlTensor *tensor, gsize most, GString *text);
