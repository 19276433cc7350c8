/* Measuring the step in view, and counting what each pass does to the cost. */
#include "ui/model/costs.h"

#include "core/eval/infer.h"
#include "core/graph/copy.h"
#include "core/graph/text.h"
#include "ui/model/document-private.h"

#include <math.h>

/* A step is measured once it has been in view for this long, so that stepping on has the processors to itself. */
enum { PAUSE_MS = 150 };

typedef struct {
  PlCheckSetup setup;
  gboolean with_error;
  char *runtime_profile; /* may be NULL */
} Request;

static Request *
new_request (const PlDocument *self)
{
  Request *request = g_new0 (Request, 1);

  request->setup = pl_check_setup_copy (&self->setup);
  return request;
}

static void
free_request (gpointer data)
{
  Request *request = data;
  g_strfreev (request->setup.inputs);
  g_free (request->runtime_profile);
  g_free (request);
}

static void
free_measurement (PlMeasurement *measurement)
{
  for (guint i = 0; i < G_N_ELEMENTS (measurement->groups); i++)
    g_clear_pointer (&measurement->groups[i], g_array_unref);
  pl_profile_free (measurement->profile);
  g_free (measurement->problem);
  g_free (measurement->error_problem);
  g_free (measurement);
}

static void
set_measurement (PlCosts *costs, PlMeasurement *measurement)
{
  g_clear_pointer (&costs->tint, pl_tint_free);
  g_clear_pointer (&costs->measurement, free_measurement);
  costs->measurement = measurement;
}

/* ---- On the worker ---- */

/* A series is held against its first file, and a pipeline against the step before its first pass. */
static gboolean
measure_error (PlProfile *profile, const PlJob *job, GError **error)
{
  const Request *request = job->input;
  PlReplica *replica = job->replica;
  guint step = job->range.to;
  gboolean is_series = pl_source_is_series (replica->source);
  guint start = is_series ? 0 : pl_session_n_edits (replica->sessions->pdata[0]);

  if (step <= start)
    return pl_fail (error, PL_ERROR_INVALID, "%s",
                    is_series ? "This file is the reference. The next one is measured against it."
                              : "No pass has run yet. Go to a later step, or compare with another file.");

  const PlModel *reference = pl_session_model (pl_replica_seek (replica, start));
  g_autoptr (PlModel) copy = is_series ? NULL : pl_model_copy (reference);
  if (copy != NULL) {
    pl_infer (copy);
    reference = copy;
  }
  const PlModel *model = pl_session_model (pl_replica_seek (replica, step));
  g_autoptr (PlGiven) given = pl_check_setup_read (&request->setup, reference, error);
  g_autoptr (PlLayers) layers =
      given != NULL ? pl_models_compare_layers (reference, model, given, request->setup.seed, &job->progress, error)
                    : NULL;
  if (layers == NULL)
    return FALSE;
  if (layers->layers->len == 0)
    return pl_fail (error, PL_ERROR_INVALID, "The models have no floating-point value in common.");
  pl_profile_add_layers (profile, model, layers,
                         is_series   ? replica->source->titles->pdata[0]
                         : start > 0 ? "the edited model"
                                     : "the model as loaded");
  return TRUE;
}

/* Half a run is no measurement, so after a failure the profile is empty. */
static PlProfile *
run_model (const PlModel *model, const PlCheckSetup *setup, const PlProgress *progress, GError **error)
{
  g_autoptr (PlProfile) profile = pl_profile_new (model);
  g_autoptr (PlGiven) given = pl_model_has_weights (model, error) ? pl_check_setup_read (setup, model, error) : NULL;

  return given != NULL && pl_profile_measure (profile, model, given, setup->seed, 0, progress, error)
             ? g_steal_pointer (&profile)
             : pl_profile_new (model);
}

