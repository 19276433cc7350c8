/* The work of a graph, from its facts. */
#pragma once

#include "core/graph/model.h"

/* The multiply-adds of a node, without those of its bodies. PL_DIM_UNKNOWN for an opaque node, and for a call of a
 * function that does work. */
PlDim pl_node_cost (const PlNode *node);

/* The multiply-adds of one run of `graph`. Of two branches the cheaper counts, and the body of a loop counts once.
 * `complete` is cleared wherever there may be more: for those, for an opaque node or a call of a function that does
 * work, and where a size is not known. */
PlDim pl_graph_cost (const PlGraph *graph, gboolean *complete);
