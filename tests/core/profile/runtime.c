/* Reading ONNX Runtime's profile, and tracing its kernels to nodes. */
#include "tests/support/support.h"

#define KERNEL(name, op, start, length)                                                                                \
  "{\"cat\": \"Node\", \"tid\": 1, \"name\": \"" name "_kernel_time\", \"ts\": " #start ", \"dur\": " #length          \
  ", \"args\": {\"op_name\": \"" op "\"}},"
#define RUN(start, length)                                                                                             \
  "{\"cat\": \"Session\", \"tid\": 1, \"name\": \"model_run\", \"ts\": " #start ", \"dur\": " #length "},"
#define EVENTS(list) "[" list "{}]"

static const char graph[] =
    "x = Input f32[2,2]; Add = Add(x, x); product = MatMul(Add, x); relu = Relu(product)\n"
    "p = Input bool[]; branch = If(p) then_branch=<inner = Neg(relu); Output(inner)> else_branch=<Output(x)>\n"
    "Output(branch)";

static PlProfile *
read_for (const PlModel *model, const char *path)
{
  PlProfile *profile = pl_profile_new (model);
  g_autoptr (GError) error = NULL;

  pl_profile_read_runtime (profile, model, path, &error);
  g_assert_no_error (error);
  return profile;
}

/* "a=1 b=2", in microseconds. */
static char *
list_times (PlProfile *profile)
{
  g_autoptr (GArray) rows = pl_profile_group (profile, PL_BY_NODE, 0);
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < rows->len; i++) {
    const PlProfileRow *row = &g_array_index (rows, PlProfileRow, i);
    g_string_append_printf (text, "%s%s%s=%.0f", i > 0 ? " " : "", row->node_id == PL_PROFILE_NONE ? "+" : "",
                            row->name, 1000 * row->ms);
  }
  return g_string_free (text, FALSE);
}

static void
test_times (void)
{
  static const struct {
    const char *events, *times;
  } cases[] = {
    { EVENTS (KERNEL ("relu", "Relu", 1, 5) RUN (0, 10)), "relu=5" },
    /* The first run warms up, and the last never ended. */
    { EVENTS (KERNEL ("relu", "Relu", 1, 90) RUN (0, 99) KERNEL ("relu", "Relu", 101, 2) RUN (100, 9)
                  KERNEL ("relu", "Relu", 201, 4) RUN (200, 9) KERNEL ("relu", "Relu", 301, 50)),
      "relu=3" },
    { EVENTS (KERNEL ("inner", "Neg", 3, 4) KERNEL ("branch", "If", 1, 9)), "inner=4 branch=5" },
    { EVENTS (KERNEL ("product/MatMulScaleFusion/", "FusedMatMul", 1, 7) KERNEL ("relu_token_3", "Relu", 9, 1)),
      "product=7 relu=1" },
    { EVENTS (KERNEL ("fused product", "FusedMatMul", 1, 7)), "product=7" },
    { EVENTS (KERNEL ("relu", "Relu", 1, 1) KERNEL ("Add_7", "Add", 3, 2) KERNEL ("Add_token_2", "Add", 6, 3)),
      "relu=1 +Add_7=2 +Add_token_2=3" },
  };
  g_autoptr (PlModel) model = test_model (graph);

  PL_FOR_EACH_NODE (node, model->graph)
    node->unnamed = false;
  test_node (model, "inner")->unnamed = false;
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (PlProfile) profile = read_for (model, test_file ("profile.json", cases[i].events));
    g_autofree char *times = list_times (profile);
    g_assert_cmpstr (times, ==, cases[i].times);
  }
}

static void
test_unnamed (void)
{
  g_autoptr (PlModel) model = test_model ("x = Input f32[2]; a = Mul(x, 2.0); b = Mul(a, a); Output(b)");

  test_node (model, "a")->unnamed = test_node (model, "b")->unnamed = true;
  g_autoptr (PlProfile) profile = read_for (model, test_file ("profile.json", EVENTS (KERNEL ("Mul_1", "Mul", 1, 5))));
  g_autofree char *times = list_times (profile);
  g_assert_cmpstr (times, ==, "b=5");
}

/* ONNX Runtime 1.24 wrote the file, at its highest level of optimisation and over three runs. */
static void
test_real (void)
{
  TestRun run = test_cli ("profile", test_source ("data/samples/precision/cnn.onnx"), "--runtime-profile",
                          test_source ("tests/fuzz/cases/profile/cnn.json"), NULL);

  g_assert_cmpint (run.status, ==, 0);
  g_assert_true (g_regex_match_simple ("38 µs .* Conv +/blocks/blocks.2/blocks.2.0/Conv\n", run.out, 0, 0));
  g_assert_true (g_regex_match_simple ("\n +- +- .* Relu +/blocks/blocks.2/blocks.2.1/Relu\n", run.out, 0, 0));
  assert_contains (run.out, "ReorderOutput (added by ONNX Runtime)");
  assert_contains (run.out, "Times are ONNX Runtime's, the mean of 2 runs");
}

static void
test_bad_files (void)
{
  static const char *const cases[][2] = {
    { "", "end_profiling()" },
    { "[" KERNEL ("relu", "Relu", 1, 5), "ends before its brackets are closed" },
    { "{\"format\": \"passlens-graph\"}", "not a profile" },
    { EVENTS (RUN (0, 10)), "no event is the time of a node" },
    { EVENTS (KERNEL ("relu", "Relu", 1, -5)), "\"dur\"" },
    { EVENTS (KERNEL ("relu", "Relu", NaN, 5)), "\"ts\"" },
    { EVENTS (KERNEL ("conv", "Conv", 1, 5)), "another model" },
  };
  g_autoptr (PlModel) model = test_model (graph);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    const char *path = test_file ("bad.json", cases[i][0]);
    g_autoptr (PlProfile) profile = pl_profile_new (model);
    g_autoptr (GError) error = NULL;
    g_assert_false (pl_profile_read_runtime (profile, model, path, &error));
    g_assert_error (error, PL_ERROR, PL_ERROR_INVALID);
    g_assert_true (g_str_has_prefix (error->message, path));
    assert_contains (error->message, cases[i][1]);
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/runtime-profile/times", test_times);
  g_test_add_func ("/runtime-profile/unnamed", test_unnamed);
  g_test_add_func ("/runtime-profile/real", test_real);
  g_test_add_func ("/runtime-profile/bad-files", test_bad_files);
  return g_test_run ();
}
