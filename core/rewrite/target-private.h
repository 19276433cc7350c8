#pragma once

#include "core/rewrite/target.h"
#include "core/rewrite/transaction-private.h"

/* Whether the target runs an operator of ONNX at an opset before its first, as ONNX Runtime does LayerNormalization. */
gboolean pl_target_has_early (const PlRewriter *rewriter, const char *op, int opset);
/* Whether --without names its operator. An Output counts as the Identity that a file needs for it, if any. */
gboolean pl_target_excludes_node (const PlRewriter *rewriter, const PlNode *node);
/* Whether the node is well-formed, and of an operator that the target adds to ONNX's own domain. */
gboolean pl_target_adds (const PlRewriter *rewriter, const PlNode *node);
/* Refuses an edit that writes an excluded operator, and imports the runtime's domain for one that needs it. */
void pl_target_admit (PlRewriter *rewriter, const PlNodeEdit *edit);
