/* Constants that are computed from weights on the disk, and so are kept as the operator and operands that make them. */
#pragma once

#include "core/eval/call.h"

/* `results` are what pl_node_evaluate () gave for a pure node without bodies. Each large one that comes from a deferred
 * input is replaced by its recipe, which does not need the node or its model. */
void pl_node_defer_results (const PlNode *node, const PlTensor *const *inputs, PlTensor **results);

/* The recipe for a valid node that permutes the axes of its one input by `order`, made without running the node. NULL
 * if the result should rather be computed. */
PlTensor *pl_node_defer_permutation (const PlNode *node, const PlTensor *input, const gint64 *order);
