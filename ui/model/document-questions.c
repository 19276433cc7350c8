/* What is asked about the current step in the background: details, remedies, near misses and search. */
#include "ui/model/document-private.h"

#include "ui/model/search.h"

static gboolean
find_remedies (PlJob *job, GError **error)
{
  const PlNode *node = pl_replica_node (job->replica, job->range.to, job->node);
  PlSession *session = pl_replica_seek (job->replica, job->range.to);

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
  PL_LANE_QUERIES, NULL, FALSE, find_remedies, finish_remedies, NULL, (GDestroyNotify) g_ptr_array_unref
};

gboolean
pl_document_is_finding_remedies (const PlDocument *self)
{
  return pl_jobs_find (self->jobs, &finding_remedies) != NULL;
}

static gboolean
inspect (PlJob *job, GError **error)
{
  job->output = pl_details_new (job->replica, job->range, job->node, *(const PlValueRef *) job->input);
  return TRUE;
}

static void
finish_inspecting (PlJob *job, gpointer data)
{
  PlDocument *self = data;

  g_clear_pointer (&self->details, pl_details_free);
  self->details = g_steal_pointer (&job->output);
  /* A rewrite may have given the value another producer. */
  if (self->details->value_name != NULL && self->details->value.id == self->value.id)
    self->selection = self->details->node;
  if (self->details->verdicts->len > 0 && !pl_document_is_series (self) && pl_document_is_settled (self))
    pl_document_start (self, &finding_remedies, self->query_replica, NULL);
  pl_document_changed (self, PL_CHANGED_DETAILS);
}

static const PlJobType inspecting = {
  PL_LANE_VIEW, NULL, FALSE, inspect, finish_inspecting, g_free, (GDestroyNotify) pl_details_free
};

void
pl_document_inspect (PlDocument *self)
{
  pl_jobs_drop (self->jobs, &finding_remedies);
  pl_document_start (self, &inspecting, self->replica, g_memdup2 (&self->value, sizeof self->value));
  pl_document_follow_value (self);
}

/* ---- Near misses ---- */

void
pl_near_misses_free (PlNearMisses *near_misses)
{
  g_ptr_array_unref (near_misses->groups);
  g_ptr_array_unref (near_misses->verdicts);
  g_free (near_misses);
}

static gboolean
find_near_misses (PlJob *job, GError **error)
{
  PlSession *session = pl_replica_seek (job->replica, job->range.to);
  GPtrArray *verdicts = pl_session_why (session, NULL, NULL);
  gboolean ok = pl_session_find_remedies (session, verdicts, &job->progress, error);

  job->output =
      g_memdup2 (&(PlNearMisses){ job->range.to, verdicts, pl_verdicts_group (verdicts) }, sizeof (PlNearMisses));
  return ok;
}

static void
finish_near_misses (PlJob *job, gpointer data)
{
  PlDocument *self = data;

  if (pl_document_failed (self, job) || job->range.to != self->range.to)
    return;
  g_clear_pointer (&self->near_misses, pl_near_misses_free);
  self->near_misses = g_steal_pointer (&job->output);
  pl_document_changed (self, PL_CHANGED_NEAR_MISSES);
}

static const PlJobType finding_near_misses = { PL_LANE_QUERIES,
                                               "Looking for near misses",
                                               FALSE,
                                               find_near_misses,
                                               finish_near_misses,
                                               NULL,
                                               (GDestroyNotify) pl_near_misses_free };

static void
update_near_misses (PlDocument *self)
{
  const PlJob *current = pl_jobs_find (self->jobs, &finding_near_misses);
  gboolean is_known = self->near_misses != NULL && self->near_misses->step == self->range.to;

  if (!self->wants_near_misses || is_known)
    pl_jobs_drop (self->jobs, &finding_near_misses);
  else if (self->replica != NULL && !self->replica->is_preview
           && (current == NULL || current->range.to != self->range.to))
    pl_document_start (self, &finding_near_misses, self->query_replica, NULL);
}

void
pl_document_want_near_misses (PlDocument *self, gboolean wanted)
{
  self->wants_near_misses = wanted;
  update_near_misses (self);
}

/* ---- Search ---- */

static gboolean
search (PlJob *job, GError **error)
{
  job->output = pl_search (pl_session_model (pl_replica_seek (job->replica, job->range.to)), job->input);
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
  if (query != NULL && self->replica != NULL) {
    pl_document_start (self, &searching, self->replica, g_strdup (query));
    return;
  }
  pl_jobs_drop (self->jobs, &searching);
  g_clear_pointer (&self->found, g_array_unref);
  pl_document_changed (self, PL_CHANGED_FOUND);
}

void
pl_document_ask_again (PlDocument *self)
{
  update_near_misses (self);
  pl_document_follow_costs (self);
  if (self->query != NULL && (self->found == NULL || self->found_step != self->range.to))
    pl_document_start (self, &searching, self->replica, g_strdup (self->query));
}
