#include "core/rewrite/transaction-private.h"

#include "core/eval/op.h"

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

static void
drop_control_edge (PlRewriter *rewriter, const PlNode *node, guint index)
{
  g_autofree PlNode **after = g_memdup2 (node->after, node->n_after * sizeof (PlNode *));
  PlNode draft = *node;

  for (guint i = index + 1; i < node->n_after; i++)
    after[i - 1] = after[i];
  draft.after = after;
  draft.n_after--;
  pl_rewriter_edit (rewriter, node, &draft);
}

/* Each of `nodes`, or the node that holds it in the graph of `first`, follows `first`. */
static void
all_follow (PlRewriter *rewriter, const GPtrArray *nodes, const PlNode *first)
{
  for (guint i = 0; i < nodes->len && first->graph != NULL; i++) {
    const PlNode *node = pl_graph_representative (first->graph, nodes->pdata[i]);
    if (node != NULL)
      pl_rewrite_follow (rewriter, node, first);
  }
}

static void
hand_on_control_edges (PlRewriter *rewriter, const PlNode *node, PlNode *const *stand_ins, guint count)
{
  g_autoptr (GPtrArray) followers = g_ptr_array_new ();

  while (node->followers != NULL) {
    g_ptr_array_add (followers, node->followers->node);
    drop_control_edge (rewriter, node->followers->node, node->followers->index);
  }
  for (guint i = 0; i < count; i++)
    if (stand_ins[i]->graph == node->graph)
      all_follow (rewriter, followers, stand_ins[i]);
  for (guint i = 0; i < node->n_after; i++) {
    all_follow (rewriter, followers, node->after[i]);
    all_follow (rewriter, rewriter->heirs, node->after[i]);
  }
}

void
pl_rewriter_retire (PlRewriter *rewriter, const PlNode *node, PlNode *const *stand_ins, guint count)
{
  if (node->followers != NULL || node->n_after > 0)
    hand_on_control_edges (rewriter, node, stand_ins, count);
  pl_rewrite_remove (rewriter, node);
}

static gboolean
is_left (const PlRewriter *rewriter, const PlNode *node)
{
  for (guint i = 0; i < rewriter->left->len; i++)
    if (((const PlValue *) rewriter->left->pdata[i])->producer == node)
      return TRUE;
  return FALSE;
}

static void
sweep (PlRewriter *rewriter, const PlNode *node)
{
  if (node != NULL && node->graph != NULL && (node->kind == PL_NODE_OPERATOR || node->kind == PL_NODE_CONST)
      && !pl_node_is_read (node) && node->followers == NULL && !node->keep && pl_node_is_pure (node)
      && !is_left (rewriter, node))
    pl_rewriter_retire (rewriter, node, NULL, 0);
}

static void
sweep_producer (PlRewriter *rewriter, const PlValue *value)
{
  if (value != NULL && value->n_uses == 0 && !pl_value_producer_is_read (value))
    sweep (rewriter, value->producer);
}

/* Sweeping adds edits, which may move this one, so it is a copy. */
static void
sweep_around (PlRewriter *rewriter, PlNodeEdit edit)
{
  for (PlInputEdit input = { 0 }; pl_edit_next_input (&edit, &input);)
    sweep_producer (rewriter, input.before);
  for (guint i = 0; edit.node->graph == NULL && i < edit.node->n_inputs; i++)
    sweep_producer (rewriter, edit.node->inputs[i]);
  if (edit.before.graph == NULL)
    sweep (rewriter, edit.node);
}

/* A node that the file already had invalid, as ONNX Runtime writes LayerNormalization at old opsets, may stay so. */
static void
refuse_if_invalid (PlRewriter *rewriter, const PlNodeEdit *edit)
{
  const PlNode *node = edit->node;
  gboolean is_new = edit->before.graph == NULL;

  if (node->graph != NULL && (is_new || edit->substantial || node->kind == PL_NODE_OUTPUT)
      && !pl_node_conforms (node, NULL)
      && (is_new || node->kind != PL_NODE_OPERATOR || edit->before.op != node->op
          || pl_node_conforms (&edit->before, NULL)))
    pl_rewriter_refuse (rewriter, (PlRefusal){ .kind = PL_REFUSED_INVALID, .node = node });
}

gboolean
pl_rewriter_finish (PlRewriter *rewriter, gboolean downstream)
{
  /* Each removal appends an edit, so the sweep cascades. One that hits an earlier edit needs another turn. */
  for (gboolean again = TRUE; again;) {
    guint first_new = rewriter->nodes->len, present = 0, present_after = 0;
    for (guint i = 0; i < first_new; i++)
      present += g_array_index (rewriter->nodes, PlNodeEdit, i).node->graph != NULL;
    for (guint i = 0; i < rewriter->nodes->len; i++)
      sweep_around (rewriter, g_array_index (rewriter->nodes, PlNodeEdit, i));
    for (guint i = 0; i < first_new; i++)
      present_after += g_array_index (rewriter->nodes, PlNodeEdit, i).node->graph != NULL;
    again = present_after < present;
  }
  pl_rewriter_update_facts (rewriter, downstream);
  for (guint i = 0; i < rewriter->nodes->len; i++)
    refuse_if_invalid (rewriter, &g_array_index (rewriter->nodes, PlNodeEdit, i));
  return rewriter->refusal.kind == PL_REFUSED_NOTHING;
}

PlRewrite
pl_rewriter_peek (PlRewriter *rewriter)
{
  return (PlRewrite){ .n_nodes = rewriter->nodes->len,
                      .nodes = (PlNodeEdit *) rewriter->nodes->data,
                      .n_values = rewriter->values->len,
                      .values = (PlValueEdit *) rewriter->values->data };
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
  close_transaction (rewriter, FALSE);
  return rewrite;
}
