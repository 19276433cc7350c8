/* A picture of a model in one call. */
#pragma once

#include "core/graph/error.h"
#include "core/graph/model.h"

/* Draws the main graph of a model that has its facts, as .svg, .png, .pdf, .dot or .json by the ending of `path`.
 * `scope` may be NULL, or limits it to a name scope such as "encoder/layer.1". A large graph has its repeated blocks
 * folded. */
PL_API gboolean pl_model_draw (const PlModel *model, const char *scope, const char *path, const PlProgress *progress,
                               GError **error);
