/* bf16, the 8-bit and 4-bit floats, and the 4-bit and 2-bit integers. */
#include "core/graph/floats.h"
#include "kernels/tensor/convert.h"
#include "tests/kernels/harness.h"

#define NEW "opset 26; "

static const TestCase bf16[] = {
  { "Cast(f32[4]{257, 259, 3.4e38, nan}) to=16", "bf16[4]{256, 260, inf, nan}" },
  { "b = Cast(1e30) to=16; Cast(b) to=10", "f16[]{inf}" },
  { "s = Add(bf16[2]{256, 256}, bf16[2]{1, 3}); Cast(s) to=1", "f32[2]{256, 260}" },
  { "MatMul(bf16[1,3]{256, 1, 1}, bf16[3,1]{1})", "bf16[1,1]{258}" },
  { "ReduceSum(bf16[1000]{1}) keepdims=0", "bf16[]{1000}" },
  { "Softmax(bf16[2]{1e30, 1e30})", "bf16[2]{0.5, 0.5}" },
  { "ArgMax(bf16[3]{-1, 2, -3}) keepdims=0", "i64[]{1}" },
  { "Where(bool[2]{1, 0}, bf16[2]{1, 2}, bf16[]{9})", "bf16[2]{1, 9}" },
};

static const TestCase casts[] = {
  { NEW "Cast(f32[5]{17, 19, 500, -inf, nan}) to=17", "f8e4m3fn[5]{16, 20, 448, -448, nan}" },
  { NEW "Cast(f32[3]{464, 465, inf}) to=17 saturate=0", "f8e4m3fn[3]{448, nan, nan}" },
  { NEW "Cast(f32[3]{-0.0, 1e3, inf}) to=18", "f8e4m3fnuz[3]{0, 240, 240}" },
  { "opset 23; Cast(f32[2]{1e3, inf}) to=18", "f8e4m3fnuz[2]{240, nan}" },
  { NEW "Cast(f32[2]{61439, -61440}) to=19 saturate=0", "f8e5m2[2]{57344, -inf}" },
  { NEW "CastLike(1e9, f8e5m2fnuz[0])", "f8e5m2fnuz[]{57344}" },
  { NEW "Cast(f32[5]{0.25, 0.75, 2.5, 5, -100}) to=23", "f4e2m1[5]{0, 1, 2, 4, -6}" },
  { NEW "Cast(f32[4]{1.25, 1.5, 4, inf}) to=24", "f8e8m0[4]{2, 2, 4, 1.7014118346046923e38}" },
  { NEW "Cast(f32[2]{1.25, 1.99}) to=24 round_mode=\"down\"", "f8e8m0[2]{1, 1}" },
  { NEW "Cast(f32[4]{1.25, 1.5, 0, inf}) to=24 round_mode=\"nearest\" saturate=0", "f8e8m0[4]{1, 2, nan, nan}" },
  { NEW "Cast(1.0) to=24 round_mode=\"sideways\"", "unsupported: sideways" },
  { NEW "Cast({-9, 7, 8}) to=22", "i4[3]{7, 7, -8}" },
  { NEW "Cast(i2[5]{-2, -1, 0, 1, -2}) to=7", "i64[5]{-2, -1, 0, 1, -2}" },
  { NEW "Cast(i4[3]{-1, 2, 4}) to=25", "u2[3]{3, 2, 0}" },
  { NEW "Cast(u4[3]{15, 0, 1}) to=17", "f8e4m3fn[3]{15, 0, 1}" },
  { NEW "Cast(u4[0]) to=1", "f32[0]" },
  { NEW "BitCast(f4e2m1[3]{0.5, 6, -1}) to=21", "u4[3]{1, 7, 10}" },
  { NEW "BitCast(u8[]{126}) to=17", "f8e4m3fn[]{448}" },
  { NEW "IsNaN(f8e4m3fnuz[2]{nan, 0})", "bool[2]{1, 0}" },
  { NEW "IsInf(f8e5m2[2]{-inf, 1})", "bool[2]{1, 0}" },
  { NEW "Add(i4[]{1}, i4[]{1})", "unsupported: i4" },
  { NEW "IsNaN(f4e2m1[2]{1, 1})", "unsupported: f4e2m1" },
};

