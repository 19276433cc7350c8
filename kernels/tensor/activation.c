/* Activation functions. All pass NaN on, but for those that ONNX defines by a comparison with it. */
#include "kernels/tensor/elementwise.h"
#include "kernels/tensor/families.h"

#include <tgmath.h>

static inline double
sigmoid (double x)
{
  double small = exp (-fabs (x));
  return (x < 0 ? small : 1) / (1 + small);
}

#define SIGMOID(x) _Generic((x), float : pl_sigmoidf, default : sigmoid) (x)
#define SOFTPLUS(x) (((x) > 0 ? (x) : 0) + log1p (PL_EXP (-fabs (x))))
#define WITHIN_UNIT(x) ((x) < 0 ? 0 : (x) > 1 ? 1 : (x))
/* sqrt(2 / pi) */
#define GELU_SCALE (M_2_SQRTPI * M_SQRT1_2)

PL_FOR_FLOATS (PL_LOOP, relu, x < 0 ? 0 : x)
PL_LOOP (i64, gint64, PL_I64, relu, x < 0 ? 0 : x)
PL_LOOP (u64, guint64, PL_U64, relu, x)
PL_FOR_NUMBERS (PL_LOOP, prelu, x > 0 ? PL_WRAPPING (x) : PL_WRAPPING (x) * PL_WRAPPING (y))
PL_FOR_FLOATS (PL_LOOP, leaky_relu, x < 0 ? alpha * x : x)
PL_FOR_FLOATS (PL_LOOP, thresholded_relu, x > alpha ? x : 0)
PL_FOR_FLOATS (PL_LOOP, shrink, x<-alpha ? x + beta : x> alpha ? x - beta : 0)
PL_FOR_FLOATS (PL_LOOP, elu, x < 0 ? alpha * (PL_EXP (x) - 1) : x)
PL_FOR_FLOATS (PL_LOOP, selu, (x < 0 ? alpha * (PL_EXP (x) - 1) : x) * beta)
PL_FOR_FLOATS (PL_LOOP, celu, x < 0 ? alpha * (PL_EXP (x / alpha) - 1) : x)
PL_FOR_FLOATS (PL_LOOP, sigmoid, SIGMOID (x))
PL_FOR_FLOATS (PL_LOOP, tanh, PL_TANH (x))
PL_FOR_FLOATS (PL_LOOP, hard_sigmoid, WITHIN_UNIT (x *alpha + beta))
PL_FOR_FLOATS (PL_LOOP, hard_swish, WITHIN_UNIT (x *(Out) (1.0 / 6) + 0.5F) * x)
PL_FOR_FLOATS (PL_LOOP, swish, SIGMOID (x *alpha) * x)
PL_FOR_FLOATS (PL_LOOP, softsign, x / (1 + fabs (x)))
PL_FOR_FLOATS (PL_LOOP, softplus, SOFTPLUS (x))
PL_FOR_FLOATS (PL_LOOP, mish, PL_TANH (SOFTPLUS (x)) * x)
PL_FOR_FLOATS (PL_LOOP, gelu, 0.5F * x * (1 + PL_ERF ((Out) M_SQRT1_2 * x)))
PL_FOR_FLOATS (PL_LOOP, gelu_tanh, 0.5F * x * (1 + PL_TANH ((Out) GELU_SCALE * (x + (Out) 0.044715 * x * x * x))))

static int
emit_gelu (PlCall *call, PlProgram *program, const int *operands)
{
  static const PlLoop loops[2][PL_N_PLAIN] = { { PL_FOR_FLOATS (PL_LOOP_ENTRY, gelu) },
                                               { PL_FOR_FLOATS (PL_LOOP_ENTRY, gelu_tanh) } };
  gboolean approximate = pl_call_choice (call, "approximate", "none tanh") == 1;
  return pl_elementwise_apply (program, loops[approximate], (PlSettings){ .elem = call->outputs[0].type.elem }, FALSE,
                               operands, 1);
}

static PlDim
size_relu (PlDim x, PlDim y)
{
  return pl_dim_max (x, 0);
}

#define ACTIVATION(name, traits, ...) PL_ELEMENTWISE (name, ACTIVATION, __VA_ARGS__), PL_BROADCASTS (traits)

static const PlOp ops[] = {
  { ACTIVATION ("Relu", PL_OP_EXACT, PL_ON_NUMBERS (relu), .size = size_relu) },
  { ACTIVATION ("LeakyRelu", 0, PL_ON_FLOATS (leaky_relu), .alpha = { "alpha", 0.01F }) },
  { ACTIVATION ("ThresholdedRelu", PL_OP_JUMPS, PL_ON_FLOATS (thresholded_relu), .alpha = { "alpha", 1 }), .since = 1 },
  { ACTIVATION ("Shrink", PL_OP_JUMPS, PL_NUMBERS, { PL_FOR_FLOATS (PL_LOOP_ENTRY, shrink) },
                .alpha = { "lambd", 0.5F }, .beta = { "bias", 0 }, .agreed_up_to = 0x1p24) },
  { ACTIVATION ("Elu", 0, PL_ON_FLOATS (elu), .alpha = { "alpha", 1 }) },
  { ACTIVATION ("Selu", 0, PL_ON_FLOATS (selu), .alpha = { "alpha", 1.67326319F }, .beta = { "gamma", 1.05070102F }),
    .since = 6 },
  { ACTIVATION ("Celu", 0, PL_ON_FLOATS (celu), .alpha = { "alpha", 1 }) },
  { ACTIVATION ("Sigmoid", PL_OP_ONE_TO_ONE, PL_ON_FLOATS (sigmoid)) },
  { ACTIVATION ("Tanh", PL_OP_ONE_TO_ONE, PL_ON_FLOATS (tanh)) },
  { ACTIVATION ("HardSigmoid", 0, PL_ON_FLOATS (hard_sigmoid), .alpha = { "alpha", 0.2F }, .beta = { "beta", 0.5F }) },
  { ACTIVATION ("HardSwish", 0, PL_ON_FLOATS (hard_swish)) },
  { ACTIVATION ("Swish", 0, PL_ON_FLOATS (swish), .alpha = { "alpha", 1 }) },
  { ACTIVATION ("Softsign", PL_OP_ONE_TO_ONE, PL_ON_FLOATS (softsign)) },
  { ACTIVATION ("Softplus", PL_OP_ONE_TO_ONE, PL_ON_FLOATS (softplus)) },
  { ACTIVATION ("Mish", 0, PL_ON_FLOATS (mish)) },
  { ACTIVATION ("Gelu", 0, PL_FLOATS, .emit = emit_gelu) },
  { PL_ELEMENTWISE ("PRelu", ACTIVATION, PL_ON_NUMBERS (prelu), .agreed_up_to = G_MAXDOUBLE), PL_BROADCASTS (0),
    .since = 7 },
};

void
pl_register_activation (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
