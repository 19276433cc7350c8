#include "core/graph/floats.h"
#include "kernels/tensor/convert.h"
#include "kernels/tensor/simd.h"
#include "tests/kernels/harness.h"

#include <float.h>

static const TestCase arithmetic[] = {
  { "Add(f32[2,1]{1, 2}, f32[2]{10, 20})", "f32[2,2]{11, 21, 12, 22}" },
  { "Add(f16[2]{1, 2048}, f16[]{1})", "f16[2]{2, 2048}" },
  { "Add(f32[0,3], f32[3])", "f32[0,3]" },
  { "Add(i8[1]{127}, i8[1]{1})", "i8[1]{-128}" },
  { "Add(9223372036854775807, 1)", "i64[]{-9223372036854775808}" },
  { "Add(f32[2], f32[3])", "invalid: [2] and [3] do not broadcast" },
  { "Add(1.0, 1)", "invalid: element type i64" },
  { "Add(bool[]{1}, bool[]{1})", "invalid: element type bool" },
  { "opset 6; Add(1.0, 1.0) broadcast=1", "f32[]{2}" },
  { "opset 6; Add(f32[2,3], f32[2]) broadcast=1 axis=0", "unsupported: broadcasting from an axis" },
  { "Sub(u8[2]{3, 0}, u8[]{1})", "u8[2]{2, 255}" },
  { "Mul(u32[1]{4294967295}, u32[1]{4294967295})", "u32[1]{1}" },
  { "Div({7, -7}, 2)", "i64[2]{3, -3}" },
  { "Div(f32[2]{1, 0}, 0.0)", "f32[2]{inf, nan}" },
  { "Div(u64[]{-1}, u64[]{2})", "u64[]{9223372036854775807}" },
  { "Div(1, 0)", "declined: zero" },
  { "Div(u64[]{1}, u64[]{0})", "declined: zero" },
  { "Div(i32[]{-2147483648}, i32[]{-1})", "declined: -1" },
  { "Div(-9223372036854775808, -1)", "declined: -1" },
  { "Mod({7, -7, 7, -9223372036854775808}, {3, 3, -3, -1})", "i64[4]{1, 2, -2, 0}" },
  { "Mod({7, -7}, 3) fmod=1", "i64[2]{1, -1}" },
  { "Mod(-7.5, 2.0) fmod=1", "f32[]{-1.5}" },
  { "Mod(1, 0)", "declined: zero" },
  { "Pow(f32[2]{-3, 4}, 2.0)", "f32[2]{9, 16}" },
  { "Pow(f32[2]{-3, 4}, 3)", "f32[2]{-27, 64}" },
  { "Pow(f32[2]{4, 2}, f32[2]{0.5, -1})", "f32[2]{2, 0.5}" },
  { "Pow({3, 2, -1}, {39, -1, -3})", "i64[3]{4052555153018976267, 0, -1}" },
  { "Pow(i32[]{10}, 0.5)", "i32[]{3}" },
  { "Pow(0, -1)", "declined: zero" },
  { "Neg(f64[2]{1, -2})", "f64[2]{-1, 2}" },
  { "Abs(i16[3]{-3, 3, -32768})", "i16[3]{3, 3, -32768}" },
  { "Sign(f32[4]{-2, 0, 3, nan})", "f32[4]{-1, 0, 1, nan}" },
  { "Max(f32[3]{1, nan, 3}, f32[3]{2, 2, nan}, 1.5)", "f32[3]{2, nan, nan}" },
  { "Min(u64[2]{-1, 1}, u64[]{5})", "u64[2]{5, 1}" },
  { "Sum(f32[2]{1, 2})", "f32[2]{1, 2}" },
  { "Mean(f32[2]{1, 2}, 4.0, 1.0)", "f32[2]{2, 2.3333333}" },
  { "Clip(f32[3]{-2, 7, nan}, 0.0, 6.0)", "f32[3]{0, 6, nan}" },
  { "Clip({-2, 7}, _, 6)", "i64[2]{-2, 6}" },
  { "Clip({-2, 7}, 5, 1)", "i64[2]{1, 1}" },
  { "opset 9; Clip(f32[2]{-2, inf}) min=-1.0", "f32[2]{-1, 3.4028235e38}" },
  { "Clip(f32[2], f32[2])", "invalid: one element" },
};

