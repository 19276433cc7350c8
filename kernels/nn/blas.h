/* OpenBLAS, loaded on first use: linking it would add milliseconds and a pool of threads to every process. */
#pragma once

#include "core/eval/call.h"

#include <cblas.h>

#define PL_BLAS_SMALL 1000000

/* Each call runs on its caller's thread alone. */
typedef struct PlBlas {
  __typeof__ (cblas_sgemm) *sgemm;
  __typeof__ (cblas_dgemm) *dgemm;
  gboolean
      has_small_kernels; /* a product of at most PL_BLAS_SMALL multiply-adds is done without copying its operands */
} PlBlas;

/* NULL, having failed the call, if the library cannot be loaded. */
const PlBlas *pl_blas_load (PlCall *call);
