/* Element types and tensor types. */
#pragma once

#include "core/graph/dim.h"

#define PL_MAX_RANK 12
#define PL_RANK_UNKNOWN (-1)

/* ONNX's numbers. Others, up to PL_ELEM_LAST, are carried through but not computed with. */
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
  PL_SEQUENCE = -1, /* only during a run; no file can give it */
  PL_ELEM_LAST = G_MAXINT32,
} PlElem;

/* "f32"; "?" if unknown. Interned. */
const char *pl_elem_name (PlElem elem);
/* The inverse, without regard to case; PL_ELEM_UNKNOWN if there is none. */
PlElem pl_elem_from_name (const char *name);
/* Bits that an element takes in a raw tensor; 0 for strings and for types that Passlens has not heard of. */
guint pl_elem_bits (PlElem elem);
/* Bytes in an element of a plain type, else 0. */
gsize pl_elem_size (PlElem elem);
/* One of the twelve types from bool to f64 that kernels compute with. */
gboolean pl_elem_is_plain (PlElem elem);
/* f16, f32 or f64. */
gboolean pl_elem_is_float (PlElem elem);
/* i8 to u64. */
gboolean pl_elem_is_integer (PlElem elem);
/* i8 to i64. */
gboolean pl_elem_is_signed (PlElem elem);

typedef struct {
  PlElem elem;
  int rank; /* or PL_RANK_UNKNOWN */
  PlDim dims[PL_MAX_RANK];
} PlType;

#define PL_TYPE_UNKNOWN ((PlType){ PL_ELEM_UNKNOWN, PL_RANK_UNKNOWN, { 0 } })

/* The number of elements; PL_DIM_UNKNOWN if the rank is unknown or the product overflows. */
PlDim pl_type_count (const PlType *type);
/* Whether the rank and all sizes are numbers. */
gboolean pl_type_is_static (const PlType *type);
/* Bytes that a static type takes, or -1. */
gint64 pl_type_bytes (const PlType *type);
/* Provably the same sizes. */
gboolean pl_type_same_shape (const PlType *a, const PlType *b);
/* The same description, known or not. */
gboolean pl_type_identical (const PlType *a, const PlType *b);
/* Provably another element type, rank or size. */
gboolean pl_type_conflicts (const PlType *a, const PlType *b);
/* Widens `shape` as NumPy broadcasts it with `other`. FALSE if they provably do not broadcast. */
gboolean pl_type_broadcast (PlType *shape, const PlType *other);
/* Provably, broadcasting with `narrow` leaves `wide` as it is. */
gboolean pl_type_broadcasts_to (const PlType *narrow, const PlType *wide);

/* Appends "[batch,3]", or "[...]" for an unknown rank. */
void pl_type_print_shape (const PlType *type, GString *text);
/* "f32[batch,3]". Free it. */
char *pl_type_to_string (const PlType *type);
