/* What is asked about the current step in the background: details, remedies, missed chances and search. */
#include "ui/model/document-private.h"

#include "ui/model/search.h"

static gboolean
find_remedies (PlJob *job, GError **error)
{
  const PlNode *node = pl_bench_node (job->bench, job->range.to, job->node);
  PlSession *session = pl_bench_seek (job->bench, job->range.to);

  if (node == NULL)
    return TRUE;
  job->output = pl_session_why (session, node, NULL);
  return pl_session_find_remedies (session, job->output, &job->progress, error);
}

static void
finish_remedies (PlJob *job, gpointer data)
{
  PlDocument *self = data;

  if (job->error == NULL && job->output != NULL) {
    g_ptr_array_unref (self->details->verdicts);
    self->details->verdicts = g_steal_pointer (&job->output);
  }
  pl_document_changed (self, PL_CHANGED_VERDICTS);
}

static const PlJobType finding_remedies = {
  PL_LANE_ADVICE, NULL, FALSE, find_remedies, finish_remedies, NULL, (GDestroyNotify) g_ptr_array_unref
};

gboolean
pl_document_is_finding_remedies (const PlDocument *self)
{
  return pl_jobs_find (self->jobs, &finding_remedies) != NULL;
}

static gboolean
inspect (PlJob *job, GError **error)
{
  job->output = pl_details_new (job->bench, job->range, job->node);
  return TRUE;
}

static void
finish_inspecting (PlJob *job, gpointer data)
{
  PlDocument *self = data;

  g_clear_pointer (&self->details, pl_details_free);
  self->details = g_steal_pointer (&job->output);
  if (self->details->verdicts->len > 0 && !pl_document_is_series (self) && pl_document_is_settled (self))
    pl_document_start (self, &finding_remedies, self->adviser, NULL);
  pl_document_changed (self, PL_CHANGED_DETAILS);
}

static const PlJobType inspecting = {
  PL_LANE_VIEW, NULL, FALSE, inspect, finish_inspecting, NULL, (GDestroyNotify) pl_details_free
};

void
pl_document_inspect (PlDocument *self)
{
  pl_jobs_drop (self->jobs, &finding_remedies);
  pl_document_start (self, &inspecting, self->bench, NULL);
}

/* ---- Missed chances ---- */

void
pl_chances_free (PlChances *chances)
{
  g_ptr_array_unref (chances->groups);
  g_ptr_array_unref (chances->verdicts);
  g_free (chances);
}

static gboolean
find_chances (PlJob *job, GError **error)
{
  GPtrArray *verdicts = pl_session_why (pl_bench_seek (job->bench, job->range.to), NULL, NULL);
  job->output = g_memdup2 (&(PlChances){ job->range.to, verdicts, pl_verdicts_group (verdicts) }, sizeof (PlChances));
  return TRUE;
}

static void
finish_chances (PlJob *job, gpointer data)
{
  PlDocument *self = data;

  if (pl_document_failed (self, job) || job->range.to != self->range.to)
    return;
  g_clear_pointer (&self->chances, pl_chances_free);
  self->chances = g_steal_pointer (&job->output);
  pl_document_changed (self, PL_CHANGED_CHANCES);
}

static const PlJobType finding_chances = {
  PL_LANE_ADVICE, "Looking for missed chances",    FALSE, find_chances, finish_chances,
  NULL,           (GDestroyNotify) pl_chances_free
};

static void
update_chances (PlDocument *self)
{
  const PlJob *current = pl_jobs_find (self->jobs, &finding_chances);
  gboolean is_known = self->chances != NULL && self->chances->step == self->range.to;

  if (!self->wants_chances || is_known)
    pl_jobs_drop (self->jobs, &finding_chances);
  else if (self->bench != NULL && !self->bench->is_preview && (current == NULL || current->range.to != self->range.to))
    pl_document_start (self, &finding_chances, self->adviser, NULL);
}

void
pl_document_want_chances (PlDocument *self, gboolean wanted)
{
  self->wants_chances = wanted;
  update_chances (self);
}

/* ---- Search ---- */

static gboolean
search (PlJob *job, GError **error)
{
  job->output = pl_search (pl_session_model (pl_bench_seek (job->bench, job->range.to)), job->input);
  return TRUE;
}

static void
finish_search (PlJob *job, gpointer data)
{
  PlDocument *self = data;

  g_clear_pointer (&self->found, g_array_unref);
  self->found = g_steal_pointer (&job->output);
  self->found_step = job->range.to;
  pl_document_changed (self, PL_CHANGED_FOUND);
}

static const PlJobType searching = {
  PL_LANE_VIEW, NULL, FALSE, search, finish_search, g_free, (GDestroyNotify) g_array_unref
};

void
pl_document_search (PlDocument *self, const char *query)
{
  g_free (self->query);
  self->query = g_strdup (query);
  if (query != NULL && self->bench != NULL) {
    pl_document_start (self, &searching, self->bench, g_strdup (query));
    return;
  }
  pl_jobs_drop (self->jobs, &searching);
  g_clear_pointer (&self->found, g_array_unref);
  pl_document_changed (self, PL_CHANGED_FOUND);
}

void
pl_document_ask_again (PlDocument *self)
{
  update_chances (self);
  if (self->query != NULL && (self->found == NULL || self->found_step != self->range.to))
    pl_document_start (self, &searching, self->bench, g_strdup (self->query));
}
