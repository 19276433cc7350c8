/* Where ONNX's static inference, which runtimes apply on loading a model, goes wrong once it knows enough. */
#pragma once

#include "core/eval/op.h"

/* Why it would fail at `node`, or give a shape that runs do not, if it knew all that Passlens knows of the operands. A
 * clause, to be freed; NULL if it would not. */
char *pl_node_static_fault (const PlNode *node);

/* Whether it would give the results of `node` shapes that runs need not, and infer onward from those. */
gboolean pl_node_is_misjudged (const PlNode *node);

/* Runs the shape rule of `node` and stores nothing; `first` gets the type of its first output. With `literal` the rule
 * sees the elements only of constants, as in ONNX's own inference. A node with bodies, or without a rule, passes. */
gboolean pl_node_try_shape_rule (const PlNode *node, gboolean literal, PlType *first, GError **error);
