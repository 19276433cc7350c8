#include "tests/kernels/harness.h"

static const TestCase reductions[] = {
  { "ReduceSum(f16[2,2]{1, 2, 3, 4}, {-1})", "f16[2,1]{3, 7}" },
  { "opset 11; ReduceSum(i32[2,2]{1, 2, 3, 4}) axes=[0] keepdims=0", "i32[2]{4, 6}" },
  { "ReduceSum({1, 2}) noop_with_empty_axes=1", "i64[2]{1, 2}" },
  { "ReduceSum(f32[0,2], {0})", "f32[1,2]{0}" },
  { "ReduceSum(f32[2], {1})", "invalid: no axis 1" },
  { "ReduceSum(bool[2])", "invalid: bool" },
  { "ReduceMean(f32[1000000]{0.1})", "f32[1]{0.1}" },
  { "ReduceMean({-1, -2})", "i64[1]{-1}" },
  { "ReduceMean(f32[0])", "declined: no mean" },
  { "ReduceProd({2, -3, 4}) keepdims=0", "i64[]{-24}" },
  { "ReduceMax(f32[2,2]{1, nan, -3, -4}) axes=[1]", "f32[2,1]{nan, -3}" },
  { "ReduceMax(i8[0])", "i8[1]{-128}" },
  { "opset 20; ReduceMax(bool[2]{0, 1})", "bool[1]{1}" },
  { "ReduceMin(u64[2]{-1, -2})", "u64[1]{-2}" },
  { "ReduceMin(f32[0])", "f32[1]{inf}" },
  { "ReduceSumSquare({3, -4})", "i64[1]{25}" },
  { "ReduceL1({3, -4})", "i64[1]{7}" },
  { "ReduceL2(i32[2]{3, -4})", "i32[1]{5}" },
  { "ReduceLogSum(f32[2]{1, 9})", "f32[1]{2.302585}" },
  { "ReduceLogSumExp(f32[2,2]{1000, 1000, -inf, -inf}) axes=[1]", "f32[2,1]{1000.6931, -inf}" },
};

static const TestCase running[] = {
  { "CumSum(i32[2,2]{1, 2, 3, 4}, 0)", "i32[2,2]{1, 2, 4, 6}" },
  { "CumSum(f32[3]{1, 2, 3}, i32[]{-1}) exclusive=1 reverse=1", "f32[3]{5, 3, 0}" },
  { "opset 26; CumProd({2, -3, 4}, 0) exclusive=1", "i64[3]{1, 2, -6}" },
  { "CumSum({1}, 1)", "invalid: no axis 1" },
};

static const TestCase symbolic[] = {
  { "x = Input f32[b,s,4]; ReduceMean(x) axes=[-1]", "f32[b,s,1]" },
  { "x = Input f32[...]; ReduceMax(x) keepdims=0", "f32[]" },
  { "x = Input f32[b,s]; a = Input i64[1]; ReduceSum(x, a) keepdims=0", "f32[?]" },
  { "x = Input f32[b,s,4]; t = Shape(x); ReduceProd(t)", "i64[1]{4*b*s}" },
};

static void
test_every_set_of_axes (void)
{
  g_autoptr (PlModel) model =
      test_model ("x = Const f32[7,50,3,35]; axes = Input i64[n]; y = ReduceSum(x, axes); Output(y)");
  const PlTensor *x = test_node (model, "x")->tensor;

  for (guint mask = 1; mask < 16; mask++) {
    gint64 list[4];
    int count = 0;
    for (int axis = 0; axis < 4; axis++)
      if ((mask >> axis) & 1)
        list[count++] = axis;
    g_autoptr (PlTensor) axes = pl_tensor_new_ints (list, count);
    g_autoptr (GPtrArray) results = pl_model_run (model, (const PlTensor *[]){ axes }, NULL, NULL);
    const PlTensor *y = results->pdata[0];
    g_autofree double *sums = g_new0 (double, y->count);

    for (gsize i = 0; i < x->count; i++) {
      gsize place = 0, stride = 1, rest = i;
      for (int axis = 3; axis >= 0; rest /= x->type.dims[axis], stride *= y->type.dims[axis], axis--)
        place += (mask >> axis) & 1 ? 0 : rest % x->type.dims[axis] * stride;
      sums[place] += pl_tensor_get (x, i);
    }
    for (gsize i = 0; i < y->count; i++)
      g_assert_cmpfloat_with_epsilon (pl_tensor_get (y, i) / sums[i], 1, 1e-6);
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  test_add_cases ("/reduce/reductions", reductions);
  test_add_cases ("/reduce/running", running);
  test_add_cases ("/reduce/symbolic", symbolic);
  g_test_add_func ("/reduce/every-set-of-axes", test_every_set_of_axes);
  return g_test_run ();
}
