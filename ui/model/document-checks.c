/* Checking the numbers of every step in the background. */
#include "ui/model/document-private.h"

#include "core/graph/data-file.h"
#include "ui/model/costs.h"

#include <math.h>

/* Checking reads all weights several times. Above this multiple of what is copied, which makes 1 GiB, it is not begun
 * unasked. */
enum { CHECKED_UNASKED = 32 };

void
pl_document_show_culprit (PlDocument *self)
{
  const PlOutcome *whole = pl_checks_whole (self->checks);

  pl_document_remember (self, TRUE);
  pl_document_set_selection (self, whole->node);
  pl_document_go (self, pl_range_of_step (whole->step),
                  whole->node.id != PL_NO_NODE ? PL_AIM_SELECTION : PL_AIM_CHANGE);
}

static gboolean
check (PlJob *job, GError **error)
{
  return pl_checks_run (job->input, job->replica, &job->progress, error);
}

static void
finish_checks (PlJob *job, gpointer data)
{
  PlDocument *self = data;

  /* Weights that changed under the checks may have made a sound step look wrong. */
  if (g_error_matches (job->error, G_IO_ERROR, PL_IO_ERROR_STALE)) {
    pl_checks_unref (self->checks);
    self->checks = pl_checks_new (self->timeline->last, &self->setup);
  }
  /* Whoever opens several files wants to see where they part, unless they have begun to look for themselves. */
  if (!pl_document_failed (self, job) && pl_checks_whole (self->checks)->step > 0 && pl_document_is_series (self)
      && !self->is_touched && !pl_document_tints_error (self))
    pl_document_show_culprit (self);
  pl_document_changed (self, PL_CHANGED_CHECKS);
}

static const PlJobType checking = { PL_LANE_FREE, "Checking the numbers", FALSE,
                                    check,        finish_checks,          (GDestroyNotify) pl_checks_unref };

void
pl_document_check (PlDocument *self)
{
  g_autoptr (PlReplica) replica = pl_replica_fork (self->replica);

  pl_checks_unref (self->checks);
  self->checks = pl_checks_new (self->timeline->last, &self->setup);
  if (self->timeline->last > 0)
    pl_document_start (self, &checking, replica, pl_checks_ref (self->checks));
  pl_document_changed (self, PL_CHANGED_CHECKS);
}

gboolean
pl_document_checks_on_request (const PlDocument *self)
{
  const GPtrArray *models = self->replica->source->models;

  for (guint i = 0; i < models->len; i++)
    if ((guint64) ((const PlModel *) models->pdata[i])->weight_bytes / CHECKED_UNASKED > pl_copy_limit ())
      return TRUE;
  return FALSE;
}

gboolean
pl_document_is_checking (const PlDocument *self)
{
  return pl_jobs_find (self->jobs, &checking) != NULL;
}

static void
check_anew (PlDocument *self)
{
  pl_document_set_problem (self, NULL);
  pl_document_check (self);
  pl_document_forget_samples (self);
}

void
pl_document_reseed (PlDocument *self)
{
  g_clear_pointer (&self->setup.inputs, g_strfreev);
  self->setup.seed++;
  pl_document_change_cost_inputs (self);
  check_anew (self);
}

void
pl_document_use_inputs (PlDocument *self, const char *const *paths)
{
  g_strfreev (self->setup.inputs);
  self->setup.inputs = g_strdupv ((char **) paths);
  pl_document_change_cost_inputs (self);
  check_anew (self);
}

void
pl_document_set_tolerance (PlDocument *self, const char *text)
{
  char *end;
  double tolerance = g_strtod (text, &end);

  if (*end != '\0' || !isfinite (tolerance) || tolerance < 0) {
    pl_document_notify (self, "A tolerance is a number such as 1e-3, not %s", text);
    return;
  }
  self->setup.has_tolerance = *text != '\0';
  self->setup.tolerance = tolerance;
  check_anew (self);
}
