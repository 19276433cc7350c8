#include "core/compare/verify.h"
#include "tests/core/compare/models.h"

typedef struct {
  const char *name;
  const char *shared, *a, *b; /* each model is the shared start and its own end, which gives y */
  PlAgreement status;
  const char *words; /* in the message */
  const char *first; /* may be NULL: where they first part, in the first model */
} Case;

#define X "x = Input f32[batch,16]"
#define HALF "h = Cast(x) to=10; "
#define SELECT(value, above) "x = Input f32[64]; b = Sin(x); k = Greater(" value ", " above "); s = Compress(x, k)"
#define FAR(value, above) X "; b = Sin(x); m = ReduceMax(" value ") keepdims=0; c = Greater(m, " above ")"
#define BRANCH(then) "y = If(c) then_branch=<" then "; Output(p)> else_branch=<q = Relu(x); Output(q)>"
#define SIZE(axis) "x = Input f32[batch,length]; s = Shape(x); n = Gather(s, " axis ")"

static const Case cases[] = {
  { "rounding", X, "t = Mul(x, 0.1); y = Mul(t, 3.0)", "y = Mul(x, 0.3)", PL_SAME,
    "8 sets of inputs, with batch = 1, 2, 3, 4, 5." },
  { "cancellation", X, "t = Add(x, 1000.0); y = Sub(t, 1000.0)", "y = Identity(x)", PL_SAME, "own rounding" },
  { "half", "x = Input f16[64]", "t = Mul(x, f16[]{0.1}); y = Mul(t, f16[]{3})", "y = Mul(x, f16[]{0.3})", PL_SAME,
    "agree" },
  { "bf16", "x = Input bf16[64]", "t = Mul(x, bf16[]{0.1}); y = Mul(t, bf16[]{3})", "y = Mul(x, bf16[]{0.3})", PL_SAME,
    "agree" },
  { "bf16-with-a-fault", "x = Input bf16[64]", "y = Mul(x, bf16[]{3})", "y = Mul(x, bf16[]{3.15})", PL_DIFFERS,
    "output y" },
  { "to-bf16", X, "y = Tanh(x)", "h = Cast(x) to=16; t = Tanh(h); y = Cast(t) to=1", PL_SAME, "rounding to bf16" },
  { "packed", "opset 21; x = Input i4[3,3]", "y = Identity(x)", "y = Transpose(x)", PL_DIFFERS, "output y" },
  { "narrow-levels", "opset 21; x = Input f32[64]; h = Sin(x); s = Mul(h, 0.5)", "y = Cast(s) to=17",
    "t = Neg(s); y = Cast(t) to=17", PL_DIFFERS, "output y" },
  { "double", "x = Input f64[64]", "y = Mul(x, f64[]{1})", "y = Mul(x, f64[]{1.000001})", PL_DIFFERS, "output y", "y" },
  { "tiny-scale", X, "y = Mul(x, 1e-20)", "y = Mul(x, 1.01e-20)", PL_DIFFERS, "output y" },
  { "large-offset", X, "t = Sin(x); y = Add(t, 10000.0)", "s = Sin(x); t = Mul(s, 1.1); y = Add(t, 10000.0)",
    PL_DIFFERS, "output y", "t" },
  { "beside-a-mask", "x = Input f32[8,4]; m = Const f32[4]{0, -1e9, -1e9, -1e9}", "y = Add(x, m)",
    "t = Mul(x, 1.01); y = Add(t, m)", PL_DIFFERS, "output y" },
  { "saturated", X "; s = Sin(x)", "t = Add(s, 50.0); y = Tanh(t)", "t = Add(s, 60.0); y = Tanh(t)", PL_DIFFERS,
    "Tanh saturates", "t" },
  { "large-inputs", X, "y = Clip(x, 0.0, 6.0)", "y = Relu(x)", PL_DIFFERS, "was 6" },
  { "size-one", X, "y = Squeeze(x)", "y = Identity(x)", PL_DIFFERS, "batch=1" },
  { "negative-integers", "x = Input i64[16]", "y = Mod(x, 7)", "y = Mod(x, 7) fmod=1", PL_DIFFERS, "output y" },
  { "dropped-mask", "x = Input f32[batch,n]; mask = Input i64[batch,n]", "c = Cast(mask) to=1; y = Mul(x, c)",
    "y = Identity(x)", PL_DIFFERS, "was" },
  { "all-nan", X "; a = Exp(x); b = Sub(-1.0, a)", "y = Sqrt(b)", "y = Log(b)", PL_UNKNOWN, "NaN" },
  { "new-nan", X, "y = Abs(x)", "r = Sqrt(x); y = Mul(r, r)", PL_DIFFERS, "is NaN" },
  { "first-cannot-run", X, "y = example.Op(x)", "y = example.Op(x)", PL_UNKNOWN, "example.Op" },
  { "second-cannot-run", X, "y = Relu(x)", "y = example.Op(x)", PL_UNKNOWN, "example.Op" },
  { "part-can-run", X "; o = example.Op(x); Output(o)", "y = Relu(x)", "y = Abs(x)", PL_DIFFERS, "output y" },
  { "second-fails", X, "t = Reshape(x, {-1}); y = Neg(t)", "t = Reshape(x, {16}); y = Neg(t)", PL_DIFFERS,
    "second does not", "t" },
  { "second-fails-further-on", X, "t = example.Op(x); y = Reshape(t, {17})", "y = Reshape(x, {17})", PL_UNKNOWN,
    "example.Op" },
  { "lost-output", X "; y = Neg(x)", "z = Abs(x); Output(z)", "", PL_DIFFERS, "no output z" },
  { "new-input", X, "y = Neg(x)", "z = Input f32[]; y = Add(x, z)", PL_DIFFERS, "needs an input z" },
  { "reused-name", X, "m = Mul(x, 2.0); a = Add(m, 1.0); r = Relu(a); s = Sin(r); y = Neg(s)",
    "h = Add(x, 0.5); m = Mul(h, 2.0); r = Relu(m); a = Cos(r); y = Neg(a)", PL_DIFFERS, "output y", "s" },
  { "inside-a-branch", X "; p = Input bool[]",
    "y = If(p) then_branch=<Output(x)> else_branch=<t = Mul(x, 2.0); u = Sin(t); Output(u)>",
    "y = If(p) then_branch=<Output(x)> else_branch=<v = Mul(x, 3.0); w = Sin(v); Output(w)>", PL_DIFFERS, "output y",
    "t" },

  /* What the usual inputs leave out. */
  { "nothing-selected", SELECT ("x", "1000.0"), "y = Sin(s)", "y = Neg(s)", PL_DIFFERS, "output y" },
  { "nothing-selected-sound", SELECT ("x", "1000.0"), "y = Add(s, s)", "y = Mul(s, 2.0)", PL_SAME, "agree" },
  { "nothing-selectable", SELECT ("b", "2.0"), "y = Sin(s)", "y = Neg(s)", PL_UNKNOWN, "always empty" },
  { "nothing-selectable-sound", SELECT ("b", "2.0"), "y = Add(s, s)", "y = Mul(s, 2.0)", PL_SAME, "on their own" },
  { "nothing-at-all", SELECT ("b", "2.0"), "y = Sin(s)", "y = Sin(s)", PL_UNKNOWN, "empty on every input" },
  { "before-an-empty-selection", "x = Input f32[64]; b = Sin(x); k = Greater(b, 2.0)", "t = Abs(x); y = Compress(t, k)",
    "t = Neg(x); y = Compress(t, k)", PL_UNKNOWN, "differ at t" },
  { "divided-by-an-overflow", "x = Input f16[64]; m = Mul(x, f16[]{5000}); s = ReduceSumSquare(m)",
    "t = Sin(x); y = Div(t, s)", "t = Neg(x); y = Div(t, s)", PL_DIFFERS, "output y" },
  { "far-branch", FAR ("x", "1000.0"), BRANCH ("p = Sin(x)"), BRANCH ("p = Neg(x)"), PL_DIFFERS, "output y", "p" },
  { "unreachable-branch", FAR ("b", "2.0"), BRANCH ("p = Sin(x)"), BRANCH ("p = Neg(x)"), PL_UNKNOWN,
    "it never ran, in the then branch of y" },
  { "unreachable-branch-sound", FAR ("b", "2.0"), BRANCH ("p = Add(x, x)"), BRANCH ("p = Mul(x, 2.0)"), PL_SAME,
    "on their own" },
  { "unreachable-branch-alike", FAR ("b", "2.0"), BRANCH ("p = Sin(x)"), BRANCH ("p = Sin(x)"), PL_SAME,
    "No input took the then branch of y" },
  { "read-only-in-a-branch", FAR ("b", "2.0"), "t = Sin(x); " BRANCH ("p = Abs(t)"),
    "t = Cos(x); " BRANCH ("p = Abs(t)"), PL_UNKNOWN, "differ at t" },
  { "branch-dropped", FAR ("b", "2.0"), BRANCH ("p = Sin(x)"), "y = Relu(x)", PL_UNKNOWN,
    "no input exercised that node" },
  { "never-picked", FAR ("b", "2.0"), "y = Where(c, 1.0, x)", "y = Where(c, 2.0, x)", PL_UNKNOWN, "differ at y" },
  { "gated-by-zero", FAR ("b", "2.0") "; g = Cast(c) to=1", "t = Abs(x); y = Mul(t, g)", "t = Neg(x); y = Mul(t, g)",
    PL_UNKNOWN, "differ at t" },
  { "other-threshold", X "; b = Sin(x)", "y = Greater(b, 2.0)", "y = Greater(b, 3.0)", PL_UNKNOWN, "the same way" },
  { "far-bound", X, "y = Min(x, 500.0)", "y = Min(x, 600.0)", PL_DIFFERS, "output y" },
  { "nan-guard-dropped", X "; s = Softmax(x)", "n = IsNaN(s); y = Where(n, 0.0, s)", "y = Identity(s)", PL_SAME,
    "agree" },
  { "missing-values-filled-otherwise", X "; n = IsNaN(x)", "y = Where(n, 0.0, x)", "y = Where(n, 7.0, x)", PL_UNKNOWN,
    "differ at y" },
  { "missing-values-not-filled", X, "n = IsNaN(x); y = Where(n, 0.0, x)", "y = Identity(x)", PL_UNKNOWN, "differ at" },
  { "large-batch", SIZE ("0"), "y = Identity(x)", "q = Div(n, 4); f = Cast(q) to=1; y = Add(x, f)", PL_DIFFERS,
    "batch=5" },
  { "long-input", SIZE ("1"), "y = Identity(x)", "q = Div(n, 64); f = Cast(q) to=1; y = Add(x, f)", PL_DIFFERS,
    "length=67" },
  { "from-a-batch-on", SIZE ("0"), "y = Identity(x)", "q = Div(n, 48); f = Cast(q) to=1; y = Add(x, f)", PL_DIFFERS,
    "batch=49" },
  { "rank-test-dropped", SIZE ("0"), "t = Add(n, 1); c = Equal(t, 1); y = Where(c, 0.0, x)", "y = Identity(x)", PL_SAME,
    "agree" },
  { "one-length", SIZE ("1"), "y = Identity(x)", "c = Equal(n, 300); y = Where(c, 0.0, x)", PL_DIFFERS, "length=300" },
  { "between-two-lengths", SIZE ("1"), "c = Greater(n, 40); y = Where(c, 0.0, x)",
    "c = Greater(n, 50); y = Where(c, 0.0, x)", PL_DIFFERS, "length=41" },
  { "length-out-of-reach", SIZE ("1"), "y = Identity(x)", "c = Greater(n, 100000000); y = Where(c, 0.0, x)", PL_UNKNOWN,
    "no input exercised that node" },

  /* Mixed precision. */
  { "converted", X, "t = Sin(x); y = Mul(t, t)", HALF "t = Sin(h); u = Mul(t, t); y = Cast(u) to=1", PL_SAME,
    "rounding to f16" },
  { "converted-with-a-fault", X, "t = Sin(x); y = Mul(t, 1.0)",
    HALF "t = Sin(h); u = Mul(t, f16[]{1.03}); y = Cast(u) to=1", PL_DIFFERS, "output y" },
  { "half-with-a-small-fault", "x = Input f16[64]", "y = Mul(x, f16[]{3})", "y = Mul(x, f16[]{3.03})", PL_DIFFERS,
    "output y" },
  { "half-with-a-gain", "x = Input f16[4096]; a = Add(x, f16[]{16.1}); t = Sub(a, f16[]{16.1}); s = Sin(t)",
    "y = Identity(s)", "y = Mul(s, f16[]{1.012})", PL_DIFFERS, "output y" },
  { "converted-and-overflowing", X, "t = Sin(x); m = Mul(t, 1000.0); p = Mul(m, m); y = Sqrt(p)",
    HALF "t = Sin(h); m = Mul(t, f16[]{1000}); p = Mul(m, m); u = Sqrt(p); y = Cast(u) to=1", PL_DIFFERS,
    "overflows f16 at p", "p" },
};

