/* The QLinear operators, which dequantise their operands, apply one of ONNX's, and quantise its result. */
#include "kernels/onnxruntime/families.h"
#include "kernels/onnxruntime/steps.h"

/* The scale and the zero point follow the levels. */
static const PlFacts *
dequantize (PlSteps *s, guint levels)
{
  pl_call_check_single (s->call, levels + 1);
  return pl_step (s, "DequantizeLinear", NULL, pl_steps_input (s, levels), pl_steps_input (s, levels + 1),
                  pl_steps_input (s, levels + 2));
}

/* The zero point follows the scale. The result has the type of the input `like`. */
static void
give_quantized (PlSteps *s, const PlFacts *y, guint scale, guint like)
{
  PlElem elem = pl_call_type (s->call, like)->elem;

  pl_call_check_single (s->call, scale);
  y = pl_step (s, "QuantizeLinear", PL_ATTRS (pl_attr_int ("output_dtype", elem)), y, pl_steps_input (s, scale),
               pl_steps_input (s, scale + 1));
  pl_steps_give_as (s, 0, y, elem);
}

/* With channels_last, moves the channels to ONNX's place, or back. */
static const PlFacts *
move_channels (PlSteps *s, const PlFacts *x, gboolean back)
{
  int rank = x->type.rank;
  gint64 order[PL_MAX_RANK] = { 0 };

  if (pl_call_int (s->call, "channels_last", 0) == 0)
    return x;
  for (int i = 1; i < rank; i++)
    order[i] = back ? i % (rank - 1) + 1 : i == 1 ? rank - 1 : i - 1;
  return pl_step_transpose (s, x, order);
}

static void
unary (PlSteps *s)
{
  const PlFacts *x = move_channels (s, dequantize (s, 0), FALSE);

  /* ONNX Runtime then counts what lies beyond the padding too. */
  if (pl_call_int (s->call, "ceil_mode", 0) != 0 && pl_call_int (s->call, "count_include_pad", 0) != 0)
    pl_call_lack (s->call, "ceil_mode together with count_include_pad is not supported");
  /* QLinearSoftmax says which of Softmax's two meanings it has. At opset 17, axes are still an attribute. */
  s->opset = (int) MIN (pl_call_count (s->call, "opset", 17, 1), 17);
  const PlFacts *y = pl_step (s, pl_steps_op (s),
                              g_str_equal (pl_steps_op (s), "Softmax")
                                  ? PL_ATTRS (pl_attr_int ("axis", pl_call_int (s->call, "axis", -1)))
                                  : pl_own_attrs,
                              x);
  s->opset = PL_NEWEST_OPSET;
  give_quantized (s, move_channels (s, y, TRUE), 3, 0);
}

static void
binary (PlSteps *s)
{
  const PlFacts *a = dequantize (s, 0), *b = dequantize (s, 3);
  give_quantized (s, pl_step (s, pl_steps_op (s), NULL, a, b), 6, 0);
}

static void
where (PlSteps *s)
{
  const PlFacts *x = dequantize (s, 1), *y = dequantize (s, 4);
  give_quantized (s, pl_step (s, "Where", NULL, pl_steps_input (s, 0), x, y), 7, 1);
}

static void
concat (PlSteps *s)
{
  guint count = (s->call->n_inputs - 2) / 3;
  g_autofree const PlFacts **parts = g_new (const PlFacts *, count);

  if ((s->call->n_inputs - 2) % 3 != 0)
    pl_call_invalid (s->call, "each tensor needs a scale and a zero point");
  for (guint i = 0; i < count; i++)
    parts[i] = dequantize (s, 2 + 3 * i);
  give_quantized (s, pl_steps_apply (s, pl_op_find ("", "Concat"), pl_own_attrs, 1, parts, count), 0, 1);
}

static void
conv (PlSteps *s)
{
  const PlFacts *operands[9];

  for (guint i = 0; i < G_N_ELEMENTS (operands); i++)
    operands[i] = pl_steps_input (s, i);
  operands[0] = move_channels (s, operands[0], FALSE);

  const PlFacts *y =
      pl_steps_apply (s, pl_op_find ("", "QLinearConv"), pl_own_attrs, 1, operands, G_N_ELEMENTS (operands));
  pl_steps_give_as (s, 0, move_channels (s, y, TRUE), y->type.elem);
}

