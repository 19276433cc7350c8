/* The kinds of Gelu, and products that have taken in a transposition or an activation. */
#include "kernels/onnxruntime/families.h"
#include "kernels/onnxruntime/steps.h"

#include "core/graph/text.h"

/* The spelling's `op` is Gelu's `approximate`. */
static void
gelu (PlSteps *s)
{
  const PlFacts *x = pl_steps_input (s, 0), *bias = pl_steps_input (s, 1);

  if (bias != NULL && pl_call_check_rank (s->call, 0, 1, PL_MAX_RANK))
    pl_call_shaped (s->call, 1, PL_SIZE (pl_call_size (s->call, 0, -1)));
  const PlFacts *sum = pl_step_reshape (s, pl_step_add (s, x, bias), x->type);
  pl_steps_give (s, 0, pl_step (s, "Gelu", PL_ATTRS (pl_attr_string ("approximate", pl_steps_op (s))), sum));
}

static void
quick_gelu (PlSteps *s)
{
  float alpha = pl_call_float (s->call, "alpha", 1.702F);
  pl_steps_give (s, 0, pl_step (s, "Swish", PL_ATTRS (pl_attr_float ("alpha", alpha)), pl_steps_input (s, 0)));
}

/* With `moves_batch` the first axis moves to just before the last. With `flips` the last two then change places. */
static const PlFacts *
arrange (PlSteps *s, guint index, const char *flips, const char *moves_batch)
{
  const PlFacts *x = pl_steps_input (s, index);
  gboolean moves = pl_call_int (s->call, moves_batch, 0) != 0;
  int rank = x->type.rank;
  gint64 order[PL_MAX_RANK];

  if (moves)
    pl_call_check_rank (s->call, index, 3, PL_MAX_RANK);
  for (int i = 0; i < rank; i++)
    order[i] = moves && i < rank - 1 ? (i + 1) % (rank - 1) : i;
  if (pl_call_int (s->call, flips, 0) != 0 && rank >= 2) {
    order[rank - 1] = order[rank - 2];
    order[rank - 2] = rank - 1;
  }
  return pl_step_transpose (s, x, order);
}

static void
fused_matmul (PlSteps *s)
{
  const PlFacts *a = arrange (s, 0, "transA", "transBatchA"), *b = arrange (s, 1, "transB", "transBatchB");

  if (s->runs && b->type.rank == 1 && a->type.rank > 1 && pl_call_int (s->call, "transA", 0) != 0)
    pl_call_dispute (s->call, "a transposed matrix times a vector");
  pl_steps_give (s, 0, pl_step_scale (s, pl_step (s, "MatMul", NULL, a, b), pl_call_float (s->call, "alpha", 1)));
}

/* The activation that the node names, if it is among `known`. */
static const PlFacts *
activate (PlSteps *s, const PlFacts *x, const char *known, const PlAttr *parameters)
{
  const char *name = pl_call_string (s->call, "activation", "");

  if (*name == '\0')
    return x;
  if (pl_text_has_word (known, name))
    return pl_step (s, name, parameters, x);
  pl_call_lack (s->call, "the activation \"%s\" is not supported", name);
  return x;
}

static void
fused_gemm (PlSteps *s)
{
  static const char *const names[] = { "activation_alpha", "activation_beta", "activation_gamma" };
  PlAttr parameters[G_N_ELEMENTS (names) + 1] = { { NULL } }, *next = parameters;

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    if (pl_call_attr (s->call, names[i], PL_ATTR_FLOAT) != NULL)
      *next++ = pl_attr_float (names[i] + strlen ("activation_"), pl_call_float (s->call, names[i], 0));

  const PlFacts *y =
      pl_step (s, "Gemm", pl_own_attrs, pl_steps_input (s, 0), pl_steps_input (s, 1), pl_steps_input (s, 2));
  pl_steps_give (s, 0,
                 activate (s, y,
                           "Celu Elu HardSigmoid LeakyRelu Relu Selu Sigmoid Softplus Softsign Tanh ThresholdedRelu",
                           parameters));
}

