/* Finds what a user names. */
#pragma once

#include "core/graph/model.h"

/* The value of this name; failing that, the first output of the node, or what the Output reads. Else NULL, with an
 * error that names the nearest. */
PL_API PlValue *pl_model_find_value (const PlModel *model, const char *name, GError **error);
