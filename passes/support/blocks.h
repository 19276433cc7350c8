/* Blocks that runtimes and other optimisers fuse whole, and know only as exporters spell them. Saving a node of one
 * costs far more than the node. All these decline `runtime-pattern`. */
#pragma once

#include "core/rewrite/match.h"

/* The `block` of this name in blocks.rules does not match at `node`. */
PL_API gboolean pl_require_outside (PlMatch *match, const PlNode *node, const char *block);
/* `node` is not the second Unsqueeze that takes an attention mask from two axes to four. */
gboolean pl_require_outside_mask (PlMatch *match, const PlNode *node);
/* `shape` may get a start and an end. ONNX Runtime's transformer optimiser ignores those, and then infers wrong shapes
 * for a model with attention; so such a model must have one already. */
gboolean pl_require_shape_range_harmless (PlMatch *match, const PlNode *shape);
