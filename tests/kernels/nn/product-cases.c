/* Matrix products, plain and quantised. */
#include "tests/kernels/nn/cases.h"

static const TestCase matmul[] = {
  { "MatMul(f32[2,2]{1, 2, 3, 4}, f32[2,2]{5, 6, 7, 8})", "f32[2,2]{19, 22, 43, 50}" },
  { "MatMul(f64[2]{1, 2}, f64[2]{3, 4})", "f64[]{11}" },
  { "MatMul(f16[2]{1, 2}, f16[2,2,1]{1, 2, 3, 4})", "f16[2,1]{5, 11}" },
  { "MatMul(i32[2,1,1,1]{2, 3}, i32[2,1,1]{10, -100})", "i32[2,2,1,1]{20, -200, 30, -300}" },
  { "MatMul(i64[1]{9007199254740993}, i64[1]{1})", "i64[]{9007199254740993}" },
  { "MatMul(f32[2,0], f32[0,2])", "f32[2,2]{0}" },
  { "MatMul(f32[2,3], f32[2,3])", "invalid: inner sizes" },
  { "MatMul(f32[2,1,1], f32[3,1,1])", "invalid: broadcast" },
  { "MatMul(f32[1], f64[1])", "invalid: element type" },
  { "x = Input f32[b,1,s,8]; MatMul(x, f32[4,8,2])", "f32[b,4,s,2]" },
};

static const TestCase gemm[] = {
  { "Gemm(f32[1,2]{1, 2}, f32[2,2]{1, 2, 3, 4}, f32[2]{10, 20})", "f32[1,2]{17, 30}" },
  { "Gemm(f32[2,1]{1, 2}, f32[2,2]{1, 2, 3, 4}, 1.0) transA=1 transB=1 alpha=2.0 beta=0.5", "f32[1,2]{10.5, 22.5}" },
  { "Gemm(f32[1,1]{2}, f32[1,1]{3}, f32[]{nan}) beta=0.0", "f32[1,1]{6}" },
  { "Gemm(i32[1,1]{2}, i32[1,1]{3}, i32[1]{1}) alpha=-2.0", "i32[1,1]{-11}" },
  { "Gemm(i32[1,1]{2}, i32[1,1]{3}) alpha=0.5", "unsupported: fractional" },
  { "Gemm(f32[1,2], f32[2,2], f32[2,2])", "invalid: broadcast" },
  { "x = Input f32[n,3]; Gemm(x, f32[5,3]) transB=1", "f32[n,5]" },
};

static const TestCase det[] = {
  { "Det(f32[2,2,2]{1, 2, 3, 4, 0, 1, 0, 2})", "f32[2]{-2, 0}" },
  { "Det(f64[3,3]{0, 2, 0, 3, 0, 0, 0, 0, 4})", "f64[]{-24}" },
  { "Det(f32[2,3])", "invalid: last two sizes" },
};

static const TestCase einsum[] = {
  { "Einsum(f32[2,2]{1, 2, 3, 4}, f32[2,1]{1, 10}) equation=\"ij,jk->ik\"", "f32[2,1]{21, 43}" },
  { "Einsum(f32[2,2]{1, 2, 3, 4}) equation=\"ii\"", "f32[]{5}" },
  { "Einsum(i64[2,2]{1, 2, 3, 4}) equation=\"ba\"", "i64[2,2]{1, 3, 2, 4}" },
  { "Einsum(f64[1,2,2]{1, 2, 3, 4}) equation=\"...ii -> ...i\"", "f64[1,2]{1, 4}" },
  { "Einsum(f32[2,2]{1, 2, 3, 4}, f32[1,2]{1, 10}) equation=\"...i,...i\"", "f32[2]{21, 43}" },
  { "Einsum(f32[2]{1, 2}, f32[2]{3, 4}, f32[3]{1, 2, 3}) equation=\"i,j,k->j\"", "f32[2]{54, 72}" },
  { "Einsum(f32[2,0], f32[0]) equation=\"ij,j\"", "f32[2]{0}" },
  { "Einsum(f32[2], f32[3]) equation=\"i,i\"", "invalid: sizes of a label" },
  { "Einsum(f32[2]) equation=\"i->j\"", "invalid: in no input" },
  { "Einsum(f32[2]) equation=\"i,j\"", "invalid: terms" },
  { "Einsum(f32[2]) equation=\"i..\"", "invalid: letters" },
  { "q = Input f32[b,4,s,8]; Einsum(q, q) equation=\"bhid,bhjd->bhij\"", "f32[b,4,s,s]" },
};

static const TestCase quantized_products[] = {
  { "MatMulInteger(u8[1,2]{255, 3}, i8[2,2]{1, 2, 3, -128}, u8[]{1}, i8[2]{0, 1})", "i32[1,2]{260, -4}" },
  { "MatMulInteger(u8[2,1]{5, 5}, u8[1,1]{2}, u8[2]{1, 2})", "i32[2,1]{8, 6}" },
  { "MatMulInteger(u8[2,2]{1}, u8[2,2]{1}, u8[3]{1})", "invalid: each row" },
  { "QLinearMatMul(i8[3,1]{5, 7, -128}, 0.5, i8[]{0}, i8[1,2]{1, 9}, f32[2]{1, 2}, i8[]{0}, 1.0, i8[]{1})",
    "i8[3,2]{3, 46, 5, 64, -63, -128}" },
  { "ConvInteger(u8[1,1,2]{3, 4}, u8[2,1,2]{1, 2, 1, 2}, u8[]{1}, u8[2]{0, 1}) pads=[1, 0]", "i32[1,2,2]{4, 8, 2, 3}" },
  { "QLinearConv(u8[1,1,2]{10, 200}, 0.5, u8[]{2}, i8[1,1,1]{3}, 1.0, i8[]{0}, 1.0, u8[]{5}, i32[1]{4})",
    "u8[1,1,2]{19, 255}" },
  { "ConvInteger(f32[1,1,2], u8[1,1,1]{1})", "invalid: i8 or u8" },
};

const CaseTable product_cases[] = {
  CASE_TABLE (matmul),
  CASE_TABLE (gemm),
  CASE_TABLE (det),
  CASE_TABLE (einsum),
  CASE_TABLE (quantized_products),
  { NULL },
};
