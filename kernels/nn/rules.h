/* What the shape rules of layers share. */
#pragma once

#include "kernels/tensor/arguments.h"
#include "kernels/tensor/disputes.h"

/* The input must have one axis for each of the PlDim * that follow, of that size. A size that is not known yet, or is
 * vaguer, is taken from the input. An omitted input passes. */
#define pl_call_shaped(call, index, ...)                                                                               \
  pl_call_shaped_like ((call), (index), (PlDim *[]){ __VA_ARGS__ }, G_N_ELEMENTS (((PlDim *[]){ __VA_ARGS__ })))
gboolean pl_call_shaped_like (PlCall *call, guint index, PlDim *const *sizes, int rank);
/* For a size that is only checked, and one that is free. */
#define PL_SIZE(size) (&(PlDim){ (size) })
#define PL_ANY_SIZE PL_SIZE (PL_DIM_UNKNOWN)

/* The size of an input's axis, which may count from the end; PL_DIM_UNKNOWN if it is not known to have that axis. */
PlDim pl_call_size (const PlCall *call, guint index, int axis);
/* PL_RANK_UNKNOWN also if the input is omitted. */
int pl_call_rank (const PlCall *call, guint index);

/* The inputs [first, end) must have one element type of these kinds, which becomes that of the first output. */
gboolean pl_call_same_elems (PlCall *call, guint first, guint end, guint kinds);
/* The input, if given, must be able to broadcast to `shape` without widening it. */
gboolean pl_call_check_broadcast (PlCall *call, guint index, const PlType *shape);
/* The input, if given, must be able to have exactly one element. */
gboolean pl_call_check_single (PlCall *call, guint index);
/* An integer attribute in [least, G_MAXINT32]. Any other fails the call and gives `least`. */
gint64 pl_call_count (PlCall *call, const char *name, gint64 fallback, gint64 least);
/* `size` / `parts`. Fails the call, saying `what` they are, if that provably leaves a rest. */
PlDim pl_call_divide (PlCall *call, PlDim size, PlDim parts, const char *what);

/* Sets the type of an output, if the node has that many. Returns whether the call is still sound. */
gboolean pl_call_give (PlCall *call, guint index, PlType type);
/* Whether the node has this output. */
gboolean pl_call_wants (const PlCall *call, guint index);

/* Provably below `least`. */
static inline gboolean
pl_size_is_below (PlDim size, gint64 least)
{
  return pl_dim_is_number (size) && size < least;
}
