/* The limits that all readers share. Passing one is a PL_ERROR_INVALID that names it. */
#pragma once

#include "core/graph/error.h"
#include "core/graph/model.h"

#define PL_MAX_ATTRIBUTES 1024
#define PL_MAX_FUNCTIONS 10000

/* Says that the limit on nesting is passed, and returns FALSE. */
gboolean pl_fail_too_deep (GError **error);

/* Whether `model` can take `count` more nodes in a graph that lies `depth` bodies deep. */
gboolean pl_model_has_room (const PlModel *model, gsize count, guint depth, GError **error);

/* Checks attributes, and that no function calls itself or expands past the limits on nesting and nodes. */
gboolean pl_model_check_limits (const PlModel *model, GError **error);
