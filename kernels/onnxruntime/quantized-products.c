/* Products with quantised weights. */
#include "kernels/onnxruntime/quantized-products.h"

#include "kernels/nn/recurrent.h"
#include "kernels/onnxruntime/families.h"
#include "kernels/parallel.h"

PlQuantized
pl_steps_quantized (PlSteps *s, guint levels, guint scale, guint zero)
{
  return (PlQuantized){ pl_steps_input (s, levels), pl_steps_input (s, scale), pl_steps_input (s, zero) };
}

const PlFacts *
pl_step_quantized_product (PlSteps *s, PlQuantized a, PlQuantized b, const PlFacts *addend)
{
  const PlFacts *sums = pl_step (s, "MatMulInteger", NULL, a.levels, b.levels, a.zero, b.zero);
  const PlFacts *scale = pl_step (s, "Mul", NULL, a.scale, b.scale);
  const PlFacts *y = pl_step (s, "Mul", NULL, pl_step_cast (s, pl_step_add (s, sums, addend), PL_F32), scale);
  return pl_step_reshape (s, y, sums->type);
}

static const PlFacts *
add_bias (PlSteps *s, const PlFacts *y, guint bias)
{
  return pl_step_reshape (s, pl_step_add (s, y, pl_steps_input (s, bias)), y->type);
}

static void
integer_to_float (PlSteps *s)
{
  const PlFacts *y =
      pl_step_quantized_product (s, pl_steps_quantized (s, 0, 2, 4), pl_steps_quantized (s, 1, 3, 5), NULL);
  pl_steps_give_as (s, 0, add_bias (s, y, 6), pl_call_type (s->call, 2)->elem);
}

static PlQuantized
quantize_first_input (PlSteps *s)
{
  const PlFacts *results = pl_step_results (s, "DynamicQuantizeLinear", NULL, 3, pl_steps_input (s, 0));
  return (PlQuantized){ &results[0], &results[1], &results[2] };
}

static void
dynamic_matmul (PlSteps *s)
{
  const PlFacts *y = pl_step_quantized_product (s, quantize_first_input (s), pl_steps_quantized (s, 1, 2, 3), NULL);
  pl_steps_give (s, 0, add_bias (s, y, 4));
}

static void
gemm (PlSteps *s)
{
  enum { ADDEND = 6, Y_SCALE, Y_ZERO };
  PlQuantized sides[2];

  for (guint i = 0; i < 2; i++) {
    sides[i] = pl_steps_quantized (s, 3 * i, 3 * i + 1, 3 * i + 2);
    if (pl_call_check_rank (s->call, 3 * i, 2, 2) && pl_call_int (s->call, i == 0 ? "transA" : "transB", 0) != 0)
      sides[i].levels = pl_step_transpose (s, sides[i].levels, (const gint64[]){ 1, 0 });
  }
  pl_call_check_single (s->call, 1);
  pl_call_check_single (s->call, Y_SCALE);
  if ((pl_call_type (s->call, Y_SCALE) == NULL) != (pl_call_type (s->call, Y_ZERO) == NULL))
    pl_call_invalid (s->call, "y_scale and y_zero_point come together");
  sides[0].scale = pl_step_scale (s, sides[0].scale, pl_call_float (s->call, "alpha", 1));

  const PlFacts *y = pl_step_quantized_product (s, sides[0], sides[1], pl_steps_input (s, ADDEND));
  if (pl_call_type (s->call, Y_SCALE) != NULL)
    y = pl_step (s, "QuantizeLinear", NULL, y, pl_steps_input (s, Y_SCALE), pl_steps_input (s, Y_ZERO));
  pl_steps_give_as (s, 0, y, y->type.elem);
}

/* From [directions, inputs, gates] to ONNX's order. There is a scale for each direction, or for each gate of each. */
static const PlFacts *
lstm_weights (PlSteps *s, guint levels, guint scale)
{
  const PlFacts *w = pl_step_cast (s, pl_steps_input (s, levels), PL_F32);
  PlType shape = w->type;

  if (!pl_call_check_rank (s->call, levels, 3, 3))
    return w;
  for (guint i = scale + 1; i >= scale; i--) {
    PlDim width = pl_call_rank (s->call, i) == 1 ? 1 : pl_call_size (s->call, i, 1);
    const PlFacts *parameter = pl_step_reshape (s, pl_step_cast (s, pl_steps_input (s, i), PL_F32),
                                                PL_SHAPE (pl_call_size (s->call, levels, 0), 1, width));
    w = pl_step (s, i == scale ? "Mul" : "Sub", NULL, w, parameter);
  }
  return pl_step_transpose (s, pl_step_reshape (s, w, shape), (const gint64[]){ 0, 2, 1 });
}

