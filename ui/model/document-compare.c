/* Comparing the graph in view with another file. */
#include "ui/model/costs.h"

#include "ui/model/document-private.h"

typedef struct {
  char *path;
  PlOptions *options; /* whose run ends at the graph in view */
} Request;

static void
free_request (gpointer data)
{
  Request *request = data;
  g_free (request->path);
  pl_options_free (request->options);
  g_free (request);
}

/* The other model gets the same pinned axes if it has them, so that both take the same inputs. */
static gboolean
read_other (PlJob *job, GError **error)
{
  const Request *request = job->input;
  g_autoptr (PlSource) source = pl_source_open ((const char *[]){ request->path, NULL }, &job->progress, error);
  g_autoptr (PlOptions) plain = pl_options_new (), pinned = pl_options_new ();

  if (source == NULL || !pl_model_has_weights (source->models->pdata[0], error))
    return FALSE;
  pinned->dims = g_strdupv (request->options->dims);
  job->output = pl_replica_new (source, pinned);
  if (pinned->dims != NULL && !pl_replica_prepare (job->output, &job->progress, NULL)) {
    pl_replica_unref (job->output);
    job->output = pl_replica_new (source, plain);
  }
  return TRUE;
}

/* Two files make a series that can be reloaded and copied as a command. A later step has no file. */
static void
finish_reading (PlJob *job, gpointer data)
{
  PlDocument *self = data;
  const Request *request = job->input;
  PlSource *source = job->replica->source;
  gboolean is_series = pl_source_is_series (source);

  if (pl_document_failed (self, job))
    return;
  g_autoptr (PlOptions) none = pl_options_new ();
  g_autoptr (PlReplica) shown = pl_replica_new (source, request->options);
  const char *paths[3] = { request->path };
  PlOpening opening = { .options = is_series ? job->replica->options : none, .range = { 0, 1 }, .setup = self->setup };

  pl_options_append (&none->passes, "none");
  if (is_series || (source->paths != NULL && job->range.to == 0 && request->options->dims == NULL)) {
    paths[1] = source->paths[job->range.to];
    opening.paths = paths;
  } else {
    opening.results[0] = job->output;
    opening.results[1] = shown;
  }
  g_signal_emit_by_name (self, "compared", &opening);
}

void
pl_document_compare_with (PlDocument *self, const char *path)
{
  static const PlJobType reading = {
    PL_LANE_FREE, "Reading", FALSE, read_other, finish_reading, free_request, (GDestroyNotify) pl_replica_unref
  };
  g_autoptr (GError) error = NULL;

  if (!pl_document_is_settled (self))
    pl_document_set_problem (self, "Nothing was compared, because the passes were running again. Compare once more.");
  else if (pl_document_is_series (self) && self->replica->source->paths == NULL)
    pl_document_set_problem (self, "This graph has no file. Export it, and compare that.");
  else if (!pl_model_has_weights (self->replica->source->models->pdata[0], &error))
    pl_document_set_problem (self, error->message);
  else
    /* The job does not work on the replica, but holds it so as to be dropped with it. */
    pl_document_start (
        self, &reading, self->replica,
        g_memdup2 (&(Request){ g_canonicalize_filename (path, NULL), pl_options_copy (self->picture->so_far) },
                   sizeof (Request)));
}

void
pl_document_reverse (PlDocument *self)
{
  char **paths = self->replica->source->paths;
  guint count = g_strv_length (paths);
  g_autofree const char **reversed = g_new0 (const char *, count + 1);

  for (guint i = 0; i < count; i++)
    reversed[i] = paths[count - 1 - i];
  pl_document_open (
      self, &(PlOpening){ reversed, .options = self->replica->options, .range = { 0, 1 }, .setup = self->setup });
}
