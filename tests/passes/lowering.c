/* --opset, --without and --target. */
#include "tests/passes/generator.h"
#include "tests/support/sessions.h"

#include <string.h>

typedef struct {
  const char *graph; /* it gets an Output for `n` */
  const char *args;
  const char *outcome; /* "=> " and the operators left, "=>" for any, or else a part of the refusal */
} Conversion;

#define X "x = Input f32[2,3,4]; "
#define IMAGE "x = Input f32[1,4,4,4]; "
#define QKV "q = Input f32[2,4,t,8]; k = Input f32[2,2,t,8]; v = Input f32[2,2,t,6]; "
#define TABLES "c = Input f32[2,3,2]; s = Input f32[2,3,2]; "

static const Conversion conversions[] = {
  /* Between attribute and operand. */
  { "opset 11; " X "n = ReduceMean(x) axes=[1]", "--opset 18", "=> ReduceMean" },
  { "opset 18; " X "n = ReduceMean(x, {-1})", "--opset 9", "=> ReduceMean" },
  { "opset 13; " X "n = Unsqueeze(x, {-1})", "--opset 10", "=> Unsqueeze" },
  { "opset 9; " X "n = Clip(x) min=0.0 max=0.5", "--opset 13", "=> Clip" },
  { "opset 13; " X "n = Clip(x, _, 0.5)", "--opset 9", "=> Clip" },
  { "opset 13; x = Input f64[3]; n = Clip(x, f64[]{0.1})", "--opset 9", "=> Max" },
  { "opset 9; " X "n, i = TopK(x) k=2", "--opset 11", "=> TopK" },
  { "opset 13; " X "n = Slice(x, {1}, {3}, {-1}, {1})", "--opset 9", "=> Slice" },
  { "opset 13; " X "n = Slice(x, {0}, {3}, {2}, {2})", "--opset 9", "every step is 1" },
  { "opset 13; " X "a = Input i64[1]; n = Squeeze(x, a)", "--opset 11", "not a constant" },
  { "opset 13; p = Input bool[]; " X "n = If(p) then_branch=<a = ReduceSum(x, {0}); Output(a)> "
    "else_branch=<b = ReduceSum(x, {0}); Output(b)>",
    "--opset 11", "=> ReduceSum ReduceSum If" },

  /* Changes of meaning. */
  { "opset 6; " X "n = Add(x, f32[3]) broadcast=1 axis=1", "--opset 13", "=> Unsqueeze Add" },
  { "opset 11; " X "n = Softmax(x)", "--opset 13", "=> Flatten Softmax Shape Reshape" },
  { "opset 11; x = Input f32[2,3]; n = Softmax(x)", "--opset 13", "=> Softmax" },
  { "opset 13; " X "n = Softmax(x)", "--opset 9", "=> Softmax" },
  { "opset 13; " X "n = LogSoftmax(x) axis=-3", "--opset 9", "=> Transpose LogSoftmax Transpose" },
  { "opset 13; " X "n, m = Split(x) axis=2", "--opset 18", "=> Split" },
  { "opset 18; " X "m, n = Split(x) axis=-2 num_outputs=2", "--opset 9", "=> Split" },
  { "opset 18; x = Input f32[k]; m, n = Split(x) num_outputs=2", "--opset 13", "=>" },
  { "opset 7; " IMAGE "n = Upsample(x) scales=[1.0, 1.0, 1.5, 2.0]", "--opset 18", "=> Resize" },
  { "opset 10; " IMAGE "n = Resize(x, f32[4]{1, 1, 0.6, 0.6})", "--opset 11", "=> Resize" },
  { "opset 10; " IMAGE "n = Resize(x, f32[4]{1, 1, 0.6, 2})", "--opset 11", "all enlarge or all shrink" },
  { "opset 13; " IMAGE "n = Resize(x, _, f32[4]{1, 1, 2, 2}) coordinate_transformation_mode=\"asymmetric\" "
    "nearest_mode=\"floor\"",
    "--opset 7", "=> Upsample" },
  { "opset 13; " IMAGE "n = Resize(x, _, f32[4]{1, 1, 2, 2})", "--opset 10", "asymmetric" },
  { "opset 18; " IMAGE "n = Resize(x, _, _, {3, 5}) axes=[3, 2]", "--opset 11", "=> Shape Concat Gather Resize" },
  { "opset 18; " X "n = Pad(x, {1, 2}, _, {-2})", "--opset 13", "=> Concat Gather Pad" },
  { "opset 19; " X "n = Pad(x, {0, 0, 1, 0, 0, 1}) mode=\"wrap\"", "--opset 18", "wrap around" },
  { "opset 9; " X "n = Scatter(x, i64[1,1,1]{1}, f32[1,1,1])", "--opset 13", "=> ScatterElements" },
  { "opset 18; " X "n = ScatterElements(x, i64[1,1,1]{1}, f32[1,1,1]) reduction=\"max\"", "--opset 16", "maximum" },
  { "opset 13; x = Input f32[2,3]; n = Gemm(x, f32[3,2])", "--opset 9", "=> Gemm" },
  { "opset 13; " X "n = Max(x, 0.5)", "--opset 7", "broadcast" },
  { "opset 18; " X "n = ReduceMax(x) noop_with_empty_axes=1", "--opset 13", "=> Identity" },
  { "opset 13; " X "n = QuantizeLinear(x, f32[3], u8[3]{0})", "--opset 10", "one scale" },
  { "opset 21; " X "n = QuantizeLinear(x, 0.01) output_dtype=3", "--opset 13", "=> QuantizeLinear" },
  { "opset 16; " IMAGE "g = Input f32[1,2,2,2]; n = GridSample(x, g) mode=\"bicubic\"", "--opset 20", "=> GridSample" },
  { "opset 13; " IMAGE "n = RoiAlign(x, f32[1,4]{0, 0, 2, 3}, i64[1]{0})", "--opset 16", "=> RoiAlign" },
  { "opset 16; " IMAGE "n = RoiAlign(x, f32[1,4]{0, 0, 2, 3}, i64[1]{0})", "--opset 13", "output_half_pixel" },
  { IMAGE "n = AveragePool(x) kernel_shape=[3, 3] pads=[1, 0, 1, 0] count_include_pad=1", "--opset 19 --passes default",
    "=> Pad AveragePool" },
  { "opset 19; " IMAGE "n = AveragePool(x) kernel_shape=[3, 3] pads=[0, 0, 1, 1] count_include_pad=1", "--opset 18",
    "miscounts" },
  { "opset 17; x = Input f32[1,4,3,1]; n = DFT(x)", "--opset 20", "=> DFT" },
  { "opset 20; x = Input f32[1,4,3,1]; n = DFT(x)", "--opset 17", "=> DFT" },
  { "opset 22; " IMAGE "n = MaxPool(x) kernel_shape=[1, 1] strides=[2, 2] ceil_mode=1", "--opset 13", "padding" },
  { "opset 14; x = Input f32[b,t,8]; s = Shape(x); n = Reshape(x, s) allowzero=1", "--opset 13", "=> Shape Reshape" },
  { "opset 14; x = Input f32[0,3,4]; n = Reshape(x, {3, 4, 0}) allowzero=1", "--opset 13",
    "=> Reshape Cast Cast Expand Reshape" },
  { "opset 14; x = Input u8[3]; n = Add(x, x)", "--opset 13", "x is u8" },
  { "opset 16; " IMAGE "g = Input f32[1,2,2,2]; n = GridSample(x, g)", "--opset 13", "came with opset 16" },
  { "opset 27; " X "n = Relu(x)", "--opset 13", "has opset 27" },

  /* Spellings. */
  { "opset 20; " X "n = Gelu(x)", "--opset 13", "=> Mul Div Erf Add Mul" },
  { "opset 20; " X "n = Gelu(x) approximate=\"tanh\"", "--without Gelu", "=>" },
  { "opset 20; " X "n = Gelu(x)", "--without Gelu,Erf", "Erf cannot be decomposed" },
  { "opset 20; " X "n = Gelu(x)", "--without Gelu --keep n", "n is kept" },
  { "opset 18; " X "n = Mish(x)", "--without Mish,Softplus", "=>" },
  { "opset 24; " X "n = Swish(x) alpha=2.0", "--opset 7", "=> Mul Sigmoid Mul" },
  { "opset 14; " X "n = HardSwish(x)", "--opset 9 --without HardSigmoid", "=> Mul Add Clip Mul" },
  { X "a = LeakyRelu(x); b = Celu(a) alpha=2.0; n = ThresholdedRelu(b) alpha=0.1",
    "--without LeakyRelu,Celu,ThresholdedRelu", "=>" },
  { X "a = Softmax(x) axis=1; n = LogSoftmax(a)", "--without Softmax,LogSoftmax", "=>" },
  { X "n = Pow(x, 3.0)", "--without Pow", "=> Mul Mul" },
  { X "a = Exp(x); n = Pow(a, -0.5)", "--without Pow,Reciprocal", "=> Exp Sqrt Div" },
  { X "a = Exp(x); n = Pow(a, 5)", "--opset 11", "=> Exp Cast Pow" },
  { "x = Input i64[9]; a = Max(x, 2); b = Min(a, 7); n = Clip(b, 3, 5)", "--opset 11",
    "=> Less Where Less Where Less Where Less Where" },
  { X "n = Clip(x, _, 0.5)", "--without Clip", "=> Min" },
  { "opset 9; " X "n = Clip(x) min=0.1 max=0.5", "--without Clip", "=> Max Min" },
  { X "n = Pow(x, 2.5)", "--without Pow", "the exponent is" },
  { X "n = Pow(x, f32[1,1,1,1]{2})", "--without Pow", "cannot be decomposed" },
  { X "a = GreaterOrEqual(x, 0.1); b = LessOrEqual(x, 0.5); n = And(a, b)", "--opset 11", "=>" },
  { "x = Input f32[3,2]; n = Gemm(x, f32[3,4], f32[4]) transA=1 alpha=2.0 beta=0.5", "--without Gemm", "=>" },
  { "opset 18; " X "a = ReduceL1(x, {0}); b = ReduceL2(a, {1}); c = ReduceSumSquare(b, {1}); "
    "d = ReduceLogSum(c, {0}); n = ReduceMean(d)",
    "--without ReduceL1,ReduceL2,ReduceSumSquare,ReduceLogSum,ReduceMean", "=>" },
  { X "y = Input f16[1]; n = CastLike(x, y)", "--opset 13", "=> Cast" },
  { X "a = Identity(x); n = Neg(a)", "--without Identity", "=> Neg" },
  { X "n = Identity(x)", "--without Identity", "Only an Identity can give x" },
  { X "n = Shape(x) start=-2", "--opset 9", "=> Shape Slice" },
  { X "n = Shape(x)", "--without Shape", "cannot be decomposed" },
  { "x = Input f32[2,r,c]; n = Trilu(x, -1) upper=0", "--opset 11", "=>" },
  { "x = Input bool[3,4]; n = Trilu(x)", "--opset 13", "=>" },
  { X "n = LayerNormalization(x, f32[4], f32[4])", "--opset 9",
    "=> ReduceMean Sub Mul ReduceMean Add Sqrt Div Mul Add" },
  { "x = Input f16[2,3,4]; n, m, i = LayerNormalization(x, f16[3,4]) axis=1; Output(m); Output(i)", "--opset 13",
    "=>" },
  { "opset 23; " X "n = RMSNormalization(x, f32[4])", "--opset 18", "=> Mul ReduceMean Add Sqrt Div Mul" },
  { "opset 18; " IMAGE "n = GroupNormalization(x, f32[2], f32[2]) num_groups=2", "--opset 21", "=>" },
  { "opset 21; " IMAGE "n = GroupNormalization(x, f32[4], f32[4]) num_groups=2", "--opset 18", "=>" },
  { "opset 23; " QKV "n = Attention(q, k, v) is_causal=1", "--opset 11", "=>" },
  { "opset 23; " QKV "m = Input f32[t,t]; n = Attention(q, k, v, m) softcap=2.0", "--without Attention", "=>" },
  { "opset 24; q = Input f32[1,2,8]; n = Attention(q, q, q, f32[2,1]) q_num_heads=2 kv_num_heads=2", "--opset 23",
    "=>" },
  { "opset 23; " QKV "pk = Input f32[2,2,3,8]; pv = Input f32[2,2,3,6]; "
    "n, nk, nv = Attention(q, k, v, _, pk, pv) is_causal=1; Output(nk); Output(nv)",
    "--opset 13", "=>" },
  { "opset 23; q = Input f32[1,2,3,d]; n = Attention(q, q, q)", "--opset 13", "symbolic axis d" },
  { "opset 23; x = Input f32[2,5,3,4]; " TABLES "n = RotaryEmbedding(x, c, s)", "--opset 13", "=>" },
  { "opset 23; x = Input f32[2,3,12]; " TABLES
    "n = RotaryEmbedding(x, c, s) num_heads=2 interleaved=1 rotary_embedding_dim=4",
    "--opset 11", "=>" },
  { X "n = com.microsoft.BiasGelu(x, f32[4])", "--without BiasGelu", "=> Add Mul Div Erf Add Mul" },
  { "opset 20; " X "n = com.microsoft.FastGelu(x)", "--without FastGelu", "=> Gelu" },
  { X "a = com.microsoft.Gelu(x); n = com.microsoft.QuickGelu(a)", "--without com.microsoft.Gelu,QuickGelu", "=>" },
  { X "n = SimplifiedLayerNormalization(x, f32[4])", "--without SimplifiedLayerNormalization", "=>" },
  { X "n, _, _, sum = com.microsoft.SkipLayerNormalization(x, x, f32[4], f32[4], f32[4]); Output(sum)",
    "--without SkipLayerNormalization", "=> Add Add LayerNormalization" },
  { X "n = com.microsoft.SkipSimplifiedLayerNormalization(x, x, f32[4])", "--without SkipSimplifiedLayerNormalization",
    "=>" },

  /* A function stays unless one of its nodes has to change. */
  { "local.F = <a = Input; b = Relu(a); Output(b)>; " X "n = local.F(x)", "--opset 21", "=> F" },
  { "local.F = <a = Input; b = ReduceMax(a) axes=[1]; Output(b)>; local.G = <c = Input; d = local.F(c); Output(d)>; " X
    "n = local.G(x)",
    "--opset 21", "=> ReduceMax" },
  { "local.F = <a = Input; b = HardSwish(a); Output(b)>; " X "n = local.F(x)", "--without HardSwish",
    "=> HardSigmoid Mul" },
};