/* They brought 16 and 4 bits to opsets that lacked them. */
static void
as_in_onnx (PlSteps *s)
{
  PlCall *call = s->call;

  s->opset = 21;
  const PlFacts *y = pl_steps_apply (s, pl_op_find ("", call->op->name), pl_own_attrs, 1, call->inputs, call->n_inputs);
  pl_steps_give_as (s, 0, y, y->type.elem);
}

#define QLINEAR(op, spelling, text)                                                                                    \
  {                                                                                                                    \
    "QLinear" op, PL_MICROSOFT, PL_FAMILY_QUANTIZATION, PL_OP_JUMPS, PL_SPELLED (spelling, op),                        \
        .signature = text " where T=i8,u8"                                                                             \
  }
#define ONE_OPERAND "X:T X_scale:f32 X_zero_point?:T Y_scale:f32 Y_zero_point?:T -> Y:T"
#define TWO_OPERANDS                                                                                                   \
  "A:T A_scale:f32 A_zero_point?:T B:T B_scale:f32 B_zero_point?:T C_scale:f32 C_zero_point?:T -> C:T"

static const PlOp ops[] = {
  QLINEAR ("Add", binary, TWO_OPERANDS),
  QLINEAR ("Mul", binary, TWO_OPERANDS),
  QLINEAR ("LeakyRelu", unary, ONE_OPERAND " with alpha:float=0.01"),
  QLINEAR ("Sigmoid", unary, ONE_OPERAND),
  QLINEAR ("Softmax", unary,
           "X:T X_scale:f32 x_zero_point?:T y_scale:f32 y_zero_point:T -> Y:T with axis:int=-1 opset:int"),
  QLINEAR ("GlobalAveragePool", unary,
           "X:T x_scale:f32 x_zero_point:T y_scale:f32 y_zero_point:T -> Y:T with channels_last:int=0"),
  QLINEAR ("AveragePool", unary,
           "X:T x_scale:f32 x_zero_point?:T y_scale:f32 y_zero_point?:T -> Y:T with auto_pad:string=NOTSET "
           "ceil_mode:int=0 channels_last:int=0 count_include_pad:int=0 kernel_shape:ints pads:ints=0... "
           "strides:ints=1..."),
  QLINEAR ("ReduceMean", unary,
           "data:T data_scale:f32 data_zero_point?:T reduced_scale:f32 reduced_zero_point?:T -> reduced:T "
           "with axes:ints keepdims:int"),
  QLINEAR ("Where", where,
           "condition:bool X:T x_scale:f32 x_zero_point:T Y:T y_scale:f32 y_zero_point:T z_scale:f32 z_zero_point:T "
           "-> Z:T"),
  QLINEAR ("Concat", concat, "Y_scale:f32 Y_zero_point:T inputs+:i8,u8,f32 -> Y:T with axis:int"),
  { "QLinearConv", PL_MICROSOFT, PL_FAMILY_QUANTIZATION, PL_OP_JUMPS, PL_SPELLED_WITH_COST (conv),
    .signature = "x:T1 x_scale:f32 x_zero_point:T1 w:T2 w_scale:f32 w_zero_point:T2 y_scale:f32 y_zero_point:T3 B?:i32 "
                 "-> y:T3 with auto_pad:string=NOTSET channels_last:int=0 dilations:ints=1... group:int=1 "
                 "kernel_shape?:ints pads:ints=0... strides:ints=1... where T1=i8,u8 T2=i8,u8 T3=i8,u8" },
  { "QuantizeLinear", PL_MICROSOFT, PL_FAMILY_QUANTIZATION, PL_OP_JUMPS | PL_OP_QUANTIZES | PL_OP_NARROW,
    PL_SPELLED (as_in_onnx), .roles = "y_scale:divisor",
    .signature = "x:T1 y_scale:T1 y_zero_point?:T2 -> y:T2 with axis:int=1 where T1=f16,f32 T2=i4,u4,i8,u8,i16,u16" },
  { "DequantizeLinear", PL_MICROSOFT, PL_FAMILY_QUANTIZATION, PL_OP_DEQUANTIZES | PL_OP_NARROW, PL_SPELLED (as_in_onnx),
    .signature = "x:T1 x_scale:T2 x_zero_point?:T1 -> y:T2 with axis:int=1 "
                 "where T1=i4,u4,i8,u8,i16,u16,i32 T2=f16,f32" },
};

void
pl_onnxruntime_register_qlinear (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
