/* What must stay unknown: where runtimes disagree, where a size may be 0, and where a declared type says too much. */
#include "core/eval/executor.h"
#include "tests/kernels/harness.h"

static const TestCase disputed_sizes[] = {
  { "x = Input f32[1,1,1]; MaxPool(x) kernel_shape=[2] strides=[2]", "f32[1,1,?]" },
  { "x = Input f32[1,1,w]; MaxPool(x) kernel_shape=[2] strides=[2]", "f32[1,1,?]" },
  { "x = Input f32[1,1,w]; MaxPool(x) kernel_shape=[3] strides=[2] pads=[1,1]", "f32[1,1,div(w+1,2)]" },
  { "x = Input f32[1,1,5]; MaxPool(x) kernel_shape=[2] strides=[2] pads=[1,1] ceil_mode=1", "f32[1,1,?]" },
  { "opset 22; x = Input f32[1,1,5]; MaxPool(x) kernel_shape=[2] strides=[2] pads=[1,1] ceil_mode=1", "f32[1,1,3]" },
  { "x = Input f32[1,1,8]; MaxPool(x) kernel_shape=[3] dilations=[2] auto_pad=\"SAME_LOWER\"", "f32[1,1,?]" },
  { "x = Input f32[0,3]; ReduceMax(x) axes=[-1]", "?[...]" },
  { "x = Input f32[0,3]; ReduceMax(x) axes=[1]", "f32[0,1]" },
  { "opset 10; x = Input f32[3]; Unsqueeze(x) axes=[-1]", "?[...]" },
  { "x = Input f32[2]; Compress(x, bool[3]{true}) axis=0", "f32[?]" },
};

static const TestCase empty_axes[] = {
  { "x = Input f32[n,m]; u = Unsqueeze(x, {1}); s = Shape(x); Reshape(u, s)", "f32[n,?]" },
  { "x = Input f32[n]; u = Unsqueeze(x, {0}); s = Shape(x); t = Concat(s, {1}) axis=0; Reshape(u, t)", "f32[n,1]" },
  { "x = Input f32[6]; z = Input f32[m]; s = Shape(z); t = Concat(s, {-1}) axis=0; Reshape(x, t)", "f32[?,?]" },
  /* The first Reshape fails where m is 0, so the second copies nothing. */
  { "x = Input f32[n,m]; r = Reshape(x, {-1, 0}); u = Unsqueeze(r, {1}); s = Shape(x); Reshape(u, s)", "f32[n,m]" },
};

static const TestCase declared_types[] = {
  { "x = Input f32[None,None,unk__1]; Relu(x)", "f32[?,?,unk__1]" },
  { "x = Input f32[n,3]; q = SequenceConstruct(x, x); SequenceAt(q, 0) f32[1,3]", "f32[n,3]" },
  { "x = Input f32[n,3]; q = SequenceConstruct(x); r = SequenceInsert(q, f32[2,3]); SequenceAt(r, 0)", "f32[?,3]" },
  { "x = Input f32[n,3]; q = SplitToSequence(x) keepdims=0; ConcatFromSequence(q) axis=1 new_axis=1", "f32[3,?]" },
};

/* Each runs in a model, and is declined on its own. */
static const char *const disputed_values[] = {
  "y, s, z = DynamicQuantizeLinear(f32[2]{1, nan})",
  "y = GridSample(f32[1,1,2,2]{1, 2, 3, 4}, f32[1,1,1,2]{1e10, 0}) padding_mode=\"reflection\"",
  "y, i = TopK({3, 9, 1}, {2}) sorted=0",
  "y = ArgMax(f32[2]{1, nan})",
  "y = ReduceMax(f32[2]{1, nan})",
  "y = ReduceL2(f32[1]{1e30})",
  "y = ReduceMean(i32[2]{2147483647})",
  "y = Pow(i32[1]{3}, i32[1]{30})",
  "y = Mod({9223372036854775807}, {10}) fmod=1",
  "y = Erf(f32[1]{nan})",
  "y = Hardmax(f32[2]{nan, 1})",
  "y = MaxPool(f32[1,1,1]{-inf}) kernel_shape=[1]",
  "y = AveragePool(f32[1,1,3]) kernel_shape=[2] strides=[2] ceil_mode=1 count_include_pad=1",
  "y = Pad(f32[2], {2, 0}) mode=\"reflect\"",
  "y = ReverseSequence(f32[2,1], {0})",
  "y = OneHot(f32[1]{-0.5}, 4, {0, 1})",
};

static void
test_disputed_values (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (disputed_values); i++) {
    g_autoptr (PlModel) model = test_case_model (&(TestCase){ disputed_values[i] });
    g_autoptr (GPtrArray) outputs = pl_model_run (model, NULL, NULL, NULL);
    g_autoptr (GError) error = NULL;
    const PlNode *node = test_node (model, "y");
    const PlTensor *inputs[3];
    PlTensor *results[3];

    g_test_message ("%s", disputed_values[i]);
    g_assert_nonnull (outputs);
    g_assert_null (node->outputs[0]->facts.tensor);
    for (guint input = 0; input < node->n_inputs; input++)
      inputs[input] = pl_value_constant (node->inputs[input]);
    g_assert_false (pl_node_evaluate (node, inputs, results, NULL, NULL, &error));
    g_assert_error (error, PL_ERROR, PL_ERROR_DECLINED);
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  test_add_cases ("/disputes/sizes", disputed_sizes);
  test_add_cases ("/disputes/empty-axes", empty_axes);
  test_add_cases ("/disputes/declared-types", declared_types);
  g_test_add_func ("/disputes/values", test_disputed_values);
  return g_test_run ();
}
