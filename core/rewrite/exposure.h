/* Faults of runtimes, which no rewrite may lead a model into. */
#pragma once

#include "core/graph/model.h"

/* Says what a runtime gets wrong about `node` among its direct readers, as a static clause: "ONNX Runtime skips a Cast
 * that stands just before a Cast to bool". NULL if nothing. */
typedef const char *(*PlRuntimeFault) (const PlNode *node);

/* From now on a rewrite declines `misleads-runtime` if it leaves a node with this fault that had none. */
void pl_runtime_fault_register (PlRuntimeFault fault);
