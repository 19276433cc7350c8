/* The invariants of a model. */
#pragma once

#include "core/graph/model.h"

/* Checks that every value read has a producer in sight, that use lists, producers and owners agree with the nodes, that
 * inputs, constants and outputs have their form, and that no two values of a graph share a name. The error names the
 * node, what was expected and what was found. Linear in the model's size. */
gboolean pl_model_check (const PlModel *model, GError **error);