static PlModel *
side (const Case *test, const char *end)
{
  g_autofree char *text = g_strdup_printf ("%s\n%s\nOutput(y)", test->shared, end);
  return test_model (text);
}

static void
test_case (gconstpointer data)
{
  const Case *test = data;
  g_autoptr (PlModel) a = side (test, test->a), b = side (test, test->b);
  g_autoptr (PlComparison) comparison = pl_models_compare (a, b, NULL, NULL, NULL);

  assert_contains (comparison->message, test->words);
  g_assert_cmpint (comparison->status, ==, test->status);
  if (test->first != NULL)
    g_assert_cmpstr (comparison->first_difference.value, ==, test->first);
}

static PlModel *
with_default (const char *notation)
{
  PlModel *model = test_model (notation);
  PlNode *input = test_node (model, "k"), draft = *input;
  g_autoptr (PlTensor) tensor = draft.tensor = test_tensor ("f32[]{2}");
  pl_model_edit (model, input, &draft);
  return model;
}

static void
test_defaults (void)
{
  g_autoptr (PlModel) a = with_default (X "; k = Input f32[]; y = Mul(x, k); Output(y)");
  g_autoptr (PlModel) ignored = with_default (X "; k = Input f32[]; y = Mul(x, 2.0); Output(y)");
  g_autoptr (PlModel) frozen = test_model (X "; y = Mul(x, 2.0); Output(y)");
  g_autoptr (PlComparison) wrong = pl_models_compare (a, ignored, NULL, NULL, NULL),
                           right = pl_models_compare (a, frozen, NULL, NULL, NULL);

  g_assert_cmpint (wrong->status, ==, PL_DIFFERS);
  g_assert_cmpint (right->status, ==, PL_SAME);
}

