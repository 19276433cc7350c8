#include "core/rewrite/explain-private.h"

#include "core/graph/walk.h"

static gboolean
removes (const PlNodeEdit *edit)
{
  return edit->before.graph != NULL && edit->after.graph == NULL;
}

const PlRewrite *
pl_session_last_fired (const PlSession *session, const PlNode *node, const PlPass *pass)
{
  for (guint step = session->step; step > 0; step--) {
    const PlRewrite *rewrite = pl_session_rewrite (session, step);
    if (pass != NULL && rewrite->pass != pass)
      continue;
    for (guint i = 0; i < rewrite->n_nodes; i++)
      if (rewrite->nodes[i].node == node && (removes (&rewrite->nodes[i]) || (pass != NULL && rewrite->root == node)))
        return rewrite;
  }
  return NULL;
}

static PlVerdict *
recall (const PlNode *node, const PlPass *asked, const PlRewrite *rewrite)
{
  PlVerdict *verdict = pl_verdict_new (node, asked != NULL ? asked : rewrite->pass);

  verdict->fires = asked != NULL && asked == rewrite->pass;
  verdict->message = pl_sentence (node->graph == NULL ? "%N is gone: rewrite %d, by %s, removed it. %s"
                                                      : "At %N it fired already, as rewrite %d of %s. %s",
                                  node, (int) rewrite->index, rewrite->pass->name, rewrite->message);
  if (!verdict->fires) {
    verdict->code = g_strdup ("removed");
    pl_verdict_blame (verdict, rewrite->root);
  }
  return verdict;
}

GHashTable *
pl_matches_new (void)
{
  return g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) pl_match_free);
}

PlMatch *
pl_matches_get (GHashTable *matches, const PlSession *session, const PlPass *pass)
{
  if (!g_hash_table_contains (matches, pass))
    g_hash_table_insert (matches, (gpointer) pass, g_memdup2 (&(PlMatch){ &session->context, pass }, sizeof (PlMatch)));
  return g_hash_table_lookup (matches, pass);
}

static PlVerdict *
answer_one (PlSession *session, PlMatch *match, const PlNode *node)
{
  PlVerdict *verdict = pl_match_explain (match, node);
  const PlRewrite *earlier = verdict->fires ? NULL : pl_session_last_fired (session, node, match->pass);

  if (earlier == NULL)
    return verdict;
  pl_verdict_free (verdict);
  return recall (node, match->pass, earlier);
}

GPtrArray *
pl_session_why (PlSession *session, const PlNode *node, const PlPass *pass)
{
  GPtrArray *verdicts = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_verdict_free);
  g_autoptr (GHashTable) matches = pl_matches_new ();

  if (!pl_model_has_weights (session->model, NULL))
    return verdicts;
  if (node != NULL && node->graph == NULL) {
    const PlRewrite *removal = pl_session_last_fired (session, node, NULL);
    if (removal != NULL)
      g_ptr_array_add (verdicts, recall (node, pass, removal));
    return verdicts;
  }
  if (node != NULL && pass != NULL) {
    g_ptr_array_add (verdicts, answer_one (session, pl_matches_get (matches, session, pass), node));
    return verdicts;
  }

  g_autoptr (GPtrArray) nodes = node == NULL ? pl_graph_sort_deep (session->model->graph) : NULL;
  g_autoptr (GPtrArray) pipeline = pl_session_pipeline (session), passes = g_ptr_array_new ();
  for (guint i = 0; i < session->setup.passes->len; i++) {
    const PlPass *each = session->setup.passes->pdata[i];
    /* That a node is not in a Subgraph is news only to those who asked for Subgraphs. */
    gboolean is_wanted =
        node != NULL || each->pipeline == PL_PIPELINE_DEFAULT || g_ptr_array_find (pipeline, each, NULL);
    if (pass != NULL ? each == pass : is_wanted)
      g_ptr_array_add (passes, (gpointer) each);
  }
  for (guint n = 0; n < (nodes != NULL ? nodes->len : 1); n++) {
    const PlNode *candidate = nodes != NULL ? nodes->pdata[n] : node;
    for (guint i = 0; i < passes->len; i++)
      if (pl_pass_concerns (passes->pdata[i], candidate))
        g_ptr_array_add (verdicts, pl_match_explain (pl_matches_get (matches, session, passes->pdata[i]), candidate));
  }
  return verdicts;
}

GHashTable *
pl_session_nodes_by_name (const PlSession *session)
{
  GHashTable *nodes = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) present = pl_graph_sort_deep (session->model->graph);

  for (guint step = 1; step <= session->step; step++) {
    const PlRewrite *rewrite = pl_session_rewrite (session, step);
    for (guint i = 0; i < rewrite->n_nodes; i++) {
      const PlNode *node = rewrite->nodes[i].node, *rival = g_hash_table_lookup (nodes, node->name);
      if (removes (&rewrite->nodes[i]) && (rival == NULL || rival->kind != PL_NODE_OPERATOR))
        g_hash_table_insert (nodes, (gpointer) node->name, (gpointer) node);
    }
  }
  /* A Const has the name of the operator that was folded into it, and that is the one that people ask about. */
  for (guint i = present->len; i-- > 0;) {
    const PlNode *node = present->pdata[i], *rival = g_hash_table_lookup (nodes, node->name);
    if (rival == NULL || rival->kind != PL_NODE_OPERATOR || node->kind == PL_NODE_OPERATOR)
      g_hash_table_insert (nodes, (gpointer) node->name, (gpointer) node);
  }
  return nodes;
}

PlNode *
pl_session_find_node (const PlSession *session, const char *name, GError **error)
{
  g_autoptr (GHashTable) nodes = pl_session_nodes_by_name (session);
  PlNode *node = g_hash_table_lookup (nodes, name);
  return node != NULL ? node : pl_model_find_node (session->model, name, error);
}
