/* Wrong rules are refuted, and neither right ones nor the built-in ones are. */
#include "core/refute/refute.h"
#include "tests/support/support.h"

typedef struct {
  const char *name, *match, *replacement;
} Case;

static const Case wrong[] = {
  { "negative", "Sqrt(Mul(x, x))", "Identity(x)" },
  { "domain", "Exp(Log(x))", "x" },
  { "integers", "Mul(Div(x, y), z)", "Div(Mul(x, z), y)" },
  { "rank-three", "MatMul(Transpose(x), Transpose(y))", "Transpose(MatMul(y, x))" },
  { "addend", "Softmax(Add(x, c: const))", "Softmax(x)" },
  { "ties", "Not(Less(x, y))", "Greater(x, y)" },
  { "not-a-number", "Not(Less(x, y))", "GreaterOrEqual(x, y)" },
  { "threshold", "Where(Greater(x, 6), 0, x)", "Where(GreaterOrEqual(x, 6), 0, x)" },
  { "inexact", "exact; Add(Add(x, y), z)", "Add(x, Add(y, z))" },
  { "mean-of-sum", "Add(ReduceSum(x) axes=a keepdims=k, ReduceSum(y) axes=a keepdims=k)",
    "ReduceSum(Add(x, y)) axes=a keepdims=k" },
  { "reshape-zero", "Reshape(Reshape(x, s), t)", "Reshape(x, t)" },
  { "old-softmax", "Softmax(Transpose(x) perm=[1, 0]) axis=0", "Transpose(Softmax(x) axis=1) perm=[1, 0]" },
  { "conv-pad", "Conv(Add(x, c: scalar), w: const) pads=p", "Add(Conv(x, w) pads=p, c)" },
  { "pool", "AveragePool(Relu(x)) kernel_shape=k", "Relu(AveragePool(x) kernel_shape=k)" },
  { "leaky", "LeakyRelu(LeakyRelu(x) alpha=a) alpha=b", "LeakyRelu(x) alpha=a * b" },
  { "narrow", "Cast(Cast(x: i64) to=i32) to=i64", "x" },
  { "clip", "Clip(Clip(x, a, b), c, d)", "Clip(x, Max(a, c), Min(b, d))" },
  { "argmax", "ArgMax(Relu(x)) axis=k", "ArgMax(x) axis=k" },
  { "epsilon", "LayerNormalization(x, s) epsilon=0.00001", "LayerNormalization(x, s) epsilon=0.000001" },
  { "slice", "Slice(Softmax(x), s, e, a)", "Softmax(Slice(x, s, e, a))" },
  { "gather", "Gather(Softmax(x), i) axis=k", "Softmax(Gather(x, i) axis=k)" },
  { "gemm", "Mul(Gemm(a, b, c), k: scalar float)", "Gemm(a, b, c) alpha=k" },
  { "mean-concat", "ReduceMean(Concat(a, b) axis=0) keepdims=0",
    "Mean(ReduceMean(a) keepdims=0, ReduceMean(b) keepdims=0)" },
  { "max-scale", "ReduceMax(Mul(x, k: scalar)) keepdims=0", "Mul(ReduceMax(x) keepdims=0, k)" },
  { "pow", "Pow(Pow(x, a), b)", "Pow(x, Mul(a, b))" },
  { "floor-cast", "Cast(Floor(x)) to=i32", "Cast(x) to=i32" },
  { "round", "Floor(Add(x, 0.5))", "Round(x)" },
  { "matmul-scale", "MatMul(Mul(x, s), y)", "Mul(MatMul(x, y), s)" },
  { "empty", "ReduceMax(Relu(x)) keepdims=0", "Relu(ReduceMax(x) keepdims=0)" },
  { "widens", "Sub(Add(x, y), y)", "x" },
};

