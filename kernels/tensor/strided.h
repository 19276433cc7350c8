/* Strided views: broadcasting, transposing, slicing and tiling as one way of reading a tensor. */
#pragma once

#include "core/eval/call.h"

/* Element (i, j, ...) of the view is element offset + i * strides[0] + j * strides[1] + ... of its source. */
typedef struct {
  int rank;
  gint64 offset;
  gint64 sizes[2 * PL_MAX_RANK], strides[2 * PL_MAX_RANK];
} PlStrided;

/* A static type as it lies in memory. The strides of an empty one are 0. */
void pl_strided_init (PlStrided *view, const PlType *type);
/* `type` stretched to the sizes of `shape`, to which it must broadcast. */
void pl_strided_init_broadcast (PlStrided *view, const PlType *type, const PlType *shape);
/* Axis i becomes what axis order[i] was. */
void pl_strided_permute (PlStrided *view, const gint64 *order);
/* The same elements in the same order, on as few axes as possible, and at least one. */
void pl_strided_simplify (PlStrided *view);

/* Where the element with this row-major index lies in the source. */
gint64 pl_strided_locate (const PlStrided *view, gint64 index);

/* Copies `count` elements of `size` bytes from the row-major index `first` on. The view must have been simplified.
 * Neither side need be aligned. */
void pl_strided_read (const PlStrided *view, gsize size, const void *source, gint64 first, gint64 count, void *target);
/* Copies them all, in blocks that suit the cache, and in parallel where that pays. */
void pl_strided_copy (const PlStrided *view, gsize size, const void *source, void *target);

/* `tensor` with axis i taken from its axis order[i]. NULL, having failed the call, if there is no room. */
PlTensor *pl_call_transpose (PlCall *call, const PlTensor *tensor, const gint64 *order);

/* For a kernel: makes results[index] from a view of `source`, sharing its bytes if the view is all of them in order. */
gboolean pl_call_output_view (PlCall *call, guint index, const PlTensor *source, const PlStrided *view);
/* A kernel: the output is the bytes of the first input, shared, under the type that the shape rule gave. */
gboolean pl_run_as_view (PlCall *call);
