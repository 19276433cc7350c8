/* Threads, the loading of OpenBLAS, costs, and what differs between running and folding. */
#include "core/eval/cost.h"
#include "kernels/parallel.h"
#include "tests/kernels/harness.h"

#include <gmodule.h>
#include <sys/resource.h>

#include "kernels/nn/config.h"

enum { SIDE = 40, CALLERS = 4 };

static void
count_visits (gsize begin, gsize end, gpointer data)
{
  g_assert_true (begin % 3 == 0 && end == MIN (begin + 3, SIDE));
  for (gsize i = begin; i < end; i++)
    ((int *) data)[i]++;
}

static void
visit_rows (gsize begin, gsize end, gpointer data)
{
  for (gsize i = begin; i < end; i++)
    pl_parallel_for (SIDE, 3, count_visits, (int *) data + i * SIDE);
}

static gpointer
loop_often (gpointer unused)
{
  int visits[SIDE * SIDE] = { 0 }, rounds = 300;

  for (int round = 0; round < rounds; round++) {
    pl_parallel_for (SIDE, 1 + round % 7, visit_rows, visits);
    /* Long enough for the workers to fall asleep. */
    if (round % 100 == 0)
      g_usleep (2000);
  }
  for (int i = 0; i < SIDE * SIDE; i++)
    g_assert_cmpint (visits[i], ==, rounds);
  return NULL;
}

static void
test_nested_loops (void)
{
  GThread *callers[CALLERS];

  loop_often (NULL);
  for (int i = 0; i < CALLERS; i++)
    callers[i] = g_thread_new (NULL, loop_often, NULL);
  for (int i = 0; i < CALLERS; i++)
    g_thread_join (callers[i]);
}

/* Runs a case's one node as folding does. */
static PlTensor *
evaluate (const char *graph, GError **error)
{
  g_autoptr (PlModel) model = test_case_model (&(TestCase){ graph });
  const PlNode *node = test_node (model, "result");
  const PlTensor *inputs[3];
  PlTensor *result;

  for (guint i = 0; i < G_N_ELEMENTS (inputs); i++)
    inputs[i] = pl_value_constant (pl_node_input (node, i));
  pl_node_evaluate (node, inputs, &result, NULL, NULL, error);
  return result;
}

static gpointer
convolve (gpointer error)
{
  return evaluate ("Conv(f32[1,32,30,30], f32[48,32,3,3])", error);
}

static void
test_same_bits (void)
{
  GThread *callers[CALLERS];

  for (int i = 0; i < CALLERS; i++)
    callers[i] = g_thread_new (NULL, convolve, NULL);

  g_autoptr (PlTensor) first = convolve (NULL);
  for (int i = 0; i < CALLERS; i++) {
    g_autoptr (PlTensor) other = g_thread_join (callers[i]);
    g_assert_true (pl_tensor_equal (first, other));
  }
}

static gboolean
has_openblas (void)
{
  g_autofree char *maps = NULL;
  g_assert_true (g_file_get_contents ("/proc/self/maps", &maps, NULL, NULL));
  return strstr (maps, "libopenblas") != NULL;
}

/* Whether the test is to go on: it has a process of its own, in which nothing is loaded yet. */
static gboolean
is_fresh_process (void)
{
  if (g_test_subprocess ())
    return TRUE;
  g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
  g_test_trap_assert_passed ();
  return FALSE;
}

static void
test_late_loading (void)
{
  if (!is_fresh_process ())
    return;

  g_auto (GStrv) before = g_get_environ ();
  g_autoptr (PlTensor) small = evaluate ("MatMul(f32[8,64], f32[64,64])", NULL);
  g_autoptr (PlTensor) row = evaluate ("Gemm(f32[1,768], f32[768,768])", NULL);
  g_assert_true (small != NULL && row != NULL && !has_openblas ());

  g_autoptr (PlTensor) large = convolve (NULL);
  g_auto (GStrv) after = g_get_environ ();
  g_assert_true (large != NULL && has_openblas ());
  g_assert_cmpstrv (before, after);
}

