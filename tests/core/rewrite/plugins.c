/* Kernels and passes that come through the public interface, well-behaved or not. */
#include "tests/support/sessions.h"

typedef enum { WORKS, DECLINES, GIVES_NOTHING, GIVES_NULL, GIVES_TOO_FEW, GIVES_WRONG_TYPE } Behaviour;

static Behaviour behaviour;

static gboolean
infer_twins (PlCall *call)
{
  for (guint i = 0; i < call->n_outputs; i++)
    call->outputs[i].type = *pl_call_type (call, 0);
  return TRUE;
}

static gboolean
run_twins (PlCall *call)
{
  if (behaviour == DECLINES)
    return pl_call_fail (call, PL_ERROR_DECLINED, "not for these values");
  if (behaviour != GIVES_NOTHING && behaviour != GIVES_NULL)
    call->results[0] = pl_tensor_ref (pl_call_tensor (call, 0));
  if (behaviour == WORKS || behaviour == GIVES_NULL)
    call->results[1] = pl_tensor_ref (pl_call_tensor (call, 0));
  if (behaviour == GIVES_WRONG_TYPE)
    call->results[1] = pl_tensor_new_ints ((gint64[]){ 1 }, 1);
  return TRUE;
}

static const PlOp twins = { "Twins", "test", .signature = "x:any -> first:any second?:any", .infer = infer_twins,
                            .run = run_twins };

#define TWINS "c = Const f32[100] {2}; first, second = test.Twins(c); Output(first)"

static void
test_kernel_folds (void)
{
  behaviour = WORKS;
  g_autoptr (PlSession) session = test_session (TWINS "; Output(second)", "--passes fold-constants");
  g_assert_cmpstr (test_ops (session), ==, "");
  assert_same_numbers (session);
}

static void
test_kernel_declines (void)
{
  behaviour = DECLINES;
  g_autoptr (PlSession) session = test_session (TWINS, "--passes fold-constants");
  g_assert_cmpstr (test_ops (session), ==, "Twins");
  g_assert_cmpstr (test_why (session, "first", "fold-constants")->code, ==, "kernel-declined");
  assert_contains (test_why (session, "first", "fold-constants")->message, "not for these values");
}

static void
test_kernel_faults (gconstpointer how)
{
  g_autoptr (GError) error = NULL;

  behaviour = GPOINTER_TO_INT (how);
  g_autoptr (PlModel) original = test_model (TWINS "; Output(second)");
  g_autoptr (PlSession) session =
      pl_session_new (pl_model_copy (original), test_options ("--passes fold-constants"), PL_SESSION_FORWARD, NULL);
  g_assert_false (pl_session_run (session, NULL, &error));
  g_assert_error (error, PL_ERROR, PL_ERROR_FAULT);
  assert_contains (error->message, "first");

  g_autoptr (PlDiff) diff = pl_models_diff (original, pl_session_model (session));
  g_assert_true (pl_diff_is_empty (diff));
  g_assert_true (pl_model_check (pl_session_model (session), NULL));
}

static void
test_unread_output_may_be_missing (void)
{
  behaviour = GIVES_TOO_FEW;
  g_autoptr (PlSession) session = test_session (TWINS, "--passes fold-constants");
  g_assert_cmpstr (test_ops (session), ==, "");
}

static void
test_unconnected_input_stops_nothing (void)
{
  behaviour = WORKS;
  g_autoptr (PlSession) session = test_session (TWINS "; loose = Add(c, _); Output(loose)", "--passes fold-constants");
  g_assert_cmpstr (test_ops (session), ==, "Add");
}

static gboolean
edit_and_decline (PlMatch *match, const PlNode *node)
{
  PlRewriter *rewriter = pl_match_fire (match, "%N goes.", node);
  pl_rewrite_bypass (rewriter, node->outputs[0],
                     pl_rewrite_add (rewriter, "twin", &(PlNode){ .op = "Abs", PL_INPUTS (node->inputs[0]) }));
  return pl_require (match, FALSE, "second-thoughts", node, "the pass goes through with it", "!it does not");
}

static gboolean
change_type (PlMatch *match, const PlNode *node)
{
  pl_rewrite_change (pl_match_fire (match, "%N becomes a Shape.", node), node,
                     &(PlNode){ .op = "Shape", PL_INPUTS (node->inputs[0]) });
  return TRUE;
}

