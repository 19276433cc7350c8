/* Selecting a value, and computing what it holds at the step in view. */
#include "ui/model/document-private.h"

#include "core/graph/find.h"

/* ---- Selecting ---- */

/* By its name, or else as an output of a node. */
typedef struct {
  char *name;
  PlNodeRef producer;
  guint port;
  PlValueRef found;
} Lookup;

static void
free_lookup (gpointer lookup)
{
  g_free (((Lookup *) lookup)->name);
  g_free (lookup);
}

static const PlValue *
find_at (PlReplica *replica, guint step, const Lookup *lookup, GError **error)
{
  if (lookup->name != NULL)
    return pl_model_find_value (pl_session_model (pl_replica_seek (replica, step)), lookup->name, error);

  const PlNode *node = pl_source_file_of (replica->source, step) == lookup->producer.file
                           ? pl_replica_node (replica, step, lookup->producer)
                           : NULL;
  if (node != NULL && node->graph != NULL && pl_node_output (node, lookup->port) != NULL)
    return node->outputs[lookup->port];
  pl_fail (error, PL_ERROR_INVALID, "That value is not in the graph at this step");
  return NULL;
}

static gboolean
look_up (PlJob *job, GError **error)
{
  Lookup *lookup = job->input;
  guint step = job->range.to;
  const PlValue *value = find_at (job->replica, step, lookup, NULL);

  if (value == NULL && (value = find_at (job->replica, step = job->range.from, lookup, error)) == NULL)
    return FALSE;
  lookup->found = (PlValueRef){ pl_source_file_of (job->replica->source, step), value->id };
  lookup->producer = (PlNodeRef){ lookup->found.file, value->producer->id };
  return TRUE;
}

static void
finish_looking_up (PlJob *job, gpointer data)
{
  PlDocument *self = data;
  const Lookup *lookup = job->input;

  if (job->error != NULL) {
    pl_document_notify (self, "%s", job->error->message);
    return;
  }
  pl_document_select (self, lookup->producer, lookup->name != NULL ? PL_AIM_SELECTION : PL_AIM_HOLD);
  self->value = lookup->found;
  if (!pl_document_is_drawing (self))
    pl_document_inspect (self);
  pl_document_changed (self, PL_CHANGED_SELECTION);
}

static const PlJobType looking_up = { PL_LANE_VIEW, NULL, FALSE, look_up, finish_looking_up, free_lookup };

void
pl_document_select_value (PlDocument *self, const char *name)
{
  pl_document_start (self, &looking_up, self->replica, g_memdup2 (&(Lookup){ g_strdup (name) }, sizeof (Lookup)));
}

void
pl_document_select_output (PlDocument *self, PlNodeRef producer, guint port, PlSide side)
{
  PlRange range = side == PL_SIDE_BEFORE ? (PlRange){ self->range.from, self->range.from } : self->range;
  Lookup *lookup = g_memdup2 (&(Lookup){ NULL, producer, port }, sizeof (Lookup));

  pl_jobs_start (self->jobs, &(PlJob){ &looking_up, self->replica, range, .input = lookup });
}

/* ---- Its samples ---- */

static gboolean
take_readings (PlJob *job, GError **error)
{
  job->output = pl_readings_new (job->replica, job->range, job->input, &job->progress);
  return TRUE;
}

static void
finish_reading (PlJob *job, gpointer data)
{
  PlDocument *self = data;

  self->readings = job->error == NULL
                       ? g_steal_pointer (&job->output)
                       : g_memdup2 (&(PlReadings){ job->range, .is_withheld = TRUE }, sizeof (PlReadings));
  if (self->readings->inputs != NULL) {
    pl_input_set_unref (self->sampling.inputs);
    self->sampling.inputs = pl_input_set_ref (self->readings->inputs);
    self->sampling.inputs_step = self->readings->inputs_step;
  }
  pl_document_changed (self, PL_CHANGED_READINGS);
}

static const PlJobType reading = { PL_LANE_QUERIES,
                                   "Computing the value",
                                   FALSE,
                                   take_readings,
                                   finish_reading,
                                   (GDestroyNotify) pl_reading_request_free,
                                   (GDestroyNotify) pl_readings_free };

static void
start_reading (PlDocument *self, gboolean is_requested)
{
  pl_jobs_drop (self->jobs, &reading);
  g_clear_pointer (&self->readings, pl_readings_free);
  if (self->value.id != PL_NO_NODE && !self->replica->is_preview) {
    PlReadingRequest *request = g_memdup2 (&self->sampling, sizeof (PlReadingRequest));
    request->value = self->value;
    request->setup = pl_check_setup_copy (&self->setup);
    request->is_large = pl_document_checks_on_request (self);
    request->may_run = is_requested || !request->is_large;
    request->inputs = request->inputs != NULL ? pl_input_set_ref (request->inputs) : NULL;
    pl_document_start (self, &reading, self->query_replica, request);
  }
  pl_document_changed (self, PL_CHANGED_READINGS);
}

void
pl_document_follow_value (PlDocument *self)
{
  const PlJob *job = pl_jobs_find (self->jobs, &reading);
  const PlRange *range = job != NULL ? &job->range : self->readings != NULL ? &self->readings->range : NULL;
  gboolean is_current = range != NULL && range->from == self->range.from && range->to == self->range.to
                        && self->sampling.value.id == self->value.id && self->sampling.value.file == self->value.file;

  self->sampling.value = self->value;
  if (!is_current && (range != NULL || self->value.id != PL_NO_NODE))
    start_reading (self, FALSE);
}

void
pl_document_compute_value (PlDocument *self)
{
  start_reading (self, TRUE);
}

void
pl_document_use_trial (PlDocument *self, guint trial)
{
  g_clear_pointer (&self->sampling.inputs, pl_input_set_unref);
  self->sampling.trial = trial;
  start_reading (self, TRUE);
}

void
pl_document_forget_samples (PlDocument *self)
{
  g_clear_pointer (&self->sampling.inputs, pl_input_set_unref);
  start_reading (self, FALSE);
}
