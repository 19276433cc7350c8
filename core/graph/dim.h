/* A size: a number, or a small expression over symbolic axes such as 4*batch.
 *
 * A number stands for itself, so an array of concrete sizes is an array of PlDim. Expressions are interned, for all
 * threads and models, in a reserved range of very negative values; equal expressions have equal handles. A symbolic
 * axis is taken to lie in [0, PL_MAX_SYMBOLIC_SIZE]. Whatever overflows or grows too complex is PL_DIM_UNKNOWN, and so
 * is any result that has it as an operand. */
#pragma once

#include "core/api.h"

#include <glib.h>

typedef gint64 PlDim;

#define PL_DIM_UNKNOWN (G_MININT64 / 2)
#define PL_DIM_HANDLES (G_GUINT64_CONSTANT (1) << 41)
#define PL_MAX_SYMBOLIC_SIZE G_MAXINT32

static inline gboolean
pl_dim_is_number (PlDim dim)
{
  return (guint64) dim - (guint64) PL_DIM_UNKNOWN >= PL_DIM_HANDLES;
}

/* Provably equal. PL_DIM_UNKNOWN equals nothing, itself included. */
static inline gboolean
pl_dim_equal (PlDim a, PlDim b)
{
  return a == b && a != PL_DIM_UNKNOWN;
}

/* An integer read from a tensor, which could fall among the handles. */
static inline PlDim
pl_dim_from_integer (gint64 number)
{
  return pl_dim_is_number (number) ? number : PL_DIM_UNKNOWN;
}

/* An expression is kept while a model lives that may hold it. Each model takes a lease, which keeps all expressions
 * that are made or met from then on; a copy takes one that is as old as its original's. Named axes are kept for good.
 * `as_old_as` is a lease that is held, or 0. */
guint64 pl_dims_lease (guint64 as_old_as);
/* Frees the expressions that no remaining lease keeps. */
void pl_dims_release (guint64 lease);

/* The axis of this name. */
PL_API PlDim pl_dim_symbol (const char *name);
/* Its name if `dim` is just a named axis, else NULL. */
PL_API const char *pl_dim_symbol_name (PlDim dim);
/* Whether `dim` is an axis whose name, such as None, -1 or *, only says that the size is open. */
gboolean pl_dim_is_placeholder (PlDim dim);

/* The size, whatever it is, of one axis of one value: equal to itself and to nothing else. */
PlDim pl_dim_anonymous (guint value_id, guint axis);
/* Whether `dim` is just such a size, and whose. */
gboolean pl_dim_is_anonymous (PlDim dim, guint *value_id, guint *axis);

PL_API PlDim pl_dim_add (PlDim a, PlDim b);
PL_API PlDim pl_dim_sub (PlDim a, PlDim b);
PL_API PlDim pl_dim_mul (PlDim a, PlDim b);
/* Rounds down. A symbolic divisor is taken not to be zero. */
PL_API PlDim pl_dim_div (PlDim a, PlDim b);
PL_API PlDim pl_dim_div_up (PlDim a, PlDim b);
/* a - b * (a div b) */
PL_API PlDim pl_dim_mod (PlDim a, PlDim b);
PL_API PlDim pl_dim_min (PlDim a, PlDim b);
PL_API PlDim pl_dim_max (PlDim a, PlDim b);
/* The size that `a` and `b` broadcast to, given that they do. Here a number other than 1 wins over PL_DIM_UNKNOWN. */
PL_API PlDim pl_dim_broadcast (PlDim a, PlDim b);

/* Provably a <= b. */
PL_API gboolean pl_dim_at_most (PlDim a, PlDim b);
/* Provably a != b. */
PL_API gboolean pl_dim_differs (PlDim a, PlDim b);
/* Provably, where `a` is 0 so is `b`. */
gboolean pl_dim_zero_implies (PlDim a, PlDim b);

/* 0 for a number, 1 for an expression over named axes, 2 if it holds an anonymous size, 3 for PL_DIM_UNKNOWN. */
int pl_dim_vagueness (PlDim dim);

/* `dim` with each named or anonymous size in it replaced by what `replace` returns for it. */
typedef PlDim (*PlDimFunc) (PlDim symbol, gpointer data);
PlDim pl_dim_substitute (PlDim dim, PlDimFunc replace, gpointer data);

/* Appends "12", "4*batch+1" or "?". */
PL_API void pl_dim_print (PlDim dim, GString *text);
