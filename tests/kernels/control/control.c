#include "tests/kernels/harness.h"

#define SUM_BODY                                                                                                       \
  "body=<i = Input i64[]; c = Input bool[]; s = Input i64[]; t = Add(s, i); Output(c); Output(t); u = Output(t)>"
#define SCAN_BODY "body=<s = Input f32[?]; e = Input f32[?]; t = Add(s, e); Output(t); u = Output(t)>"

static const TestCase branches[] = {
  { "If(bool[]{1}) then_branch=<Output(1.0)> else_branch=<Output(2.0)>", "f32[]{1}" },
  { "If(bool[1]{0}) then_branch=<Output(1.0)> else_branch=<Output(2.0)>", "f32[]{2}" },
  { "If(bool[2]{0}) then_branch=<Output(1.0)> else_branch=<Output(2.0)>", "invalid: must have one" },
  { "If(bool[]{1}) then_branch=<Output(1.0); b = Output(1.0)> else_branch=<Output(2.0)>", "invalid: then_branch" },
  { "x = Input f32[n,3]; p = Input bool[]; If(p) then_branch=<t = Neg(x); Output(t)> else_branch=<Output(x)>",
    "f32[n,3]" },
  { "x = Input f32[n,3]; y = Input f32[m,3]; p = Input bool[]; If(p) then_branch=<Output(x)> else_branch=<Output(y)>",
    "f32[?,3]" },
  { "x = Input f32[n,3]; y = Input f32[3]; p = Input bool[]; If(p) then_branch=<Output(x)> else_branch=<Output(y)>",
    "f32[...]" },
  { "x = Input f32[n,3]; y = Input f32[3]; If(bool[]{0}) then_branch=<Output(x)> else_branch=<Output(y)>", "f32[3]" },
  { "x = Input f32[n]; p = Input bool[]; a, b = Switch(x, p)", "f32[n]; f32[n]" },
};

static const TestCase loops[] = {
  { "a, b = Loop(4, _, 10) " SUM_BODY, "i64[]{16}; i64[4]{10, 11, 13, 16}" },
  { "a, b = Loop(4, bool[]{0}, 10) " SUM_BODY, "i64[]{10}; i64[0]" },
  { "Loop(_, bool[]{1}, 1) body=<i = Input i64[]; c = Input bool[]; s = Input i64[]; t = Add(s, s); d = Less(t, 100); "
    "Output(d); Output(t)>",
    "i64[]{128}" },
  { "Loop(2, _, {1}) body=<i = Input i64[]; c = Input bool[]; s = Input i64[?]; t = Concat(s, s) axis=0; Output(c); "
    "Output(t)>",
    "i64[4]{1}" },
  { "a, b = Loop(2, _, {1}) body=<i = Input i64[]; c = Input bool[]; s = Input i64[?]; t = Concat(s, s) axis=0; "
    "Output(c); Output(t); u = Output(t)>",
    "invalid: changes shape" },
  { "x = Input i64[]; a, b = Loop(4, _, x) " SUM_BODY, "i64[]; i64[4]" },
  { "x = Input i64[]; p = Input bool[]; a, b = Loop(4, p, x) " SUM_BODY, "i64[]; i64[...]" },
  /* A carried shape is believed only as far as the body keeps it, also where a change takes two turns to show. */
  { "x = Input f32[n,3]; Loop(2, _, x) body=<i = Input i64[]; c = Input bool[]; s = Input f32[1,3]; t = Concat(s, x) "
    "axis=0; Output(c); Output(t)>",
    "f32[?,3]" },
  { "x = Input f32[2]; a, b = Loop(3, _, x, x) body=<i = Input i64[]; c = Input bool[]; s = Input f32[2]; r = Input "
    "f32[2]; t = Concat(r, x) axis=0; Output(c); Output(r); Output(t)>",
    "f32[?]; f32[?]" },
};

