/* Element types and tensor types. */
#pragma once

#include "core/graph/dim.h"

#define PL_MAX_RANK 12
#define PL_RANK_UNKNOWN (-1)

/* ONNX's numbers. Strings and all others, up to PL_ELEM_LAST, are carried through but not computed with. */
typedef enum {
  PL_ELEM_UNKNOWN = 0, /* also sequences, maps and optionals */
  PL_F32 = 1,
  PL_U8 = 2,
  PL_I8 = 3,
  PL_U16 = 4,
  PL_I16 = 5,
  PL_I32 = 6,
  PL_I64 = 7,
  PL_STRING = 8,
  PL_BOOL = 9,
  PL_F16 = 10,
  PL_F64 = 11,
  PL_U32 = 12,
  PL_U64 = 13,
  PL_BF16 = 16,
  PL_F8E4M3FN = 17,
  PL_F8E4M3FNUZ = 18,
  PL_F8E5M2 = 19,
  PL_F8E5M2FNUZ = 20,
  PL_U4 = 21,
  PL_I4 = 22,
  PL_F4E2M1 = 23,
  PL_F8E8M0 = 24,
  PL_U2 = 25,
  PL_I2 = 26,
  PL_SEQUENCE = -1, /* only during a run; no file can give it */
  PL_ELEM_LAST = G_MAXINT32,
} PlElem;

/* "f32"; "?" if unknown. Interned. */
PL_API const char *pl_elem_name (PlElem elem);
/* The inverse, without regard to case; PL_ELEM_UNKNOWN if there is none. */
PlElem pl_elem_from_name (const char *name);
/* Bits that an element takes in a raw tensor; 0 for strings and for types that Passlens has not heard of. */
guint pl_elem_bits (PlElem elem);
/* Bytes in an element of a numeric type; 0 for one of less than a byte, and for all others. */
PL_API gsize pl_elem_size (PlElem elem);
/* One of the thirteen types from bool to f64 that kernels compute with. */
PL_API gboolean pl_elem_is_plain (PlElem elem);
/* The 8-bit and 4-bit floats and the 4-bit and 2-bit integers, which are only converted and moved. Those of less than a
 * byte are packed, from the low bits up. */
PL_API gboolean pl_elem_is_narrow (PlElem elem);
/* Plain or narrow: its elements can be read and written. */
PL_API gboolean pl_elem_is_numeric (PlElem elem);
/* Any floating-point type, the narrow ones too. */
PL_API gboolean pl_elem_is_real (PlElem elem);
/* f16, bf16, f32 or f64. */
PL_API gboolean pl_elem_is_float (PlElem elem);
/* i8 to u64. */
PL_API gboolean pl_elem_is_integer (PlElem elem);
/* i8 to i64. */
PL_API gboolean pl_elem_is_signed (PlElem elem);
/* The range of bool or of an integer type, plain or narrow; that of u64 is cut short at G_MAXINT64. */
gint64 pl_elem_least (PlElem elem);
gint64 pl_elem_most (PlElem elem);

typedef struct {
  PlElem elem;
  int rank; /* or PL_RANK_UNKNOWN */
  PlDim dims[PL_MAX_RANK];
} PlType;

#define PL_TYPE_UNKNOWN ((PlType){ PL_ELEM_UNKNOWN, PL_RANK_UNKNOWN, { 0 } })

/* The number of elements; PL_DIM_UNKNOWN if the rank is unknown or the product overflows. */
PL_API PlDim pl_type_count (const PlType *type);
/* Whether the rank and all sizes are numbers. */
PL_API gboolean pl_type_is_static (const PlType *type);
/* Bytes that a static type takes, or -1. */
PL_API gint64 pl_type_bytes (const PlType *type);
/* Provably the same sizes. */
PL_API gboolean pl_type_same_shape (const PlType *a, const PlType *b);
/* The same description, known or not. */
PL_API gboolean pl_type_identical (const PlType *a, const PlType *b);
/* Provably another element type, rank or size. */
PL_API gboolean pl_type_conflicts (const PlType *a, const PlType *b);
/* Widens `shape` as NumPy broadcasts it with `other`. FALSE if they provably do not broadcast. */
PL_API gboolean pl_type_broadcast (PlType *shape, const PlType *other);
/* Provably, broadcasting with `narrow` leaves `wide` as it is. */
PL_API gboolean pl_type_broadcasts_to (const PlType *narrow, const PlType *wide);

/* Appends "[batch,3]", or "[...]" for an unknown rank. */
PL_API void pl_type_print_shape (const PlType *type, GString *text);
/* Appends "[20,11]", the place of an element in a static type. */
void pl_type_print_index (const PlType *type, gsize index, GString *text);
/* "f32[batch,3]". Free it. */
PL_API char *pl_type_to_string (const PlType *type);