/* It is valid, also once it has been through a file, each step holds, and undoing them all gives the opset back. */
static void
assert_sound (PlSession *session, int opset_before)
{
  const PlModel *model = pl_session_model (session);
  g_autoptr (GArray) problems = pl_model_problems (model, NULL);
  g_autoptr (PlVerification) verification = pl_session_verify (session, NULL, NULL, NULL, NULL, NULL);
  gint64 wanted = pl_session_options (session)->opset;

  g_assert_cmpstr (problems->len > 0 ? g_array_index (problems, PlProblem, 0).message : NULL, ==, NULL);
  g_assert_cmpint (verification->status, !=, PL_DIFFERS);
  g_assert_true (pl_model_write (model, test_scratch ("out.onnx"), NULL, NULL));
  g_autoptr (PlModel) read = pl_model_read (test_scratch ("out.onnx"), PL_READ_MAPPED, NULL, NULL);
  g_assert_cmpint (read->graph->opset, ==, wanted > 0 ? wanted : opset_before);
  for (guint i = 0; i < read->functions->len; i++)
    g_assert_cmpint (g_array_index (read->functions, PlFunction, i).body->opset, ==, read->graph->opset);

  pl_session_seek (session, 0);
  g_assert_cmpint (model->graph->opset, ==, opset_before);
  PL_FOR_EACH_NODE (node, model->graph)
    g_assert_cmpint (node->opset, ==, 0);
  pl_session_seek (session, pl_session_n_rewrites (session));
}

