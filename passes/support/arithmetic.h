/* Arithmetic on weights, by the registered kernels. */
#pragma once

#include "core/rewrite/match.h"

/* `op` of `a` and `b`, as an operator of the graph of `beside`. NULL if an operand is NULL or the kernel has no answer.
 */
PL_API PlTensor *pl_compute (const PlNode *beside, const char *op, const PlTensor *a, const PlTensor *b);

/* The element of `narrow` that broadcasting pairs with element `index` of `wide`. Both are static. */
PL_API gsize pl_broadcast_index (const PlType *narrow, const PlType *wide, gsize index);

/* The largest magnitude in a plain tensor; NaN if it holds one. */
PL_API double pl_tensor_peak (const PlTensor *tensor);

/* Whether a float type holds `number` to full precision: it is 0, or neither too large nor subnormal. */
PL_API gboolean pl_elem_holds (PlElem elem, long double number);

/* Computing x*m + a*m in place of (x + a)*m rounds at the size of a. Where x is near -a, as it is when a removes an
 * offset, that swamps the result. Declines `loses-precision` once `offset` would cost half the type's digits. */
PL_API gboolean pl_require_small_offset (PlMatch *match, const PlNode *blame, PlElem elem, double offset);
/* The same for an offset that moves past a layer, which rounds each term of its sums at that size. */
PL_API gboolean pl_require_small_offset_before_layer (PlMatch *match, const PlNode *blame, PlElem elem, double offset);
