#include "kernels/nn/rows.h"

#include "kernels/tensor/simd.h"

typedef enum { GATHER, ACCUMULATE, SCATTER } Transfer;

static double
sigmoid (double x)
{
  return 1 / (1 + exp (-x));
}

#define Real float
#define TYPED(name) name##_f32
#define EXP pl_expf
#define SIGMOID pl_sigmoidf
#define TANH pl_tanhf
#include "kernels/nn/rows-template.h"

#define Real double
#define TYPED(name) name##_f64
#define EXP exp
#define SIGMOID sigmoid
#define TANH tanh
#include "kernels/nn/rows-template.h"

const PlRows *
pl_rows_for (PlElem elem)
{
  return elem == PL_F32 ? &rows_f32 : elem == PL_F64 ? &rows_f64 : NULL;
}
