/* What a reader would call the operands of a node. */
#pragma once

#include "core/graph/node.h"

/* "W", "axes" or "B"; NULL where only its number will do. */
const char *pl_operand_name (const PlNode *node, guint index);