static const TestCase scans[] = {
  { "a, b = Scan(f32[2]{0}, f32[3,2]{1, 2, 3, 4, 5, 6}) num_scan_inputs=1 " SCAN_BODY,
    "f32[2]{9, 12}; f32[3,2]{1, 2, 4, 6, 9, 12}" },
  { "a, b = Scan(f32[2]{0}, f32[2,3]{1, 3, 5, 2, 4, 6}) num_scan_inputs=1 scan_input_axes=[-1] "
    "scan_output_axes=[1] " SCAN_BODY,
    "f32[2]{9, 12}; f32[2,3]{1, 4, 9, 2, 6, 12}" },
  { "a, b = Scan(f32[1]{0}, f32[3,1]{1, 2, 3}) num_scan_inputs=1 scan_input_directions=[1] "
    "scan_output_directions=[1] " SCAN_BODY,
    "f32[1]{6}; f32[3,1]{6, 5, 3}" },
  { "a, b = Scan(f32[1]{0}, f32[3,1]{1}) num_scan_inputs=1 scan_input_axes=[2] " SCAN_BODY, "invalid: no axis 2" },
  { "a, b = Scan(f32[1]{0}, f32[3,1]{1}) num_scan_inputs=3 " SCAN_BODY, "invalid: num_scan_inputs" },
  { "x = Input f32[n,2]; a, b = Scan(f32[2]{0}, x) num_scan_inputs=1 " SCAN_BODY, "f32[2]; f32[n,2]" },
};

/* The model of `notation`, with that of `body` as its function local.F. */
static PlModel *
with_function (const char *notation, const char *body)
{
  PlModel *model = pl_notation_parse (notation, NULL);
  g_autoptr (PlModel) source = pl_notation_parse (body, NULL);
  g_autoptr (PlCopier) copier = pl_copier_new (model, NULL, NULL);
  PlFunction function = { g_intern_string ("local"), g_intern_string ("F"), pl_model_add_graph (model, "F") };

  pl_copier_graph (copier, function.body, source->graph);
  g_array_append_val (model->functions, function);
  pl_infer (model);
  return model;
}

static void
test_function (void)
{
  g_autoptr (PlModel) model =
      with_function ("x = Input f32[n]; a = local.F(x); b = local.F(a, 3.0); Output(b)",
                     "v = Input f32[?]; top = Input f32[]; w = Add(v, v); r = Clip(w, _, top); Output(r)");
  g_autoptr (PlTensor) x = test_tensor ("f32[2]{0.5, 2}"), expected = test_tensor ("f32[2]{2, 3}");
  g_autoptr (GPtrArray) outputs = pl_model_run (model, (const PlTensor *[]){ x }, NULL, NULL);
  g_autofree char *type = pl_type_to_string (&test_node (model, "b")->outputs[0]->facts.type);

  g_assert_cmpstr (type, ==, "f32[n]");
  g_assert_true (pl_tensor_equal (outputs->pdata[0], expected));
}

static void
test_endless_recursion (void)
{
  g_autoptr (PlModel) model =
      with_function ("a = local.F(1.0); Output(a)", "v = Input f32[]; w = local.F(v); r = local.F(w); Output(r)");
  g_autoptr (GError) error = NULL;

  g_assert_null (pl_model_run (model, NULL, NULL, &error));
  g_assert_error (error, PL_ERROR, PL_ERROR_UNSUPPORTED);
  assert_contains (error->message, "nest more than");
}

/* Each level would double the work if it searched for stable shapes. */
static void
test_deeply_nested_loops (void)
{
  enum { DEPTH = 40 };
  g_autoptr (GString) text = g_string_new ("s0 = Input f32[2]; ");

  for (int i = 0; i < DEPTH; i++)
    g_string_append_printf (
        text, "r%d = Loop(1, _, f32[1]{1}) body=<i%d = Input i64[]; c%d = Input bool[]; s%d = Input f32[?]; ", i, i, i,
        i + 1);
  g_string_append_printf (text, "r%d = Neg(s0); ", DEPTH);
  for (int i = DEPTH - 1; i >= 0; i--)
    g_string_append_printf (text, "Output(c%d); Output(r%d)>; ", i, i + 1);
  g_string_append (text, "Output(r0)");

  g_autoptr (PlModel) model = test_model (text->str);
  g_autoptr (PlTensor) x = test_tensor ("f32[2]{1, 2}"), expected = test_tensor ("f32[2]{-1, -2}");
  g_autoptr (GPtrArray) outputs = pl_model_run (model, (const PlTensor *[]){ x }, NULL, NULL);
  g_assert_true (pl_tensor_equal (outputs->pdata[0], expected));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  test_add_cases ("/control/branches", branches);
  test_add_cases ("/control/loops", loops);
  test_add_cases ("/control/scans", scans);
  g_test_add_func ("/control/function", test_function);
  g_test_add_func ("/control/endless-recursion", test_endless_recursion);
  g_test_add_func ("/control/deeply-nested-loops", test_deeply_nested_loops);
  return g_test_run ();
}
