/* What a profile counts, and which value it takes for the first that is not finite. */
#include "core/formats/json.h"
#include "tests/support/support.h"

#include <math.h>

/* `x` may be NULL, for seeded inputs. */
static PlProfile *
measure (const char *notation, const char *x)
{
  g_autoptr (PlModel) model = test_model (notation);
  g_autoptr (PlGiven) given = pl_given_new ();
  g_autoptr (GError) error = NULL;
  PlProfile *profile = pl_profile_new (model);

  if (x != NULL)
    pl_given_set (given, "x", test_tensor (x));
  pl_profile_measure (profile, model, given, 0, 0, NULL, &error);
  g_assert_no_error (error);
  return profile;
}

static const PlProfileRow *
row_named (const GArray *rows, const char *name)
{
  for (guint i = 0; i < rows->len; i++)
    if (g_str_equal (g_array_index (rows, PlProfileRow, i).name, name))
      return &g_array_index (rows, PlProfileRow, i);
  g_error ("there is no row %s", name);
}

static void
test_counts (void)
{
  g_autoptr (PlProfile) profile =
      measure ("x = Input f32[n,3]; w = Const f32[3,5] {2}; p = MatMul(x, w); q = Neg(p); Output(q)",
               "f32[2,3]{1, 2, 3, -1, 0, 0}");
  const PlProfileRow *product = row_named (profile->rows, "p");

  g_assert_cmpfloat (product->multiply_adds, ==, 30);
  g_assert_cmpfloat (product->bytes, ==, 40);
  g_assert_cmpfloat (product->min, ==, -2);
  g_assert_cmpfloat (product->max, ==, 12);
  g_assert_cmpfloat (product->calls, ==, 1);
  g_assert_cmpfloat (product->ms, >, 0);
  g_assert_cmpfloat (pl_profile_total (profile).bytes, ==, 80);
  g_assert_false (profile->is_seeded);
  g_assert_null (profile->first_non_finite.value);
}

static void
test_peak (void)
{
  /* Three tensors are alive at c. The views take nothing. */
  g_autoptr (PlProfile) profile =
      measure ("x = Input f32[100]; v = Reshape(x, {10, 10}); a = Neg(v); u = Reshape(a, {1, 10, 10})\n"
               "b = Abs(u); c = Add(a, b); d = Relu(c); Output(d)",
               NULL);
  g_assert_cmpint (profile->peak_bytes, ==, 1200);
  g_assert_cmpstr (profile->peak_node, ==, "c");
}

static void
test_bodies (void)
{
  g_autoptr (PlProfile) profile =
      measure ("local.F = <p = Input; k = Const f32[2,2]; m = MatMul(p, k); l = Log(m); Output(l)>\n"
               "x = Input f32[1,2]; w = Const f32[2,2] {1, 0, 0, 1}\n"
               "y = Loop(3, _, x) body=<i = Input i64[]; c = Input bool[]; s = Input f32[1,2]; t = MatMul(s, w); "
               "Output(c); Output(t)>\n"
               "f = local.F(y); Output(f)",
               "f32[1,2]{-1, -2}");

  g_assert_cmpfloat (row_named (profile->rows, "t")->calls, ==, 3);
  g_assert_cmpfloat (row_named (profile->rows, "t")->multiply_adds, ==, 12);
  g_assert_true (&g_array_index (profile->rows, PlProfileRow, row_named (profile->rows, "t")->owner)
                 == row_named (profile->rows, "y"));
  g_assert_cmpfloat (row_named (profile->rows, "y")->multiply_adds, ==, 0);
  g_assert_cmpfloat (row_named (profile->rows, "f")->multiply_adds, ==, 4);
  g_assert_cmpstr (profile->first_non_finite.node, ==, "f");
  g_assert_cmpstr (profile->first_non_finite.inner_node, ==, "l");
}