static void
test_conversion (gconstpointer data)
{
  const Conversion *one = data;
  g_autofree char *graph = g_strconcat (one->graph, "; result = Output(n)", NULL);
  PlModel *model = test_model (graph);
  int opset = model->graph->opset;

  g_test_message ("%s  %s", graph, one->args);
  if (!g_str_has_prefix (one->outcome, "=>")) {
    const GError *error = test_failure (model, one->args);
    g_assert_error (error, PL_ERROR, PL_ERROR_UNSUPPORTED);
    assert_contains (error->message, one->outcome);
    return;
  }
  g_autoptr (PlSession) session = test_run (model, one->args);
  g_assert_cmpuint (pl_session_n_conversions (session), >, 0);
  if (strcmp (one->outcome, "=>") != 0)
    g_assert_cmpstr (test_ops (session), ==, one->outcome + strlen ("=> "));
  assert_sound (session, opset);
  /* Broadcasting from an axis has no kernel to compare with. */
  if (opset >= 7)
    assert_same_numbers (session);
}

static void
test_steps (void)
{
  g_autoptr (PlSession) session =
      test_session (X "a = ReduceMean(x) axes=[1]; b = Relu(a); c = Identity(b); d = Neg(c); Output(d)",
                    "--opset 18 --keep a --passes default --stop-after 0");

  g_assert_cmpuint (pl_session_n_rewrites (session), ==, 2);
  assert_contains (pl_session_rewrite (session, 1)->message, "from 17 to 18, and 1 node has yet");
  assert_contains (pl_session_rewrite (session, 2)->message, "The attribute axes becomes an operand.");
  g_autoptr (PlOptions) so_far = pl_session_options_so_far (session);
  g_assert_cmpint (so_far->stop_after, ==, 0);

  /* Halfway, no file could say what the model means. */
  g_autoptr (GError) error = NULL;
  pl_session_seek (session, 1);
  g_assert_false (pl_model_write (pl_session_model (session), test_scratch ("out.json"), NULL, &error));
  assert_contains (error->message, "node a has yet to be converted");

  pl_session_seek (session, 0);
  g_autoptr (PlOptions) at_start = pl_session_options_so_far (session);
  g_assert_cmpint (at_start->opset, <, 0);
}

