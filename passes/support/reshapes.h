/* What the passes about Reshape share. */
#pragma once

#include "passes/support/arguments.h"

/* A constant target that reshapes `source` to the result of `node` at every size, with 0 for a copied axis and -1 for
 * the rest. Since -1 cannot be resolved beside an empty axis, the two are mixed only where `node`, or the node that it
 * reads, already fails if a copied axis is empty. */
PL_API gboolean pl_reshape_target (const PlNode *node, const PlValue *source, PlInts *target);

/* Makes `node` a Reshape of `data` to `target`. */
PL_API void pl_rewrite_as_reshape (PlRewriter *rewriter, const PlNode *node, PlValue *data, const PlInts *target);

/* Fires by making `reshape` read `source`, which has the same elements as its input, if its target can be made to mean
 * the same there. Else declines `copies-size`. */
PL_API gboolean pl_reshape_skip_to (PlMatch *match, const PlNode *reshape, PlValue *source);
