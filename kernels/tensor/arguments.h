/* Reading and checking the arguments of an operator. All serve shape rules and kernels alike. */
#pragma once

#include "core/eval/call.h"

#define pl_call_invalid(call, ...) pl_call_fail ((call), PL_ERROR_INVALID, __VA_ARGS__)

/* For a shape rule, of a form that the kernel does not support. Shape inference goes on; a run or a trial fails. Gives
 * FALSE either way. */
gboolean pl_call_lack (PlCall *call, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Kinds of element, as a mask. */
enum { PL_FLOATS = 1, PL_INTEGERS = 2, PL_BOOLS = 4, PL_NUMBERS = PL_FLOATS | PL_INTEGERS, PL_ANY_KIND = 7 };

/* Fails the call if the input has a plain type of none of these kinds. An omitted one passes. */
gboolean pl_call_check_kind (PlCall *call, guint index, guint kinds);
/* Fails the call unless the input's rank is unknown or in [least, most]. An omitted one passes. */
gboolean pl_call_check_rank (PlCall *call, guint index, int least, int most);
/* The input must have the element type `*elem`, and supplies it if that is unknown. An omitted one passes. */
gboolean pl_call_share_elem (PlCall *call, guint index, PlElem *elem);
/* `size` must equal `*shared`, which becomes the less vague of the two. The error calls them `what`. */
gboolean pl_call_share_size (PlCall *call, PlDim size, PlDim *shared, const char *what);

/* `axis`, which may count from the end, in [0, rank). Else -1, having failed the call. */
int pl_call_axis (PlCall *call, gint64 axis, int rank);

typedef struct {
  gboolean given; /* false where there is no such attribute or input */
  int count;      /* 0 if not given; -1 if not known, or more than there is room for */
  PlDim items[PL_MAX_TRACKED];
} PlSizeList;

/* Reads the integers of the attribute `name`, which may be NULL, or else of input `index`, which may be past the last.
 * A number too far below zero to be a size, such as the end of a reversing Slice, stays far below zero. */
gboolean pl_call_list (PlCall *call, const char *name, guint index, PlSizeList *list);
/* Whether the length and all items are numbers. */
gboolean pl_list_is_known (const PlSizeList *list);
/* Brings the items of a known list into [0, rank), and sets a bit of `*mask` for each. Fails on a repeated one. */
gboolean pl_call_axes (PlCall *call, PlSizeList *axes, int rank, guint *mask);

/* The one element of an integer input; PL_DIM_UNKNOWN if it is not known, `fallback` if the input is omitted. Any other
 * kind or number of elements fails the call. */
PlDim pl_call_scalar (PlCall *call, guint index, PlDim fallback);

/* Which of the space-separated `words` the string attribute is; the first if there is none. Another word fails the call
 * as unsupported, and gives -1. */
int pl_call_choice (PlCall *call, const char *name, const char *words);

/* Sets the rank, with all sizes unknown. Fails the call above PL_MAX_RANK; a negative rank is unknown. */
gboolean pl_call_set_rank (PlCall *call, PlType *type, gint64 rank);

/* The product of the sizes of the axes in [first, end). */
PlDim pl_type_span (const PlType *type, int first, int end);

/* The element type that an attribute names, or `fallback`. If that leaves none, it fails the call. */
PlElem pl_call_elem (PlCall *call, const char *name, PlElem fallback);

/* Reads a shape of sizes from an attribute or input, as pl_call_list () does, into the rank and sizes of `type`. */
gboolean pl_call_shape (PlCall *call, const char *name, guint index, PlType *type);
