#include "tests/support/support.h"

#define ENDLESS_LOOP                                                                                                   \
  "y = Loop(_, _, 0) body=<i = Input i64[]; c = Input bool[]; s = Input i64[]; Output(c); Output(s)>; Output(y)"

static GPtrArray *
run (const char *notation, const char *input, const PlRunSettings *settings, GError **error)
{
  g_autoptr (PlModel) model = test_model (notation);
  g_autoptr (PlTensor) tensor = input != NULL ? test_tensor (input) : NULL;
  g_autoptr (PlExecutor) executor = pl_executor_new (model, settings, error);
  return executor != NULL ? pl_executor_run (executor, (const PlTensor *[]){ tensor, NULL }, NULL, error) : NULL;
}

static void
assert_gives (const char *notation, const char *input, const char *output)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) outputs = run (notation, input, NULL, &error);
  g_autoptr (PlTensor) expected = test_tensor (output);
  g_assert_no_error (error);
  g_assert_true (pl_tensor_equal (outputs->pdata[0], expected));
}

static void
assert_fails (const char *notation, const char *input, const PlRunSettings *settings, PlError code, const char *words)
{
  g_autoptr (GError) error = NULL;
  g_assert_null (run (notation, input, settings, &error));
  g_assert_error (error, PL_ERROR, (int) code);
  assert_contains (error->message, words);
}

static void
test_needed_nodes_only (void)
{
  assert_gives ("x = Input f32[2]; stray = example.Op(x); a = Add(x, b); b = Neg(a); y = Mul(x, x); Output(y)",
                "f32[2]{2, 3}", "f32[2]{4, 9}");
  assert_fails ("x = Input f32[2]; y = example.Op(x); Output(y)", NULL, NULL, PL_ERROR_UNSUPPORTED, "example.Op");
  assert_fails ("x = Input f32[2]; a = Add(x, b); b = Neg(a); Output(b)", NULL, NULL, PL_ERROR_UNSUPPORTED, "cycle");
  assert_fails ("y = If(bool[]{1}) then_branch=<Output(1.0)> else_branch=<v = example.Op(); Output(v)>; Output(y)",
                NULL, NULL, PL_ERROR_UNSUPPORTED, "node v");
}

static void
test_inputs (void)
{
  const char *model = "x = Input f32[n,2]; z = Input f32[]; y = Add(x, z); Output(y)";
  assert_fails (model, NULL, NULL, PL_ERROR_INVALID, "inputs x, z");
  assert_fails (model, "f32[2,3]{1}", NULL, PL_ERROR_INVALID, "must be f32[n,2], and is given as f32[2,3]");
  assert_fails (model, "f64[2,2]{1}", NULL, PL_ERROR_INVALID, "f64[2,2]");
}

static void
test_captures_stay_alive (void)
{
  assert_gives (
      "x = Input f32[1]; r = Neg(x); q = Abs(r); y = Loop(3, _, q) body=<i = Input i64[]; c = Input bool[]; s = Input "
      "f32[1];"
      "t = If(c) then_branch=<u = Add(s, r); Output(u)> else_branch=<Output(s)>; Output(c); Output(t)>; Output(y)",
      "f32[1]{2}", "f32[1]{-4}");
}

static void
test_switch (void)
{
  const char *read = "p = Input bool[]; no, yes = Switch(2.0, p); y = Neg(yes); Output(y)";
  const char *followed =
      "p = Input bool[]; no, yes = Switch(2.0, p); i = Identity(no); y = Const i64[] {5} after(i); Output(y)";

  assert_gives (read, "bool[]{1}", "f32[]{-2}");
  assert_fails (read, "bool[]{0}", NULL, PL_ERROR_DECLINED, "not taken");
  assert_gives (followed, "bool[]{0}", "i64[]{5}");
  assert_fails (followed, "bool[]{1}", NULL, PL_ERROR_DECLINED, "not taken");
}