static const TestCase functions[] = {
  { "Reciprocal(4.0)", "f32[]{0.25}" },
  { "Sqrt(f32[2]{9, -1})", "f32[2]{3, nan}" },
  { "Exp(f32[5]{1, -inf, inf, nan, 89})", "f32[5]{2.7182818, 0, inf, nan, inf}" },
  { "Log(f64[2]{10, 0})", "f64[2]{2.302585, -inf}" },
  { "Erf(f32[3]{0.5, -inf, nan})", "f32[3]{0.5204999, -1, nan}" },
  { "Floor(-1.5)", "f32[]{-2}" },
  { "Ceil(-1.5)", "f32[]{-1}" },
  { "Round(f32[3]{0.5, 1.5, -2.5})", "f32[3]{0, 2, -2}" },
  { "Sin(0.5)", "f32[]{0.4794255}" },
  { "Cos(0.5)", "f32[]{0.8775826}" },
  { "Tan(0.5)", "f32[]{0.5463025}" },
  { "Asin(0.5)", "f32[]{0.5235988}" },
  { "Acos(0.5)", "f32[]{1.0471976}" },
  { "Atan(0.5)", "f32[]{0.4636476}" },
  { "Sinh(0.5)", "f32[]{0.5210953}" },
  { "Cosh(0.5)", "f32[]{1.127626}" },
  { "Asinh(0.5)", "f32[]{0.4812118}" },
  { "Acosh(1.5)", "f32[]{0.9624237}" },
  { "Atanh(0.5)", "f32[]{0.5493061}" },
  { "Sqrt(4)", "invalid: element type i64" },
};

static const TestCase activations[] = {
  { "Relu(f32[3]{-1, 2, nan})", "f32[3]{0, 2, nan}" },
  { "Relu(i8[2]{-1, 2})", "i8[2]{0, 2}" },
  { "LeakyRelu(f32[2]{-1, 2})", "f32[2]{-0.01, 2}" },
  { "LeakyRelu(1.0) alpha=1", "invalid: wrong kind" },
  { "PRelu(f32[2,2]{-1, 2, -3, 4}, f32[2,1]{0.5, 2})", "f32[2,2]{-0.5, 2, -6, 4}" },
  { "ThresholdedRelu(f32[2]{1, 2})", "f32[2]{0, 2}" },
  { "Shrink({-3, 1, 3}) bias=1.0 lambd=1.5", "i64[3]{-2, 0, 2}" },
  { "Elu(f32[2]{-1, 2}) alpha=2.0", "f32[2]{-1.2642411, 2}" },
  { "Selu(f32[2]{-1, 2})", "f32[2]{-1.1113307, 2.101402}" },
  { "Celu(f32[2]{-1, 2}) alpha=2.0", "f32[2]{-0.7869387, 2}" },
  { "Sigmoid(f32[3]{-inf, 1, 200})", "f32[3]{0, 0.7310586, 1}" },
  { "Sigmoid(f64[]{-1})", "f64[]{0.2689414}" },
  { "Tanh(f32[3]{-inf, 0.5, nan})", "f32[3]{-1, 0.4621172, nan}" },
  { "HardSigmoid(f32[3]{-3, 1, 3})", "f32[3]{0, 0.7, 1}" },
  { "HardSwish(f32[3]{-4, 1.5, 4})", "f32[3]{0, 1.125, 4}" },
  { "opset 24; Swish(1.0) alpha=2.0", "f32[]{0.8807971}" },
  { "Softsign(-3.0)", "f32[]{-0.75}" },
  { "Softplus(f32[3]{-200, 0, 200})", "f32[3]{0, 0.6931472, 200}" },
  { "opset 18; Mish(1.0)", "f32[]{0.8650984}" },
  { "opset 20; Gelu(f32[2]{-1, 1})", "f32[2]{-0.1586553, 0.8413447}" },
  { "opset 20; Gelu(1.0) approximate=\"tanh\"", "f32[]{0.841192}" },
  { "opset 20; Gelu(1.0) approximate=\"sigmoid\"", "unsupported: sigmoid" },
  { "Gelu(1.0)", "unsupported: opset 20" },
};

