/* Cuts a small model out of a large one, which has its facts.
 *
 * What the piece reads from outside becomes typed inputs, and what it gives to the rest becomes outputs. Constants, the
 * shape arithmetic that it depends on and the functions that it calls come along. Weights are shared, not copied. Nodes
 * of one body are lifted out of it; nodes of several are taken with the If or Loop that holds them. The result's facts
 * are left to pl_infer (). */
#pragma once

#include "core/graph/error.h"
#include "core/graph/model.h"

/* `nodes` is of PlNode, in any order. */
PlModel *pl_extract_nodes (const PlModel *model, const GPtrArray *nodes, GError **error);

/* The operators at most `radius` edges from `node`. */
PlModel *pl_extract_around (const PlModel *model, const PlNode *node, guint radius, GError **error);

/* What computes the values `to` from the values `from`, which become the first inputs. Both are of PlValue. With no
 * `from` it goes back to the model's inputs, and with no `to` on to the outputs that depend on `from`. */
PlModel *pl_extract_between (const PlModel *model, const GPtrArray *from, const GPtrArray *to, GError **error);

/* The value of this name; failing that, the first output of the node, or what the Output reads. Else NULL, with an
 * error that names the nearest. */
PlValue *pl_model_find_value (const PlModel *model, const char *name, GError **error);