#ifdef __x86_64__
static void
test_chosen_core (void)
{
  const char *(*core_name) (void);

  if (!is_fresh_process ())
    return;
  g_setenv ("OPENBLAS_CORETYPE", "Nehalem", TRUE);
  pl_tensor_unref (convolve (NULL));
  g_assert_true (g_module_symbol (g_module_open (PL_OPENBLAS_SONAME, G_MODULE_BIND_LAZY), "openblas_get_corename",
                                  (gpointer *) &core_name));
  g_assert_cmpint (g_ascii_strcasecmp (core_name (), "Nehalem"), ==, 0);
}
#endif

/* A sanitiser needs more address space than that. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
static void
test_no_room (void)
{
  g_autoptr (GError) error = NULL;

  if (!is_fresh_process ())
    return;
  g_assert_no_errno (setrlimit (RLIMIT_AS, &(struct rlimit){ 128 << 20, 128 << 20 }));
  g_assert_null (convolve (&error));
  g_assert_error (error, PL_ERROR, PL_ERROR_UNSUPPORTED);
  assert_contains (error->message, "OpenBLAS");
}
#endif

static void
test_disputes (void)
{
  static const TestCase cases[] = {
    { "Resize(f32[4]{0, 7, 14, 21}, _, f32[1]{0.6}) mode=\"linear\" coordinate_transformation_mode=\"align_corners\"",
      "f32[2]{0, 15}" },
    { "Resize(i32[2]{0, 5}, _, f32[1]{2.0}) mode=\"linear\"", "i32[4]{0, 1, 4, 5}" },
    { "MaxUnpool(f32[1,1,1]{5}, i64[1,1,1]{1}, {1, 1, 3}) kernel_shape=[2]", "f32[1,1,3]{0, 5, 0}" },
    { "MaxPool(f32[1,1,3]{1, 2, 3}) kernel_shape=[1] strides=[3] auto_pad=\"SAME_UPPER\"", "f32[1,1,1]{1}" },
    { "ConvTranspose(f32[1,1,1]{3}, f32[1,1,1]{1}) strides=[2] auto_pad=\"SAME_UPPER\"", "f32[1,1,2]{3, 0}" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;
    test_case_check (&cases[i]);
    g_assert_null (evaluate (cases[i].graph, &error));
    g_assert_error (error, PL_ERROR, PL_ERROR_DECLINED);
  }
}

static void
test_costs (void)
{
  static const TestCase cases[] = {
    { "x = Input f32[n,2,3]; MatMul(x, f32[3,5])", "30*n" },
    { "x = Input f32[3,n]; Gemm(x, f32[5,3]) transA=1 transB=1", "15*n" },
    { "x = Input f32[n,2,3]; Einsum(x, f32[3,5]) equation=\"bij,jk->bik\"", "30*n" },
    { "x = Input f32[n,4,7]; Conv(x, f32[6,2,3]) group=2", "180*n" },
    { "x = Input f32[n,4,7]; ConvTranspose(x, f32[4,2,3])", "168*n" },
    { "x = Input f32[n,1,3]; LSTM(x, f32[1,8,3], f32[1,8,2])", "40*n" },
    { "opset 23; q = Input f32[n,2,3,4]; Attention(q, q, q)", "144*n" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (PlModel) model = test_case_model (&cases[i]);
    g_autoptr (GString) cost = g_string_new (NULL);
    gboolean complete = TRUE;

    pl_dim_print (pl_graph_cost (model->graph, &complete), cost);
    g_assert_cmpstr (cost->str, ==, cases[i].expected);
    g_assert_true (complete);
  }
}

static void
test_shared_batch (void)
{
  g_autoptr (PlModel) model = test_model ("x = example.Source(); y, h = GRU(x, f32[1,3,1], f32[1,3,1]); Output(h)");
  const PlNode *node = test_node (model, "y");

  g_assert_true (pl_dim_equal (node->outputs[0]->facts.type.dims[2], node->outputs[1]->facts.type.dims[1]));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/threads/nested-loops", test_nested_loops);
  g_test_add_func ("/threads/same-bits", test_same_bits);
  g_test_add_func ("/openblas/late-loading", test_late_loading);
#ifdef __x86_64__
  g_test_add_func ("/openblas/chosen-core", test_chosen_core);
#endif
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  g_test_add_func ("/openblas/no-room", test_no_room);
#endif
  g_test_add_func ("/disputes", test_disputes);
  g_test_add_func ("/costs", test_costs);
  g_test_add_func ("/shared-batch", test_shared_batch);
  return g_test_run ();
}