/* That a model cannot run is a result, which the legend tells. In a banner it would come back at every step. */
static gboolean
measure (PlJob *job, GError **error)
{
  const Request *request = job->input;
  g_autoptr (GError) problem = NULL, error_problem = NULL;

  const PlModel *model = pl_session_model (pl_replica_seek (job->replica, job->range.to));
  PlProfile *profile = run_model (model, &request->setup, &job->progress, &problem);
  PlMeasurement *measurement = job->output =
      g_memdup2 (&(PlMeasurement){ job->range.to, request->with_error, profile }, sizeof (PlMeasurement));
  if (request->with_error && pl_model_has_weights (model, &error_problem))
    measure_error (profile, job, &error_problem);
  if (!pl_model_is_intact (model, error)
      || (request->runtime_profile != NULL
          && !pl_profile_read_runtime (profile, model, request->runtime_profile, error)))
    return FALSE;

  if (problem == NULL && profile->obstacle != NULL)
    pl_fail (&problem, PL_ERROR_UNSUPPORTED, "Only a part of the model ran: %s", profile->obstacle);
  measurement->problem = problem != NULL ? pl_text_display (problem->message) : NULL;
  measurement->error_problem = error_problem != NULL ? pl_text_display (error_problem->message) : NULL;
  measurement->total = pl_profile_total (profile);
  for (PlMetric metric = 0; metric < PL_N_METRICS; metric++)
    measurement->most[metric] = pl_profile_find_most (profile, metric, NULL, PL_BY_NODE);
  for (PlRows rows = 0; rows < PL_ROWS_PASSES; rows++)
    measurement->groups[rows] = pl_profile_group (profile, pl_rows_grouping (rows), 0);
  return TRUE;
}

static gboolean
count_effects (PlJob *job, GError **error)
{
  const Request *request = job->input;
  PlSession *session = job->replica->sessions->pdata[0];
  /* The checks say what is wrong with the inputs; the sizes are then the seeded ones, as the table tells. */
  g_autoptr (PlGiven) given = pl_check_setup_read (
      &request->setup, pl_session_model (pl_replica_seek (job->replica, pl_session_n_edits (session))), NULL);

  job->output = pl_session_effects (session, given, &job->progress, error);
  return job->output != NULL;
}

/* ---- Starting and finishing ---- */

static void start_measuring (PlDocument *self);

static void
note_stop (PlDocument *self)
{
  self->costs->is_stopped = TRUE;
  self->costs->stopped_step = self->range.to;
}

static void
finish_measuring (PlJob *job, gpointer data)
{
  PlDocument *self = data;
  const Request *request = job->input;

  if (!pl_document_failed (self, job)) {
    set_measurement (self->costs, g_steal_pointer (&job->output));
    /* Whoever compares files by their error wants the worst layer, unless they have begun to look for themselves. */
    if (pl_document_is_series (self) && pl_document_tints_error (self) && !self->is_touched)
      pl_document_show_worst (self);
  } else if (request->runtime_profile != NULL && !g_cancellable_is_cancelled (job->progress.cancellable)) {
    g_clear_pointer (&self->costs->runtime_profile, g_free);
    start_measuring (self);
  } else {
    note_stop (self);
  }
  pl_document_changed (self, PL_CHANGED_COSTS);
}

static const PlJobType measuring = {
  PL_LANE_MEASURES, "Measuring", FALSE, measure, finish_measuring, free_request, (GDestroyNotify) free_measurement,
  PAUSE_MS
};

static void
finish_counting (PlJob *job, gpointer data)
{
  PlDocument *self = data;
  const PlEffects *effects = job->output;

  /* A plug-in's pass need not do the same twice. */
  if (job->error != NULL || effects->runs->len != self->timeline->runs->len
      || effects->whole.to != self->timeline->last)
    return;
  self->costs->effects = g_steal_pointer (&job->output);
  pl_document_changed (self, PL_CHANGED_COSTS);
}

static const PlJobType counting = {
  PL_LANE_QUERIES, NULL, FALSE, count_effects, finish_counting, free_request, (GDestroyNotify) pl_effects_free
};

gboolean
pl_document_tints_error (const PlDocument *self)
{
  return self->costs->is_tinted && self->costs->metric == PL_METRIC_ERROR;
}

static void
start_measuring (PlDocument *self)
{
  PlCosts *costs = self->costs;
  Request *request = new_request (self);

  if (costs->replica == NULL) {
    costs->replica = pl_replica_fork (self->replica);
    costs->replica->is_preview = self->replica->is_preview;
  }
  request->with_error = pl_document_tints_error (self);
  request->runtime_profile = costs->runtime_step == self->range.to ? g_strdup (costs->runtime_profile) : NULL;
  costs->is_stopped = FALSE;
  pl_document_start (self, &measuring, costs->replica, request);
}

