/* Checks a whole pipeline, and cuts out the rewrite at fault. */
#include "core/compare/extract.h"
#include "core/compare/step-private.h"
#include "core/eval/infer.h"
#include "core/graph/copy.h"
#include "core/graph/walk.h"

enum { WIDEST_CONTEXT = 6 };

static void
clear_step (gpointer step)
{
  g_free (((PlStepCheck *) step)->message);
}

void
pl_verification_free (PlVerification *verification)
{
  g_free (verification->message);
  g_array_unref (verification->steps);
  g_clear_pointer (&verification->end_to_end, pl_comparison_free);
  g_strfreev (verification->args);
  g_free (verification);
}

GStrv
pl_verify_options_to_args (const PlVerifyOptions *options)
{
  g_autoptr (GStrvBuilder) args = g_strv_builder_new ();
  const GPtrArray *sources = options->given != NULL ? pl_given_sources (options->given) : NULL;
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  g_strv_builder_add (args, "--verify");
  if (options->seed != 0) {
    g_snprintf (digits, sizeof digits, "%d", (int) options->seed);
    g_strv_builder_add_many (args, "--seed", digits, NULL);
  }
  if (options->has_tolerance) {
    if (g_ascii_strtod (g_ascii_formatd (digits, sizeof digits, "%g", options->tolerance), NULL) != options->tolerance)
      g_ascii_dtostr (digits, sizeof digits, options->tolerance);
    g_strv_builder_add_many (args, "--tolerance", digits, NULL);
  }
  for (guint i = 0; sources != NULL && i < sources->len; i++)
    g_strv_builder_add_many (args, "--input", sources->pdata[i], NULL);
  return g_strv_builder_end (args);
}

typedef struct {
  PlSession *session;
  PlBaseline *baseline;
  PlStepFunc report;
  gpointer data;
  const PlProgress *progress;
  PlVerification *result;
} Verifier;

static gboolean
check_steps (const Verifier *verifier, GError **error)
{
  g_autoptr (PlStepChecker) checker = pl_step_checker_new (verifier->session, verifier->baseline, verifier->progress);
  guint count = pl_session_n_rewrites (verifier->session);

  for (guint i = 0; i < count; i++) {
    PlStepCheck step =
        i < pl_session_n_edits (verifier->session)
            ? (PlStepCheck){ i + 1, PL_UNKNOWN, .message = g_strdup ("An edit changes the model on purpose.") }
            : pl_step_checker_next (checker);
    g_array_append_val (verifier->result->steps, step);
    if (!pl_progress_step (verifier->progress, "Checking rewrites", (double) i / count, error))
      return FALSE;
    if (step.status == PL_DIFFERS && verifier->result->culprit == 0)
      verifier->result->culprit = step.index;
    if (verifier->report != NULL)
      verifier->report (&step, verifier->data);
  }
  return TRUE;
}

static PlComparison *
compare_step (const Verifier *verifier, guint step, PlCompareFlags flags, GError **error)
{
  pl_session_seek (verifier->session, step);
  return pl_baseline_compare (verifier->baseline, pl_session_model (verifier->session), flags, verifier->progress,
                              error);
}

/* The outputs differ though no rewrite does alone, as when the model amplifies a tiny change: bisects the steps. */
static gboolean
find_culprit (const Verifier *verifier, GError **error)
{
  guint good = pl_session_n_edits (verifier->session), bad = pl_session_n_rewrites (verifier->session);

  while (bad - good > 1) {
    guint middle = good + (bad - good) / 2;
    g_autoptr (PlComparison) comparison = compare_step (verifier, middle, 0, error);
    if (comparison == NULL)
      return FALSE;
    *(comparison->status == PL_DIFFERS ? &bad : &good) = middle;
  }

  g_autoptr (PlComparison) comparison = compare_step (verifier, bad, 0, error);
  if (comparison == NULL)
    return FALSE;
  PlStepCheck *step = &g_array_index (verifier->result->steps, PlStepCheck, bad - 1);
  clear_step (step);
  *step = (PlStepCheck){ bad, PL_DIFFERS, comparison->max_error, comparison->tolerance,
                         g_steal_pointer (&comparison->message) };
  verifier->result->culprit = bad;
  if (verifier->report != NULL)
    verifier->report (step, verifier->data);
  return TRUE;
}

static void
sum_up (PlVerification *result, const PlSession *session)
{
  const PlComparison *whole = result->end_to_end;

  result->tolerance = whole->tolerance;
  for (guint i = pl_session_n_edits (session); i < result->steps->len; i++) {
    const PlStepCheck *step = &g_array_index (result->steps, PlStepCheck, i);
    *(step->status == PL_UNKNOWN ? &result->n_unchecked : &result->n_checked) += 1;
    if (step->max_error > result->max_error || (result->tolerance == 0 && result->max_error == 0)) {
      result->max_error = step->max_error;
      result->tolerance = step->tolerance;
    }
  }

  GString *text = g_string_new (NULL);
  if (result->culprit != 0) {
    const PlRewrite *rewrite = pl_session_rewrite (session, result->culprit);
    result->status = PL_DIFFERS;
    g_string_printf (text, "Rewrite %u, %s at %s, changes the numbers. %s", rewrite->index, rewrite->pass->name,
                     rewrite->root_name, g_array_index (result->steps, PlStepCheck, result->culprit - 1).message);
  } else {
    result->status = whole->status == PL_SAME ? PL_SAME : PL_UNKNOWN;
    g_string_printf (text, "%u of %u rewrites hold%s", result->n_checked, result->n_checked + result->n_unchecked,
                     pl_session_n_edits (session) > 0 ? " on the edited model" : "");
    if (result->n_unchecked > 0)
      g_string_append_printf (text, ", and %u could not be checked alone", result->n_unchecked);
    g_string_append_printf (text, ". %s", whole->message);
  }
  result->message = g_string_free (text, FALSE);
}