static const PlPass unruly[] = { { "hesitates", "", "Neg", .rewrite = edit_and_decline,
                                   .reasons =
                                       (const PlReason[]){ { "second-thoughts", "It changed its mind." }, { NULL } } },
                                 { "changes-type", "", "Neg", .rewrite = change_type } };

static void
test_edits_are_undone (gconstpointer data)
{
  const PlPass *pass = data;
  g_autofree char *args = g_strconcat ("--passes ", pass->name, NULL);
  g_autoptr (PlSession) session = test_session ("x = Input f32[3]; n = Neg(x); Output(n)", args);

  g_assert_cmpstr (test_ops (session), ==, "Neg");
  g_assert_cmpstr (test_why (session, "n", pass->name)->code, ==, pass == unruly ? "second-thoughts" : "changes-type");
}

static const char *
plugin (const char *name)
{
  return g_test_get_filename (G_TEST_BUILT, "tests", "core", "rewrite", name, NULL);
}

static void
test_example (void)
{
  const char *in = test_scratch ("in.onnx"), *out = test_scratch ("out.onnx");
  g_autoptr (PlModel) model = test_model ("x = Input f32[batch,3]; product = Mul(x, x); y = Output(product)");

  g_assert_true (pl_model_write (model, in, NULL, NULL));
  g_assert_null (strstr (test_cli ("passes", NULL).out, "fuse-square"));
  TestRun run = test_cli ("optimize", in, "-o", out, "--plugin", plugin ("example.so"), "--verify", NULL);
  g_assert_cmpint (run.status, ==, 0);
  assert_contains (run.out, "fuse-square");
  g_assert_cmpint (test_cli ("verify", in, out, "--plugin", plugin ("example.so"), NULL).status, ==, 0);
  g_assert_cmpint (test_cli ("verify", in, out, NULL).status, ==, 3);
}

static void
test_support (void)
{
  const char *in = test_scratch ("in.onnx");
  g_autoptr (PlModel) model =
      test_model ("x = Input f32[2,3]; t = Transpose(x) perm=[0,1]; r = Relu(t); y = Output(r)");

  g_assert_true (pl_model_write (model, in, NULL, NULL));
  TestRun run =
      test_cli ("why", in, "--node", "t", "--pass", "drop-transpose", "--plugin", plugin ("supported.so"), NULL);
  g_assert_cmpint (run.status, ==, 0);
  assert_contains (run.out, "drop-transpose fires");
}

static void
test_bad_plugins (void)
{
  const char *cases[][2] = {
    { plugin ("absent.so"), "no such file" },
    { test_file ("text.so", "not a library"), "cannot be loaded" },
    { plugin ("no-entry.so"), "PL_PLUGIN" },
    { plugin ("old-version.so"), "build it again" },
  };
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    TestRun run = test_cli ("passes", "--plugin", cases[i][0], NULL);
    g_assert_cmpint (run.status, ==, 2);
    assert_contains (run.err, cases[i][0]);
    assert_contains (run.err, cases[i][1]);
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  pl_ops_register (&twins, 1);
  pl_pass_register (&unruly[0]);
  pl_pass_register (&unruly[1]);
  g_test_add_func ("/kernel/folds", test_kernel_folds);
  g_test_add_func ("/kernel/declines", test_kernel_declines);
  g_test_add_data_func ("/kernel/gives-nothing", GINT_TO_POINTER (GIVES_NOTHING), test_kernel_faults);
  g_test_add_data_func ("/kernel/gives-null", GINT_TO_POINTER (GIVES_NULL), test_kernel_faults);
  g_test_add_data_func ("/kernel/gives-too-few", GINT_TO_POINTER (GIVES_TOO_FEW), test_kernel_faults);
  g_test_add_data_func ("/kernel/gives-wrong-type", GINT_TO_POINTER (GIVES_WRONG_TYPE), test_kernel_faults);
  g_test_add_func ("/kernel/unread-output-may-be-missing", test_unread_output_may_be_missing);
  g_test_add_func ("/kernel/unconnected-input-stops-nothing", test_unconnected_input_stops_nothing);
  g_test_add_data_func ("/pass/declining-undoes-edits", &unruly[0], test_edits_are_undone);
  g_test_add_data_func ("/pass/may-not-change-a-type", &unruly[1], test_edits_are_undone);
  g_test_add_func ("/plugin/example", test_example);
  g_test_add_func ("/plugin/support", test_support);
  g_test_add_func ("/plugin/bad", test_bad_plugins);
  return g_test_run ();
}
