/* Patterns that runtimes fuse whole. Saving a node of one costs far more than the node. */
#pragma once

#include "core/rewrite/match.h"

/* Decline `runtime-pattern` where `node` is the Mul by one half of a Gelu; or that, or the closing Mul or Add of a
 * layer or RMS normalisation. */
gboolean pl_require_outside_gelu (PlMatch *match, const PlNode *node);
gboolean pl_require_outside_composite (PlMatch *match, const PlNode *node);
