#include "tests/kernels/harness.h"

static const TestCase reshaping[] = {
  { "Shape(f32[2,3,4]) start=-2 end=9", "i64[2]{3, 4}" },
  { "Shape(f32[2,3]) start=2 end=1", "i64[0]" },
  { "Size(f32[2,3])", "i64[]{6}" },
  { "Reshape(i8[2,1,2]{1, 2, 3, 4}, {0, -1})", "i8[2,2]{1, 2, 3, 4}" },
  { "Reshape(f32[0,3], {3, 0}) allowzero=1", "f32[3,0]" },
  { "Reshape(f32[0,3], {3, 0})", "invalid: do not fit" },
  { "Reshape(f32[0,3], {0, -1})", "invalid: -1" },
  { "Reshape(f32[6], {4, -1})", "invalid: do not fit" },
  { "Reshape(f32[6], {-1, -1})", "invalid: one -1" },
  { "Reshape(f32[6], {6, 0})", "invalid: no size to copy" },
  { "Reshape(f32[1], i64[13]{1})", "unsupported: rank 13" },
  { "Flatten(u8[2,3,4]{1}) axis=-1", "u8[6,4]{1}" },
  { "Flatten(u8[2]{1}) axis=2", "invalid: no axis 2" },
  { "Squeeze(u8[1,2,1]{1})", "u8[2]{1}" },
  { "opset 11; Squeeze(u8[1,2,1]{1}) axes=[-1]", "u8[1,2]{1}" },
  { "Squeeze(u8[1,2], {1})", "invalid: not 1" },
  { "Unsqueeze(u8[2]{1}, {-1, 0})", "u8[1,2,1]{1}" },
  { "Unsqueeze(u8[2], {0, -3})", "invalid: twice" },
};

static const TestCase layouts[] = {
  { "Transpose(i16[2,3]{1, 2, 3, 4, 5, 6})", "i16[3,2]{1, 4, 2, 5, 3, 6}" },
  { "Transpose(f32[2,3]) perm=[0]", "invalid: each of the 2 axes" },
  { "Expand(u8[2,1]{1, 2}, {1, 1, 2})", "u8[1,2,2]{1, 1, 2, 2}" },
  { "Expand(f32[2], {3})", "invalid: broadcast" },
  { "Expand(1.0, {1000000, 1000000})", "unsupported: limit" },
  { "Tile(u8[2,1]{1, 2}, {2, 2})", "u8[4,2]{1, 1, 2, 2, 1, 1, 2, 2}" },
  { "Tile(u8[2], {-1})", "invalid: negative" },
  { "DepthToSpace(u8[1,8,1,1]{1, 2, 3, 4, 5, 6, 7, 8}) blocksize=2", "u8[1,2,2,2]{1, 3, 5, 7, 2, 4, 6, 8}" },
  { "DepthToSpace(u8[1,4,1,2]{1, 2, 3, 4, 5, 6, 7, 8}) blocksize=2 mode=\"CRD\"",
    "u8[1,1,2,4]{1, 3, 2, 4, 5, 7, 6, 8}" },
  { "SpaceToDepth(u8[1,2,2,2]{1, 3, 5, 7, 2, 4, 6, 8}) blocksize=2", "u8[1,8,1,1]{1, 2, 3, 4, 5, 6, 7, 8}" },
  { "SpaceToDepth(u8[1,1,3,2]) blocksize=2", "invalid: multiple of 2" },
};