static void
test_ir_version (void)
{
  static const struct {
    const char *args;
    int ir_version;
  } cases[] = { { "--opset 23", 11 }, { "--opset 11", 6 }, { "--opset 17", 9 } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    PlModel *model = test_model (X "n = Relu(x); Output(n)");
    model->ir_version = 9;
    g_autoptr (PlSession) session = test_run (model, cases[i].args);
    g_assert_cmpint (model->ir_version, ==, cases[i].ir_version);
    pl_session_seek (session, 0);
    g_assert_cmpint (model->ir_version, ==, 9);
  }
}

/* A random graph converts soundly to a random opset, or else names a node. `-m slow` tries many more. */
static void
test_random_graphs (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (15);
  guint n_graphs = g_test_slow () ? 2000 : 40, n_converted = 0;

  for (guint i = 0; i < n_graphs; i++) {
    g_autofree char *graph = generate_graph (random);
    g_autofree char *args = g_strdup_printf ("--opset %d", g_rand_int_range (random, 9, PL_NEWEST_OPSET + 1));
    PlModel *model = test_model (graph);
    int opset = model->graph->opset;
    g_autoptr (PlSession) session =
        pl_session_new (model, test_options (args), PL_SESSION_JOURNAL | PL_SESSION_CHECKED, NULL);

    g_test_message ("%s%s", graph, args);
    if (pl_session_run (session, NULL, NULL)) {
      assert_sound (session, opset);
      n_converted++;
    } else {
      g_assert_nonnull (pl_session_unconverted (session));
    }
  }
  g_assert_cmpuint (n_converted, >, n_graphs * 3 / 4);
}