/* Many of these round differently, cancel or overflow. */
static const Case right[] = {
  { "assoc", "Add(Add(x, y), z)", "Add(x, Add(y, z))" },
  { "mul-assoc", "Mul(Mul(x, y), z)", "Mul(x, Mul(y, z))" },
  { "commute", "exact; Add(x, y)", "Add(y, x)" },
  { "distribute", "Add(Mul(a, c), Mul(b, c))", "Mul(Add(a, b), c)" },
  { "div-div", "Div(Div(a: float, b), c)", "Div(a, Mul(b, c))" },
  { "log-softmax", "Log(Softmax(x) axis=k)", "LogSoftmax(x) axis=k" },
  { "exp", "Mul(Exp(a), Exp(b))", "Exp(Add(a, b))" },
  { "abs", "Sqrt(Mul(x, x))", "Abs(x)" },
  { "sigmoid", "Div(1, Add(1, Exp(Neg(x))))", "Sigmoid(x)" },
  { "softplus", "Log(Add(Exp(x), 1))", "Softplus(x)" },
  { "log-exp", "Log(Exp(x))", "x" },
  { "matmul", "MatMul(MatMul(a: [_, _], b: [_, _]), c: [_, _])", "MatMul(a, MatMul(b, c))" },
  { "softmax", "e = Exp(x); Div(e, ReduceSum(e) axes=[-1])", "Softmax(x) axis=-1" },
  { "shift", "Softmax(Add(x, c: scalar))", "Softmax(x)" },
  { "square", "Pow(x, 2)", "Mul(x, x)" },
  { "pow-half", "Pow(x: float, 0.5)", "Sqrt(x)" },
  { "concat", "Concat(Concat(a...) axis=k, b...) axis=k", "Concat(a..., b...) axis=k" },
  { "pool", "MaxPool(Relu(x)) kernel_shape=k strides=s", "Relu(MaxPool(x) kernel_shape=k strides=s)" },
  { "conv", "Mul(Conv(x, w: const) pads=p strides=s group=g, k: const [])",
    "Conv(x, Mul(w, k): const) pads=p strides=s group=g" },
  { "transpose", "Relu(Transpose(x) perm=p)", "Transpose(Relu(x)) perm=p" },
  { "max0", "Max(x, 0)", "Relu(x)" },
  { "min", "Neg(Max(Neg(x: float), Neg(y)))", "Min(x, y)" },
  { "tanh", "Sub(Mul(Sigmoid(Mul(x, 2)), 2), 1)", "Tanh(x)" },
  { "sum", "ReduceSum(Neg(x)) axes=a keepdims=k", "Neg(ReduceSum(x) axes=a keepdims=k)" },
  { "floor", "Floor(Mul(Mul(x, a), b))", "Floor(Mul(x, Mul(a, b)))" },
  { "l2", "Sqrt(ReduceSum(Mul(x, x)) axes=a)", "ReduceL2(x) axes=a" },
  { "split", "a, b = Split(x) axis=k split=s; Concat(a, b) axis=k", "x" },
  { "sub-add", "Add(x, Neg(y))", "Sub(x, y)" },
  { "lse", "Log(ReduceSum(Exp(x)) axes=a)", "ReduceLogSumExp(x) axes=a" },
};

static const char *
rule_file (const char *match, const char *replacement)
{
  g_autofree char *text = g_strdup_printf ("passlens-rules 2\nrule mine\n%s\n=>\n%s\n", match, replacement);
  return test_file ("mine.rules", text);
}

/* It lasts until the test ends. */
static const PlRuleTest *
try_rule (const char *match, const char *replacement, PlRuleTestOptions options)
{
  g_autoptr (PlOptions) sources = pl_options_new ();
  g_autoptr (GError) error = NULL;

  pl_options_append (&sources->rules, rule_file (match, replacement));
  GPtrArray *tests = pl_rules_test (sources, &options, NULL, &error);
  g_assert_no_error (error);
  g_test_queue_destroy ((GDestroyNotify) g_ptr_array_unref, tests);
  g_assert_true (pl_rule_tests_save (tests, test_scratch ("found"), NULL));

  const PlRuleTest *test = tests->pdata[0];
  g_test_message ("%s", test->message);
  return test;
}

static void
test_wrong (gconstpointer data)
{
  const Case *one = data;
  const PlRuleTest *test = try_rule (one->match, one->replacement, (PlRuleTestOptions){ 0 });

  g_assert_nonnull (test->counterexample);
  for (guint i = 0; i < test->counterexample->graph->inputs->len; i++)
    g_assert_cmpuint (((const PlNode *) test->counterexample->graph->inputs->pdata[i])->tensor->count, <=, 32);

  const char *args[6] = { NULL };
  memcpy (args, test->args, MIN (g_strv_length (test->args), 5) * sizeof *args);
  TestRun run =
      test_cli ("optimize", test->path, "-o", test_scratch ("out.json"), "--rules", test_scratch ("mine.rules"),
                "--passes", "mine", args[0], args[1], args[2], args[3], args[4], NULL);
  g_assert_cmpint (run.status, ==, 1);
}

static void
test_right (gconstpointer data)
{
  const Case *one = data;
  const PlRuleTest *test = try_rule (one->match, one->replacement, (PlRuleTestOptions){ .n_graphs = 60 });

  g_assert_null (test->counterexample);
  g_assert_cmpuint (test->n_compared, >=, 30);
}

static void
test_built_in (void)
{
  g_autoptr (PlOptions) sources = pl_options_new ();
  g_autoptr (GPtrArray) tests = pl_rules_test (sources, &(PlRuleTestOptions){ .n_graphs = 100 }, NULL, NULL);

  g_assert_cmpuint (tests->len, >=, 18);
  for (guint i = 0; i < tests->len; i++) {
    const PlRuleTest *test = tests->pdata[i];
    if (test->counterexample != NULL || test->n_compared < 20) {
      g_test_message ("%s: %s", test->rule, test->message);
      g_test_fail ();
    }
  }
}

static void
test_shrinking (void)
{
  for (guint32 seed = 0; seed < 4; seed++) {
    const PlRuleTest *test = try_rule ("Sqrt(Mul(x, x))", "x", (PlRuleTestOptions){ .seed = seed });
    assert_contains (test->message, "At opset 17 with x = f32[] -");
  }
}

