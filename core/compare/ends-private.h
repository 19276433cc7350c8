/* Which inputs and outputs of two graphs stand for each other. */
#pragma once

#include "core/graph/model.h"

/* For each node of `a`, a list of inputs or outputs, the index of its partner in `b`, or -1. Nodes pair by name. The
 * rest pair by place if as many are left on both sides, those with a default aside. Free the array. */
int *pl_pair_ends (const GPtrArray *a, const GPtrArray *b);
