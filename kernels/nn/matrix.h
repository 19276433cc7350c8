/* MatMul, for the operators that are built on it. */
#pragma once

#include "kernels/nn/work.h"

/* Gives the first output the shape of the product of the first input and input `second`. */
gboolean pl_matmul_infer (PlCall *call, guint second);
/* Multiplies these elements, shaped as those inputs, into the first output. */
gboolean pl_matmul_compute (PlWork *work, guint second, const void *a, const void *b);
PlDim pl_matmul_cost (PlCall *call);
