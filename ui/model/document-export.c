/* Writing files. Each goes through the same call as on the command line, and so gives the same bytes. */
#include "ui/model/document-private.h"

#include "core/compare/extract.h"
#include "core/diagram/export.h"
#include "core/eval/infer.h"
#include "core/formats/file.h"
#include "core/report/command.h"
#include "core/report/report.h"
#include "core/rewrite/target.h"
#include "ui/model/costs.h"

enum { EXTRACT_RADIUS = 2 };

typedef struct {
  char *path;
  GArray *others; /* of guint: the rest of the selection */
  PlChecks *checks;
  GStrv refused; /* may be NULL: operators to exclude, from options whose refusal is on show */

  /* Of a picture. */
  PlScene *scene;
  PlPaint paints[2];
  guint n_paints;
  GArray *marks;
  PlTint *tints[2];
} ExportRequest;

static void
free_request (gpointer data)
{
  ExportRequest *request = data;
  g_free (request->path);
  g_array_unref (request->others);
  pl_checks_unref (request->checks);
  g_strfreev (request->refused);
  pl_scene_unref (request->scene);
  g_clear_pointer (&request->marks, g_array_unref);
  for (guint i = 0; i < request->n_paints; i++)
    pl_tint_free (request->tints[i]);
  g_free (request);
}

static gboolean
lacks (const PlModel *model, char *const *without, const char *advice, GError **error)
{
  const PlNode *node = pl_model_find_excluded (model, without);

  return node == NULL
         || pl_fail (error, PL_ERROR_INVALID,
                     "Nothing was written, because you excluded %s and the graph at this step still has one: %s. %s",
                     node->kind == PL_NODE_OUTPUT ? "Identity" : node->op, node->name, advice);
}

static gboolean
write_model (PlJob *job, GError **error)
{
  const ExportRequest *request = job->input;
  const PlModel *model = pl_session_model (pl_replica_seek (job->replica, job->range.to));

  return lacks (model, job->replica->options->without, "To export it as it is, empty Without in Passes.", error)
         && lacks (model, request->refused,
                   "That setting was refused. Correct it in Passes, or dismiss this message to do without it.", error)
         && pl_model_write (model, request->path, &job->progress, error);
}

static gboolean
write_picture (PlJob *job, GError **error)
{
  const ExportRequest *request = job->input;
  return (request->n_paints > 1 ? pl_scene_export_sides : pl_scene_export) (
      request->scene, request->paints, request->path, (char **) &job->output, error);
}

static gboolean
write_report (PlJob *job, GError **error)
{
  const ExportRequest *request = job->input;
  PlSession *session = pl_replica_seek (job->replica, PL_LAST_STEP);
  g_autoptr (PlVerification) verification = pl_checks_repeat (request->checks, session, &job->progress, error);
  return verification != NULL && pl_report_write (session, verification, request->path, &job->progress, error);
}

static gboolean
write_reproducer (PlJob *job, GError **error)
{
  const ExportRequest *request = job->input;
  const PlOutcome *whole = pl_checks_whole (request->checks);
  PlSession *session = pl_replica_seek (job->replica, PL_LAST_STEP);

  /* A plug-in's pass need not do the same twice. */
  if (whole == NULL || whole->step == 0 || whole->step > pl_session_n_rewrites (session))
    return pl_fail (error, PL_ERROR_INVALID, "No rewrite is known to be at fault any more");
  g_autoptr (PlModel) piece = pl_session_reproduce (session, whole->step, error);
  return piece != NULL && pl_model_write (piece, request->path, &job->progress, error);
}

/* A node that the step has removed is cut from the step before. */
static gboolean
write_piece (PlJob *job, GError **error)
{
  const ExportRequest *request = job->input;
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();
  guint step = job->range.to;
  PlNode *first = pl_replica_node (job->replica, step, job->node);

  if (first == NULL || first->graph == NULL)
    first = pl_replica_node (job->replica, step = job->range.from, job->node);
  if (first == NULL || first->graph == NULL)
    return pl_fail (error, PL_ERROR_INVALID, "The selected node is not in the graph at this step");
  g_ptr_array_add (nodes, first);
  for (guint i = 0; i < request->others->len; i++) {
    PlNode *node =
        pl_replica_node (job->replica, step, (PlNodeRef){ job->node.file, g_array_index (request->others, guint, i) });
    if (node != NULL && node->graph != NULL)
      g_ptr_array_add (nodes, node);
  }

  const PlModel *model = first->graph->model;
  g_autoptr (PlModel) piece = request->others->len > 0 ? pl_extract_nodes (model, nodes, error)
                                                       : pl_extract_around (model, first, EXTRACT_RADIUS, error);
  if (piece != NULL)
    pl_infer (piece);
  return piece != NULL && pl_model_write (piece, request->path, &job->progress, error);
}

