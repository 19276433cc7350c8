/* Cuts a small model out of a large one, which has its facts.
 *
 * What the piece reads from outside becomes typed inputs, and what it gives to the rest becomes outputs. Constants,
 * what is computed from constants and sizes alone, and the functions that it calls come along. Weights are shared, not
 * copied. Nodes of a body are lifted out of it, unless its owner is taken too. Where the sizes of its inputs depend on
 * each other in ways that a file cannot say, they are fixed at those of a run. The result's facts are left to
 * pl_infer (). */
#pragma once

#include "core/graph/error.h"
#include "core/graph/find.h"

/* `nodes` is of PlNode, in any order. */
PlModel *pl_extract_nodes (const PlModel *model, const GPtrArray *nodes, GError **error);

/* `node`, and the operators of its graph at most `radius` edges upstream or downstream of it. */
PL_API PlModel *pl_extract_around (const PlModel *model, const PlNode *node, guint radius, GError **error);

/* The operators between the values `from`, which become the first inputs, and the values `to`. Both are of PlValue.
 * It takes all else that `to` needs, back to the model's inputs, and fixes no size. With no `to` it goes on to the
 * outputs that depend on `from`. */
PL_API PlModel *pl_extract_between (const PlModel *model, const GPtrArray *from, const GPtrArray *to, GError **error);
