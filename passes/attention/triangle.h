/* Proves what a mask holds above and below a diagonal, from the way that it is computed. */
#pragma once

#include "core/rewrite/match.h"

/* Over the last two axes, element (i, j) is `below` where j <= i + offset, and else `above`. A side that is not known
 * is NaN, and a bool is 0 or 1. Where the sides do not differ, the offset is PL_DIM_UNKNOWN. */
typedef struct {
  PlDim offset;
  double below, above;
} PlTriangle;

PlTriangle pl_triangle_of (PlMatch *match, const PlValue *mask);

/* Whether a key whose score has `number` added gets no weight beside one that has nothing added. */
gboolean pl_number_hides (PlElem elem, double number);
/* What the mask of an attention adds to the scores of `queries` by `keys`. A bool adds 0 or minus infinity. */
PlTriangle pl_triangle_for (PlMatch *match, const PlValue *mask, PlDim queries, PlDim keys);