static const TestCase slices[] = {
  { "Slice({1, 2, 3, 4, 5}, {-4}, {99}, {0}, {2})", "i64[2]{2, 4}" },
  { "Slice({1, 2, 3}, {-1}, {-9223372036854775808}, {0}, {-1})", "i64[3]{3, 2, 1}" },
  { "Slice({1, 2, 3}, {9}, {-4611686018427387904}, {0}, {-9223372036854775808})", "i64[1]{3}" },
  { "Slice({1, 2, 3}, {2}, {1})", "i64[0]" },
  { "opset 9; Slice(u8[2,2]{1, 2, 3, 4}) starts=[1] ends=[2] axes=[1]", "u8[2,1]{2, 4}" },
  { "Slice({1}, {0}, {1}, {0}, {0})", "invalid: step is 0" },
  { "Slice({1}, {0}, {1, 1})", "invalid: axis 1" },
  { "Slice({1}, {0}, {9223372036854775807}, {0}, {-1})", "declined: disagree" },
  { "a, b = Split(u8[2,3]{1, 2, 3, 4, 5, 6}, {1, 2}) axis=1", "u8[2,1]{1, 4}; u8[2,2]{2, 3, 5, 6}" },
  { "opset 11; a, b = Split({1, 2}) split=[0, 2]", "i64[0]; i64[2]{1, 2}" },
  { "opset 18; a, b = Split({1, 2, 3}) num_outputs=2", "i64[2]{1, 2}; i64[1]{3}" },
  { "a, b = Split({1, 2, 3})", "invalid: does not split" },
  { "a, b = Split({1, 2, 3}, {1, 1})", "invalid: add up" },
  { "Concat(u8[2,1]{1, 4}, u8[2,0], u8[2,2]{2, 3, 5, 6}) axis=-1", "u8[2,3]{1, 2, 3, 4, 5, 6}" },
  { "Concat(u8[2,1], u8[3,1]) axis=1", "invalid: differ" },
};

static const TestCase pads[] = {
  { "Pad(u8[1,2]{1, 2}, {1, 0, 0, 1}, u8[]{9})", "u8[2,3]{9, 9, 9, 1, 2, 9}" },
  { "opset 10; Pad(f32[2]{1, 2}) pads=[-1, 1] value=0.5", "f32[2]{2, 0.5}" },
  { "Pad({1, 2, 3}, {3, 1}) mode=\"reflect\"", "i64[7]{2, 3, 2, 1, 2, 3, 2}" },
  { "Pad({1, 2, 3}, {2, -1}) mode=\"edge\"", "i64[4]{1, 1, 1, 2}" },
  { "opset 19; Pad(u8[2,1]{1, 2}, {1, 1}, _, {0}) mode=\"wrap\"", "u8[4,1]{2, 1, 2, 1}" },
  { "Pad(f32[0], {1, 0}) mode=\"edge\"", "invalid: no element" },
  { "Pad({1}, {-1, -1})", "invalid: crops" },
  { "Pad({1}, {1, 1}) mode=\"symmetric\"", "unsupported: symmetric" },
  { "opset 18; CenterCropPad(u8[1,4]{1, 2, 3, 4}, {2, 1})", "u8[2,1]{2, 0}" },
  { "Trilu(u8[2,3]{1}, 1)", "u8[2,3]{0, 1, 1, 0, 0, 1}" },
  { "Trilu(u8[2,2,2]{1}) upper=0", "u8[2,2,2]{1, 0, 1, 1, 1, 0, 1, 1}" },
  { "Trilu(u8[2,2]{1}, 9223372036854775807) upper=0", "u8[2,2]{1}" },
};

static const TestCase generators[] = {
  { "Constant() value_ints=[1, 2]", "i64[2]{1, 2}" },
  { "Constant() value_float=1.5", "f32[]{1.5}" },
  { "Constant() value=u8[1]{3}", "u8[1]{3}" },
  { "ConstantOfShape({2})", "f32[2]{0}" },
  { "ConstantOfShape(i64[0]) value=i16[1]{7}", "i16[]{7}" },
  { "EyeLike(f32[2,3]) k=1 dtype=2", "u8[2,3]{0, 1, 0, 0, 0, 1}" },
  { "OneHot({1, -1, 3}, 3.0, u8[2]{0, 7}) axis=0", "u8[3,3]{0, 0, 0, 7, 0, 0, 0, 7, 0}" },
  { "OneHot({1}, 0, {0, 1})", "invalid: depth" },
  { "Range(10, 3, -3)", "i64[3]{10, 7, 4}" },
  { "Range(3, 1, 1)", "i64[0]" },
  { "Range(0.0, 1.0, 0.4)", "f32[3]{0, 0.4, 0.8}" },
  { "Range(0, 1, 0)", "declined: no end" },
  { "Range(0.0, f32[]{inf}, 1.0)", "declined: no end" },
};

