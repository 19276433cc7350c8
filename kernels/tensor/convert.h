/* Element types in kernels. A loop is written once, compiled for a few working types, and fed through these. */
#pragma once

#include "core/eval/call.h"

#include <math.h>

/* Each expands X (name, C type, PlElem, ...) for some working types. */
#define PL_FOR_FLOATS(X, ...) X (f32, float, PL_F32, __VA_ARGS__) X (f64, double, PL_F64, __VA_ARGS__)
#define PL_FOR_INTEGERS(X, ...) X (i64, gint64, PL_I64, __VA_ARGS__) X (u64, guint64, PL_U64, __VA_ARGS__)
#define PL_FOR_NUMBERS(X, ...) PL_FOR_FLOATS (X, __VA_ARGS__) PL_FOR_INTEGERS (X, __VA_ARGS__)

/* An operand whose sums and products wrap around, where a signed one's would be undefined. */
#define PL_WRAPPING(x) _Generic((x), gint64 : (guint64) (x), default : (x))
/* These pass NaN on. */
#define PL_IS_NAN(x) _Generic((x), float : isnan ((float) (x)), double : isnan ((double) (x)), default : 0)
#define PL_GREATER_OF(x, y) ((x) < (y) || PL_IS_NAN (y) ? (y) : (x))
#define PL_LESSER_OF(x, y) ((y) < (x) || PL_IS_NAN (y) ? (y) : (x))

/* One more than the largest working type: the length of a table by type. */
enum { PL_N_PLAIN = PL_U64 + 1 };

/* The working type that holds every value of a numeric type: f32 for the smaller floats, and i64 for bool and the
 * smaller integers. */
PlElem pl_elem_working (PlElem elem);

/* Converts `count` elements between numeric types as a Cast without saturation does. `source` may be unaligned;
 * packed elements start at a byte. Integers wrap, and a bool comes out as 0 or 1 whatever its byte was, also where
 * both types are bool. */
void pl_convert (PlElem to, void *target, PlElem from, const void *source, gsize count);

/* Brings numbers into the range of a narrow float. Before opset 24 infinities do not saturate in the fnuz types. */
void pl_saturate (PlElem elem, float *numbers, gsize count, int opset);

/* `tensor` in another numeric type, or a new reference to it if it has that type. NULL, having failed the call, if
 * there is no room. */
PlTensor *pl_call_convert (PlCall *call, const PlTensor *tensor, PlElem elem);

/* As pl_tensor_new (), for a kernel's own use. NULL, having failed the call, if there is no room. */
PlTensor *pl_call_scratch (PlCall *call, const PlType *type);

/* For a kernel that computes in a working type: as pl_call_output (), with elements of type `elem`. */
void *pl_call_output_as (PlCall *call, guint index, PlElem elem);
/* Then this converts each result to the type that the shape rule gave it. */
gboolean pl_call_narrow_outputs (PlCall *call);