static void
finish_writing (PlJob *job, gpointer self)
{
  g_autofree char *name = g_path_get_basename (((const ExportRequest *) job->input)->path);

  if (pl_document_failed (self, job))
    return;
  if (job->output != NULL)
    pl_document_notify (self, "Wrote %s: %s", name, (const char *) job->output);
  else
    pl_document_notify (self, "Wrote %s", name);
}

static const PlJobType writing_model = { PL_LANE_VIEW, "Writing the model", TRUE,
                                         write_model,  finish_writing,      free_request };
static const PlJobType writing_piece = { PL_LANE_VIEW, "Extracting", TRUE, write_piece, finish_writing, free_request };
static const PlJobType writing_picture = { PL_LANE_FREE,   "Writing the picture", TRUE,  write_picture,
                                           finish_writing, free_request,          g_free };
static const PlJobType writing_report = { PL_LANE_FREE, "Writing the report", TRUE,
                                          write_report, finish_writing,       free_request };
static const PlJobType writing_reproducer = { PL_LANE_FREE,     "Making a reproducer", TRUE,
                                              write_reproducer, finish_writing,        free_request };

gboolean
pl_document_spares_sources (const PlDocument *self, const char *path, GError **error)
{
  const GPtrArray *models = self->replica->source->models;

  for (char **rules = self->replica->options->rules; rules != NULL && *rules != NULL; rules++)
    if (pl_path_is_same_file (path, *rules))
      return pl_fail (error, PL_ERROR_INVALID, "%s: this would overwrite a rule file that it is made with", path);
  for (char **input = self->setup.inputs; input != NULL && *input != NULL; input++)
    if (pl_path_is_same_file (path, *input)
        || (strchr (*input, '=') != NULL && pl_path_is_same_file (path, strchr (*input, '=') + 1)))
      return pl_fail (error, PL_ERROR_INVALID, "%s: this would overwrite an input that the model is run on", path);
  if (pl_path_is_same_file (path, self->costs->runtime_profile))
    return pl_fail (error, PL_ERROR_INVALID, "%s: this would overwrite the profile that gives the times", path);
  for (guint i = 0; i < models->len; i++)
    if (!pl_model_is_spared (models->pdata[i], path, error))
      return FALSE;
  return TRUE;
}

static gboolean
may_write (const PlDocument *self, const PlJobType *type, const char *path, GError **error)
{
  const GPtrArray *models = self->replica->source->models;

  for (guint i = 0; type != &writing_picture && i < models->len; i++)
    if (!pl_model_has_weights (models->pdata[i], error))
      return FALSE;
  return pl_document_spares_sources (self, path, error);
}

/* As the canvas paints each of its panes, but for what only follows the pointer. */
static void
copy_picture (PlDocument *self, ExportRequest *request)
{
  request->scene = pl_scene_ref (self->picture->scene);
  request->marks = g_array_new (FALSE, FALSE, sizeof (PlMark));
  request->n_paints = pl_document_n_panes (self);
  for (guint i = 0; i < request->n_paints; i++) {
    PlPaint *paint = &request->paints[i];
    paint->side = i == 0 ? pl_document_side (self) : PL_SIDE_AFTER;
    g_signal_emit_by_name (self, "exporting", paint);
    for (guint m = 0; i == 0 && m < paint->n_marks; m++)
      g_array_append_vals (request->marks, &paint->marks[m], paint->marks[m].kind != PL_MARK_HOVERED);
    paint->marks = (const PlMark *) request->marks->data;
    paint->n_marks = request->marks->len;
    paint->tint = request->tints[i] = pl_document_copy_tint (self, paint->side);
  }
}

static void
send (PlDocument *self, const PlJobType *type, PlReplica *replica, const char *path)
{
  g_autoptr (GError) error = NULL;
  if (!may_write (self, type, path, &error)) {
    pl_document_set_problem (self, error->message);
    return;
  }

  ExportRequest request = { g_strdup (path), g_array_copy (self->also_selected), pl_checks_ref (self->checks),
                            self->problem != NULL ? g_strdupv (self->wanted->without) : NULL };

  if (type == &writing_picture)
    copy_picture (self, &request);
  self->is_touched = TRUE;
  pl_document_set_problem (self, NULL);
  pl_document_start (self, type, replica, g_memdup2 (&request, sizeof request));
}

