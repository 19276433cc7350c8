#include "core/report/census.h"

#include "core/eval/cost.h"
#include "core/graph/text.h"
#include "core/graph/walk.h"

guint
pl_census_count (const PlCensus *census, const char *op)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (census->by_type, op));
}

static gint
commonest_first (gconstpointer a, gconstpointer b, gpointer census)
{
  const char *left = *(const char *const *) a, *right = *(const char *const *) b;
  int difference = (int) pl_census_count (census, right) - (int) pl_census_count (census, left);
  return difference != 0 ? difference : g_strcmp0 (left, right);
}

PlCensus *
pl_census_take (const PlModel *model)
{
  PlCensus *census = g_new (PlCensus, 1);
  gboolean complete = TRUE;
  PlDim cost = pl_graph_cost (model->graph, &complete);
  GString *work = g_string_new (complete ? "" : "at least ");

  pl_dim_print (cost, work);
  *census = (PlCensus){ .multiply_adds = g_string_free (work, FALSE),
                        .by_type = g_hash_table_new (NULL, NULL),
                        .types = g_ptr_array_new () };
  census->operators = pl_graph_count_by_type (model->graph, census->by_type);
  for (guint i = 0; i < model->nodes->len; i++) {
    const PlNode *node = model->nodes->pdata[i];
    if (node->graph != NULL && node->tensor != NULL) {
      census->parameters += (gint64) node->tensor->count;
      census->parameter_bytes += (gint64) node->tensor->size;
    }
  }

  g_autofree gpointer *types = g_hash_table_get_keys_as_array (census->by_type, NULL);
  for (guint i = 0; types[i] != NULL; i++)
    g_ptr_array_add (census->types, types[i]);
  g_ptr_array_sort_with_data (census->types, commonest_first, census);
  return census;
}

void
pl_census_free (PlCensus *census)
{
  g_hash_table_unref (census->by_type);
  g_ptr_array_unref (census->types);
  g_free (census->multiply_adds);
  g_free (census);
}

GPtrArray *
pl_census_list_types (const PlCensus *before, const PlCensus *after)
{
  GPtrArray *ops = g_ptr_array_copy (before->types, NULL, NULL);

  for (guint i = 0; i < after->types->len; i++)
    if (pl_census_count (before, after->types->pdata[i]) == 0)
      g_ptr_array_add (ops, after->types->pdata[i]);
  g_ptr_array_sort (ops, pl_compare_texts);
  return ops;
}