/* A small fault in part of a weight, in a model that is optimised and has no name left. */
static void
assert_faults_are_found (const char *sample, const char *op, guint stride)
{
  g_autoptr (PlModel) original = test_sample (sample), sound = test_optimized (original);
  g_autoptr (GPtrArray) nodes = test_nodes_of (sound, op);

  test_rename_all (sound);
  g_autoptr (PlComparison) same = pl_models_compare (original, sound, NULL, NULL, NULL);
  g_assert_cmpint (same->status, ==, PL_SAME);
  for (guint i = 1; i < nodes->len; i += stride) {
    PlNode *node = nodes->pdata[i];
    PlValue *weight = node->inputs[1];
    if (pl_value_constant (weight) == NULL)
      continue;
    test_scale_weight (sound, node, 1, pl_value_constant (weight)->count / 4, 1.1);

    g_autoptr (PlComparison) comparison = pl_models_compare (original, sound, NULL, NULL, NULL);
    g_test_message ("%s: %s", node->name, comparison->message);
    g_assert_cmpint (comparison->status, ==, PL_DIFFERS);
    g_assert_cmpstr (comparison->first_difference.other_node, ==, node->name);
    test_set_input (sound, node, 1, weight);
  }
}

static void
test_real_models (void)
{
  assert_faults_are_found ("resnet50", "Conv", 17);
  assert_faults_are_found ("bert", "MatMul", 29);
}

