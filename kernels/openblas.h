/* For programs that run large models. */
#pragma once

#include "core/api.h"

/* Sets the environment variables from which OpenBLAS, when it loads, picks its kernels and decides to start no threads.
 * The library never calls this: a program does, before it starts a thread. */
PL_API void pl_openblas_set_environment (void);