#define X "x = Input f32[b,s,6]; shape = Shape(x); s = Gather(shape, {1}); "

static const TestCase symbolic[] = {
  { X "Size(x)", "i64[]{6*b*s}" },
  { X "Reshape(x, {-1, 3})", "f32[2*b*s,3]" },
  { X "t = Concat({0}, s, {2, -1}) axis=0; Reshape(x, t)", "f32[b,s,2,3]" },
  { X "t = Sub(s, 1); u = Concat(t, s) axis=0; Reshape(x, u)", "f32[?,s]" },
  { X "t = Input i64[1]; u = Concat(t, {3}) axis=0; Reshape(x, u)", "f32[2*b*s,3]" },
  { X "t = Input i64[2]; Reshape(x, t)", "f32[?,?]" },
  { X "Flatten(x)", "f32[b,6*s]" },
  { X "Squeeze(x)", "f32[...]" },
  { X "Squeeze(x, {0})", "f32[s,6]" },
  { X "a = Input i64[1]; Unsqueeze(x, a)", "f32[?,?,?,?]" },
  { X "Transpose(x) perm=[1, 2, 0]", "f32[s,6,b]" },
  { X "Expand(1.0, shape)", "f32[b,s,6]" },
  { X "ConstantOfShape(s)", "f32[s]" },
  { X "Tile(x, {2, 1, 1})", "f32[2*b,s,6]" },
  { X "Concat(x, x) axis=1", "f32[b,2*s,6]" },
  { X "first, second = Split(x) axis=2", "f32[b,s,3]; f32[b,s,3]" },
  { X "Pad(x, {0, 1, 0, 0, 2, 0})", "f32[b,s+3,6]" },
  { X "Slice(shape, {-1}, {-9}, {0}, {-1})", "i64[3]{6, s, b}" },
  { X "Slice(x, {0}, s, {1})", "f32[b,s,6]" },
  { X "Slice(x, {0}, s, {2})", "f32[b,s,min(s,6)]" },
  { X "Slice(x, {0}, {-1}, {1})", "f32[b,max(s-1,0),6]" },
  { X "Slice(x, {-1}, {9223372036854775807}, {1})", "f32[b,min(s,1),6]" },
  { X "Slice(x, {-1}, {-9223372036854775807}, {1}, {-1})", "f32[b,s,6]" },
  { X "t = Neg(s); Slice(x, t, {6}, {2})", "f32[b,s,?]" },
  { "x = Input f32[b,4096]; Slice(x, {0}, {1000000000})", "f32[b,4096]" },
  { "x = Input f32[b]; Slice(x, {0}, {1000000000})", "f32[min(b,1000000000)]" },
  { X "n = Squeeze(s); Range(0, n, 1)", "i64[s]" },
  { X "n = Squeeze(s); m = Add(n, 2); Range(n, m, 1)", "i64[2]{s, s+1}" },
};

/* Sizes on both sides of those of a block and a panel, from bytes that are not aligned. */
static void
test_transposes (void)
{
  static const PlElem elems[] = { PL_U8, PL_F16, PL_F32, PL_I64 };
  static const int sizes[][2] = { { 15, 40 }, { 16, 16 }, { 47, 129 }, { 260, 1550 } };
  g_autoptr (PlModel) model = test_model ("x = Input f32[...]; y = Transpose(x) perm=[2, 1, 0]");

  for (gsize i = 0; i < G_N_ELEMENTS (elems) * G_N_ELEMENTS (sizes); i++) {
    gsize rows = sizes[i / 4][0], columns = sizes[i / 4][1], size = pl_elem_size (elems[i % 4]),
          count = rows * 2 * columns;
    g_autofree char *memory = g_malloc (count * size + 1);
    for (gsize j = 0; j <= count * size; j++)
      memory[j] = (char) (j * j / 7 + j);
    g_autoptr (GBytes) bytes = g_bytes_new_static (memory + 1, count * size);
    g_autoptr (PlTensor) x =
        pl_tensor_new_from_bytes (&(PlType){ elems[i % 4], 3, { (PlDim) rows, 2, (PlDim) columns } }, bytes);
    g_autoptr (PlTensor) y = NULL;

    g_assert_true (pl_node_evaluate (test_node (model, "y"), (const PlTensor *[]){ x }, &y, NULL, NULL, NULL));
    for (gsize j = 0; j < count; j++) {
      gsize from = (j % rows * 2 + j / rows % 2) * columns + j / rows / 2;
      g_assert_cmpmem ((const char *) y->raw + j * size, size, memory + 1 + from * size, size);
    }
  }
}