static void
fused_conv (PlSteps *s)
{
  const char *name = pl_call_string (s->call, "activation", "");
  const PlAttr *given = pl_call_attr (s->call, "activation_params", PL_ATTR_FLOATS);
  guint count = pl_text_has_word ("Clip HardSigmoid", name) ? 2 : g_str_equal (name, "LeakyRelu");
  float numbers[2] = { 0 };

  if (count > 0 && (given == NULL || given->count != count))
    pl_call_invalid (s->call, "%s needs %u activation_params", name, count);
  else if (count > 0)
    memcpy (numbers, given->floats, count * sizeof (float));

  const PlFacts *y =
      pl_step (s, "Conv", pl_own_attrs, pl_steps_input (s, 0), pl_steps_input (s, 1), pl_steps_input (s, 2));
  y = pl_step_reshape (s, pl_step_add (s, y, pl_steps_input (s, 3)), y->type);
  if (g_str_equal (name, "Clip"))
    y = pl_step (s, name, NULL, y, pl_step_filled (s, (PlType){ y->type.elem }, numbers[0]),
                 pl_step_filled (s, (PlType){ y->type.elem }, numbers[1]));
  else
    y = activate (s, y, "HardSigmoid LeakyRelu Relu Sigmoid Tanh",
                  PL_ATTRS (pl_attr_float ("alpha", numbers[0]), pl_attr_float ("beta", numbers[1])));
  pl_steps_give (s, 0, y);
}

static const PlOp ops[] = {
  { "Gelu", PL_MICROSOFT, PL_FAMILY_ACTIVATION, PL_SPELLED (gelu, "none"),
    .signature = "X:T -> Y:T where T=floats,bf16" },
  { "BiasGelu", PL_MICROSOFT, PL_FAMILY_ACTIVATION, PL_SPELLED (gelu, "none"), .roles = "B:weight",
    .signature = "A:T B:T -> C:T where T=floats,bf16" },
  { "FastGelu", PL_MICROSOFT, PL_FAMILY_ACTIVATION, PL_SPELLED (gelu, "tanh"), .roles = "bias:weight",
    .signature = "X:T bias?:T -> Y:T where T=floats,bf16" },
  { "QuickGelu", PL_MICROSOFT, PL_FAMILY_ACTIVATION, PL_SPELLED (quick_gelu),
    .signature = "X:T -> Y:T with alpha:float=1.702 where T=floats,bf16" },
  { "FusedMatMul", PL_MICROSOFT, PL_FAMILY_MATRIX, PL_SPELLED_WITH_COST (fused_matmul),
    .signature = "A:T B:T -> Y:T with alpha:float=1.0 transA:int=0 transB:int=0 transBatchA:int=0 transBatchB:int=0 "
                 "where T=floats,bf16" },
  { "FusedGemm", PL_MICROSOFT, PL_FAMILY_MATRIX, PL_SPELLED_WITH_COST (fused_gemm),
    .signature = "A:T B:T C?:T -> Y:T with activation?:string activation_alpha?:float activation_beta?:float "
                 "activation_gamma?:float alpha:float=1.0 beta:float=1.0 transA:int=0 transB:int=0 "
                 "where T=floats,i32,i64,u32,u64" },
  { "FusedConv", PL_MICROSOFT, PL_FAMILY_CONVOLUTION, PL_SPELLED_WITH_COST (fused_conv), .roles = "W:weight B:weight",
    .signature = "X:T W:T B?:T Z?:T -> Y:T with activation?:string activation_params?:floats auto_pad:string=NOTSET "
                 "dilations:ints=1... group:int=1 kernel_shape?:ints pads:ints=0... strides:ints=1... where T=floats" },
};

void
pl_onnxruntime_register_fused (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
