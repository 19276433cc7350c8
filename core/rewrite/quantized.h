/* What a quantiser wrote for a runtime to find: pairs of QuantizeLinear and DequantizeLinear, and the groups that they
 * make with an operator. */
#pragma once

#include "core/graph/node.h"

/* Whether the node quantises, and a node that dequantises reads it. */
gboolean pl_node_opens_pair (const PlNode *node);