static void
test_views_share (void)
{
  g_autoptr (PlModel) model = test_model ("w = Const f32[4,300]; a = Reshape(w, {-1, 1}); b = Transpose(a); c = "
                                          "Squeeze(b); d = Slice(c, {0}, {9999}); Output(d)");
  g_autoptr (GPtrArray) results = pl_model_run (model, NULL, NULL, NULL);

  g_assert_true (((const PlTensor *) results->pdata[0])->raw == test_node (model, "w")->tensor->raw);
}

#define TWO "s = SequenceConstruct(i8[1]{1}, i8[2]{2, 3}); "

static const TestCase sequences[] = {
  { TWO "SequenceAt(s, -1)", "i8[2]{2, 3}" },
  { TWO "SequenceAt(s, 2)", "invalid: outside a sequence of 2" },
  { TWO "SequenceLength(s)", "i64[]{2}" },
  { TWO "t = SequenceInsert(s, i8[1]{4}); u = SequenceInsert(t, i8[1]{5}, -3); ConcatFromSequence(u) axis=0",
    "i8[5]{5, 1, 2, 3, 4}" },
  { TWO "t = SequenceErase(s); ConcatFromSequence(t) axis=0", "i8[1]{1}" },
  { TWO "t = SequenceInsert(s, 1.0); SequenceLength(t)", "invalid: one element type" },
  { TWO "ConcatFromSequence(s) axis=0 new_axis=1", "invalid: item 1" },
  { TWO "Neg(s)", "unsupported: a sequence" },
  { "SequenceLength(1)", "invalid: not a sequence" },
  { "s = SequenceEmpty(); t = SequenceErase(s); SequenceLength(t)", "invalid: outside a sequence of 0" },
  { "s = SplitToSequence(u8[2,3]{1, 2, 3, 4, 5, 6}, 2) axis=1; SequenceAt(s, 1)", "u8[2,1]{3, 6}" },
  { "s = SplitToSequence({1, 2, 3}, {0, 3}); SequenceAt(s, 1)", "i64[3]{1, 2, 3}" },
  { "s = SplitToSequence({1, 2, 3}, {1, 1}); SequenceLength(s)", "invalid: do not add up" },
  { "s = SplitToSequence(u8[2,2]{1, 2, 3, 4}) keepdims=0; ConcatFromSequence(s) axis=-1 new_axis=1",
    "u8[2,2]{1, 3, 2, 4}" },
  { "e = SequenceEmpty() dtype=7; s = Loop(3, _, e) body=<i = Input i64[]; c = Input bool[]; l = Input; m = "
    "SequenceInsert(l, i); Output(c); Output(m)>; ConcatFromSequence(s) axis=0 new_axis=1",
    "i64[3]{0, 1, 2}" },
};

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  test_add_cases ("/movement/reshaping", reshaping);
  test_add_cases ("/movement/layouts", layouts);
  test_add_cases ("/movement/slices", slices);
  test_add_cases ("/movement/pads", pads);
  test_add_cases ("/movement/generators", generators);
  test_add_cases ("/movement/sequences", sequences);
  test_add_cases ("/movement/symbolic", symbolic);
  g_test_add_func ("/movement/transposes", test_transposes);
  g_test_add_func ("/movement/views-share", test_views_share);
  return g_test_run ();
}
