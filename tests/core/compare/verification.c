#include "core/compare/verify.h"
#include "core/rewrite/match.h"
#include "tests/core/compare/models.h"

static gboolean
drop (PlMatch *match, const PlNode *node)
{
  pl_rewrite_bypass (pl_match_fire (match, "%N is dropped.", node), node->outputs[0], node->inputs[0]);
  return TRUE;
}

/* Wrong as soon as the batch is not 2. */
static gboolean
freeze_shape (PlMatch *match, const PlNode *node)
{
  PlTensor *shape = pl_tensor_new_ints ((gint64[]){ 2, 4 }, 2);
  pl_rewrite_fold (pl_match_fire (match, "%N is frozen.", node), node, &shape);
  pl_tensor_unref (shape);
  return TRUE;
}

static const PlPass wrong_passes[] = {
  { .name = "drop-abs", .summary = "Right only for what is not negative", .ops = "Abs", .rewrite = drop },
  { .name = "drop-add", .summary = "Right only for zero", .ops = "Add", .rewrite = drop },
  { .name = "freeze-shape", .summary = "Right only for one size", .ops = "Shape", .rewrite = freeze_shape },
};

static PlSession *
run_passes (PlModel *model, const char *passes)
{
  g_autoptr (PlOptions) options = pl_options_new ();
  pl_options_append (&options->passes, passes);
  PlSession *session = pl_session_new (model, options, PL_SESSION_JOURNAL, NULL);
  g_assert_true (pl_session_run (session, NULL, NULL));
  return session;
}

typedef struct {
  const char *name, *passes, *graph;
  PlAgreement status;
  guint n_checked, n_unchecked;
  const char *culprit;
} Case;

#define X "x = Input f32[batch,4]; "

static const Case cases[] = {
  { "right-then-wrong", "drop-abs",
    X "r = Relu(x); a = Abs(r); n = Neg(a); b = Abs(n); e = Exp(b); c = Abs(e); Output(c)", PL_DIFFERS, 3, 0, "b" },
  { "hidden-from-the-outputs", "drop-abs", X "a = Abs(x); y = Mul(a, 0.0); Output(y)", PL_DIFFERS, 1, 0, "a" },
  { "amplified-later", "drop-add", X "r = Relu(x); a = Add(r, 0.0); t = Add(a, 1e-30); y = Log(t); Output(y)",
    PL_DIFFERS, 2, 0, "t" },
  { "one-size-only", "freeze-shape", X "s = Shape(x); y = Reshape(x, s); Output(y)", PL_DIFFERS, 1, 0, "s" },
  { "behind-opaque", "drop-abs", X "o = example.Op(x) f32[batch,k]; a = Abs(o); y = example.Op(a); Output(y)",
    PL_DIFFERS, 1, 0, "a" },
  { "sound-behind-opaque", "drop-abs", X "o = example.Op(x); r = Relu(o); a = Abs(r); Output(a)", PL_UNKNOWN, 1, 0 },
  { "on-a-far-selection", "drop-abs",
    "x = Input f32[64]; k = Less(x, -1000.0); s = Compress(x, k); a = Abs(s); Output(a)", PL_DIFFERS, 1, 0, "a" },
  { "on-an-empty-selection", "drop-abs",
    "x = Input f32[64]; b = Sin(x); k = Less(b, -2.0); s = Compress(x, k); a = Abs(s); Output(a)", PL_UNKNOWN, 0, 1 },
  { "no-type", "drop-abs", X "r = Relu(x); a = Abs(r); o = example.Source(); b = Abs(o); Output(a); Output(b)",
    PL_UNKNOWN, 1, 1 },
  { "nothing-done", "drop-abs", X "y = example.Op(x); Output(y)", PL_UNKNOWN, 0, 0 },
  { "all-nan", "drop-abs", X "e = Exp(x); n = Sub(-1.0, e); s = Sqrt(n); a = Abs(s); Output(a)", PL_UNKNOWN, 0, 1 },
  { "branch-never-taken", "drop-abs",
    X "y = If(bool[]{1}) then_branch=<Output(x)> else_branch=<a = Abs(x); Output(a)>; Output(y)", PL_DIFFERS, 1, 0,
    "a" },
  { "loop-state", "drop-abs",
    X "y = Loop(1, _, f32[4]{0}) body=<i = Input i64[]; c = Input bool[]; s = Input f32[4]; a = Abs(s); Output(c); "
      "Output(a)>; Output(y)",
    PL_DIFFERS, 1, 0, "a" },
  { "on-a-cycle", "drop-abs", X "s = Add(x, a) f32[batch,4]; r = Relu(s); a = Abs(r); Output(a)", PL_UNKNOWN, 0, 1 },
  { "dead-port", "fold-dimensions", "no, yes = Switch(f32[5]{1}, bool[]{1}); y = Size(no); Output(y)", PL_UNKNOWN, 1,
    0 },
  { "scale-across-reshape", "fuse-into-weights",
    X "w = Const f32[4,6]; m = MatMul(x, w); r = Reshape(m, {-1, 2, 3}); t = Transpose(r); y = Mul(t, 3.0); Output(y)",
    PL_SAME, 1, 0 },
};

static void
count_step (const PlStepCheck *step, gpointer count)
{
  *(guint *) count = MAX (*(guint *) count, step->index);
}