static void
test_no_kernel (void)
{
  g_autoptr (PlProfile) profile =
      measure ("x = Input f32[2]; a = Neg(x); b = example.Op(a) f32[2]; c = Abs(b); Output(c)", NULL);
  g_autoptr (GArray) rows = pl_profile_group (profile, PL_BY_NODE, 0);

  assert_contains (profile->obstacle, "example.Op");
  g_assert_cmpuint (rows->len, ==, 1);
}

static void
test_first_non_finite (void)
{
  static const struct {
    const char *graph, *x, *node;
  } cases[] = {
    { "x = Input f32[3]; l = Log(x); y = Neg(l)", "f32[3]{2, 0, 3}", "l" },
    { "x = Input f32[3]; y = Neg(x)", "f32[3]{2, nan, 3}", "x" },
    { "x = Input f32[1]; y = Div(1.0, x)", "f32[1]{0}", "y" },
    /* An overflow counts although the result is finite again. */
    { "x = Input f16[3]; s = Mul(x, x); y = Div(x, s)", "f16[3]{1, 2, 300}", "s" },
    { "x = Input f16[3]; y = Add(x, x)", "f16[3]{1, 2, -40000}", "y" },
    { "x = Input f16[4]; y = Mul(x, f16[]{-30000})", "f16[4]{0.1, 0.2, 0.3, 5}", "y" },
    { "x = Input f32[3]; y = Cast(x) to=10", "f32[3]{1, 2, -1e6}", "y" },
    { "opset 21; x = Input f32[3]; y = Cast(x) to=17 saturate=0", "f32[3]{1, 2, 500}", "y" },
    { "x = Input f16[1,2]; y = MatMul(x, f16[2,2]{1, 2, 3, -inf})", "f16[1,2]{1, 2}", "y" },
    { "x = Input f16[4]; c = Max(x, f16[]{-65504}); y = Add(c, c)", "f16[4]{1, 2, -30000, -40000}", "y" },

    { "x = Input f32[3]; m = Add(x, f32[3]{0, 0, -inf}); d = Div(m, 2.0); y = Softmax(d)", "f32[3]{1, 2, 3}", NULL },
    { "x = Input f32[4]; m = Where(bool[4]{1, 1, 1, 0}, x, f32[]{-inf}); y = LogSoftmax(m)", "f32[4]{1, 2, 3, 4}",
      NULL },
    { "x = Input f32[4]; m = Where(bool[4]{1, 1, 1, 0}, x, f32[]{inf}); y = ReduceMin(m)", "f32[4]{1, 2, 3, 4}", NULL },
    { "x = Input f32[2]; m = Mul(x, -3e38); y = Cast(m) to=10", "f32[2]{0, 1}", NULL },
    { "x = Input f16[2]; m = Mul(x, f16[]{-65504}); y = Add(m, m)", "f16[2]{0, 1}", NULL },
    { "x = Input f32[2]; y = Log(x)", "f32[2]{0, 1}", NULL },
    { "x = Input f32[2]; y = Add(x, 1.0)", "f32[2]{0, -inf}", NULL },
    { "x = Input i64[1]; y = ConstantOfShape(x) value=f32[1]{-inf}", "i64[1]{2}", NULL },
    { "x = Input f32[2]; m = Add(x, f32[2]{-inf}); s = Softmax(m); n = IsNaN(s); y = Where(n, 0.0, s)", "f32[2]{1, 2}",
      NULL },

    /* A mask excuses only its own infinities. */
    { "x = Input f32[2]; m = Add(x, f32[2]{-inf}); y = Softmax(m)", "f32[2]{1, 2}", "y" },
    { "x = Input f16[4]; m = Add(x, f16[4]{0, 0, 0, -inf}); y = Add(m, m)", "f16[4]{1, 2, 40000, 3}", "y" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *notation = g_strconcat (cases[i].graph, "; Output(y)", NULL);
    g_test_message ("%s", notation);
    g_autoptr (PlProfile) profile = measure (notation, cases[i].x);
    g_assert_cmpint (pl_profile_total (profile).non_finite, >, 0);
    g_assert_cmpstr (profile->first_non_finite.node, ==, cases[i].node);
  }
}

static void
test_groups (void)
{
  g_autoptr (PlModel) model =
      pl_model_read (test_source ("data/samples/precision/cnn.onnx"), PL_READ_MAPPED, NULL, NULL);
  pl_infer (model);
  g_autoptr (PlProfile) profile = pl_profile_new (model);
  g_assert_true (pl_profile_measure (profile, model, NULL, 0, 2, NULL, NULL));
  g_autoptr (GArray) ops = pl_profile_group (profile, PL_BY_OP, 0), blocks = pl_profile_group (profile, PL_BY_SCOPE, 2),
                     scopes = pl_profile_group (profile, PL_BY_SCOPE, 0);

  g_assert_cmpuint (row_named (ops, "Conv")->n_nodes, ==, 5);
  g_assert_cmpfloat (row_named (ops, "Conv")->multiply_adds, ==, 16 * 16 * 16 * 9 * (3 + 4 * 16));
  g_assert_cmpuint (row_named (blocks, "blocks/blocks.1")->n_nodes, ==, 2);
  g_assert_cmpuint (row_named (scopes, "blocks/blocks.1/blocks.1.0")->n_nodes, ==, 1);
  pl_profile_sort (blocks, PL_METRIC_MULTIPLY_ADDS);
  g_assert_cmpstr (g_array_index (blocks, PlProfileRow, 0).name, ==, "blocks/blocks.1");
}

static void
test_samples (void)
{
  g_autoptr (PlModel) model = test_model ("x = Input f32[n]; y = Sqrt(x); Output(y)");
  g_autoptr (PlGiven) given = pl_given_new ();
  g_autoptr (PlProfile) profile = pl_profile_new (model);

  test_tensor_file ("a.npy", "f32[1]{9}");
  test_tensor_file ("b.npy", "f32[3]{4, -1, 1}");
  g_assert_true (pl_given_read_folder (given, model, test_scratch (""), NULL));
  g_assert_true (pl_profile_measure (profile, model, given, 0, 1, NULL, NULL));

  const PlProfileRow *row = row_named (profile->rows, "y");
  g_assert_cmpfloat (row->bytes, ==, 8);
  g_assert_true (row->min == 1 && row->max == 3 && row->non_finite == 1);
  assert_contains (profile->first_non_finite.sample, "b");
}

static void
test_command (void)
{
  const char *half = test_source ("data/samples/precision/mlp_f16.onnx");
  TestRun run = test_cli ("profile", half, "--top", "3", NULL);

  g_assert_cmpint (run.status, ==, 0);
  assert_contains (run.out, "times are those of Passlens's own kernels");
  assert_contains (run.out, "node      /model/layers.3/mlp/down_proj/MatMul (MatMul)");

  g_autoptr (cJSON) json = cJSON_Parse (
      test_cli ("profile", half, "--by", "op", "--sort", "multiply-adds", "--top", "1", "--json", NULL).out);
  const cJSON *rows = pl_json_get (json, "nodes");
  g_assert_cmpint (cJSON_GetArraySize (rows), ==, 1);
  g_assert_cmpstr (pl_json_get (rows->child, "op")->valuestring, ==, "MatMul");
  g_assert_cmpint (pl_json_get (rows->child, "multiply_adds")->valueint, ==, 3 * 2 * 7 * 32 * 64);

  run = test_cli ("profile", half, "--by", "layer", NULL);
  g_assert_cmpint (run.status, ==, 2);
  assert_contains (run.err, "--by takes node, scope or op, not layer");
}

static void
test_amounts (void)
{
  g_assert_cmpstr (pl_amount_text (999700, PL_UNIT_COUNT).text, ==, "1M");
  g_assert_cmpstr (pl_amount_text (-65504, PL_UNIT_NUMBER).text, ==, "-65504");
  g_assert_cmpstr (pl_amount_text (NAN, PL_UNIT_BYTES).text, ==, "-");
  g_assert_cmpstr (pl_amount_text (1e-3, PL_UNIT_NOISE).text, ==, "30.0 dB");
  if (test_use_decimal_comma ())
    g_assert_cmpstr (pl_amount_text (0.0125, PL_UNIT_MILLISECONDS).text, ==, "12.5 µs");
}

static void
test_nested_scopes (void)
{
  g_autoptr (PlModel) model =
      pl_model_read (test_source ("data/samples/precision/cnn.onnx"), PL_READ_MAPPED, NULL, NULL);
  pl_infer (model);
  g_autoptr (PlProfile) profile = pl_profile_new (model);
  g_assert_true (pl_profile_measure (profile, model, NULL, 0, 1, NULL, NULL));
  g_autoptr (GArray) scopes = pl_profile_group (profile, PL_BY_NESTED_SCOPE, 0);

  g_assert_cmpfloat (row_named (scopes, "blocks")->multiply_adds, ==, 16 * 16 * 16 * 9 * (3 + 4 * 16));
  g_assert_cmpfloat (row_named (scopes, "blocks/blocks.0")->multiply_adds, ==, 16 * 16 * 16 * 9 * 3);
  g_assert_cmpstr (
      pl_profile_find_most (profile, PL_METRIC_MULTIPLY_ADDS, row_named (scopes, "blocks/blocks.2"), PL_BY_NESTED_SCOPE)
          ->name,
      ==, "/blocks/blocks.2/blocks.2.0/Conv");
}

/* A mask's infinities are not tinted, and one accident shows beside many. */
static void
test_non_finite_tint (void)
{
  const char *path = test_file ("masked.graph", "x = Input f32[2]; m = Add(x, f32[2]{0, -inf}); p = Softmax(m)\n"
                                                "l = Reciprocal(p); wide = Tile(l, i64[1]{1000}); Output(wide)");
  g_autofree char *text = NULL;

  g_assert_cmpint (test_cli ("draw", path, "-o", test_scratch ("tint.json"), "--colour", "non-finite", NULL).status, ==,
                   0);
  g_assert_true (g_file_get_contents (test_scratch ("tint.json"), &text, NULL, NULL));
  assert_contains (text, "\"title\": \"Add\", \"amount\": 0,");
  assert_contains (text, "\"title\": \"Reciprocal\", \"amount\": 1, \"label\": \"1\", \"colour\": \"#f9a857\"");
  assert_contains (text, "first at l");
}

static void
test_repeats_tint (void)
{
  const char *out = test_scratch ("tint.svg");
  g_autofree char *text = NULL;

  g_assert_cmpint (test_cli ("draw", test_source ("data/samples/bert.onnx"), "-o", out, "--fold-repeats", "--colour",
                             "multiply-adds", NULL)
                       .status,
                   ==, 0);
  g_assert_true (g_file_get_contents (out, &text, NULL, NULL));
  assert_contains (text, "121k each");
  assert_contains (text, ">60.5k<");
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/profile/counts", test_counts);
  g_test_add_func ("/profile/peak", test_peak);
  g_test_add_func ("/profile/bodies", test_bodies);
  g_test_add_func ("/profile/no-kernel", test_no_kernel);
  g_test_add_func ("/profile/first-non-finite", test_first_non_finite);
  g_test_add_func ("/profile/groups", test_groups);
  g_test_add_func ("/profile/samples", test_samples);
  g_test_add_func ("/profile/command", test_command);
  g_test_add_func ("/profile/amounts", test_amounts);
  g_test_add_func ("/profile/nested-scopes", test_nested_scopes);
  g_test_add_func ("/profile/non-finite-tint", test_non_finite_tint);
  g_test_add_func ("/profile/repeats-tint", test_repeats_tint);
  return g_test_run ();
}
