#include "core/report/census.h"

#include "core/eval/infer.h"
#include "core/graph/walk.h"

guint
pl_census_count (const PlCensus *census, const char *op)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (census->by_type, op));
}

static void
count_graph (PlCensus *census, const PlGraph *graph)
{
  PL_FOR_EACH_NODE (node, graph) {
    gboolean is_identity = node->kind == PL_NODE_OUTPUT && pl_output_needs_identity (node, node->inputs[0]);
    const char *op = is_identity ? g_intern_static_string ("Identity") : node->op;
    if (node->kind == PL_NODE_OPERATOR || is_identity)
      g_hash_table_insert (census->by_type, (gpointer) op, GUINT_TO_POINTER (pl_census_count (census, op) + 1));
    if (!pl_node_is (node, "Subgraph")) {
      PL_FOR_EACH_BODY (body, node)
        count_graph (census, body);
    }
  }
}

PlCensus *
pl_census_take (const PlModel *model)
{
  PlCensus *census = g_new (PlCensus, 1);
  gboolean complete = TRUE;
  PlDim cost = pl_graph_cost (model->graph, &complete);
  GString *work = g_string_new (complete ? "" : "at least ");

  pl_dim_print (cost, work);
  *census = (PlCensus){ pl_graph_count_operators (model->graph), model->weight_bytes, g_string_free (work, FALSE),
                        g_hash_table_new (NULL, NULL) };
  count_graph (census, model->graph);
  return census;
}

void
pl_census_free (PlCensus *census)
{
  g_hash_table_unref (census->by_type);
  g_free (census->multiply_adds);
  g_free (census);
}

static gint
compare_names (gconstpointer a, gconstpointer b)
{
  return g_strcmp0 (*(const char *const *) a, *(const char *const *) b);
}

GPtrArray *
pl_census_list_types (const PlCensus *before, const PlCensus *after)
{
  GPtrArray *ops = g_ptr_array_new ();
  g_autofree gpointer *old = g_hash_table_get_keys_as_array (before->by_type, NULL);
  g_autofree gpointer *now = g_hash_table_get_keys_as_array (after->by_type, NULL);

  for (guint i = 0; old[i] != NULL; i++)
    g_ptr_array_add (ops, old[i]);
  for (guint i = 0; now[i] != NULL; i++)
    if (pl_census_count (before, now[i]) == 0)
      g_ptr_array_add (ops, now[i]);
  g_ptr_array_sort (ops, compare_names);
  return ops;
}
