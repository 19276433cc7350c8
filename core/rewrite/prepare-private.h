/* What options do to a model before any pass runs. Each edits within the open transaction. */
#pragma once

#include "core/rewrite/transaction-private.h"

/* `texts` are "batch=1" or "x:0=1", and may be NULL. Sizes at which the model certainly cannot run are an error. */
gboolean pl_prepare_pins (PlRewriter *rewriter, char *const *texts, GError **error);
/* Globs, as in PlOptions. One in `keep` that matches no node is an error. */
gboolean pl_prepare_kept (PlRewriter *rewriter, char *const *keep, char *const *release, GError **error);
