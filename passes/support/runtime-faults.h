/* What runtimes are known to get wrong. The rewriter refuses to lead a model into it, whichever pass asks. */
#pragma once

void pl_runtime_faults_register_builtin (void);
