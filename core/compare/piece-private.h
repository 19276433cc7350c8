/* Builds the model of a piece that extract.c has chosen. */
#pragma once

#include "core/compare/extract.h"

/* `chosen` is a set of operators. `inputs` are values that must be inputs, and `outputs` all the
 * outputs; either may be NULL. With `inputs`, no size is fixed. */
PlModel *pl_piece_build (const PlModel *model, GHashTable *chosen, const GPtrArray *inputs, const GPtrArray *outputs,
                         GError **error);
