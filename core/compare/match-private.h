/* Pairs the nodes of two models by structure. */
#pragma once

#include "core/compare/diff.h"

/* The nodes of the main graph and of the functions, bodies included, in order and without constants. Free the array. */
GPtrArray *pl_match_list_nodes (const PlModel *model);

/* Fills in_after and in_before, which start all NULL, for the nodes of those lists. */
void pl_match_models (const PlModel *before, const GPtrArray *before_nodes, const PlModel *after,
                      const GPtrArray *after_nodes, PlDiff *diff);
