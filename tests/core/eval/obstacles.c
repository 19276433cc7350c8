/* What is said of a model before it runs: whether it can, and how much work it is. */
#include "core/eval/obstacles.h"

#include "core/eval/cost.h"
#include "core/eval/feed.h"
#include "tests/support/support.h"

#define X "x = Input f32[2,3]; "
#define IF(t, e) X "p = Input bool[]; n = If(p) then_branch=<t = " t "; Output(t)> else_branch=<e = " e "; Output(e)>"
#define GROUPED                                                                                                        \
  "x = Input f32[b,t,8]; p = Input f32[b,1,past,2]; lengths = Input i32[b]; total = Input i32[]; "                     \
  "n, k, v = com.microsoft.GroupQueryAttention(x, _, _, p, p, lengths, total) num_heads=2 kv_num_heads=1"

static PlModel *
model_of (const char *graph)
{
  g_autofree char *text = g_strconcat (graph, "; y = Output(n)", NULL);
  return test_model (text);
}

static gboolean
runs (const PlModel *model)
{
  g_autoptr (PlExecutor) executor = pl_executor_new (model, NULL, NULL);
  g_autoptr (PlFeeder) feeder = executor != NULL ? pl_feeder_new (model, NULL, 1) : NULL;
  g_autoptr (PlTrial) trial = executor != NULL ? pl_feeder_run (feeder, 0, executor, NULL, NULL) : NULL;
  return trial != NULL;
}

/* Each is also run, on seeded inputs, to see that the prediction is true. */
static void
test_obstacles (void)
{
  static const struct {
    const char *graph, *obstacle; /* NULL if it runs */
  } cases[] = {
    { X "n = Relu(x)" },
    { GROUPED },
    { "opset 21; " X "q = QuantizeLinear(x, 1.0, i4[]{0}); t = Transpose(q); n = DequantizeLinear(t, 1.0)" },
    { IF ("Relu(x)", "Neg(x)") },
    { X "n = vendor.Op(x)", "vendor.Op is not supported" },
    { X "n = RandomNormalLike(x)", "no kernel" },
    { X "n = Cast(x) to=8", "type string" },
    { X "n = MatMul(x, x)", "the inner sizes" },
    { X "n = Dropout(x, 0.5, bool[]{1})", "training mode" },
    { X "n = Pad(x, {0, 1, 0, 1}) mode=\"mirror\"", "mirror" },
    { X "n = SplitToSequence(x)", "a sequence" },
    { "opset 20; " X "n = Gelu(x) approximate=\"sigmoid\"", "sigmoid" },
    { "x = Input u8[2]; n = BitShift(x, x) direction=\"UP\"", "UP" },
    { "x = Input i32[2,2]; n = Gemm(x, x) alpha=0.5", "fractional" },
    { "x = Input i32[1,1,2,2]; n = GridSample(x, f32[1,1,1,2])", "i32" },
    { "x = Input f32[1,1,2,2]; n = RoiAlign(x, f32[1,4], i64[1]{0}) mode=\"min\"", "min" },
    { X "n = com.microsoft.FusedGemm(x, f32[3,1]) activation=\"Odd\"", "Odd" },
    { IF ("Dropout(x, 0.5, bool[]{1})", "Dropout(x, 0.5, bool[]{1})"), "training mode" },
    { X "n = Add(x, m); m = Neg(n)", "cycle" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (PlModel) model = model_of (cases[i].graph);
    g_autoptr (GArray) obstacles = pl_model_obstacles (model);

    g_test_message ("%s", cases[i].graph);
    g_assert_cmpint (obstacles->len > 0, ==, cases[i].obstacle != NULL);
    if (cases[i].obstacle != NULL)
      assert_contains (g_array_index (obstacles, PlProblem, 0).message, cases[i].obstacle);
    g_assert_cmpint (runs (model), ==, cases[i].obstacle == NULL);
  }
}

static void
test_cost (void)
{
  static const struct {
    const char *graph, *cost;
    gboolean complete;
  } cases[] = {
    { X "n = MatMul(x, f32[3,4])", "24", TRUE },
    { X "m = MatMul(x, f32[3,4]); n = vendor.Op(m)", "24", FALSE },
    { X "m = NonZero(x); n = MatMul(i64[1,2], m)", "0", FALSE },
    { IF ("MatMul(x, f32[3,4])", "MatMul(x, f32[3,4])"), "24", TRUE },
    { IF ("MatMul(x, f32[3,4])", "MatMul(x, f32[3,1])"), "6", FALSE },
    { X "n = Loop(5, _, x) body=<i = Input i64[]; c = Input bool[]; v = Input; w = MatMul(v, f32[3,3]); Output(c); "
        "Output(w)>",
      "18", FALSE },
    { "local.F = <p = Input; q = MatMul(p, f32[3,3]); Output(q)>; " X "n = local.F(x)", "0", FALSE },
    { "local.F = <p = Input; q = Neg(p); Output(q)>; " X "n = local.F(x)", "0", TRUE },
    { "x = Input f32[t,16]; n = com.microsoft.MatMulNBits(x, u8[3,1,8], f32[3]) K=16 N=3 block_size=16", "48*t", TRUE },
    { "x = Input f32[1,5,2]; n = com.microsoft.Attention(x, f32[2,12], f32[12]) num_heads=2", "320", TRUE },
    { GROUPED, "8*b*past*t+8*b*t*t", TRUE },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (PlModel) model = model_of (cases[i].graph);
    g_autoptr (GString) cost = g_string_new (NULL);
    gboolean complete = TRUE;

    g_test_message ("%s", cases[i].graph);
    pl_dim_print (pl_graph_cost (model->graph, &complete), cost);
    g_assert_cmpstr (cost->str, ==, cases[i].cost);
    g_assert_cmpint (complete, ==, cases[i].complete);
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/obstacles", test_obstacles);
  g_test_add_func ("/cost", test_cost);
  return g_test_run ();
}