static void
dynamic_lstm (PlSteps *s)
{
  enum { X, W, R, PEEPHOLES = 7, W_SCALE, R_SCALE = W_SCALE + 2 };
  PlQuantized x = quantize_first_input (s);
  const PlFacts *operands[PEEPHOLES + 1];

  operands[X] = pl_step (s, "DequantizeLinear", NULL, x.levels, x.scale, x.zero);
  operands[W] = lstm_weights (s, W, W_SCALE);
  operands[R] = lstm_weights (s, R, R_SCALE);
  for (guint i = R + 1; i <= PEEPHOLES; i++)
    operands[i] = pl_steps_input (s, i);

  const PlFacts *results =
      pl_steps_apply (s, &pl_lstm_quantizing_state, pl_own_attrs, 0, operands, G_N_ELEMENTS (operands));
  for (guint i = 0; i < s->call->n_outputs; i++)
    pl_steps_give (s, i, &results[i]);
}

enum { A, CODES, SCALES, ZEROS, GROUPS, BIAS };

/* Each column of the weights is a row of blocks of codes, which are packed from the low bits up, as are zero points of
 * type u8. A row of either starts at a byte. */
typedef struct {
  gint64 depth, columns, bits, block, blocks, zero_bytes;
  const guint8 *codes;
  const float *scales;
  const PlTensor *zeros, *groups;
  float *weights;
} Blocks;

static int
unpack (const guint8 *row, gint64 index, gint64 bits)
{
  return (row[index * bits / 8] >> (index * bits % 8)) & ((1 << bits) - 1);
}

static float
zero_of (const Blocks *b, gsize column, gint64 block)
{
  if (b->zeros == NULL)
    return (float) (1 << (b->bits - 1));
  return b->zeros->type.elem == PL_U8
             ? (float) unpack ((const guint8 *) b->zeros->raw + column * b->zero_bytes, block, b->bits)
             : (float) pl_tensor_get (b->zeros, column * b->blocks + block);
}

static void
dequantize_columns (gsize begin, gsize end, gpointer data)
{
  const Blocks *b = data;
  gint64 run = b->groups != NULL ? 1 : b->block;

  for (gsize column = begin; column < end; column++) {
    const guint8 *codes = b->codes + column * b->blocks * (b->block * b->bits / 8);
    for (gint64 first = 0; first < b->depth; first += run) {
      gint64 block = b->groups != NULL ? pl_tensor_get_int (b->groups, first) : first / run;
      float scale = b->scales[column * b->blocks + block], zero = zero_of (b, column, block);
      for (gint64 k = first; k < MIN (first + run, b->depth); k++)
        b->weights[column * b->depth + k] = ((float) unpack (codes, k, b->bits) - zero) * scale;
    }
  }
}

static gboolean
check_count (PlCall *call, guint index, PlDim count, const char *what)
{
  const PlType *type = pl_call_type (call, index);
  return type == NULL || !pl_type_is_static (type) || pl_type_count (type) == count
         || pl_call_invalid (call, "the number of %s does not fit K, N, bits and block_size", what);
}

static gboolean
read_blocks (PlCall *call, Blocks *b)
{
  const PlType *zeros = pl_call_type (call, ZEROS);

  *b = (Blocks){ pl_call_count (call, "K", 0, 1),       pl_call_count (call, "N", 0, 1),
                 pl_call_count (call, "bits", 4, 1),    pl_call_count (call, "block_size", 0, 16),
                 .zeros = pl_call_tensor (call, ZEROS), .groups = pl_call_tensor (call, GROUPS) };
  if (b->bits != 2 && b->bits != 4 && b->bits != 8)
    return pl_call_lack (call, "weights of %" G_GINT64_FORMAT " bits are not supported", b->bits);
  if ((b->block & (b->block - 1)) != 0)
    return pl_call_invalid (call, "the block_size must be a power of two");
  b->blocks = (b->depth + b->block - 1) / b->block;
  b->zero_bytes = (b->blocks * b->bits + 7) / 8;
  if (pl_size_is_below (pl_call_size (call, GROUPS, 0), b->depth))
    return pl_call_invalid (call, "g_idx has fewer than K elements");
  for (gint64 k = 0; b->groups != NULL && k < MIN (b->depth, (gint64) b->groups->count); k++)
    if ((guint64) pl_tensor_get_int (b->groups, k) >= (guint64) b->blocks)
      return pl_call_invalid (call, "g_idx names a block that is out of range");
  return pl_call_check_rank (call, GROUPS, 1, 1)
         && check_count (call, CODES, pl_dim_mul (b->columns * b->blocks, b->block * b->bits / 8), "weights")
         && check_count (call, SCALES, b->columns * b->blocks, "scales")
         && (zeros == NULL || zeros->elem == PL_ELEM_UNKNOWN
             || check_count (call, ZEROS, b->columns * (zeros->elem == PL_U8 ? b->zero_bytes : b->blocks),
                             "zero points"));
}

