/* Texts for the user to go on from, and the rules that they type. */
#include "ui/model/document-private.h"

#include "core/graph/copy.h"
#include "ui/model/typed-text.h"

#include <string.h>

/* An example keeps its own spelling and comments, unless it is wrong on purpose. */
static gboolean
print_graph (PlJob *job, GError **error)
{
  const PlSource *source = job->replica->source;
  g_autoptr (PlModel) model = source->notation != NULL ? pl_notation_read (source->notation, NULL, NULL, NULL) : NULL;

  if (model != NULL) {
    job->output = g_strdup (source->notation);
    return TRUE;
  }
  model = pl_model_copy (source->models->pdata[pl_source_file_of (source, job->range.to)]);
  if (model->weight_bytes <= PL_MAX_TYPED_BYTES && (job->output = pl_notation_print (model, error)) == NULL)
    return FALSE;
  return (job->output != NULL && strlen (job->output) <= PL_MAX_TYPED_BYTES)
         || pl_fail (
             error, PL_ERROR_UNSUPPORTED,
             "With its weights this graph exceeds the text pane's limit of %d KiB. Extract a piece of it first.",
             PL_MAX_TYPED_BYTES >> 10);
}

static gboolean
sketch_rule (PlJob *job, GError **error)
{
  const GArray *ids = job->input;
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();

  for (guint i = 0; i < ids->len; i++) {
    PlNode *node = pl_replica_node (job->replica, job->range.to, (PlNodeRef){ 0, g_array_index (ids, guint, i) });
    if (node != NULL && node->graph == NULL)
      return pl_fail (error, PL_ERROR_INVALID, "%s is not in the graph at this step", node->name);
    if (node != NULL && node->kind == PL_NODE_OPERATOR)
      g_ptr_array_add (nodes, node);
  }
  job->output = pl_text_sketch_rule (nodes, error);
  return job->output != NULL;
}

static void
finish_drafting (PlJob *job, gpointer self)
{
  if (!pl_document_failed (self, job))
    g_signal_emit_by_name (self, job->type->run == print_graph ? "drafted::graph" : "drafted::rule", job->output);
}

static const PlJobType printing = { PL_LANE_VIEW, NULL, FALSE, print_graph, finish_drafting, NULL, g_free };
static const PlJobType sketching = {
  PL_LANE_VIEW, NULL, FALSE, sketch_rule, finish_drafting, (GDestroyNotify) g_array_unref, g_free
};

void
pl_document_draft_graph (PlDocument *self)
{
  pl_document_start (self, &printing, self->replica, NULL);
}

void
pl_document_draft_rule (PlDocument *self)
{
  GArray *ids = g_array_copy (self->also_selected);
  g_array_append_val (ids, self->selection.id);
  pl_document_start (self, &sketching, self->replica, ids);
}