static void
test_same_seed (void)
{
  const char *match = "MatMul(Mul(x, s), y)", *replacement = "Mul(MatMul(x, y), s)";
  const PlRuleTest *first = try_rule (match, replacement, (PlRuleTestOptions){ .seed = 7 });

  g_assert_cmpstr (try_rule (match, replacement, (PlRuleTestOptions){ .seed = 7 })->message, ==, first->message);
}

static void
test_finite (void)
{
  const PlRuleTest *test =
      try_rule ("Not(Less(x, y))", "GreaterOrEqual(x, y)", (PlRuleTestOptions){ .n_graphs = 100, .finite = TRUE });
  g_assert_null (test->counterexample);
}

/* Chance does not find this constant, and the examples themselves are right. */
static void
test_example_is_varied (void)
{
  const char *match = "Relu(Mul(x, k: scalar)); where k * k == 1369", *replacement = "Mul(Relu(x), k)";
  g_autofree char *with_example =
      g_strconcat (replacement, "\nfires r <x = Input f32[4]; m = Mul(x, 37.0); r = Relu(m); Output(r)>", NULL);
  const PlRuleTest *test = try_rule (match, replacement, (PlRuleTestOptions){ .n_graphs = 5 });

  g_assert_cmpuint (test->n_fired, ==, 0);
  assert_contains (test->message, "It fired on none");
  g_assert_cmpuint (try_rule (match, with_example, (PlRuleTestOptions){ .n_graphs = 30 })->n_compared, >=, 20);

  test = try_rule ("Softmax(Add(x: [7, 11], c: const))",
                   "Softmax(x)\nfires s <x = Input f32[7,11]; a = Add(x, f32[7,1]); s = Softmax(a); Output(s)>",
                   (PlRuleTestOptions){ 0 });
  g_assert_nonnull (test->counterexample);
}

/* Only the example meets the condition, and its operand is never negative. */
static void
test_operand_is_cut (void)
{
  const PlRuleTest *test =
      try_rule ("Abs(Mul(x, k: scalar)); where k * k == 1369 and k > 0",
                "Mul(x, k)\nfires a <x = Input f32[4]; e = Exp(x); m = Mul(e, 37.0); a = Abs(m); Output(a)>",
                (PlRuleTestOptions){ 0 });
  assert_contains (test->message, "any_e");
}

static void
test_rule_that_matches_its_result (void)
{
  const PlRuleTest *test = try_rule ("Sub(x, y)", "Sub(y, x)", (PlRuleTestOptions){ 0 });
  g_assert_cmpstrv (test->args, ((const char *[]){ "--stop-after", "1", "--verify", NULL }));
}

static void
test_target (void)
{
  const PlRuleTest *test = try_rule ("Abs(x); where target()", "x", (PlRuleTestOptions){ 0 });
  g_assert_cmpstrv (test->args, ((const char *[]){ "--target", "onnxruntime", "--verify", NULL }));
}

static void
test_command (void)
{
  TestRun run =
      test_cli ("test-rules", test_source ("data/rules/unsound.json"), "-o", test_scratch ("a/b"), "--json", NULL);

  g_assert_cmpint (run.status, ==, 1);
  assert_contains (run.out, test_scratch ("a/b/drop-abs.counterexample.json"));
  run = test_cli ("test-rules", test_source ("data/rules/sub-neg.json"), test_source ("data/rules/examples.rules"),
                  "--graphs", "50", NULL);
  g_assert_cmpint (run.status, ==, 0);
  assert_contains (run.out, "log-softmax: no counterexample");

  run = test_cli ("test-rules", rule_file ("example.Op(x)", "x"), "--graphs", "5", NULL);
  g_assert_cmpint (run.status, ==, 3);
  assert_contains (run.out, "mine: not tested");
  run = test_cli ("test-rules", "--rule", "fuse-gem", NULL);
  g_assert_cmpint (run.status, ==, 2);
  assert_contains (run.err, "fuse-gemm");
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (wrong) + G_N_ELEMENTS (right); i++) {
    gboolean is_wrong = i < G_N_ELEMENTS (wrong);
    const Case *one = is_wrong ? &wrong[i] : &right[i - G_N_ELEMENTS (wrong)];
    test_add (one, is_wrong ? test_wrong : test_right, "/refute/%s/%s", is_wrong ? "wrong" : "right", one->name);
  }
  g_test_add_func ("/refute/built-in", test_built_in);
  g_test_add_func ("/refute/shrinking", test_shrinking);
  g_test_add_func ("/refute/same-seed", test_same_seed);
  g_test_add_func ("/refute/finite", test_finite);
  g_test_add_func ("/refute/example-is-varied", test_example_is_varied);
  g_test_add_func ("/refute/rule-that-matches-its-result", test_rule_that_matches_its_result);
  g_test_add_func ("/refute/operand-is-cut", test_operand_is_cut);
  g_test_add_func ("/refute/target", test_target);
  g_test_add_func ("/refute/command", test_command);
  return g_test_run ();
}