static const TestCase logic[] = {
  { "Equal(f32[3]{1, nan, -0.0}, f32[3]{1, nan, 0})", "bool[3]{1, 0, 1}" },
  { "Less(u64[2]{1, -1}, u64[]{2})", "bool[2]{1, 0}" },
  { "LessOrEqual({1, 2, 3}, 2)", "bool[3]{1, 1, 0}" },
  { "Greater(f16[3]{1, 2, 3}, f16[]{2})", "bool[3]{0, 0, 1}" },
  { "GreaterOrEqual({1, 2, 3}, 2)", "bool[3]{0, 1, 1}" },
  { "IsNaN(f16[2]{nan, inf})", "bool[2]{1, 0}" },
  { "IsInf(f32[3]{-inf, inf, nan}) detect_negative=0", "bool[3]{0, 1, 0}" },
  { "Not(bool[2]{0, 1})", "bool[2]{1, 0}" },
  { "And(bool[2,1]{0, 1}, bool[2]{0, 1})", "bool[2,2]{0, 0, 0, 1}" },
  { "Or(bool[2,1]{0, 1}, bool[2]{0, 1})", "bool[2,2]{0, 1, 1, 1}" },
  { "Xor(bool[2,1]{0, 1}, bool[2]{0, 1})", "bool[2,2]{0, 1, 1, 0}" },
  { "opset 18; BitwiseNot(u8[]{5})", "u8[]{250}" },
  { "opset 18; BitwiseAnd(6, -3)", "i64[]{4}" },
  { "opset 18; BitwiseOr(6, 3)", "i64[]{7}" },
  { "opset 18; BitwiseXor(6, 3)", "i64[]{5}" },
  { "BitShift(u8[2]{129, 1}, u8[2]{1, 8}) direction=\"LEFT\"", "u8[2]{2, 0}" },
  { "BitShift(u64[]{-1}, u64[]{63}) direction=\"RIGHT\"", "u64[]{1}" },
  { "BitShift(u64[]{1}, u64[]{64}) direction=\"LEFT\"", "declined: shift" },
  { "BitShift(1, 1) direction=\"LEFT\"", "invalid: unsigned" },
  { "Where(bool[2,1]{1, 0}, f16[2]{1, 2}, f16[]{9})", "f16[2,2]{1, 2, 9, 9}" },
  { "Where(1, 2, 3)", "invalid: input 0" },
};

static const TestCase casts[] = {
  { "Cast(f32[3]{-1.9, 1.9, nan}) to=6", "i32[3]{-1, 1, -2147483648}" },
  { "Cast({300, -1}) to=2", "u8[2]{44, 255}" },
  { "Cast(f64[]{1e19}) to=13", "u64[]{-8446744073709551616}" },
  { "Cast(f32[3]{0.5, -0.0, nan}) to=9", "bool[3]{1, 0, 1}" },
  { "Cast(f32[2]{65519, 65520}) to=10", "f16[2]{65504, inf}" },
  { "Cast(1.0) to=8", "unsupported: string" },
  { "Cast(1.0)", "invalid: element type" },
  { "CastLike(2.5, u8[0])", "u8[]{2}" },
  { "opset 26; BitCast(1.0) to=6", "i32[]{1065353216}" },
  { "opset 26; BitCast(1.0) to=7", "invalid: width" },
  { "Identity({1, 2})", "i64[2]{1, 2}" },
  { "y, mask = Dropout(f32[2]{1, 2}, 0.5)", "f32[2]{1, 2}; bool[2]{1, 1}" },
  { "Dropout(f32[2], 0.5, bool[]{1})", "unsupported: training" },
  { "o = Optional(1.0); OptionalGetElement(o)", "f32[]{1}" },
  { "o = Optional(1.0); OptionalHasElement(o)", "bool[]{1}" },
  { "opset 18; OptionalHasElement()", "bool[]{0}" },
  { "RandomUniformLike(1.0)", "unsupported: no kernel" },
};

static const TestCase shapes[] = {
  { "x = Input f32[n,1]; y = Input f32[m]; Add(x, y)", "f32[n,m]" },
  { "x = Input f32[n]; y = Input f32[m]; Less(x, y)", "bool[broadcast(m,n)]" },
  { "x = Input bf16[n]; Relu(x)", "bf16[n]" },
  { "x = Input f32[...]; Cast(x) to=8", "string[...]" },
  { "x = Input i64[n]; CastLike(2.0, x)", "i64[]{2}" },
  { "x = Input f32[n,5]; Multinomial(x) sample_size=3", "i32[n,3]" },
  { "x = Input f32[n]; Bernoulli(x) dtype=9", "bool[n]" },
  { "x = Input f32[n]; RandomNormal() shape=[2, 3]", "f32[2,3]" },
};

#define SIZES "x = Input f32[n,6]; s = Shape(x); "

static const TestCase sizes[] = {
  { SIZES "Mul(s, 4)", "i64[2]{4*n, 24}" },
  { SIZES "t = Mul(s, 4); Div(t, -2)", "i64[2]{-2*n, -12}" },
  { SIZES "t = Sub(s, 7); Div(t, 2)", "i64[2]{?, 0}" },
  { SIZES "Equal(s, -1)", "bool[2]{0, 0}" },
  { SIZES "Greater(s, 0)", "bool[2]{?, 1}" },
  { SIZES "c = Equal(s, 6); Where(c, 1, s)", "i64[2]{?, 1}" },
  { SIZES "Clip(s, 0, 4)", "i64[2]{min(n,4), 4}" },
  { SIZES "Cast(s) to=6", "i32[2]{n, 6}" },
  { SIZES "Cast(s) to=2", "u8[2]{?, 6}" },
  { SIZES "t = Cast(s) to=6; Add(t, t)", "i32[2]{?, 12}" },
};