void
pl_document_export (PlDocument *self, const char *path)
{
  if (pl_model_can_write (path, NULL)) {
    send (self, &writing_model, self->replica, path);
  } else if (pl_scene_can_export (path, NULL)) {
    send (self, &writing_picture, NULL, path);
  } else if (pl_report_can_write (path, NULL) && !pl_document_is_series (self)) {
    g_autoptr (PlReplica) replica = pl_replica_fork (self->replica);
    send (self, &writing_report, replica, path);
  } else {
    g_autofree char *message =
        g_strdup_printf ("%s: end the name in .onnx, .json or .graph for the graph, .svg, .png, .pdf or "
                         ".dot for its picture, or .html for the report on a pipeline",
                         path);
    pl_document_set_problem (self, message);
  }
}

/* Why the numbers of the graph at this step cannot be trusted, or NULL. */
static char *
find_doubt (const PlDocument *self)
{
  const PlOutcome *worst = pl_checks_worst (self->checks, (PlRange){ 0, self->range.to }),
                  *whole = self->range.to == self->timeline->last ? pl_checks_whole (self->checks) : NULL;

  if (self->range.to <= pl_document_n_edits (self))
    return NULL;
  if (pl_document_is_series (self))
    return worst != NULL && worst->status == PL_DIFFERS ? g_strdup_printf (
               "%s gives other results than the file before it.", self->timeline->steps[worst->step].title)
                                                        : NULL;
  if (worst != NULL && worst->status == PL_DIFFERS)
    return g_strdup_printf (
        "Step %'u, %s at %s, changes the results, so this graph does not compute what the model did.", worst->step,
        pl_timeline_run_of (self->timeline, worst->step)->title, self->timeline->steps[worst->step].title);
  if (whole != NULL && whole->status == PL_DIFFERS)
    return g_strdup ("The steps together change the results, so this graph does not compute what the model did.");
  if (pl_document_is_checking (self) && (worst == NULL || self->range.to == self->timeline->last))
    return g_strdup ("The numbers are still being checked, so it is not yet known whether this graph computes what the "
                     "model did.");
  return NULL;
}

void
pl_document_export_or_ask (PlDocument *self, const char *path)
{
  g_autofree char *doubt = pl_model_can_write (path, NULL) ? find_doubt (self) : NULL;

  if (doubt != NULL)
    g_signal_emit_by_name (self, "doubted", path, doubt);
  else
    pl_document_export (self, path);
}

void
pl_document_extract (PlDocument *self, const char *path)
{
  send (self, &writing_piece, self->replica, path);
}

void
pl_document_reproduce (PlDocument *self, const char *path)
{
  g_autoptr (PlReplica) replica = pl_replica_fork (self->replica);
  send (self, &writing_reproducer, replica, path);
}

/* The command checks the numbers as the window does, if the user has set that up or has seen them differ. */
static char *
optimize_command (const PlDocument *self, const char *path)
{
  const PlCheckSetup *setup = &self->setup;
  const PlOutcome *worst = pl_checks_worst (self->checks, (PlRange){ 0, self->picture->range.to });
  g_auto (GStrv) check = NULL;

  if (setup->inputs != NULL || setup->seed != 0 || setup->has_tolerance
      || (worst != NULL && worst->status == PL_DIFFERS))
    check = pl_verify_options_to_args (&(PlVerifyOptions){ NULL, setup->seed, setup->has_tolerance, setup->tolerance });
  for (char **input = setup->inputs; input != NULL && *input != NULL; input++) {
    pl_options_append (&check, "--input");
    pl_options_append (&check, *input);
  }
  return pl_command_to_optimize (self->picture->so_far, path, (const char *const *) check);
}

char *
pl_document_command (const PlDocument *self)
{
  char **paths = self->replica->source->paths;

  if (paths[1] == NULL)
    return optimize_command (self, paths[0]);
  g_autofree char *start = pl_options_to_command (self->replica->options, "open", paths[0], NULL);
  GString *line = g_string_new (start);
  for (guint i = 1; paths[i] != NULL; i++) {
    g_autofree char *quoted = g_shell_quote (paths[i]);
    g_string_append_printf (line, " %s", quoted);
  }
  return g_string_free (line, FALSE);
}