static const TestCase moves[] = {
  { NEW "Transpose(i4[3,3]{1, 2, 3, 4, 5, 6, 7, -8, -7})", "i4[3,3]{1, 4, 7, 2, 5, -8, 3, 6, -7}" },
  { NEW "Transpose(f8e5m2[2,2]{1, 2, 3, 4})", "f8e5m2[2,2]{1, 3, 2, 4}" },
  { NEW "Pad(u2[3]{1, 2, 3}, {1, 1}, u2[]{2})", "u2[5]{2, 1, 2, 3, 2}" },
  { NEW "Reshape(u4[3]{1, 2, 3}, {3, 1})", "u4[3,1]{1, 2, 3}" },
  { NEW "Shape(u4[3,1]{1})", "i64[2]{3, 1}" },
  { NEW "ConstantOfShape({3}) value=i4[1]{-3}", "i4[3]{-3, -3, -3}" },
  { NEW "Scan(u4[3,3]{1, 2, 3, 4, 5, 6, 7, 8, 9}) num_scan_inputs=1 scan_output_axes=[1] "
        "body=<row = Input u4[3]; same = Identity(row); Output(same)>",
    "u4[3,3]{1, 4, 7, 2, 5, 8, 3, 6, 9}" },
};

static const TestCase quantization[] = {
  { NEW "QuantizeLinear(f32[5]{-99, -1, 1, 3, 99}, 2.0, i4[]{1})", "i4[5]{-8, 1, 1, 3, 7}" },
  { NEW "QuantizeLinear(f32[3]{-1, 2, 9}, 1.0) output_dtype=25", "u2[3]{0, 2, 3}" },
  { NEW "QuantizeLinear(f32[2]{1, 1e5}, 4.0, f8e4m3fn[]{0})", "f8e4m3fn[2]{0.25, 448}" },
  { NEW "QuantizeLinear(f32[1]{1e6}, 4.0, f8e5m2[]{0}) saturate=0", "f8e5m2[1]{inf}" },
  { NEW "QuantizeLinear(bf16[1]{1000}, bf16[]{3}, i16[]{0})", "i16[1]{334}" },
  { NEW "QuantizeLinear(bf16[1]{1000}, bf16[]{3}, i16[]{0}) precision=1", "i16[1]{333}" },
  { NEW "DequantizeLinear(u4[1,3]{1, 2, 15}, f32[1,2]{2, 10}, u4[1,2]{1, 8}) block_size=2", "f32[1,3]{0, 2, 70}" },
  { NEW "DequantizeLinear(f4e2m1[2,2]{1.5, 6, 1, 2}, f8e8m0[2,1]{4, 0.5}) block_size=2 output_dtype=16",
    "bf16[2,2]{6, 24, 0.5, 1}" },
  { NEW "DequantizeLinear(u4[1]{1}, 1.0) output_dtype=17", "invalid: nothing is dequantised" },
  /* Several threads and tiles, and an odd end. */
  { NEW "q = QuantizeLinear(f32[70001]{3}, 1.0, i4[]{0}); d = DequantizeLinear(q, 1.0); s = ReduceSum(d); Cast(s) to=7",
    "i64[1]{210003}" },
};

/* Each code comes back, and a tie between neighbours goes to the even one. */
static void
test_codes (void)
{
  static const struct {
    PlElem elem;
    double most, least;
  } formats[] = {
    { PL_F16, 65504, 0x1p-24 },      { PL_BF16, 0x1.fep127, 0x1p-133 }, { PL_F8E4M3FN, 448, 0x1p-9 },
    { PL_F8E4M3FNUZ, 240, 0x1p-10 }, { PL_F8E5M2FNUZ, 57344, 0x1p-17 }, { PL_F8E5M2, 57344, 0x1p-16 },
    { PL_F4E2M1, 6, 0.5 },
  };

  for (gsize f = 0; f < G_N_ELEMENTS (formats); f++) {
    PlElem elem = formats[f].elem;
    g_assert_cmpfloat (pl_float_limits (elem).most, ==, formats[f].most);
    g_assert_cmpfloat (pl_float_decode (elem, 1), ==, formats[f].least);
    for (guint code = 0; code < 1U << pl_elem_bits (elem); code++) {
      double number = pl_float_decode (elem, code);
      guint16 converted = 0;
      if (isnan (number))
        continue;
      g_assert_cmphex (pl_float_encode (elem, number), ==, code);
      if (fabs (number) >= formats[f].most)
        continue;
      float tie = (float) ((number + pl_float_decode (elem, code + 1)) / 2);
      pl_convert (elem, &converted, PL_F32, &tie, 1);
      g_assert_cmphex (converted, ==, code + code % 2);
    }
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  test_add_cases ("/narrow/bf16", bf16);
  test_add_cases ("/narrow/casts", casts);
  test_add_cases ("/narrow/moves", moves);
  test_add_cases ("/narrow/quantization", quantization);
  g_test_add_func ("/narrow/codes", test_codes);
  return g_test_run ();
}
