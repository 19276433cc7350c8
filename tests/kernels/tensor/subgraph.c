#include "tests/kernels/harness.h"

static const TestCase cases[] = {
  { "Subgraph(f32[2]{1, -2}) body=<x = Input f32[2]; r = Relu(x); y = Add(r, 1.0); Output(y)>", "f32[2]{2, 1}" },
  { "a, b, c = Subgraph(3) body=<x = Input i64[]; y = Mul(x, x); Output(y); Output(x); z = Output(y)>",
    "i64[]{9}; i64[]{3}; i64[]{9}" },
  { "a, b = Subgraph({1, 2}, i64[0,1]) body=<x = Input i64[2]; e = Input i64[0,1]; n = Neg(x); y = Add(n, e); "
    "Output(y); Output(n)>",
    "i64[0,2]; i64[2]{-1, -2}" },
  { "Subgraph(1) body=<x = Input i64[]; unread = Div(x, 0); y = Neg(x); Output(y)>", "i64[]{-1}" },
  { "Subgraph({1, 2}) body=<x = Input i64[2]; s = ReduceSum(x); y = Sub(x, s); Output(y)>", "i64[2]{-2, -1}" },
  { "k = Neg(5); Subgraph(1) body=<x = Input i64[]; y = Add(x, k); Output(y)>", "i64[]{-4}" },
  { "Subgraph(1) body=<x = Input i64[]; y = Div(x, 0); Output(y)>", "declined: zero" },
  { "Subgraph({1, 2}) body=<x = Input i64[2]; y = Add(x, {1, 2, 3}); Output(y)>", "invalid: node y (Add)" },
  { "Subgraph(1, 2) body=<x = Input i64[]; Output(x)>", "invalid: as many inputs" },
  { "p = Input f32[n,1]; q = Input f32[m]; Subgraph(p, q) body=<x = Input f32[...]; w = Input f32[...]; y = Mul(x, w); "
    "Output(y)>",
    "f32[n,m]" },
};

/* Random operators on earlier values, with a few of their results as outputs. */
static char *
draw_body (GRand *random)
{
  static const char *const forms[] = { "Add(v%d, v%d)",     "Sub(v%d, v%d)",      "Mul(v%d, v%d)",
                                       "Div(v%d, v%d)",     "Max(v%d, v%d, 0.5)", "PRelu(v%d, v%d)",
                                       "Pow(v%d, 2.0)",     "Tanh(v%d)",          "Erf(v%d)",
                                       "Clip(v%d, _, 1.0)", "Sum(v%d)",           "Mul(v%d, f32[1,1,1,1]{3})" };
  GString *text = g_string_new ("v0 = Input f32[...]; v1 = Input f32[...]; v2 = Input f32[...]; ");

  for (int i = 3; i < 15; i++) {
    const char *form = forms[g_rand_int_range (random, 0, G_N_ELEMENTS (forms))];
    int first = g_rand_int_range (random, MAX (i - 4, 0), i), second = g_rand_int_range (random, 0, i);
    g_string_append_printf (text, "v%d = ", i);
    g_string_append_printf (text, form, first, second);
    g_string_append (text, "; ");
  }
  g_string_append_printf (text, "a = Output(v14); b = Output(v%d)", g_rand_int_range (random, 0, 15));
  return g_string_free (text, FALSE);
}

static void
test_same_as_unfused (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (PlTensor) x = test_tensor ("f32[9,70,61]"), row = test_tensor ("f32[61]"),
                       column = test_tensor ("f32[70,1]");
  const PlTensor *inputs[] = { x, row, column };

  for (int trial = 0; trial < 100; trial++) {
    g_autofree char *body = draw_body (random);
    g_autofree char *text = g_strdup_printf ("p = Input f32[...]; q = Input f32[...]; r = Input f32[...]; y, z = "
                                             "Subgraph(p, q, r) body=<%s>; Output(y); Output(z)",
                                             body);
    g_autoptr (PlModel) plain = test_model (body), fused = test_model (text);
    g_autoptr (GPtrArray) expected = pl_model_run (plain, inputs, NULL, NULL),
                          found = pl_model_run (fused, inputs, NULL, NULL);
    for (guint i = 0; i < 2; i++)
      g_assert_true (test_tensors_close (found->pdata[i], expected->pdata[i]));
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  test_add_cases ("/subgraph/cases", cases);
  g_test_add_func ("/subgraph/same-as-unfused", test_same_as_unfused);
  return g_test_run ();
}