static void
test_case (gconstpointer data)
{
  const Case *test = data;
  g_autoptr (PlSession) session = run_passes (test_model (test->graph), test->passes);
  guint reported = 0, last = pl_session_step (session);
  g_autoptr (PlVerification) verification = pl_session_verify (session, NULL, count_step, &reported, NULL, NULL);

  g_test_message ("%s", verification->message);
  g_assert_cmpint (verification->status, ==, test->status);
  g_assert_cmpint (verification->n_checked, ==, test->n_checked);
  g_assert_cmpint (verification->n_unchecked, ==, test->n_unchecked);
  g_assert_cmpint (reported, ==, last);
  g_assert_cmpint (pl_session_step (session), ==, last);
  g_assert_cmpstr (verification->culprit != 0 ? pl_session_rewrite (session, verification->culprit)->root_name : NULL,
                   ==, test->culprit);
  for (guint i = 0; i < last; i++)
    g_assert_cmpint (g_array_index (verification->steps, PlStepCheck, i).status == PL_DIFFERS, ==,
                     i + 1 == verification->culprit);
  if (test->culprit == NULL)
    return;

  g_autoptr (PlSession) again = run_passes (pl_session_reproduce (session, verification->culprit, NULL), test->passes);
  g_autoptr (PlVerification) reproduced = pl_session_verify (again, NULL, NULL, NULL, NULL, NULL);
  g_assert_cmpint (reproduced->status, ==, PL_DIFFERS);
}

static void
test_samples_hold (gconstpointer name)
{
  g_autoptr (PlSession) session = run_passes (test_sample (name), "kernels");
  g_autoptr (PlVerification) verification = pl_session_verify (session, NULL, NULL, NULL, NULL, NULL);

  g_test_message ("%s", verification->message);
  g_assert_cmpint (verification->status, ==, PL_SAME);
  g_assert_cmpint (verification->end_to_end->status, ==, PL_SAME);
  g_assert_cmpint (verification->n_checked, ==, pl_session_n_rewrites (session));
}

static void
test_wrong_pass_in_a_real_model (void)
{
  g_autoptr (PlSession) session = run_passes (test_sample ("resnet50"), "default,drop-add:1,default");
  g_autoptr (PlVerification) verification = pl_session_verify (session, NULL, NULL, NULL, NULL, NULL);

  g_assert_cmpstr (pl_session_rewrite (session, verification->culprit)->pass->name, ==, "drop-add");
  g_autoptr (PlModel) piece = pl_session_reproduce (session, verification->culprit, NULL);
  g_assert_cmpint (pl_graph_count_operators (piece->graph), <=, 3);
}

static void
cancel_at_once (const PlStepCheck *step, gpointer cancellable)
{
  g_assert_cmpint (step->index, ==, 1);
  g_cancellable_cancel (cancellable);
}

static void
test_cancel (void)
{
  g_autoptr (PlSession) session = run_passes (test_model (cases[0].graph), "drop-abs");
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;

  g_assert_null (pl_session_verify (session, NULL, cancel_at_once, cancellable, &(PlProgress){ cancellable }, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpint (pl_session_step (session), ==, 3);
}

static void
test_command (void)
{
  const char *rules = test_file (
      "rules.json",
      "{\"format\": \"passlens-rules\", \"version\": 1, \"rules\": [{\"name\": \"no-abs\","
      "\"match\": [{\"name\": \"a\", \"op\": \"Input\"}, {\"name\": \"r\", \"op\": \"Abs\", \"inputs\": [\"a\"]}],"
      "\"replace\": [{\"name\": \"r\", \"op\": \"Identity\", \"inputs\": [\"a\"]}]}]}");
  const char *out = test_scratch ("out.onnx"), *piece = test_scratch ("piece.onnx");
  TestRun done = test_cli ("optimize", test_model_file ("m.onnx", cases[0].graph), "-o", out, "--rules", rules,
                           "--passes", "no-abs", "--verify", "--reproducer", piece, NULL);

  g_assert_cmpint (done.status, ==, 1);
  assert_contains (done.out, "Rewrite 2, no-abs at b,");
  g_assert_false (g_file_test (out, G_FILE_TEST_EXISTS));
  done = test_cli ("optimize", piece, "-o", out, "--rules", rules, "--passes", "no-abs", "--verify", "--json", NULL);
  g_assert_cmpint (done.status, ==, 1);
  assert_contains (done.out, "\"node\":\t\"b\"");

  done = test_cli ("optimize",
                   test_model_file ("m.json", X "o = example.Source(); y = Identity(o); z = Neg(y); Output(z)"), "-o",
                   test_scratch ("out.json"), "--verify", NULL);
  g_assert_cmpint (done.status, ==, 3);
  assert_contains (done.out, "1 could not be checked");
  g_assert_true (g_file_test (test_scratch ("out.json"), G_FILE_TEST_EXISTS));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (wrong_passes); i++)
    pl_pass_register (&wrong_passes[i]);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    test_add (&cases[i], test_case, "/verification/%s", cases[i].name);
  g_test_add_data_func ("/verification/bert", "bert", test_samples_hold);
  g_test_add_data_func ("/verification/lstm", "lstm", test_samples_hold);
  g_test_add_data_func ("/verification/shufflenet", "shufflenet_v2", test_samples_hold);
  g_test_add_func ("/verification/wrong-pass-in-a-real-model", test_wrong_pass_in_a_real_model);
  g_test_add_func ("/verification/cancel", test_cancel);
  g_test_add_func ("/verification/command", test_command);
  return g_test_run ();
}
