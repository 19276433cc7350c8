#include "core/rewrite/explain.h"

/* Whether the rewrite moved readers from its root to a twin in `lineage`. */
static gboolean
merges_into (const PlRewrite *rewrite, const PlNodeEdit *edit, GHashTable *lineage)
{
  for (PlInputEdit input = { 0 }; !edit->substantial && pl_edit_next_input (edit, &input);) {
    const PlNode *source = input.after != NULL && input.after != input.before ? input.after->producer : NULL;
    if (source != NULL && source->op == rewrite->root->op && g_hash_table_contains (lineage, source))
      return TRUE;
  }
  return FALSE;
}

/* Whether the rewrite made or changed a node of `lineage`, or removed `node` itself. */
static gboolean
shapes (const PlRewrite *rewrite, const PlNode *node, GHashTable *lineage)
{
  for (guint i = 0; i < rewrite->n_nodes; i++) {
    const PlNodeEdit *edit = &rewrite->nodes[i];
    if (g_hash_table_contains (lineage, edit->node)
            ? pl_edit_is_substantial (edit) && (edit->after.graph != NULL || edit->node == node)
            : merges_into (rewrite, edit, lineage))
      return TRUE;
  }
  return FALSE;
}

static gint
by_id (gconstpointer a, gconstpointer b)
{
  return (gint) ((*(PlNode *const *) a)->id - (*(PlNode *const *) b)->id);
}

PlHistory *
pl_session_history (const PlSession *session, const PlNode *node)
{
  PlHistory *history = g_memdup2 (&(PlHistory){ g_ptr_array_new (), g_ptr_array_new () }, sizeof (PlHistory));
  g_autoptr (GHashTable) lineage = g_hash_table_new (NULL, NULL); /* what the node stands for, at the step reached */
  g_autoptr (GPtrArray) newest_first = g_ptr_array_new ();
  GHashTableIter iter;
  gpointer origin;

  g_hash_table_add (lineage, (gpointer) node);
  for (guint step = pl_session_step (session); step > 0; step--) {
    const PlRewrite *rewrite = pl_session_rewrite (session, step);
    if (!shapes (rewrite, node, lineage))
      continue;

    /* Nothing is inherited from a node's own removal, nor from the If that it was moved out of. */
    gboolean inherits = (node->graph != NULL || newest_first->len > 0) && !pl_node_is (rewrite->root, "If");
    g_ptr_array_add (newest_first, (gpointer) rewrite);
    for (guint i = 0; i < rewrite->n_nodes; i++) {
      const PlNodeEdit *edit = &rewrite->nodes[i];
      /* An operator does not stand for the weights that it took in. */
      gboolean counts =
          edit->node->kind == PL_NODE_OPERATOR || (edit->node->kind == PL_NODE_CONST && node->kind == PL_NODE_CONST);
      if (edit->before.graph == NULL)
        g_hash_table_remove (lineage, edit->node);
      else if (inherits && counts && (edit->after.graph == NULL || edit->node == rewrite->root))
        g_hash_table_add (lineage, edit->node);
    }
  }

  for (guint i = newest_first->len; i > 0; i--)
    g_ptr_array_add (history->rewrites, newest_first->pdata[i - 1]);
  g_hash_table_iter_init (&iter, lineage);
  while (g_hash_table_iter_next (&iter, &origin, NULL))
    g_ptr_array_add (history->origins, origin);
  g_ptr_array_sort (history->origins, by_id);
  return history;
}

void
pl_history_free (PlHistory *history)
{
  g_ptr_array_unref (history->rewrites);
  g_ptr_array_unref (history->origins);
  g_free (history);
}
