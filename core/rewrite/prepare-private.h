/* What options do to a model before any pass runs. Each edits within the open transaction. */
#pragma once

#include "core/rewrite/transaction-private.h"

/* `pins` are "batch=1", and may be NULL. */
gboolean pl_prepare_pins (PlRewriter *rewriter, char *const *pins, GError **error);
/* Globs, as in PlOptions. One in `keep` that matches no node is an error. */
gboolean pl_prepare_kept (PlRewriter *rewriter, char *const *keep, char *const *release, GError **error);

/* The names of the symbolic axes of the model's inputs, once each. Free the array. */
GPtrArray *pl_model_axes (const PlModel *model);
