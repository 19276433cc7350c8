#include "tests/support/sessions.h"

PlOptions *
test_options (const char *args)
{
  PlOptions *options = pl_options_new ();
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) words = NULL;

  if (g_shell_parse_argv (args, NULL, &words, NULL))
    pl_options_parse (options, (const char *const *) words, &error);
  g_assert_no_error (error);
  g_test_queue_destroy ((GDestroyNotify) pl_options_free, options);
  return options;
}

static PlSession *
try_run (PlModel *model, const char *args, GError **error)
{
  g_autoptr (PlSession) session =
      pl_session_new (model, test_options (args), PL_SESSION_JOURNAL | PL_SESSION_CHECKED, error);
  return session != NULL && pl_session_run (session, NULL, error) ? g_steal_pointer (&session) : NULL;
}

PlSession *
test_run (PlModel *model, const char *args)
{
  g_autoptr (GError) error = NULL;
  PlSession *session = try_run (model, args, &error);
  g_assert_no_error (error);
  return session;
}

const GError *
test_failure (PlModel *model, const char *args)
{
  GError *error = NULL;
  g_assert_null (try_run (model, args, &error));
  g_test_queue_destroy ((GDestroyNotify) g_error_free, error);
  return error;
}

PlSession *
test_session (const char *notation, const char *args)
{
  return test_run (test_model (notation), args);
}

void
assert_documented (const PlVerdict *verdict)
{
  static const char *const for_every_pass[] = { PL_NOT_A_CANDIDATE, "kept", "removed", NULL };

  if (!verdict->fires && verdict->reason == NULL && !g_strv_contains (for_every_pass, verdict->code))
    g_error ("%s declines at %s with %s, which it does not document", verdict->pass, verdict->node, verdict->code);
}

const PlVerdict *
test_why (PlSession *session, const char *node, const char *pass)
{
  g_autoptr (GError) error = NULL;
  const PlNode *found = pl_session_find_node (session, node, &error);
  g_assert_no_error (error);
  const PlPass *asked = pl_passes_find (pl_session_passes (session), pass, &error);
  g_assert_no_error (error);

  GPtrArray *verdicts = pl_session_why (session, found, asked);
  g_test_queue_destroy ((GDestroyNotify) g_ptr_array_unref, verdicts);
  g_assert_cmpuint (verdicts->len, ==, 1);
  assert_documented (verdicts->pdata[0]);
  g_assert_true (pl_session_find_remedies (session, verdicts, NULL, NULL));
  g_assert_true (pl_model_check (pl_session_model (session), NULL));
  return verdicts->pdata[0];
}

const char *
test_ops (const PlSession *session)
{
  g_autoptr (GPtrArray) nodes = pl_graph_sort_deep (pl_session_model (session)->graph);
  GString *ops = g_string_new (NULL);

  for (guint i = 0; i < nodes->len; i++) {
    const PlNode *node = nodes->pdata[i];
    if (node->kind == PL_NODE_OPERATOR)
      g_string_append_printf (ops, "%s%s", ops->len > 0 ? " " : "", node->op);
  }
  g_test_queue_free (ops->str);
  return g_string_free (ops, FALSE);
}

void
assert_same_numbers (PlSession *session)
{
  guint step = pl_session_step (session);
  g_autoptr (PlModel) after = pl_model_copy (pl_session_model (session));

  pl_infer (after);
  pl_session_seek (session, 0);
  g_autoptr (PlComparison) comparison = pl_models_compare (pl_session_model (session), after, NULL, NULL, NULL);
  pl_session_seek (session, step);
  /* Many cases hold an operand that can never matter, which no comparison covers. */
  if (comparison->status == PL_DIFFERS || (comparison->status != PL_SAME && comparison->untested == NULL))
    g_error ("the results are %s: %s", pl_agreement_name (comparison->status), comparison->message);
}
