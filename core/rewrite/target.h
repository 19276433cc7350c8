/* The target says which operators a pass may write: those of the model's opset, less those of --without, plus ONNX
 * Runtime's own with --target onnxruntime. The rewriter refuses an excluded operator in any pass's name. */
#pragma once

#include "core/rewrite/match.h"

/* Whether the operator is ONNX Runtime's own: in its domain, or put into ONNX's by it. */
gboolean pl_is_runtime_op (const char *domain, const char *op);

/* Whether --target onnxruntime is given. */
gboolean pl_match_has_target (const PlMatch *match);
/* Whether that or --opset is. */
gboolean pl_match_has_chosen_operators (const PlMatch *match);
/* Whether the opset and the target have an operator, such as "Gelu" or "com.microsoft.Gelu". */
gboolean pl_match_may_write (const PlMatch *match, const char *name);

/* Declines `needs-target`, for a pass that would write `op`. */
gboolean pl_require_target (PlMatch *match, const char *op);
/* Declines `excluded-operator`. */
gboolean pl_require_not_excluded (PlMatch *match, const char *domain, const char *op);

/* The first node of the model, its bodies and functions included, that `without` names as --without does; or NULL. */
const PlNode *pl_model_find_excluded (const PlModel *model, char *const *without);
