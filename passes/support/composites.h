/* Patterns that runtimes fuse whole. Saving a node of one costs far more than the node. */
#pragma once

#include "core/rewrite/match.h"

/* Decline `runtime-pattern` where `node` is the Mul by one half of a Gelu; or that, or the closing Mul or Add of a
 * layer or RMS normalisation. */
gboolean pl_require_outside_gelu (PlMatch *match, const PlNode *node);
gboolean pl_require_outside_composite (PlMatch *match, const PlNode *node);

/* These decline `runtime-pattern` too. The optimisers of ONNX Runtime and ONNX Script, which often run after Passlens,
 * know such blocks only as exporters spell them. */
/* `reciprocal` is not that of the root in an RMS normalisation. */
gboolean pl_require_outside_rms_norm (PlMatch *match, const PlNode *reciprocal);
/* `slice` takes neither the half that a rotary embedding negates, nor the part of a head that it rotates. */
gboolean pl_require_outside_rotary (PlMatch *match, const PlNode *slice);
/* `node` is not the second Unsqueeze that takes an attention mask from two axes to four. */
gboolean pl_require_outside_mask (PlMatch *match, const PlNode *node);
/* `shape` may get a start and an end. ONNX Runtime's transformer optimiser ignores those, and then infers wrong shapes
 * for a model with attention; so such a model must have one already. */
gboolean pl_require_shape_range_harmless (PlMatch *match, const PlNode *shape);
