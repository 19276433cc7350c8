/* Where ONNX's static inference, which runtimes apply on loading a model, goes wrong once it knows enough. */
#pragma once

#include "core/eval/op.h"

/* Why it would fail at `node`, or give a shape that runs do not, if it knew all that Passlens knows of the operands. A
 * clause, to be freed; NULL if it would not. */
char *pl_node_static_fault (const PlNode *node);
