/* Stages, options and the journal. */
#include "tests/support/sessions.h"

#define GRAPH                                                                                                          \
  "x = Input f32[batch,3]; a = Identity(x); b = Identity(a); c = Relu(b); d = Relu(c); dead = Neg(x); y = Output(d)"

static void
test_stages (void)
{
  static const char *const cases[][2] = {
    { "--passes none", "Identity Identity Relu Relu Neg" },
    { "--passes default", "Relu" },
    { "--passes prune,remove-no-ops", "Relu Relu" },
    { "--passes ' prune, remove-no-ops'", "Relu Relu" },
    { "--passes remove-no-ops:1", "Identity Relu Relu Neg" },
    { "--passes '(prune,merge-clips)'", "Identity Identity Relu" },
    { "--passes remove-no-ops@b", "Identity Relu Relu Neg" },
    { "--passes default --skip prune,merge-clips", "Relu Relu Neg" },
    { "--passes default --stop-after 0", "Identity Identity Relu Relu Neg" },
    { "--passes default --stop-after 1 --then merge-clips", "Identity Identity Relu" },
    { "--passes default --keep 'd*'", "Relu Relu Neg" },
    { "--passes default --keep 'd*' --release dead", "Relu Relu" },
  };
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (PlSession) session = test_session (GRAPH, cases[i][0]);
    g_test_message ("%s", cases[i][0]);
    g_assert_cmpstr (test_ops (session), ==, cases[i][1]);
  }
}

static void
test_bad_options (void)
{
  static const char *const cases[][2] = {
    { "--passes prnue", "did you mean prune" },
    { "--skip fuse-liner", "did you mean fuse-linear" },
    { "--passes '(prune'", "not a list of passes" },
    { "--passes prune:many", "not a list of passes" },
    { "--passes prune@c", "does not fire at node c" },
    { "--passes prune@daed", "did you mean dead" },
    { "--dim bacth=1", "batch" },
    { "--keep nothing", "nothing" },
  };
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    const GError *error = test_failure (test_model (GRAPH), cases[i][0]);
    g_assert_error (error, PL_ERROR, PL_ERROR_INVALID);
    assert_contains (error->message, cases[i][1]);
  }
}

static void
test_every_step_has_a_command (void)
{
  g_autoptr (PlSession) session =
      test_session (GRAPH, "--passes prune --then remove-no-ops,merge-clips@d --dim batch=2");

  for (guint step = 0; step <= pl_session_n_rewrites (session); step++) {
    pl_session_seek (session, step);
    g_autoptr (PlOptions) options = pl_session_options_so_far (session);
    g_auto (GStrv) args = pl_options_to_args (options);
    g_autofree char *line = pl_options_quote ((const char *const *) args);
    g_autoptr (PlSession) again = test_session (GRAPH, line);
    g_assert_cmpuint (pl_session_step (again), ==, step);
    g_assert_cmpstr (test_ops (again), ==, test_ops (session));
  }
}

static void
test_any_name_can_be_given (void)
{
  static const char name[] = "it's $(a), *odd* [name]:\\ @1";
  PlModel *model = test_model (GRAPH);
  PlNode *node = test_node (model, "dead"), draft = *node;
  g_autofree char *escaped = pl_options_escape (name), *stage = g_strconcat ("prune@", escaped, NULL);
  g_autofree char *keep = pl_options_quote ((const char *[]){ "--passes", "default", "--keep", escaped, NULL });
  g_autofree char *apply = pl_options_quote ((const char *[]){ "--passes", stage, NULL });

  draft.name = name;
  pl_model_edit (model, node, &draft);
  g_autoptr (PlSession) kept = test_run (pl_model_copy (model), keep), pruned = test_run (model, apply);
  g_assert_cmpstr (test_ops (kept), ==, "Relu Neg");
  g_assert_cmpstr (test_ops (pruned), ==, "Identity Identity Relu Relu");
}

static void
test_cancel (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (PlSession) session =
      pl_session_new (test_model (GRAPH), test_options ("--passes default"), PL_SESSION_JOURNAL, NULL);
  g_autoptr (GError) error = NULL;

  g_cancellable_cancel (cancellable);
  g_assert_false (pl_session_run (session, &(PlProgress){ cancellable }, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_true (pl_model_check (pl_session_model (session), NULL));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/session/stages", test_stages);
  g_test_add_func ("/session/bad-options", test_bad_options);
  g_test_add_func ("/session/every-step-has-a-command", test_every_step_has_a_command);
  g_test_add_func ("/session/any-name-can-be-given", test_any_name_can_be_given);
  g_test_add_func ("/session/cancel", test_cancel);
  return g_test_run ();
}