static void
test_commands (void)
{
  const char *model = test_scratch ("in.onnx"), *out = test_scratch ("out.onnx");
  g_autoptr (PlModel) made = test_model (X "a = Sin(x); b = Sin(a); n = SimplifiedLayerNormalization(b, f32[4]); "
                                           "d = Div(n, 1.4142135); e = Erf(d); f = Add(e, 1.0); m = Mul(n, f); "
                                           "y = Mul(m, 0.5); Output(y)");
  g_assert_true (pl_model_write (made, model, NULL, NULL));

  TestRun run = test_cli ("optimize", model, "-o", out, "--without", "Sin", NULL);
  g_assert_cmpint (run.status, ==, 3);
  assert_contains (run.err, "  a: Sin cannot be decomposed");
  assert_contains (run.err, "  b: Sin cannot be decomposed");
  run = test_cli ("check", model, "--without", "Sin", NULL);
  g_assert_cmpint (run.status, ==, 1);
  assert_contains (run.out, "2 problems");
  g_assert_cmpint (test_cli ("check", model, NULL).status, ==, 1);
  g_assert_cmpint (test_cli ("check", model, "--target", "onnxruntime", NULL).status, ==, 0);
  g_assert_cmpint (test_cli ("check", model, "--target", "tensorrt", NULL).status, ==, 2);

  run = test_cli ("optimize", model, "-o", out, "--expect", "recognise-gelu=1+", NULL);
  g_assert_cmpint (run.status, ==, 1);
  assert_contains (run.err, "recognise-gelu fired 0 times, and --expect asks for at least 1");
  assert_contains (run.err, "--opset 20");
  g_assert_cmpint (
      test_cli ("optimize", model, "-o", out, "--opset", "20", "--expect", "recognise-gelu=0", NULL).status, ==, 1);
  g_assert_cmpint (test_cli ("optimize", model, "-o", out, "--expect", "recognise-gelu", NULL).status, ==, 2);
  g_assert_false (g_file_test (out, G_FILE_TEST_EXISTS));
  run = test_cli ("optimize", model, "-o", out, "--opset", "20", "--expect", "recognise-gelu=1,fuse-pad=0", NULL);
  g_assert_cmpint (run.status, ==, 0);
  g_assert_true (g_file_test (out, G_FILE_TEST_EXISTS));
}