/* A preview stays if its run was cancelled or refused. */
static gboolean
has_timeline (const PlDocument *self)
{
  return self->replica != NULL && (!self->replica->is_preview || pl_document_is_ready (self));
}

gboolean
pl_document_is_measured (const PlDocument *self)
{
  const PlMeasurement *known = self->costs->measurement;
  return known != NULL && known->step == self->range.to && known->with_error >= pl_document_tints_error (self);
}

static void
update_measurement (PlDocument *self, gboolean is_asked)
{
  PlCosts *costs = self->costs;
  const PlJob *job = pl_jobs_find (self->jobs, &measuring);
  gboolean is_wanted = costs->is_tinted || (costs->shows_table && costs->rows != PL_ROWS_PASSES);

  if (!is_wanted)
    g_clear_pointer (&costs->replica, pl_replica_unref);
  if (!is_wanted || pl_document_is_measured (self)) {
    /* One that measures this step again was asked for. */
    if (!is_wanted || (job != NULL && job->range.to != self->range.to))
      pl_jobs_drop (self->jobs, &measuring);
    return;
  }
  if (job != NULL && job->range.to == self->range.to
      && ((const Request *) job->input)->with_error >= pl_document_tints_error (self))
    return;
  costs->is_stopped &= costs->stopped_step == self->range.to;
  if (is_asked || (!costs->is_stopped && !pl_document_checks_on_request (self)))
    start_measuring (self);
}

/* A large model takes long to prepare again, so its passes are counted only for the table. */
static void
update_effects (PlDocument *self)
{
  const PlCosts *costs = self->costs;

  if (costs->effects == NULL && !self->replica->is_preview && !pl_document_is_series (self) && self->timeline->last > 0
      && pl_jobs_find (self->jobs, &counting) == NULL
      && (!pl_document_checks_on_request (self) || (costs->shows_table && costs->rows == PL_ROWS_PASSES)))
    pl_document_start (self, &counting, self->query_replica, new_request (self));
}

static void
update (PlDocument *self, gboolean is_asked)
{
  if (has_timeline (self)) {
    update_measurement (self, is_asked);
    update_effects (self);
  }
}

void
pl_document_follow_costs (PlDocument *self)
{
  update (self, FALSE);
}

static void
forget_results (PlDocument *self)
{
  pl_jobs_drop (self->jobs, &measuring);
  pl_jobs_drop (self->jobs, &counting);
  set_measurement (self->costs, NULL);
  g_clear_pointer (&self->costs->effects, pl_effects_free);
  self->costs->is_stopped = FALSE;
}

void
pl_document_forget_costs (PlDocument *self, gboolean is_same_source)
{
  forget_results (self);
  g_clear_pointer (&self->costs->replica, pl_replica_unref);
  if (!is_same_source || self->costs->runtime_step > 0)
    g_clear_pointer (&self->costs->runtime_profile, g_free);
}

void
pl_document_change_cost_inputs (PlDocument *self)
{
  forget_results (self);
  update (self, FALSE);
  pl_document_changed (self, PL_CHANGED_COSTS);
}

PlCosts *
pl_costs_new (void)
{
  return g_new0 (PlCosts, 1);
}

void
pl_costs_free (PlCosts *costs)
{
  set_measurement (costs, NULL);
  g_clear_pointer (&costs->effects, pl_effects_free);
  g_clear_pointer (&costs->replica, pl_replica_unref);
  g_free (costs->runtime_profile);
  g_free (costs);
}

/* ---- What the user asks ---- */

void
pl_document_set_tint (PlDocument *self, PlMetric metric)
{
  PlCosts *costs = self->costs;

  costs->is_tinted = metric != PL_N_METRICS;
  costs->metric = costs->is_tinted ? metric : costs->metric;
  g_clear_pointer (&costs->tint, pl_tint_free);
  update (self, costs->is_tinted);
  pl_document_changed (self, PL_CHANGED_COSTS);
}

