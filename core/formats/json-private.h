/* What the parts of the graph JSON reader and writer share. */
#pragma once

#include "core/formats/wire-private.h"
#include "core/graph/error.h"
#include "core/graph/model.h"

/* Whether the bytes start as a JSON object does. */
gboolean pl_json_is_likely (PlSlice bytes);

PlModel *pl_json_read_model (PlSlice bytes, const PlProgress *progress, GError **error);
gboolean pl_json_save (const PlModel *model, const char *path, const PlProgress *progress, GError **error);
