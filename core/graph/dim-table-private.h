/* The table of symbolic sizes, which all models and threads share so that equal expressions have equal handles. Only
 * dim.c and dim-table.c include this. */
#pragma once

#include "core/graph/dim.h"

enum { MOST_FACTORS = 4, MOST_TERMS = 6, CHUNK = 256, MOST_CHUNKS = 4096, AXIS_BITS = 8 };

#define FIRST_ANONYMOUS (PL_DIM_UNKNOWN + (PlDim) (PL_DIM_HANDLES / 2))

typedef enum { SUM, SYMBOL, QUOTIENT, LEAST, GREATEST, BROADCAST } Kind;

typedef struct {
  gint64 coefficient;
  PlDim factors[MOST_FACTORS]; /* ascending, then zeros */
} Term;

typedef struct {
  gint64 n_terms; /* negative once it has overflowed */
  Term terms[MOST_TERMS];
} Sum;

/* No padding: compared and hashed as bytes. */
typedef struct {
  gint64 kind;
  const char *name;
  PlDim a, b;
  Sum sum;
} Key;

typedef struct {
  Key key;
  PlDim handle;
  int vagueness, depth;
  double low, high;
  guint64 last_met; /* the newest lease when it was last made or looked up */
} Entry;

/* An entry that a model may hold does not move, and only its `last_met` changes, so reading it needs no lock. */
extern Entry **pl_dim_chunks[MOST_CHUNKS];
/* It moves on with each lease that is taken or given back. Read it atomically. */
extern int pl_dim_era;

/* The handle of an expression. PL_DIM_UNKNOWN if it nests too deep, or the table is full. */
PlDim pl_dim_intern (const Key *key);

static inline Entry **
slot_of (PlDim handle)
{
  gsize index = handle - PL_DIM_UNKNOWN - 1;
  return &pl_dim_chunks[index / CHUNK][index % CHUNK];
}

static inline const Entry *
entry_of (PlDim dim)
{
  static const Entry anonymous = { .key.kind = SYMBOL, .vagueness = 2, .high = PL_MAX_SYMBOLIC_SIZE };
  return dim >= FIRST_ANONYMOUS ? &anonymous : *slot_of (dim);
}

static inline double
low (PlDim dim)
{
  return pl_dim_is_number (dim) ? (double) dim : entry_of (dim)->low;
}

static inline double
high (PlDim dim)
{
  return pl_dim_is_number (dim) ? (double) dim : entry_of (dim)->high;
}
