/* Random blocks, many of which only look like heads, groups or causal masks. The numbers must stay either way. */
#include "tests/support/sessions.h"

#include <string.h>

enum { N_BLOCKS = 60 };

static const char *
pick (GRand *random, const char *const *choices)
{
  return choices[g_rand_int_range (random, 0, (int) g_strv_length ((char **) choices))];
}

#define PICK(random, ...) pick ((random), (const char *const[]){ __VA_ARGS__, NULL })

/* All sizes are 4, so a wrong order of the axes still fits. */
static void
add_operand (GString *graph, GRand *random, const char *name, gboolean is_grouped)
{
  const char *perm = PICK (random, "0,2,1,3", "0,2,1,3", "0,2,1,3", "0,2,1,3", "0,1,2,3", "0,2,3,1", "0,3,1,2");

  g_string_append_printf (graph, "%s0 = MatMul(x, f32[16,16]); %s1 = Reshape(%s0, {0, 4, 4, 4}); ", name, name, name);
  g_string_append_printf (graph, "%s%s = Transpose(%s1) perm=[%s]; ", name, is_grouped ? "2" : "", name, perm);
  if (!is_grouped)
    return;
  g_string_append_printf (graph, "%s3 = Slice(%s2, {%s}, {1}); ", name, name, PICK (random, "0}, {2", "2}, {4"));
  g_string_append_printf (graph, "%s4 = Unsqueeze(%s3, {%s}); ", name, name, PICK (random, "2", "2", "2", "1"));
  g_string_append_printf (graph, "%s5 = Expand(%s4, {2, 2, 1, 1}); %s = Reshape(%s5, {0, 4, 4, 4}); ", name, name, name,
                          name);
}

static char *
random_block (GRand *random)
{
  GString *graph = g_string_new ("x0 = Input f32[b,4,16]; x = Mul(x0, 0.1); ");
  gboolean is_grouped = g_rand_boolean (random);

  add_operand (graph, random, "q", FALSE);
  add_operand (graph, random, "k", is_grouped);
  add_operand (graph, random, "v", is_grouped);
  g_string_append (graph, "t = Transpose(k) perm=[0,1,3,2]; z = MatMul(q, t); j = Range(0, 4, 1); ");
  g_string_append_printf (graph, "i0 = Unsqueeze(j, {1}); i = Add(i0, %s); ", PICK (random, "0", "0", "1", "-1"));
  g_string_append_printf (
      graph, "c = %s; ",
      PICK (random, "LessOrEqual(j, i)", "GreaterOrEqual(i, j)", "Less(j, i)", "Greater(j, i)", "Input bool[b,1,1,4]"));
  g_string_append_printf (
      graph, "a = %s; p = Softmax(a); o = MatMul(p, v); ",
      PICK (random, "Where(c, z, -3e38)", "Where(c, -1e9, z)", "Div(z, 2.0)", "Add(z, f32[4,1,4])"));
  g_string_append_printf (graph, "u = Transpose(o) perm=[%s]; y = Reshape(u, {0, 4, 16}); Output(y)",
                          PICK (random, "0,2,1,3", "0,2,1,3", "0,2,3,1"));
  return g_string_free (graph, FALSE);
}

static void
test_random_blocks (gconstpointer options)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (int i = 0; i < N_BLOCKS; i++) {
    g_autofree char *graph = random_block (random);
    g_test_message ("%s", graph);
    g_autoptr (PlSession) session = test_session (graph, options);
    g_assert_nonnull (strstr (test_ops (session), "Attention"));
    assert_same_numbers (session);
  }
}

/* The Softmax reads infinities, the guard never acts, and a Squeeze lies between its test and its Where. */
static void
test_guard_verifies (void)
{
  const char *path = test_file (
      "guard.graph",
      "q = Input f32[b,2,s,4]; m = Input f32[b,1,s,s]; sizes = Shape(q); count = Gather(sizes, 2); "
      "j = Range(0, count, 1); i = Unsqueeze(j, {1}); c = LessOrEqual(j, i); bias = Where(c, m, f32[]{-inf}); "
      "t = Transpose(q) perm=[0,1,3,2]; z = MatMul(q, t); a = Add(z, bias); p = Softmax(a); bad = IsNaN(p); "
      "w = Where(bad, 0.0, p); y = MatMul(w, q); Output(y)");
  const char *out = test_scratch ("out.onnx");
  TestRun run = test_cli ("optimize", path, "-o", out, "--target", "onnxruntime", "--verify", NULL);

  g_assert_nonnull (strstr (run.out, "MultiHeadAttention"));
  g_assert_null (strstr (run.out, "could not be checked"));
  g_assert_cmpint (run.status, ==, 0);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_data_func ("/attention/for-opset-23", "--opset 23 --passes default", test_random_blocks);
  g_test_add_data_func ("/attention/for-onnxruntime", "--target onnxruntime --passes default", test_random_blocks);
  g_test_add_func ("/attention/guard-verifies", test_guard_verifies);
  return g_test_run ();
}
