/* A document's life: opening files, running the pipeline, and watching for changes on disk. */
#include "ui/model/document-private.h"

#include "core/graph/data-file.h"
#include "core/graph/text.h"
#include "core/rewrite/rules.h"

#include <string.h>

enum { TICK_MS = 200 };

enum { CHANGED, NOTICE, N_SIGNALS };
static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (PlDocument, pl_document, G_TYPE_OBJECT)

void
pl_document_changed (PlDocument *self, PlChanged what)
{
  g_signal_emit (self, signals[CHANGED], 0, what);
}

void
pl_document_notify (PlDocument *self, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_autofree char *shown = pl_text_display (text);
  g_signal_emit (self, signals[NOTICE], 0, shown);
}

void
pl_document_set_problem (PlDocument *self, const char *message)
{
  g_free (self->problem);
  self->problem = message != NULL ? pl_text_display_lines (message) : NULL;
  pl_document_changed (self, PL_CHANGED_STATUS);
}

gboolean
pl_document_failed (PlDocument *self, const PlJob *job)
{
  self->is_stale |= g_error_matches (job->error, G_IO_ERROR, PL_IO_ERROR_STALE);
  if (g_error_matches (job->error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    pl_document_notify (self, "Cancelled");
  else if (job->error != NULL)
    pl_document_set_problem (self, job->error->message);
  return job->error != NULL;
}

static gboolean
tick (gpointer data)
{
  PlDocument *self = data;

  gboolean goes_on = !pl_document_is_idle (self);

  /* The last tick tells of jobs that were dropped. */
  self->ticker = goes_on ? self->ticker : 0;
  pl_document_changed (self, pl_document_is_checking (self) ? PL_CHANGED_CHECKS : PL_CHANGED_STATUS);
  return goes_on;
}

static void
settled (gpointer self)
{
  pl_document_changed (self, PL_CHANGED_STATUS);
}

void
pl_document_start (PlDocument *self, const PlJobType *type, PlReplica *replica, gpointer input)
{
  pl_jobs_start (self->jobs, &(PlJob){ type, replica, self->range, self->selection, input });
  if (self->ticker == 0)
    self->ticker = g_timeout_add (TICK_MS, tick, self);
  pl_document_changed (self, PL_CHANGED_STATUS);
}

/* ---- Watching files ---- */

static void
unwatch (gpointer monitor)
{
  g_file_monitor_cancel (monitor);
  g_object_unref (monitor);
}

static void
watch (PlDocument *self, GPtrArray *monitors, char **paths, GCallback callback)
{
  g_ptr_array_set_size (monitors, 0);
  for (; paths != NULL && *paths != NULL; paths++) {
    g_autoptr (GFile) file = g_file_new_for_path (*paths);
    GFileMonitor *monitor = g_file_monitor_file (file, G_FILE_MONITOR_NONE, NULL, NULL);
    if (monitor != NULL) {
      g_signal_connect_object (monitor, "changed", callback, self, G_CONNECT_SWAPPED);
      g_ptr_array_add (monitors, monitor);
    }
  }
}

static void
on_source_changed (PlDocument *self, GFile *file, GFile *other, GFileMonitorEvent event)
{
  if (event == G_FILE_MONITOR_EVENT_CHANGES_DONE_HINT) {
    self->is_stale = TRUE;
    pl_document_changed (self, PL_CHANGED_STATUS);
  }
}

static void
watch_source (PlDocument *self, const PlSource *source)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new ();

  for (guint i = 0; source->paths != NULL && i < source->models->len; i++) {
    g_ptr_array_add (paths, source->paths[i]);
    g_ptr_array_extend (paths, ((const PlModel *) source->models->pdata[i])->weight_files, NULL, NULL);
  }
  g_ptr_array_add (paths, NULL);
  watch (self, self->source_monitors, (char **) paths->pdata, G_CALLBACK (on_source_changed));
}

static void
on_rules_changed (PlDocument *self, GFile *file, GFile *other, GFileMonitorEvent event)
{
  if (event == G_FILE_MONITOR_EVENT_CHANGES_DONE_HINT) {
    g_autoptr (PlOptions) options = pl_options_copy (self->wanted);
    g_autofree char *name = g_file_get_basename (file);
    pl_document_configure (self, options, pl_document_nearest_destination (self), PL_UNDO_NOTHING);
    pl_document_notify (self, "Reading %s again", name);
  }
}

void
pl_document_ignore_stale (PlDocument *self)
{
  self->is_stale = FALSE;
  pl_document_changed (self, PL_CHANGED_STATUS);
}

/* ---- Opening and running ---- */

/* What a job is to open or run, and how the document is to take the result. */
typedef struct {
  GStrv paths;
  PlCheckSetup setup;
  char *title, *notation, *node, *pass;
  PlOptions *options;
  PlRange destination;
  PlAim aim;
  gboolean is_typed, is_retyped;
  PlReplica *results[2];
  gboolean is_reload;
  PlUndoMove move;
  char *replaced; /* set by the run */
} OpenRequest;

static void
free_request (gpointer data)
{
  OpenRequest *request = data;
  g_strfreev (request->paths);
  g_strfreev (request->setup.inputs);
  g_free (request->title);
  g_free (request->notation);
  g_free (request->node);
  g_free (request->pass);
  g_free (request->replaced);
  g_clear_pointer (&request->options, pl_options_free);
  for (guint i = 0; i < G_N_ELEMENTS (request->results); i++)
    g_clear_pointer (&request->results[i], pl_replica_unref);
  g_free (request);
}

/* Shows the job's replica, whose timeline is its output. */
static void
adopt (PlDocument *self, PlJob *job, PlChanged more)
{
  PlTimeline *timeline = g_steal_pointer (&job->output);
  gboolean is_same_source = self->replica != NULL && self->replica->source == job->replica->source;

  if (is_same_source)
    pl_timeline_keep_order (timeline, self->timeline);
  pl_document_forget_costs (self, is_same_source);
  pl_document_revise_history (self, is_same_source);
  g_clear_pointer (&self->timeline, pl_timeline_free);
  g_clear_pointer (&self->replica, pl_replica_unref);
  g_clear_pointer (&self->query_replica, pl_replica_unref);
  g_clear_pointer (&self->checks, pl_checks_unref);
  g_clear_pointer (&self->near_misses, pl_near_misses_free);
  g_clear_pointer (&self->found, g_array_unref);
  self->timeline = timeline;
  self->has_old_picture = TRUE;
  self->replica = pl_replica_ref (job->replica);
  self->query_replica = pl_replica_fork (job->replica);
  self->checks = pl_checks_new (timeline->last, &self->setup);
  self->range = (PlRange){ 0, 0 };
  pl_document_set_selection (self, job->node);
  self->sampling.trial = 0;
  pl_jobs_drop_on_replicas (self->jobs);
  pl_document_forget_samples (self);
  pl_document_changed (self, PL_CHANGED_TIMELINE | PL_CHANGED_NEAR_MISSES | PL_CHANGED_FOUND | more);
}

/* Nodes that passes make are numbered anew in each run, so the selection is carried over by name. */
static gboolean
run_pipeline (PlJob *job, GError **error)
{
  OpenRequest *request = job->input;

  job->output = pl_timeline_new (job->replica);
  request->replaced = pl_passes_describe_replaced (pl_session_passes (job->replica->sessions->pdata[0]));
  if (request->node == NULL || pl_source_is_series (job->replica->source)) {
    job->node = PL_NO_NODE_REF;
    return TRUE;
  }
  const PlNode *node = pl_replica_node (job->replica, PL_LAST_STEP, job->node);
  if (node == NULL || strcmp (node->name, request->node) != 0) {
    node = pl_session_find_node (pl_replica_seek (job->replica, request->destination.to), request->node, NULL);
    job->node = (PlNodeRef){ 0, node != NULL ? node->id : PL_NO_NODE };
  }
  return TRUE;
}

static void
note_replaced (PlDocument *self, const char *clause)
{
  if (clause != NULL && g_strcmp0 (clause, self->replaced) != 0)
    pl_document_notify (self, "%c%s", g_ascii_toupper (*clause), clause + 1);
  g_free (self->replaced);
  self->replaced = g_strdup (clause);
}

static void
finish_run (PlJob *job, gpointer data)
{
  PlDocument *self = data;
  const OpenRequest *request = job->input;
  PlRange destination = request->destination;

  if (pl_document_failed (self, job)) {
    pl_document_forget_refused_edits (self);
    pl_timeline_revert_passes (self->timeline);
    pl_document_changed (self, PL_CHANGED_TIMELINE);
    if (request->is_retyped)
      pl_document_redraw (self, PL_AIM_CHANGE);
    return;
  }
  if (request->move != PL_UNDO_NOTHING) {
    GArray *to = request->move == PL_UNDO_BACK ? self->redo : self->undo,
           *from = to == self->undo ? self->redo : self->undo;
    g_array_append_vals (to, &(PlUndo){ pl_options_copy (self->replica->options), self->range }, 1);
    g_array_set_size (from, request->move == PL_UNDO_RECORD ? 0 : from->len - 1);
  }
  pl_document_note_edits (self, job->replica->options);
  guint shared = MIN (self->range.to, pl_timeline_shared_steps (self->timeline, job->output));
  if (destination.to == PL_SHARED_STEP)
    destination = shared == self->range.to ? self->range : pl_range_of_step (shared);
  else if (destination.from == PL_SHARED_STEP) /* a step that was never in view is nothing to compare with */
    destination.from = shared == self->range.to ? shared : 0;
  if (self->replica->is_preview && request->node == NULL)
    job->node = self->selection;
  if (request->move == PL_UNDO_RECORD && shared == self->timeline->last
      && shared == ((const PlTimeline *) job->output)->last)
    pl_document_notify (self, "No rewrite came or went");

  note_replaced (self, request->replaced);
  adopt (self, job, 0);
  pl_document_set_problem (self, job->replica->problem != NULL ? job->replica->problem->message : NULL);
  if (request->pass != NULL)
    pl_document_mark_pass (self, request->pass);
  gboolean was_touched = self->is_touched;
  pl_document_go (self, destination, request->aim);
  self->is_touched = was_touched;
  if (!pl_document_checks_on_request (self))
    pl_document_check (self);
}

static const PlJobType running = {
  PL_LANE_FREE, "Running the passes", FALSE, run_pipeline, finish_run, free_request, (GDestroyNotify) pl_timeline_free
};

static void
start_run (PlDocument *self, const PlOptions *options, const OpenRequest *draft)
{
  g_autoptr (PlReplica) replica = pl_replica_new (self->replica->source, options);
  OpenRequest *request = g_memdup2 (draft, sizeof (OpenRequest));

  /* Later jobs run the pipeline again, and must get this timeline even if a file has been saved with an error. */
  pl_options_hold_rules (replica->options);
  request->node = g_strdup (draft->node);
  request->pass = g_strdup (draft->pass);
  g_clear_pointer (&self->wanted, pl_options_free);
  self->wanted = pl_options_copy (options);
  watch (self, self->rule_monitors, options->rules, G_CALLBACK (on_rules_changed));
  pl_document_start (self, &running, replica, request);
}

void
pl_document_configure (PlDocument *self, const PlOptions *options, PlRange destination, PlUndoMove move)
{
  start_run (self, options,
             &(OpenRequest){ .node = self->details != NULL ? self->details->name : NULL,
                             .destination = destination,
                             .move = move });
}

PlRange
pl_document_nearest_destination (const PlDocument *self)
{
  gboolean is_at_end = self->range.to > 0 && self->range.to == self->timeline->last;
  return (PlRange){ is_at_end ? 0 : PL_SHARED_STEP, is_at_end ? PL_LAST_STEP : PL_SHARED_STEP };
}

/* The preview gives the first picture while the pipeline runs. If the options are refused it does without them, and the
 * run then says why. */
static gboolean
load (PlJob *job, GError **error)
{
  const OpenRequest *request = job->input;
  g_autoptr (PlOptions) plain = pl_options_new ();
  g_autoptr (PlSource) source =
      request->results[0] != NULL ? pl_source_of_results (request->results, &job->progress, error)
      : request->paths != NULL    ? pl_source_open ((const char *const *) request->paths, &job->progress, error)
                                  : pl_source_parse (request->title, request->notation, request->is_typed, error);

  if (source == NULL)
    return FALSE;
  source->is_typed = request->is_typed;
  job->node = PL_NO_NODE_REF;
  job->replica = pl_replica_new (source, request->options);
  job->replica->is_preview = TRUE;
  if (!pl_replica_prepare (job->replica, &job->progress, NULL)) {
    pl_options_append (&plain->passes, "default");
    pl_options_free (job->replica->options);
    job->replica->options = g_steal_pointer (&plain);
    if (!pl_replica_prepare (job->replica, &job->progress, error))
      return FALSE;
  }
  job->output = pl_timeline_new (job->replica);
  return TRUE;
}

static void
finish_load (PlJob *job, gpointer data)
{
  PlDocument *self = data;
  const OpenRequest *request = job->input;

  if (pl_document_failed (self, job))
    return;
  gboolean keeps_picture = request->is_retyped && self->picture != NULL;
  g_array_set_size (self->undo, 0);
  g_array_set_size (self->redo, 0);
  g_clear_pointer (&self->previous_options, pl_options_free);
  if (!keeps_picture)
    g_clear_pointer (&self->picture, pl_picture_free);
  g_clear_pointer (&self->details, pl_details_free);
  g_clear_pointer (&self->marked_pass, g_free);
  g_clear_pointer (&self->problem, g_free);
  if (!request->is_reload) {
    pl_document_open_edits (self, request->options);
    g_strfreev (self->setup.inputs);
    self->setup = pl_check_setup_copy (&request->setup);
  }
  /* The file may now hold another model, of which the user has folded nothing. */
  if (!request->is_reload || self->replica == NULL
      || !pl_source_keeps_scopes (job->replica->source, self->replica->source))
    g_clear_pointer (&self->request.view, pl_view_free);
  self->request.graph = PL_MAIN_GRAPH;
  self->focus = PL_FOCUS_ALL;
  self->is_stale = self->is_touched = FALSE;
  adopt (self, job, PL_CHANGED_SOURCE | (keeps_picture ? 0 : PL_CHANGED_PICTURE) | PL_CHANGED_DETAILS);
  watch_source (self, job->replica->source);
  start_run (self, request->options,
             &(OpenRequest){ .node = request->node,
                             .pass = request->pass,
                             .destination = request->destination,
                             .aim = keeps_picture           ? PL_AIM_CHANGE
                                    : request->node != NULL ? PL_AIM_SELECTION
                                                            : PL_AIM_HOLD,
                             .is_retyped = keeps_picture });
  if (!keeps_picture)
    pl_document_redraw (self, PL_AIM_START);
}

static const PlJobType loading = {
  PL_LANE_FREE, "Reading", FALSE, load, finish_load, free_request, (GDestroyNotify) pl_timeline_free
};

static void
start_load (PlDocument *self, const PlOpening *opening, gboolean is_reload)
{
  OpenRequest *request = g_new (OpenRequest, 1);

  *request = (OpenRequest){
    g_strdupv ((char **) opening->paths),
    pl_check_setup_copy (&opening->setup),
    g_strdup (opening->title),
    g_strdup (opening->notation),
    g_strdup (opening->node),
    g_strdup (opening->pass),
    opening->options != NULL ? pl_options_copy (opening->options) : pl_options_new (),
    opening->range,
    .is_typed = opening->is_typed,
    .is_retyped = opening->is_typed && is_reload,
    .is_reload = is_reload,
  };
  for (guint i = 0; opening->results[0] != NULL && i < G_N_ELEMENTS (request->results); i++)
    request->results[i] = pl_replica_ref (opening->results[i]);
  if (request->options->passes == NULL && (request->paths == NULL || request->paths[1] == NULL))
    pl_options_append (&request->options->passes, "default");
  pl_document_start (self, &loading, NULL, request);
}

void
pl_document_open (PlDocument *self, const PlOpening *opening)
{
  start_load (self, opening, FALSE);
}

/* Steps made by hand name nodes and counts of the old text. */
void
pl_document_retype (PlDocument *self, const PlOpening *opening)
{
  g_autoptr (PlOptions) options = self->wanted != NULL ? pl_options_copy (self->wanted) : pl_options_new ();
  PlOpening again = *opening;

  options->stop_after = -1;
  g_clear_pointer (&options->then, g_strfreev);
  again.options = options;
  again.node = self->details != NULL ? self->details->name : NULL;
  g_ptr_array_set_size (self->source_monitors, 0);
  start_load (self, &again, TRUE);
}

void
pl_document_reload (PlDocument *self)
{
  gboolean is_at_end = self->range.to > 0 && self->range.to == self->timeline->last;
  PlOpening opening = { (const char *const *) self->replica->source->paths, .options = self->wanted,
                        .range = is_at_end ? (PlRange){ 0, PL_LAST_STEP } : self->range,
                        .node = self->details != NULL ? self->details->name : NULL };
  start_load (self, &opening, TRUE);
}

gboolean
pl_document_is_loading (const PlDocument *self)
{
  return pl_jobs_find (self->jobs, &loading) != NULL;
}

gboolean
pl_document_is_ready (const PlDocument *self)
{
  return self->replica != NULL && !pl_document_is_loading (self) && pl_jobs_find (self->jobs, &running) == NULL;
}

gboolean
pl_document_is_settled (const PlDocument *self)
{
  return pl_document_is_ready (self) && self->picture != NULL && !pl_document_is_drawing (self);
}

gboolean
pl_document_is_idle (const PlDocument *self)
{
  return pl_jobs_find (self->jobs, NULL) == NULL;
}

gboolean
pl_document_is_series (const PlDocument *self)
{
  return self->replica != NULL && pl_source_is_series (self->replica->source);
}

gboolean
pl_document_lacks_weights (const PlDocument *self)
{
  return self->replica != NULL && !pl_model_has_weights (self->replica->source->models->pdata[0], NULL);
}

const PlJob *
pl_document_activity (const PlDocument *self)
{
  return pl_jobs_find_visible (self->jobs);
}

void
pl_document_cancel (PlDocument *self)
{
  if (pl_document_activity (self) != NULL)
    g_cancellable_cancel (pl_document_activity (self)->progress.cancellable);
}

static void
pl_document_finalize (GObject *object)
{
  PlDocument *self = PL_DOCUMENT (object);

  pl_jobs_free (self->jobs);
  pl_costs_free (self->costs);
  g_clear_handle_id (&self->ticker, g_source_remove);
  g_clear_pointer (&self->replica, pl_replica_unref);
  g_clear_pointer (&self->query_replica, pl_replica_unref);
  g_clear_pointer (&self->timeline, pl_timeline_free);
  g_clear_pointer (&self->checks, pl_checks_unref);
  g_clear_pointer (&self->picture, pl_picture_free);
  g_clear_pointer (&self->details, pl_details_free);
  g_clear_pointer (&self->readings, pl_readings_free);
  pl_input_set_unref (self->sampling.inputs);
  g_clear_pointer (&self->near_misses, pl_near_misses_free);
  g_clear_pointer (&self->found, g_array_unref);
  g_clear_pointer (&self->request.view, pl_view_free);
  g_clear_pointer (&self->wanted, pl_options_free);
  g_free (self->request.scope);
  pl_navigation_free (self->navigation);
  g_array_unref (self->also_selected);
  g_array_unref (self->undo);
  g_array_unref (self->redo);
  g_clear_pointer (&self->vocabulary, pl_vocabulary_free);
  g_clear_pointer (&self->previous_options, pl_options_free);
  g_strfreev (self->saved_edits);
  g_ptr_array_unref (self->source_monitors);
  g_ptr_array_unref (self->rule_monitors);
  g_free (self->marked_pass);
  g_free (self->problem);
  g_free (self->query);
  g_free (self->replaced);
  g_strfreev (self->setup.inputs);
  G_OBJECT_CLASS (pl_document_parent_class)->finalize (object);
}

static void
pl_document_class_init (PlDocumentClass *class)
{
  G_OBJECT_CLASS (class)->finalize = pl_document_finalize;
  signals[CHANGED] =
      g_signal_new ("changed", PL_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
  g_signal_new ("drafted", PL_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST | G_SIGNAL_DETAILED, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_STRING);
  signals[NOTICE] =
      g_signal_new ("notice", PL_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
  g_signal_new ("compared", PL_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
  g_signal_new ("doubted", PL_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2, G_TYPE_STRING,
                G_TYPE_STRING);
  g_signal_new ("exporting", PL_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
  g_signal_new ("leaving", PL_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
  g_signal_new ("rules-tested", PL_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_PTR_ARRAY);
}

static void
clear_undo (gpointer undo)
{
  pl_options_free (((PlUndo *) undo)->options);
}

static void
pl_document_init (PlDocument *self)
{
  self->jobs = pl_jobs_new (self, settled);
  self->costs = pl_costs_new ();
  self->navigation = pl_navigation_new ();
  self->selection = PL_NO_NODE_REF;
  self->value = PL_NO_VALUE_REF;
  self->also_selected = g_array_new (FALSE, FALSE, sizeof (guint));
  self->undo = g_array_new (FALSE, FALSE, sizeof (PlUndo));
  g_array_set_clear_func (self->undo, clear_undo);
  self->redo = g_array_new (FALSE, FALSE, sizeof (PlUndo));
  g_array_set_clear_func (self->redo, clear_undo);
  self->source_monitors = g_ptr_array_new_with_free_func (unwatch);
  self->rule_monitors = g_ptr_array_new_with_free_func (unwatch);
}

PlDocument *
pl_document_new (void)
{
  return g_object_new (PL_TYPE_DOCUMENT, NULL);
}
