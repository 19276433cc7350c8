/* What a chain of Reshape, Transpose, Expand, Tile, Split, Slice and Gather does to the axes, with symbolic sizes.
 *
 * A layout says where each element of a value lies in a source upstream, as the strides of a NumPy view do. It does not
 * say where one axis of the value ends and the next begins, so a Reshape leaves it as it is, and two chains that are
 * spelled differently have equal layouts. Tensors are taken not to be empty. */
#pragma once

#include "core/rewrite/match.h"
#include "passes/attention/nonempty.h"

typedef struct {
  PlDim size, stride; /* a stride of 0 repeats */
} PlRun;

typedef struct {
  int count;
  PlRun runs[2 * PL_MAX_RANK]; /* outermost first */
  PlDim offset;
} PlLayout;

/* A source of `shape`, transposed by `perm`, which may be NULL. */
PlLayout pl_layout_transposed (const PlType *shape, const int *perm);
/* A source of `shape`, with each place along `axis` given `times` in a row. */
PlLayout pl_layout_repeated (const PlType *shape, int axis, PlDim times);

/* Whether `node` only moves the elements of its first input, in a way that a layout may describe. */
gboolean pl_node_rearranges (const PlNode *node);
/* Whether `value` is all of `source`, in the layout `wanted`. */
gboolean pl_has_layout (PlMatch *match, PlValue *value, const PlValue *source, const PlLayout *wanted);
/* The furthest such source, `value` included, or NULL. One that has `shape` is preferred. */
PlValue *pl_find_source (PlMatch *match, PlValue *value, const PlLayout *wanted, const PlType *shape);

/* Element e of head h is at first + h * step + e on the last axis of a [batch, tokens, width] source. */
typedef struct {
  PlValue *source;
  gint64 first, step;
} PlColumns;

/* `value` is [batch, heads, tokens, size], or [batch, tokens, heads * size]. Finds the furthest source. */
gboolean pl_find_columns (PlMatch *match, PlValue *value, gint64 heads, gint64 size, PlColumns *columns);