void
pl_document_show_costs (PlDocument *self, gboolean shown)
{
  self->costs->shows_table = shown;
  pl_document_group_costs (self, self->costs->rows);
}

void
pl_document_group_costs (PlDocument *self, PlRows rows)
{
  self->costs->rows = rows;
  update (self, FALSE);
  pl_document_changed (self, PL_CHANGED_COSTS);
}

void
pl_document_measure (PlDocument *self)
{
  if (has_timeline (self))
    start_measuring (self);
}

void
pl_document_stop_measuring (PlDocument *self)
{
  pl_jobs_drop (self->jobs, &measuring);
  note_stop (self);
  pl_document_changed (self, PL_CHANGED_STATUS);
}

gboolean
pl_document_is_measuring (const PlDocument *self)
{
  return pl_jobs_find (self->jobs, &measuring) != NULL;
}

void
pl_document_use_runtime_profile (PlDocument *self, const char *path)
{
  PlCosts *costs = self->costs;

  g_free (costs->runtime_profile);
  costs->runtime_profile = *path != '\0' ? g_strdup (path) : NULL;
  costs->runtime_step = self->range.to;
  pl_jobs_drop (self->jobs, &measuring);
  set_measurement (costs, NULL);
  pl_document_set_problem (self, NULL);
  pl_document_set_tint (self, PL_METRIC_TIME);
}

/* ---- What is shown ---- */

const PlMeasurement *
pl_document_measurement (const PlDocument *self)
{
  const PlMeasurement *measurement = self->costs->measurement;
  return measurement != NULL && (measurement->step == self->range.to || !pl_document_is_series (self)) ? measurement
                                                                                                       : NULL;
}

/* A pipeline keeps the ids of its nodes, so the colours of the last step serve until the new ones come. */
static gboolean
has_tint (const PlDocument *self, PlSide side)
{
  const PlCosts *costs = self->costs;

  return costs->is_tinted && side != PL_SIDE_BEFORE && self->picture != NULL && costs->measurement != NULL
         && pl_source_file_of (self->replica->source, costs->measurement->step) == self->picture->files[PL_SIDE_AFTER]
         && !isnan (pl_profile_row_amount (&costs->measurement->total, costs->metric));
}

const PlTint *
pl_document_tint (PlDocument *self, PlSide side)
{
  PlCosts *costs = self->costs;

  if (!has_tint (self, side))
    return NULL;
  if (costs->tint == NULL || costs->tint->scene != self->picture->scene) {
    pl_tint_free (costs->tint);
    costs->tint = pl_profile_tint (costs->measurement->profile, costs->metric, self->picture->scene);
  }
  return costs->tint;
}

PlTint *
pl_document_copy_tint (PlDocument *self, PlSide side)
{
  if (!has_tint (self, side))
    return NULL;

  const PlMeasurement *measurement = self->costs->measurement;
  PlTint *tint = pl_profile_tint (measurement->profile, self->costs->metric, self->picture->scene);
  if (measurement->step != self->picture->range.to) {
    g_autofree char *note = tint->note;
    tint->note = g_strdup_printf ("%s, as it was at step %u", note, measurement->step);
  }
  return tint;
}

PlNodeRef
pl_document_worst_node (const PlDocument *self)
{
  const PlMeasurement *measurement = pl_document_measurement (self);
  PlMetric metric = self->costs->metric;

  if (measurement == NULL || !self->costs->is_tinted)
    return PL_NO_NODE_REF;

  const PlProfile *profile = measurement->profile;
  guint file = pl_source_file_of (self->replica->source, measurement->step);
  if (metric == PL_METRIC_NON_FINITE)
    return (PlNodeRef){ file,
                        profile->first_non_finite.value != NULL ? profile->first_non_finite.node_id : PL_NO_NODE };
  const PlProfileRow *row = measurement->most[metric];
  return (PlNodeRef){ file, row != NULL && pl_profile_row_amount (row, metric) > 0 ? row->node_id : PL_NO_NODE };
}

void
pl_document_show_worst (PlDocument *self)
{
  PlNodeRef node = pl_document_worst_node (self);
  if (node.id != PL_NO_NODE)
    pl_document_select (self, node, PL_AIM_SELECTION);
}