static void
test_command (void)
{
  const char *a = test_model_file ("a.onnx", X "; t = Abs(x); y = Mul(t, 2.0); Output(y)");
  const char *b = test_model_file ("b.json", X "; y = Mul(x, 2.002); Output(y)");
  g_autoptr (PlTensor) positive = test_tensor ("f32[1,16]");

  g_assert_true (pl_tensor_write (positive, NULL, test_scratch ("x.npy"), NULL));
  g_assert_cmpint (test_cli ("verify", a, a, "--tolerance", "0", NULL).status, ==, 0);
  TestRun done = test_cli ("verify", a, b, "--json", NULL);
  g_assert_cmpint (done.status, ==, 1);
  assert_contains (done.out, "\"first_difference\":\t{");
  g_assert_cmpint (test_cli ("verify", a, b, "--input", test_scratch ("x.npy"), NULL).status, ==, 1);
  g_assert_cmpint (test_cli ("verify", a, b, "--input", test_scratch ("x.npy"), "--tolerance", "0.01", NULL).status, ==,
                   0);
  g_assert_cmpint (test_cli ("verify", a, b, "--tolerance", "-1", NULL).status, ==, 2);
  g_assert_cmpint (test_cli ("verify", a, test_model_file ("c.json", X "; y = example.Op(x); Output(y)"), NULL).status,
                   ==, 3);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    test_add (&cases[i], test_case, "/compare/%s", cases[i].name);
  g_test_add_func ("/compare/defaults", test_defaults);
  g_test_add_func ("/compare/real-models", test_real_models);
  g_test_add_func ("/compare/command", test_command);
  return g_test_run ();
}
