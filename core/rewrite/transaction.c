#include "core/rewrite/transaction-private.h"

#include "core/rewrite/header-private.h"

PlRewriter *
pl_rewriter_new (PlModel *model)
{
  PlRewriter rewriter = {
    .model = model,
    .names = pl_names_new (model),
    .contradictory = g_hash_table_new (NULL, NULL),
    .misleading = g_hash_table_new (NULL, NULL),
    .nodes = g_array_new (FALSE, FALSE, sizeof (PlNodeEdit)),
    .values = g_array_new (FALSE, FALSE, sizeof (PlValueEdit)),
    .node_places = g_array_new (FALSE, TRUE, sizeof (guint)),
    .value_places = g_array_new (FALSE, TRUE, sizeof (guint)),
    .heirs = g_ptr_array_new (),
    .left = g_ptr_array_new (),
  };
  return g_memdup2 (&rewriter, sizeof rewriter);
}

void
pl_rewriter_free (PlRewriter *rewriter)
{
  pl_names_free (rewriter->names);
  g_hash_table_unref (rewriter->contradictory);
  g_hash_table_unref (rewriter->misleading);
  g_array_unref (rewriter->nodes);
  g_array_unref (rewriter->values);
  g_array_unref (rewriter->node_places);
  g_array_unref (rewriter->value_places);
  g_ptr_array_unref (rewriter->heirs);
  g_ptr_array_unref (rewriter->left);
  pl_queue_clear (&rewriter->stale);
  g_free (rewriter);
}

void
pl_rewriter_begin (PlRewriter *rewriter, const PlNode *root)
{
  rewriter->root = root;
  /* A pinned axis may bring new contradictions. */
  rewriter->is_surveyed &= root != NULL;
  rewriter->names_mark = pl_names_mark (rewriter->names);
  rewriter->refusal.kind = PL_REFUSED_NOTHING;
}

static guint *
place_of (GArray *places, guint id)
{
  if (id >= places->len)
    g_array_set_size (places, 2 * id + 64);
  return &g_array_index (places, guint, id);
}

static PlNode
record_of (const PlNode *node)
{
  if (node->tensor != NULL)
    pl_tensor_ref (node->tensor);
  return *node;
}

static PlNodeEdit *
open_edit (PlRewriter *rewriter, const PlNode *node)
{
  guint *place = place_of (rewriter->node_places, node->id);
  if (*place == 0) {
    PlNodeEdit edit = { .node = (PlNode *) node, .before = record_of (node) };
    *place = g_array_append_val (rewriter->nodes, edit)->len;
  }
  return &g_array_index (rewriter->nodes, PlNodeEdit, *place - 1);
}

PlNodeEdit *
pl_rewriter_edit (PlRewriter *rewriter, const PlNode *node, const PlNode *draft)
{
  PlNodeEdit *edit = open_edit (rewriter, node);
  pl_model_edit (rewriter->model, edit->node, draft);
  return edit;
}

PlNode *
pl_rewriter_insert (PlRewriter *rewriter, PlGraph *graph, const PlNode *draft)
{
  PlNode *node = pl_graph_add (graph, draft);
  node->position = rewriter->root->position & ~1U;
  open_edit (rewriter, node)->before.graph = NULL;
  return node;
}

void
pl_rewriter_touch (PlRewriter *rewriter, PlValue *value)
{
  guint *place = place_of (rewriter->value_places, value->id);
  if (*place == 0) {
    PlValueEdit edit = { .value = value, .before = *value };
    *place = g_array_append_val (rewriter->values, edit)->len;
  }
}

void
pl_rewriter_touch_header (PlRewriter *rewriter)
{
  if (rewriter->header == NULL)
    rewriter->header = pl_header_edit_open (rewriter->model);
}

gboolean
pl_rewriter_has_edited (const PlRewriter *rewriter, const PlNode *node)
{
  return *place_of (rewriter->node_places, node->id) != 0;
}

void
pl_rewriter_refuse (PlRewriter *rewriter, PlRefusal refusal)
{
  if (rewriter->refusal.kind == PL_REFUSED_NOTHING)
    rewriter->refusal = refusal;
}

void
pl_rewriter_refuse_if_out_of_sight (PlRewriter *rewriter, const PlNode *reader, const PlValue *value)
{
  if (value != NULL && (value->producer == NULL || !pl_graph_encloses (value->producer->graph, reader->graph)))
    pl_rewriter_refuse (rewriter, (PlRefusal){ .kind = PL_REFUSED_OUT_OF_SIGHT, .node = reader });
}

PlRewrite
pl_rewriter_peek (PlRewriter *rewriter)
{
  return (PlRewrite){ .n_nodes = rewriter->nodes->len,
                      .nodes = (PlNodeEdit *) rewriter->nodes->data,
                      .n_values = rewriter->values->len,
                      .values = (PlValueEdit *) rewriter->values->data,
                      .header = rewriter->header };
}

static void
close_transaction (PlRewriter *rewriter, gboolean release_records)
{
  PlRewrite edits = pl_rewriter_peek (rewriter);

  for (guint i = 0; i < edits.n_nodes; i++) {
    *place_of (rewriter->node_places, edits.nodes[i].node->id) = 0;
    if (release_records)
      pl_tensor_unref (edits.nodes[i].before.tensor);
  }
  for (guint i = 0; i < edits.n_values; i++)
    *place_of (rewriter->value_places, edits.values[i].value->id) = 0;
  g_clear_pointer (&rewriter->header, pl_header_edit_free);
  while (pl_queue_pop (&rewriter->stale, rewriter->model->nodes) != NULL)
    continue;
  rewriter->nodes->len = rewriter->values->len = rewriter->heirs->len = rewriter->left->len = 0;
}

void
pl_rewriter_roll_back (PlRewriter *rewriter)
{
  PlRewrite edits = pl_rewriter_peek (rewriter);
  pl_rewrite_undo (&edits);
  pl_names_release (rewriter->names, rewriter->names_mark);
  close_transaction (rewriter, TRUE);
}

void
pl_rewriter_forget (PlRewriter *rewriter)
{
  close_transaction (rewriter, TRUE);
}

PlRewrite *
pl_rewriter_commit (PlRewriter *rewriter)
{
  PlRewrite edits = pl_rewriter_peek (rewriter);
  PlRewrite *rewrite = g_new0 (PlRewrite, 1);

  rewrite->nodes = g_new (PlNodeEdit, edits.n_nodes);
  for (guint i = 0; i < edits.n_nodes; i++) {
    PlNodeEdit edit = edits.nodes[i];
    edit.after = record_of (edit.node);
    if (edit.before.graph != NULL || edit.after.graph != NULL)
      rewrite->nodes[rewrite->n_nodes++] = edit;
    else
      pl_tensor_unref (edit.before.tensor);
  }
  rewrite->n_values = edits.n_values;
  rewrite->values = g_memdup2 (edits.values, edits.n_values * sizeof (PlValueEdit));
  for (guint i = 0; i < edits.n_values; i++)
    rewrite->values[i].after = *edits.values[i].value;
  rewrite->header = g_steal_pointer (&rewriter->header);
  if (rewrite->header != NULL)
    pl_header_edit_close (rewrite->header);
  close_transaction (rewriter, FALSE);
  return rewrite;
}
