#include "tests/kernels/harness.h"

static const TestCase gathers[] = {
  { "Gather(u8[2,3]{1, 2, 3, 4, 5, 6}, i32[2]{-1, 0}) axis=1", "u8[2,2]{3, 1, 6, 4}" },
  { "Gather(f32[2,2]{1, 2, 3, 4}, 1)", "f32[2]{3, 4}" },
  { "Gather({1, 2}, 2)", "declined: index 2 is out of range" },
  { "Gather({1, 2}, 0.0)", "invalid: element type f32" },
  { "GatherElements(u8[2,3]{1, 2, 3, 4, 5, 6}, i64[1,2]{1, -2})", "u8[1,2]{4, 2}" },
  { "GatherElements(u8[2,2], i64[1,3]{0})", "invalid: larger" },
  { "GatherND(u8[2,2]{1, 2, 3, 4}, i64[2,2]{1, 0, 0, -1})", "u8[2]{3, 2}" },
  { "GatherND(u8[2,2,1]{1, 2, 3, 4}, i64[2,1]{1, 0}) batch_dims=1", "u8[2,1]{2, 3}" },
  { "GatherND(u8[2], {0, 0})", "invalid: more axes" },
  { "GatherND(u8[2], {-3})", "declined: out of range" },
  { "Compress(u8[2,2]{1, 2, 3, 4}, bool[2]{0, 1}) axis=1", "u8[2,1]{2, 4}" },
  { "Compress(u8[2,2]{1, 2, 3, 4}, bool[3]{1, 0, 1})", "u8[2]{1, 3}" },
  { "Compress(u8[1], bool[2]{1})", "declined: past the end" },
  { "NonZero(f32[2,2]{0, 2, nan, -0.0})", "i64[2,2]{0, 1, 1, 0}" },
  { "NonZero(1)", "declined: scalar" },
  { "ReverseSequence(u8[3,2]{1, 2, 3, 4, 5, 6}, {3, 2})", "u8[3,2]{5, 4, 3, 2, 1, 6}" },
  { "ReverseSequence(u8[2,2]{1, 2, 3, 4}, {0, 2}) batch_axis=0 time_axis=1", "u8[2,2]{1, 2, 4, 3}" },
  { "ReverseSequence(u8[2,1], {3})", "declined: length 3" },
};

static const TestCase scatters[] = {
  { "opset 10; Scatter({1, 2, 3}, {-1}, {9})", "i64[3]{1, 2, 9}" },
  { "ScatterElements(u8[2,2]{0}, i64[2,1]{1, 0}, u8[2,1]{5, 6}) axis=1", "u8[2,2]{0, 5, 6, 0}" },
  { "ScatterElements(f16[2]{1, 1}, {0, 0}, f16[2]{2, 3}) reduction=\"add\"", "f16[2]{6, 1}" },
  { "ScatterElements({2, 1}, {0, 0}, {2, 3}) reduction=\"mul\"", "i64[2]{12, 1}" },
  { "ScatterElements({1}, {1}, {1})", "declined: out of range" },
  { "ScatterElements({1}, {0}, {1, 2})", "invalid: differ" },
  { "ScatterND(u8[2,2]{1, 2, 3, 4}, i64[1,1]{1}, u8[1,2]{8, 9})", "u8[2,2]{1, 2, 8, 9}" },
  { "opset 18; ScatterND({5, 5}, i64[2,1]{0, 1}, {3, 7}) reduction=\"max\"", "i64[2]{5, 7}" },
  { "opset 18; ScatterND({5, 5}, i64[2,1]{0, 1}, {3, 7}) reduction=\"min\"", "i64[2]{3, 5}" },
  { "opset 24; TensorScatter(u8[2,2,1]{0}, u8[2,1,1]{1, 2}, {1, 0})", "u8[2,2,1]{0, 1, 2, 0}" },
  { "opset 24; TensorScatter(u8[1,3,1]{0}, u8[1,2,1]{1, 2}, {5}) mode=\"circular\"", "u8[1,3,1]{2, 0, 1}" },
  { "opset 24; TensorScatter(u8[1,3,1], u8[1,2,1], {2})", "declined: does not fit" },
};

static const TestCase orders[] = {
  { "ArgMax(f32[2,3]{1, 3, 3, -5, nan, -4}) axis=1", "i64[2,1]{1, 2}" },
  { "ArgMin(i8[3,2]{-1, 2, 0, 1, -1, 3}) keepdims=0 select_last_index=1", "i64[2]{2, 1}" },
  { "ArgMax(f32[0])", "invalid: no element" },
  { "v, i = TopK(f32[7]{1, 5, -2, 5, 0, 9, 5}, {2})", "f32[2]{9, 5}; i64[2]{5, 1}" },
  { "v, i = TopK(i8[3,2]{3, -1, 1, 4, 2, -5}, {2}) axis=0 largest=0", "i8[2,2]{1, -5, 2, -1}; i64[2,2]{1, 2, 2, 0}" },
  { "opset 9; TopK(u64[2]{1, -1}) k=1", "u64[1]{-1}" },
  { "TopK(f32[2], {3})", "invalid: k must" },
  { "y, first, group, count = Unique(f32[4]{2, -0.0, 2, -1})",
    "f32[3]{-1, 0, 2}; i64[3]{3, 1, 0}; i64[4]{2, 1, 2, 0}; i64[3]{1, 1, 2}" },
  { "y, _, group = Unique(u8[2,3]{2, 1, 2, 5, 5, 5}) axis=1 sorted=0", "u8[2,2]{2, 1, 5, 5}; i64[3]{0, 1, 0}" },
};

static const TestCase symbolic[] = {
  { "x = Input f32[9,4]; i = Input i64[b,s]; Gather(x, i)", "f32[b,s,4]" },
  { "x = Input f32[b,s,4]; i = Input i64[b,k,1]; GatherND(x, i) batch_dims=1", "f32[b,k,4]" },
  { "x = Input f32[b,s]; NonZero(x)", "i64[2,?]" },
  { "x = Input f32[b,s]; v, i = TopK(x, {2})", "f32[b,2]; i64[b,2]" },
  { "x = Input f32[b,s]; y, first, group = Unique(x)", "f32[?]; i64[?]; i64[b*s]" },
  { "x = Input f32[b,s]; t = Shape(x); ScatterElements(t, {0}, {7})", "i64[2]{7, s}" },
  { "x = Input f32[b,s]; t = Shape(x); ScatterElements(t, {0}, {7}) reduction=\"add\"", "i64[2]" },
};

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  test_add_cases ("/indexing/gathers", gathers);
  test_add_cases ("/indexing/scatters", scatters);
  test_add_cases ("/indexing/orders", orders);
  test_add_cases ("/indexing/symbolic", symbolic);
  return g_test_run ();
}