#define GELU X "d = Div(x, 1.4142135); e = Erf(d); a = Add(e, 1.0); m = Mul(x, a); n = Mul(m, 0.5); Output(n)"

/* The arguments of all remedies for a pass at any node, with | between. Free it. */
static char *
remedies_for (PlSession *session, const char *pass)
{
  g_autoptr (GPtrArray) verdicts =
      pl_session_why (session, NULL, pl_passes_find (pl_session_passes (session), pass, NULL));
  GString *all = g_string_new (NULL);

  g_assert_true (pl_session_find_remedies (session, verdicts, NULL, NULL));
  for (guint i = 0; i < verdicts->len; i++) {
    const GPtrArray *remedies = ((const PlVerdict *) verdicts->pdata[i])->remedies;
    for (guint n = 0; n < remedies->len; n++) {
      g_autofree char *args = g_strjoinv (" ", ((const PlRemedy *) remedies->pdata[n])->args);
      g_string_append_printf (all, "%s%s", all->len > 0 ? "|" : "", args);
    }
  }
  return g_string_free (all, FALSE);
}

static void
test_remedies (void)
{
  g_autoptr (PlSession) session = test_session (GELU, "--passes default");
  g_autofree char *remedies = remedies_for (session, "recognise-gelu");

  g_assert_cmpstr (remedies, ==, "--opset 20|--target onnxruntime");
  g_assert_cmpint (pl_session_model (session)->graph->opset, ==, 17);
  g_assert_cmpuint (pl_session_model (session)->opsets->len, ==, 1);
}

static void
test_target (void)
{
  g_autoptr (PlSession) session = test_session (GELU, "--passes default --target onnxruntime");
  const PlModel *model = pl_session_model (session);

  g_assert_cmpstr (test_ops (session), ==, "Gelu");
  g_assert_cmpuint (model->opsets->len, ==, 2);
  pl_session_seek (session, 0);
  g_assert_cmpuint (model->opsets->len, ==, 1);

  /* A user's rule needs no target. */
  g_autofree char *args = g_strdup_printf ("--passes mine --rules %s",
                                           test_file ("mine.rules", "rule mine\nErf(x) => com.microsoft.Gelu(x)"));
  g_autoptr (PlSession) own = test_session (X "n = Erf(x); Output(n)", args);
  g_assert_cmpstr (test_ops (own), ==, "Gelu");
}

static void
test_without (void)
{
  g_autoptr (PlSession) rule = test_session (GELU, "--passes default --opset 20 --without Gelu");
  g_assert_cmpstr (test_ops (rule), ==, "Div Erf Add Mul Mul");

  g_autoptr (PlSession) code = test_session (X "a = Max(x, 0.0); n = Min(a, 6.0); Output(n)", "--without Clip");
  g_assert_cmpstr (test_why (code, "n", "merge-clips")->code, ==, "excluded-operator");

  assert_contains (test_failure (test_model (GELU), "--without Gleu")->message, "or Gelu?");
  assert_contains (test_failure (test_model (GELU), "--opset 99")->message, "from 7 to");
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (conversions); i++)
    test_add (&conversions[i], test_conversion, "/lowering/case/%u", i);
  g_test_add_func ("/lowering/steps", test_steps);
  g_test_add_func ("/lowering/ir-version", test_ir_version);
  g_test_add_func ("/lowering/remedies", test_remedies);
  g_test_add_func ("/lowering/target", test_target);
  g_test_add_func ("/lowering/without", test_without);
  g_test_add_func ("/lowering/random-graphs", test_random_graphs);
  g_test_add_func ("/lowering/commands", test_commands);
  return g_test_run ();
}
