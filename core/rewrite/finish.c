/* The end of a rewrite: what its edits left unread goes, facts follow, and invalid nodes are refused. */
#include "core/eval/op.h"
#include "core/rewrite/target-private.h"
#include "core/rewrite/transaction-private.h"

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
      && !pl_node_conforms (node, NULL) && !pl_target_adds (rewriter, node)
      && (is_new || node->kind != PL_NODE_OPERATOR || edit->before.op != node->op || edit->before.opset != node->opset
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
  for (guint i = 0; i < rewriter->nodes->len; i++) {
    refuse_if_invalid (rewriter, &g_array_index (rewriter->nodes, PlNodeEdit, i));
    pl_target_admit (rewriter, &g_array_index (rewriter->nodes, PlNodeEdit, i));
  }
  return rewriter->refusal.kind == PL_REFUSED_NOTHING;
}
