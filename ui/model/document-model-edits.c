/* What a document knows of the edits of its model: whether they are saved, and what they gained. */
#include "ui/model/document-private.h"

#include "core/formats/file.h"
#include "core/rewrite/edit.h"

static gboolean
same_edits (char **a, char **b)
{
  static char *none[] = { NULL };
  return g_strv_equal ((const char *const *) (a != NULL ? a : none), (const char *const *) (b != NULL ? b : none));
}

guint
pl_document_n_edits (const PlDocument *self)
{
  char **edits = self->replica != NULL ? self->replica->options->edits : NULL;
  return edits != NULL ? g_strv_length (edits) : 0;
}

/* The edits that are wanted outlast a reload of the model that refuses them. */
gboolean
pl_document_has_unsaved_edits (const PlDocument *self)
{
  return self->wanted != NULL && !same_edits (self->wanted->edits, NULL)
         && !same_edits (self->wanted->edits, self->saved_edits);
}

void
pl_document_let_edits_go (PlDocument *self)
{
  g_strfreev (self->saved_edits);
  self->saved_edits = g_strdupv (self->wanted->edits);
  pl_document_changed (self, PL_CHANGED_EDITS);
}

/* They come from a file or the command line, unless they are carried over, as when the graph is opened as text. */
void
pl_document_open_edits (PlDocument *self, const PlOptions *options)
{
  if (self->wanted == NULL || !same_edits (self->wanted->edits, options->edits)) {
    g_strfreev (self->saved_edits);
    self->saved_edits = g_strdupv (options->edits);
  }
}

void
pl_document_save_edits (PlDocument *self, const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *name = g_path_get_basename (path);

  if (!pl_document_spares_sources (self, path, &error) || !pl_edits_write (path, self->wanted->edits, &error)) {
    pl_document_set_problem (self, error->message);
    return;
  }
  pl_document_let_edits_go (self);
  pl_document_notify (self, "Wrote %s", name);
}

void
pl_document_note_edits (PlDocument *self, const PlOptions *next)
{
  g_clear_pointer (&self->previous_options, pl_options_free);
  if (!self->replica->is_preview && !same_edits (self->replica->options->edits, next->edits)) {
    self->previous_options = pl_options_copy (self->replica->options);
    self->previous_operators = self->timeline->steps[self->timeline->last].n_operators;
  }
}

void
pl_document_forget_refused_edits (PlDocument *self)
{
  if (!self->replica->is_preview) {
    g_strfreev (self->wanted->edits);
    self->wanted->edits = g_strdupv (self->replica->options->edits);
  }
}

void
pl_document_open_gain (PlDocument *self, const PlDocument *edited)
{
  g_autoptr (PlReplica) before = pl_replica_new (edited->replica->source, edited->previous_options),
                        after = pl_replica_fork (edited->replica);
  g_autoptr (PlOptions) options = pl_options_new ();

  pl_options_append (&options->passes, "none");
  pl_document_open (self, &(PlOpening){ .options = options, .range = { 0, 1 }, .results = { before, after } });
}

static gboolean
list_names (PlJob *job, GError **error)
{
  guint step = pl_session_n_edits (job->replica->sessions->pdata[0]);
  job->output = pl_vocabulary_new (pl_session_model (pl_replica_seek (job->replica, step)));
  return TRUE;
}

static void
finish_listing (PlJob *job, gpointer data)
{
  PlDocument *self = data;

  g_clear_pointer (&self->vocabulary, pl_vocabulary_free);
  self->vocabulary = g_steal_pointer (&job->output);
  pl_document_changed (self, PL_CHANGED_EDITS);
}

void
pl_document_want_vocabulary (PlDocument *self)
{
  static const PlJobType listing = { PL_LANE_VIEW, .run = list_names, .finish = finish_listing,
                                     .free_output = (GDestroyNotify) pl_vocabulary_free };
  pl_document_start (self, &listing, self->replica, NULL);
}