/* Large enough for many tiles and ranges, whose edges fall in the middle of rows. */
static void
test_broadcasts (void)
{
  g_autoptr (PlModel) model = test_model ("a = Const f32[37,1,53]; b = Const f32[41,1]; y = Sub(a, b); Output(y)");
  g_autoptr (GPtrArray) results = pl_model_run (model, NULL, NULL, NULL);
  const float *a = test_node (model, "a")->tensor->raw, *b = test_node (model, "b")->tensor->raw;
  const float *y = pl_tensor_data (results->pdata[0]);

  for (int i = 0; i < 37 * 41 * 53; i++)
    g_assert_cmpfloat (y[i], ==, a[i / (41 * 53) * 53 + i % 53] - b[i / 53 % 41]);
}

/* Every half, and the floats at and beside the tie with the next one. */
static void
test_halves (void)
{
  for (guint bits = 0; bits < 0x7c00; bits++) {
    guint16 half = bits | (bits % 3 == 0 ? 0x8000 : 0), narrow[4];
    float tie = (pl_float_decode (PL_F16, half) + (bits < 0x7bff ? pl_float_decode (PL_F16, half + 1) : 65536)) / 2;
    float wide[4] = { 0, tie, nextafterf (tie, 0), nextafterf (tie, 2 * tie) };
    pl_convert (PL_F32, wide, PL_F16, &half, 1);
    pl_convert (PL_F16, narrow, PL_F32, wide, 4);
    g_assert_cmpfloat (wide[0], ==, pl_float_decode (PL_F16, half));
    for (int i = 0; i < 4; i++)
      g_assert_cmphex (narrow[i], ==, pl_float_encode (PL_F16, wide[i]));
  }
}

static void
assert_near (float found, double exact)
{
  g_assert_cmpfloat (fabs (found - exact), <=, 3 * FLT_EPSILON * fabs (exact) + FLT_TRUE_MIN);
}

static void
test_vector_functions (void)
{
  for (guint32 bits = 0; bits < pl_float_bits (110); bits += 9973) {
    float x = pl_float_from_bits (bits | bits << 31);
    assert_near (pl_expf (MIN (x, 88)), exp (MIN (x, 88.0)));
    assert_near (pl_erff (x), erf ((double) x));
    assert_near (pl_tanhf (x), tanh ((double) x));
    assert_near (pl_sigmoidf (x), 1 / (1 + exp (-(double) x)));
  }
}

/* A file may hold any byte for true. */
static void
test_untidy_bools (void)
{
  static const char *const graphs[] = { "And(b, t)", "Equal(b, t)", "Where(b, t, f)", "ReduceMin(b) axes=[1]" };
  g_autoptr (GBytes) bytes = g_bytes_new_static ("\x02\x00\xff", 3);
  g_autoptr (PlTensor) untidy = pl_tensor_new_from_bytes (&(PlType){ PL_BOOL, 2, { 3, 1 } }, bytes);
  g_autoptr (PlTensor) tidy = test_tensor ("bool[3,1]{1, 0, 1}");

  for (gsize i = 0; i < G_N_ELEMENTS (graphs); i++) {
    g_autofree char *text =
        g_strdup_printf ("b = Input bool[3,1]; t = Const bool[]{1}; f = Const bool[]{0}; y = %s; Output(y)", graphs[i]);
    g_autoptr (PlModel) model = test_model (text);
    g_autoptr (GPtrArray) results = pl_model_run (model, (const PlTensor *[]){ untidy }, NULL, NULL);
    g_assert_true (pl_tensor_equal (results->pdata[0], tidy));
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  test_add_cases ("/elementwise/arithmetic", arithmetic);
  test_add_cases ("/elementwise/functions", functions);
  test_add_cases ("/elementwise/activations", activations);
  test_add_cases ("/elementwise/logic", logic);
  test_add_cases ("/elementwise/casts", casts);
  test_add_cases ("/elementwise/shapes", shapes);
  test_add_cases ("/elementwise/sizes", sizes);
  g_test_add_func ("/elementwise/broadcasts", test_broadcasts);
  g_test_add_func ("/elementwise/halves", test_halves);
  g_test_add_func ("/elementwise/vector-functions", test_vector_functions);
  g_test_add_func ("/elementwise/untidy-bools", test_untidy_bools);
  return g_test_run ();
}
