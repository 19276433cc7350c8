/* What runtimes are known to get wrong. The rewriter refuses to lead a model into it, whichever pass asks. */
#pragma once

#include "core/graph/model.h"

/* Whether this is an AveragePool that counts its padding, which ONNX Runtime gets wrong from opset 19 on. */
gboolean pl_pool_is_miscounted (const PlNode *node);

void pl_runtime_faults_register_builtin (void);