/* Its accuracy_level is the least that a runtime must give, so f32 satisfies all. */
static void
matmul_n_bits (PlSteps *s)
{
  const PlFacts *a = pl_steps_input (s, A), *scales = pl_steps_input (s, SCALES);
  PlType y = a->type;
  Blocks b;
  void *elements;

  if (!read_blocks (s->call, &b) || !pl_call_check_rank (s->call, A, 1, PL_MAX_RANK)
      || !pl_call_share_size (s->call, pl_call_size (s->call, A, -1), PL_SIZE (b.depth), "the inner sizes")
      || !pl_call_shaped (s->call, BIAS, PL_SIZE (b.columns)))
    return;

  if (s->runs && b.groups != NULL && b.zeros != NULL && b.zeros->type.elem == PL_U8)
    pl_call_dispute (s->call, "packed zero points beside g_idx");

  const PlFacts *weights = pl_step_new (s, (PlType){ PL_F32, 2, { b.columns, b.depth } }, &elements);
  if (elements != NULL) {
    b.codes = pl_call_tensor (s->call, CODES)->raw;
    b.scales = pl_tensor_data (scales->tensor);
    b.weights = elements;
    pl_parallel_for (b.columns, pl_parallel_grain (b.depth), dequantize_columns, &b);
  }

  PlDim rows = y.rank > 0 ? pl_type_span (&y, 0, y.rank - 1) : PL_DIM_UNKNOWN;
  if (y.rank > 0)
    y.dims[y.rank - 1] = b.columns;
  const PlFacts *product =
      pl_step (s, "Gemm", PL_ATTRS (pl_attr_int ("transB", 1)), pl_step_reshape (s, a, PL_SHAPE (rows, b.depth)),
               weights, pl_steps_input (s, BIAS));
  pl_steps_give (s, 0, pl_step_reshape (s, product, y));
}

static const PlOp ops[] = {
  { "MatMulNBits", PL_MICROSOFT, PL_FAMILY_MATRIX, PL_SPELLED_WITH_COST (matmul_n_bits),
    .roles = "B:weight scales:weight zero_points:weight g_idx:index(B.1) bias:weight",
    .signature = "A:T B:u8 scales:T zero_points?:u8,f16,bf16,f32 g_idx?:i32 bias?:T -> Y:T "
                 "with K:int N:int accuracy_level:int=0 bits:int=4 block_size:int where T=f16,bf16,f32" },
  { "MatMulIntegerToFloat", PL_MICROSOFT, PL_FAMILY_QUANTIZATION, PL_SPELLED_WITH_COST (integer_to_float),
    .roles = "bias:weight",
    .signature = "A:T1 B:T2 a_scale:T3 b_scale:T3 a_zero_point?:T1 b_zero_point?:T2 bias?:T3 -> Y:T3 "
                 "where T1=i8,u8 T2=i8,u8 T3=f16,f32" },
  { "DynamicQuantizeMatMul", PL_MICROSOFT, PL_FAMILY_QUANTIZATION, PL_OP_JUMPS, PL_SPELLED_WITH_COST (dynamic_matmul),
    .roles = "B:weight bias:weight",
    .signature = "A:f32 B:T b_scale:f32 b_zero_point?:T bias?:f32 -> Y:f32 where T=i8,u8" },
  { "QGemm", PL_MICROSOFT, PL_FAMILY_QUANTIZATION, PL_OP_JUMPS, PL_SPELLED_WITH_COST (gemm), .roles = "y_scale:divisor",
    .signature = "A:TA a_scale:f32 a_zero_point:TA B:TB b_scale:f32 b_zero_point:TB C?:i32 y_scale?:f32 "
                 "y_zero_point?:i8,u8 -> Y:f32,i8,u8 with alpha:float=1.0 transA:int=0 transB:int=0 "
                 "where TA=i8,u8 TB=i8,u8" },
  { "DynamicQuantizeLSTM", PL_MICROSOFT, PL_FAMILY_RECURRENT, PL_OP_JUMPS, PL_SPELLED_WITH_COST (dynamic_lstm),
    .roles = "W:weight R:weight B:weight sequence_lens:length(X.0)",
    .signature = "X:f32 W:T R:T B?:f32 sequence_lens?:i32 initial_h?:f32 initial_c?:f32 P?:f32 W_scale:f32 "
                 "W_zero_point:T R_scale:f32 R_zero_point:T -> Y?:f32 Y_h?:f32 Y_c?:f32 with activation_alpha?:floats "
                 "activation_beta?:floats activations?:strings clip?:float direction:string=forward hidden_size?:int "
                 "input_forget:int=0 where T=i8,u8" },
};

void
pl_onnxruntime_register_quantized_products (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
