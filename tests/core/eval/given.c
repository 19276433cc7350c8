/* The user's own inputs: archives and folders. NumPy wrote the archives. */
#include "tests/support/support.h"

#define SUM "a = Input f32[n]; b = Input f32[n]; y = Add(a, b); Output(y)"

static const char *
archive (const char *name)
{
  g_autofree char *path = g_strdup_printf ("tests/fuzz/cases/npz/%s.npz", name);
  return test_source (path);
}

static void
assert_run (const char *notation, const char *option, const char *argument, int status, const char *text)
{
  TestRun done = test_cli ("run", test_model_file ("m.onnx", notation), option, argument, NULL);
  assert_contains (status == 0 ? done.out : done.err, text);
  g_assert_cmpint (done.status, ==, status);
}

static void
test_archives (void)
{
  assert_run (SUM, "--input", archive ("stored"), 0, "[11, 22]");
  assert_run (SUM, "--input", archive ("compressed"), 0, "[22, 44]");
  assert_run ("p = Input f32[2]; q = Input f32[2]; y = Sub(p, q); Output(y)", "--input", archive ("unnamed"), 0,
              "[-9, -18]");
  assert_run (SUM, "--input", archive ("refused-text"), 0, "[11, 22]");

  g_autofree char *one = g_strconcat ("b=", archive ("stored"), NULL);
  assert_run ("b = Input f32[2]; Output(b)", "--input", one, 0, "[10, 20]");
}

static void
test_refusals (void)
{
  assert_run (SUM, "--input", archive ("refused-checksum"), 2, "the array b: it is damaged");
  assert_run (SUM, "--input", archive ("refused-cut-short"), 2, "cut short");
  assert_run (SUM, "--input", test_scratch ("absent.npz"), 2, "No such file");
  assert_run ("a = Input f32[2]; c = Input f32[2]; y = Add(a, c); Output(y)", "--input", archive ("stored"), 2,
              "no input named b");
  assert_run ("a = Input f32[2]; c = Input f32[1]{1}; y = Add(a, c); Output(y)", "--input", archive ("stored"), 2,
              "no input named b");
  assert_run ("a = Input i64[2]; Output(a)", "--input", archive ("stored"), 2, "must be i64[2]");
  assert_run (SUM, "--input-dir", test_scratch (""), 2, "holds no inputs");
  test_tensor_file ("in/first/aa.npy", "f32[1]{1}");
  assert_run (SUM, "--input-dir", test_scratch ("in"), 2, "no input named aa");
}

static void
test_types_that_numpy_lacks (void)
{
  assert_run ("a = Input bf16[2]; Output(a)", "--input", test_tensor_file ("a.npy", "f32[2]{1.5, 257}"), 0,
              "[1.5, 256]");
  assert_run ("a = Input i4[3]; Output(a)", "--input", test_tensor_file ("a.npy", "i64[3]{-8, 0, 7}"), 0, "[-8, 0, 7]");
  assert_run ("a = Input i4[1]; Output(a)", "--input", test_tensor_file ("a.npy", "i64[1]{8}"), 2, "must be i4[1]");
}

static void
test_folders (void)
{
  const char *sum = test_model_file ("sum.onnx", SUM);

  for (int i = 1; i <= 12; i++) {
    g_autofree char *name = g_strdup_printf ("in/s%d/a.npy", i), *tensor = g_strdup_printf ("f32[1]{%d}", i);
    test_tensor_file (name, tensor);
  }
  const char *b = test_tensor_file ("b.npy", "f32[1]{100}");
  TestRun done = test_cli ("run", sum, "--input-dir", test_scratch ("in"), "--input", b, "--output-dir",
                           test_scratch ("out"), NULL);
  assert_contains (strstr (done.out, "sample s9\n"), "sample s10\ny  f32[1]  [110]");
  g_autoptr (PlTensor) last = pl_tensor_read (test_scratch ("out/s12/output_0.pb"), NULL);
  g_assert_true (pl_tensor_is_all (last, 112));

  /* Only the last sample tells these two apart. */
  const char *clipped = test_model_file (
      "clipped.onnx", "a = Input f32[n]; b = Input f32[n]; c = Min(a, 11.5); y = Add(c, b); Output(y)");
  done = test_cli ("verify", sum, clipped, "--input-dir", test_scratch ("in"), "--input", b, NULL);
  g_assert_cmpint (done.status, ==, 1);
  assert_contains (done.out, "sample s12");
  done =
      test_cli ("optimize", test_model_file ("idle.onnx", "a = Input f32[n]; i = Identity(a); y = Neg(i); Output(y)"),
                "-o", test_scratch ("o.onnx"), "--input-dir", test_scratch ("in"), NULL);
  assert_contains (done.out, "same");

  test_tensor_file ("in/s1/b.npy", "f32[1]{5}");
  assert_run (SUM, "--input-dir", test_scratch ("in/s1"), 0, "[6]");
  test_tensor_file ("images/cat.npy", "f32[1]{1}");
  test_tensor_file ("images/dog.npy", "f32[1]{2}");
  assert_run ("x = Input f32[1]; Output(x)", "--input-dir", test_scratch ("images"), 0, "sample dog\nx  f32[1]  [2]");
}

static void
test_two_archives (void)
{
  TestRun done = test_cli ("run", test_model_file ("m.onnx", SUM), "--input", archive ("stored"), "--input",
                           archive ("compressed"), "--json", NULL);
  assert_contains (strstr (done.out, "\"samples\""), "\"compressed\"");
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/given/archives", test_archives);
  g_test_add_func ("/given/refusals", test_refusals);
  g_test_add_func ("/given/folders", test_folders);
  g_test_add_func ("/given/two-archives", test_two_archives);
  g_test_add_func ("/given/types-that-numpy-lacks", test_types_that_numpy_lacks);
  return g_test_run ();
}
