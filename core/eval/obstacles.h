/* What would keep a model from running, as far as its types, attributes and constants tell. */
#pragma once

#include "core/eval/validity.h"

/* Of PlProblem, in the order of the graph and then of the local functions: each node that has no kernel, whose kernel
 * lacks its element types or its form, whose operands cannot fit each other, whose weights are missing, or that a
 * cycle stops. The model's facts must be set. Free the array. */
GArray *pl_model_obstacles (const PlModel *model);
