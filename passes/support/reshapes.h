/* What the passes about Reshape share. */
#pragma once

#include "passes/support/arguments.h"

/* A constant target that reshapes `from` to `to` at every size, with 0 for a copied axis and -1 for the rest. Since -1
 * cannot be resolved beside an empty axis, the two are mixed only with `may_mix`. */
gboolean pl_reshape_target (const PlType *from, const PlType *to, gboolean may_mix, PlInts *target);

/* Whether the target of `reshape` has a -1, so that it already fails on some empty inputs. */
gboolean pl_reshape_infers_a_size (const PlNode *reshape);

/* Makes `node` a Reshape of `data` to `target`. */
void pl_rewrite_as_reshape (PlRewriter *rewriter, const PlNode *node, PlValue *data, const PlInts *target);

/* Fires by making `reshape` read `source`, which has the same elements as its input, if its target can be made to mean
 * the same there. Else declines `copies-size`. */
gboolean pl_reshape_skip_to (PlMatch *match, const PlNode *reshape, PlValue *source);