static gboolean
verify_from_start (Verifier *verifier, const PlVerifyOptions *options, GError **error)
{
  const PlModel *model = pl_session_model (verifier->session);
  PlVerification *result = verifier->result;
  guint first = pl_session_n_edits (verifier->session), last = pl_session_n_rewrites (verifier->session);
  g_autoptr (PlModel) original = pl_model_copy (model);

  pl_infer (original);
  g_autoptr (PlBaseline) baseline = pl_baseline_new (original, model, options, verifier->progress, error);
  verifier->baseline = baseline;
  /* The whole comes first, since the trials that it adds serve the steps too. */
  result->end_to_end = baseline != NULL ? compare_step (verifier, last, PL_COMPARE_COVER, error) : NULL;
  pl_session_seek (verifier->session, first);
  if (result->end_to_end == NULL || !check_steps (verifier, error))
    return FALSE;
  return result->end_to_end->status != PL_DIFFERS || result->culprit != 0 || last == first
         || find_culprit (verifier, error);
}

PlVerification *
pl_session_verify (PlSession *session, const PlVerifyOptions *options, PlStepFunc report, gpointer data,
                   const PlProgress *progress, GError **error)
{
  g_autoptr (PlVerification) result = g_new0 (PlVerification, 1);
  guint step = pl_session_step (session);

  result->args = pl_verify_options_to_args (options != NULL ? options : &(PlVerifyOptions){ NULL });
  result->steps = g_array_new (FALSE, FALSE, sizeof (PlStepCheck));
  g_array_set_clear_func (result->steps, clear_step);
  pl_session_seek (session, pl_session_n_edits (session));
  gboolean done = verify_from_start (&(Verifier){ session, NULL, report, data, progress, result }, options, error);
  pl_session_seek (session, step);
  if (!done || !pl_model_is_intact (pl_session_model (session), error))
    return NULL;
  sum_up (result, session);
  return g_steal_pointer (&result);
}

static gboolean
goes_wrong_again (const PlSession *session, const PlPass *pass, const PlModel *piece)
{
  const PlOptions *given = pl_session_options (session);
  g_autoptr (PlOptions) options = pl_options_new ();

  pl_options_append (&options->passes, pass->name);
  options->rules = g_strdupv (given->rules);
  options->held_rules = given->held_rules != NULL ? g_hash_table_ref (given->held_rules) : NULL;
  options->plugins = g_strdupv (given->plugins);
  options->fold_limit = given->fold_limit;
  options->target = given->target;
  options->without = g_strdupv (given->without);
  g_autoptr (PlSession) again = pl_session_new (pl_model_copy (piece), options, PL_SESSION_JOURNAL, NULL);
  if (again == NULL || !pl_session_run (again, NULL, NULL))
    return FALSE;
  g_autoptr (PlVerification) verification = pl_session_verify (again, NULL, NULL, NULL, NULL, NULL);
  return verification->status == PL_DIFFERS;
}

/* Starts from the nodes that the rewrite edits, and takes in their producers ring by ring, since a pass may look at
 * more than it edits. */
static PlModel *
find_piece (const PlSession *session, const PlRewrite *rewrite)
{
  g_autoptr (GPtrArray) nodes = g_ptr_array_new (), ring = g_ptr_array_new ();
  g_autoptr (GHashTable) taken = g_hash_table_new (NULL, NULL);

  g_ptr_array_add (ring, rewrite->root);
  for (guint i = 0; i < rewrite->n_nodes; i++) {
    const PlNodeEdit *edit = &rewrite->nodes[i];
    if (pl_edit_is_substantial (edit) && edit->before.graph != NULL)
      g_ptr_array_add (ring, edit->node);
  }
  for (int radius = 0; radius <= WIDEST_CONTEXT && ring->len > 0; radius++) {
    guint first = nodes->len;
    for (guint i = 0; i < ring->len; i++)
      if (g_hash_table_add (taken, ring->pdata[i]))
        g_ptr_array_add (nodes, ring->pdata[i]);

    g_autoptr (PlModel) piece = pl_extract_nodes (pl_session_model (session), nodes, NULL);
    if (piece != NULL && goes_wrong_again (session, rewrite->pass, piece))
      return g_steal_pointer (&piece);
    g_ptr_array_set_size (ring, 0);
    for (guint i = first; i < nodes->len; i++)
      pl_node_predecessors (nodes->pdata[i], ring);
    /* What readers were moved to, such as a duplicate, need not lie upstream. */
    for (guint n = 0; radius == 0 && n < rewrite->n_nodes; n++) {
      const PlNodeEdit *edit = &rewrite->nodes[n];
      for (PlInputEdit input = { 0 }; pl_edit_next_input (edit, &input);) {
        const PlValue *value = input.after;
        if (value != NULL && value->producer != NULL && (edit->before.graph == NULL || value != input.before))
          g_ptr_array_add (ring, value->producer);
      }
    }
  }
  return NULL;
}

PlModel *
pl_session_reproduce (PlSession *session, guint index, GError **error)
{
  guint step = pl_session_step (session);

  if (index < 1 || index > pl_session_n_rewrites (session)) {
    pl_fail (error, PL_ERROR_INVALID, "there is no rewrite %u", index);
    return NULL;
  }
  pl_session_seek (session, index - 1);
  PlModel *piece = find_piece (session, pl_session_rewrite (session, index));
  piece = piece != NULL ? piece : pl_model_copy (pl_session_model (session));
  pl_session_seek (session, step);
  return piece;
}