static void
test_partial (void)
{
  g_autoptr (GPtrArray) outputs =
      run ("x = Input f32[1]; a = example.Op(x); b = Neg(a); c = Neg(x); Output(b); Output(c)", "f32[1]{2}",
           &(PlRunSettings){ .partial = TRUE }, NULL);
  g_assert_null (outputs->pdata[0]);
  g_assert_cmpfloat (pl_tensor_get (outputs->pdata[1], 0), ==, -2);
}

/* A chain holds two tensors at a time, however long it is. */
static void
test_memory_limit (void)
{
  g_autoptr (GString) chain = g_string_new ("v0 = Input f32[1000]\n");
  for (int i = 0; i < 100; i++)
    g_string_append_printf (chain, "v%d = Neg(v%d)\n", i + 1, i);
  g_string_append (chain, "Output(v100)");

  g_autoptr (GPtrArray) outputs = run (chain->str, "f32[1000]{3}", &(PlRunSettings){ .memory_limit = 8000 }, NULL);
  g_assert_true (pl_tensor_is_all (outputs->pdata[0], 3));
  assert_fails (chain->str, "f32[1000]{3}", &(PlRunSettings){ .memory_limit = 7999 }, PL_ERROR_UNSUPPORTED,
                "memory limit");
  assert_fails ("y = Loop(_, _) body=<i = Input i64[]; c = Input bool[]; Output(c); Output(i)>; Output(y)", NULL,
                &(PlRunSettings){ .memory_limit = 100000 }, PL_ERROR_UNSUPPORTED, "memory limit");
}

static void
cancel_in_time (const char *activity, double fraction, gpointer cancellable)
{
  static int calls;
  if (++calls == 100)
    g_cancellable_cancel (cancellable);
}

static void
test_endless_loop (void)
{
  g_autoptr (PlModel) model = test_model (ENDLESS_LOOP);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;

  g_assert_null (pl_model_run (model, NULL, &(PlProgress){ cancellable, cancel_in_time, cancellable }, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  assert_fails (ENDLESS_LOOP, NULL, &(PlRunSettings){ .body_limit = 50 }, PL_ERROR_UNSUPPORTED,
                "limit of 50 iterations");
}

static void
test_command (void)
{
  g_autoptr (PlModel) model = test_model ("x = Input f32[n]; z = Input f32[]; y = Mul(x, z); Output(y)");
  const char *path = test_scratch ("m.onnx"), *folder = test_scratch (".");
  g_autofree char *x = g_strconcat ("x=", test_tensor_file ("x=.npy", "f32[2]{1, 2}"), NULL);

  g_assert_true (pl_model_write (model, path, NULL, NULL));
  test_tensor_file ("input_1.pb", "f32[]{3}");
  TestRun done = test_cli ("run", path, "--input", x, "--input-dir", folder, "--output-dir", test_scratch ("a/b"),
                           "--repeat", "2", "--json", NULL);
  g_assert_cmpint (done.status, ==, 0);
  assert_contains (done.out, "median_ms");
  g_autoptr (PlTensor) y = pl_tensor_read (test_scratch ("a/b/output_0.pb"), NULL),
                       expected = test_tensor ("f32[2]{3, 6}");
  g_assert_true (pl_tensor_equal (y, expected));

  done = test_cli ("run", path, "--input", x, NULL);
  g_assert_cmpint (done.status, ==, 2);
  assert_contains (done.err, "no tensor is given for the input z");
  assert_contains (test_cli ("run", path, "--input", "xx=x.npy", NULL).err, "did you mean x");
  assert_contains (test_cli ("run", path, "--input", x, "--input", x, NULL).err, "given twice");
  assert_contains (test_cli ("run", path, NULL).err, "random, with n=7");
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/executor/needed-nodes-only", test_needed_nodes_only);
  g_test_add_func ("/executor/inputs", test_inputs);
  g_test_add_func ("/executor/captures-stay-alive", test_captures_stay_alive);
  g_test_add_func ("/executor/switch", test_switch);
  g_test_add_func ("/executor/partial", test_partial);
  g_test_add_func ("/executor/memory-limit", test_memory_limit);
  g_test_add_func ("/executor/endless-loop", test_endless_loop);
  g_test_add_func ("/executor/command", test_command);
  return g_test_run ();
}
