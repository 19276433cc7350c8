#include "ui/model/checks.h"

#include "core/graph/text.h"

struct PlChecks {
  guint last;
  int n_edits; /* atomic */
  PlCheckSetup setup;
  PlOutcome **outcomes; /* atomic; by step, with that of the whole at 0 */
};

PlCheckSetup
pl_check_setup_copy (const PlCheckSetup *setup)
{
  PlCheckSetup copy = *setup;
  copy.inputs = g_strdupv (setup->inputs);
  return copy;
}

PlChecks *
pl_checks_new (guint last_step, const PlCheckSetup *setup)
{
  PlChecks *checks = g_atomic_rc_box_new (PlChecks);
  *checks = (PlChecks){ last_step, 0, pl_check_setup_copy (setup), g_new0 (PlOutcome *, last_step + 1) };
  return checks;
}

PlChecks *
pl_checks_ref (PlChecks *checks)
{
  return g_atomic_rc_box_acquire (checks);
}

static void
clear_checks (gpointer data)
{
  PlChecks *checks = data;
  for (guint step = 0; step <= checks->last; step++) {
    for (PlOutcome *outcome = checks->outcomes[step], *next; outcome != NULL; outcome = next) {
      next = outcome->replaced;
      g_free (outcome->message);
      g_free (outcome);
    }
  }
  g_free (checks->outcomes);
  g_strfreev (checks->setup.inputs);
}

void
pl_checks_unref (PlChecks *checks)
{
  g_atomic_rc_box_release_full (checks, clear_checks);
}

/* An outcome that is replaced lives on, since the main thread may be reading it. */
static void
publish (PlChecks *checks, guint slot, PlOutcome outcome)
{
  if (slot > checks->last)
    return; /* a plug-in's pass need not do the same twice */
  outcome.message = outcome.message != NULL ? pl_text_display_lines (outcome.message) : NULL;
  outcome.replaced = checks->outcomes[slot];
  g_atomic_pointer_set (&checks->outcomes[slot], g_memdup2 (&outcome, sizeof outcome));
}

static void
publish_step (const PlStepCheck *step, gpointer checks)
{
  publish (checks, step->index,
           (PlOutcome){ step->status, step->max_error, step->tolerance, step->message, step->index, PL_NO_NODE_REF });
}

PlGiven *
pl_check_setup_read (const PlCheckSetup *setup, const PlModel *model, GError **error)
{
  g_autoptr (PlGiven) given = pl_given_new ();

  for (char **path = setup->inputs; path != NULL && *path != NULL; path++) {
    gboolean is_named = strchr (*path, '=') != NULL && !g_file_test (*path, G_FILE_TEST_EXISTS);
    if (!(is_named ? pl_given_read : pl_given_read_file) (given, model, *path, error)) {
      g_prefix_error (error, "Cannot check on your inputs: ");
      return NULL;
    }
  }
  return g_steal_pointer (&given);
}

/* They borrow `given`. */
static PlVerifyOptions
options_of (const PlCheckSetup *setup, const PlGiven *given)
{
  return (PlVerifyOptions){ given, setup->seed, setup->has_tolerance, setup->tolerance };
}

PlVerification *
pl_checks_repeat (const PlChecks *checks, PlSession *session, const PlProgress *progress, GError **error)
{
  g_autoptr (PlGiven) given = pl_check_setup_read (&checks->setup, pl_session_model (session), error);
  PlVerifyOptions options = options_of (&checks->setup, given);

  return given != NULL ? pl_session_verify (session, &options, NULL, NULL, progress, error) : NULL;
}

static gboolean
check_rewrites (PlChecks *checks, PlSession *session, const PlVerifyOptions *options, const PlProgress *progress,
                GError **error)
{
  g_atomic_int_set (&checks->n_edits, (int) pl_session_n_edits (session));
  g_autoptr (PlVerification) whole = pl_session_verify (session, options, publish_step, checks, progress, error);
  if (whole == NULL)
    return FALSE;
  const PlComparison *ends = whole->end_to_end;
  gboolean ran = ends != NULL && ends->status != PL_UNKNOWN;
  publish (checks, 0,
           (PlOutcome){ whole->status, ran ? ends->max_error : whole->max_error,
                        ran ? ends->tolerance : whole->tolerance, whole->message, MIN (whole->culprit, checks->last),
                        PL_NO_NODE_REF });
  return TRUE;
}

static gboolean
check_files (PlChecks *checks, PlReplica *replica, const PlVerifyOptions *options, const PlProgress *progress,
             GError **error)
{
  for (guint step = 1; step <= checks->last; step++) {
    g_autoptr (PlComparison) pair =
        pl_models_compare (pl_session_model (pl_replica_seek (replica, step - 1)),
                           pl_session_model (pl_replica_seek (replica, step)), options, progress, error);
    if (pair == NULL)
      return FALSE;
    PlNodeRef node = { step, pair->first_difference.value != NULL ? pair->first_difference.other_node_id : PL_NO_NODE };
    publish (checks, step, (PlOutcome){ pair->status, pair->max_error, pair->tolerance, pair->message, step, node });
  }
  PlOutcome whole = *pl_checks_worst (checks, (PlRange){ 0, checks->last });
  whole.step = whole.status == PL_DIFFERS ? whole.step : 0;
  publish (checks, 0, whole);
  return TRUE;
}

gboolean
pl_checks_run (PlChecks *checks, PlReplica *replica, const PlProgress *progress, GError **error)
{
  g_autoptr (PlGiven) given =
      pl_check_setup_read (&checks->setup, pl_session_model (replica->sessions->pdata[0]), error);
  PlVerifyOptions options = options_of (&checks->setup, given);

  if (given == NULL)
    return FALSE;
  return pl_source_is_series (replica->source)
             ? check_files (checks, replica, &options, progress, error)
             : check_rewrites (checks, replica->sessions->pdata[0], &options, progress, error);
}

const PlOutcome *
pl_checks_step (const PlChecks *checks, guint step)
{
  return g_atomic_pointer_get (&checks->outcomes[step]);
}

const PlOutcome *
pl_checks_whole (const PlChecks *checks)
{
  return pl_checks_step (checks, 0);
}

const PlOutcome *
pl_checks_worst (const PlChecks *checks, PlRange range)
{
  const PlOutcome *worst = NULL;
  gboolean is_complete = TRUE;

  /* Edits are not checked, which says nothing of the rewrites after them. */
  guint n_edits = g_atomic_int_get (&checks->n_edits);
  for (guint step = (range.to > n_edits ? MAX (range.from, n_edits) : range.from) + 1; step <= range.to; step++) {
    const PlOutcome *outcome = pl_checks_step (checks, step);
    if (outcome == NULL)
      is_complete = FALSE;
    else if (outcome->status == PL_DIFFERS)
      return outcome;
    else if (worst == NULL
             || (worst->status == PL_SAME && (outcome->status == PL_UNKNOWN || outcome->max_error > worst->max_error)))
      worst = outcome;
  }
  return is_complete ? worst : NULL;
}
