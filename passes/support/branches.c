#include "passes/support/branches.h"

static void
visit (GHashTable *behind, GPtrArray *stack, const PlUse *uses)
{
  PL_FOR_EACH_USE (use, uses)
    if (g_hash_table_add (behind, use->node))
      g_ptr_array_add (stack, use->node);
}

static gpointer
find_branches (const PlModel *model)
{
  GHashTable *behind = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) stack = g_ptr_array_new ();

  for (guint id = 0; id < model->nodes->len; id++) {
    PlNode *node = model->nodes->pdata[id];
    if (node->graph != NULL && pl_node_is (node, "Switch") && g_hash_table_add (behind, node))
      g_ptr_array_add (stack, node);
  }
  while (stack->len > 0) {
    const PlNode *node = g_ptr_array_steal_index (stack, stack->len - 1);
    visit (behind, stack, node->followers);
    for (guint i = 0; i < node->n_outputs; i++)
      visit (behind, stack, node->outputs[i] != NULL ? node->outputs[i]->uses : NULL);
  }
  return behind;
}

gboolean
pl_is_on_branch (PlMatch *match, const PlNode *node)
{
  GHashTable *behind = pl_match_analysis (match, find_branches, (GDestroyNotify) g_hash_table_unref);

  /* A Const made since the analysis is held on its branch by control edges. */
  return g_hash_table_size (behind) > 0
         && (g_hash_table_contains (behind, node) || (node->kind == PL_NODE_CONST && node->n_after > 0));
}
