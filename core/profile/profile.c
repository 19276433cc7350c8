/* The rows of a profile, and their sums. */
#include "core/profile/profile.h"

#include "core/diagram/snapshot.h"
#include "core/graph/walk.h"

#include <math.h>
#include <string.h>

static const PlProfileRow empty_row = {
  .node_id = PL_PROFILE_NONE, .owner = PL_PROFILE_NONE, .ms = NAN, .min = NAN, .max = NAN
};

static void
add_rows (PlProfile *profile, const PlGraph *graph, const char *outer_scope)
{
  g_autoptr (PlSnapshot) snapshot = pl_snapshot_new (graph);
  g_autoptr (GPtrArray) nodes = pl_graph_sort (graph, NULL);

  for (guint i = 0; i < nodes->len; i++) {
    const PlNode *node = nodes->pdata[i];
    if (node->kind != PL_NODE_OPERATOR)
      continue;
    const char *scope = pl_snapshot_scope_of (snapshot, node->id);
    PlProfileRow row = empty_row;
    guint first_inner = profile->rows->len;

    row.name = g_string_chunk_insert (profile->texts, node->name);
    row.op = node->op;
    row.scope = scope != NULL && *scope != '\0' ? g_string_chunk_insert_const (profile->texts, scope) : outer_scope;
    row.node_id = node->id;
    row.n_nodes = 1;
    PL_FOR_EACH_BODY (body, node)
      add_rows (profile, body, row.scope);
    for (guint r = first_inner; r < profile->rows->len; r++) {
      PlProfileRow *inner = &g_array_index (profile->rows, PlProfileRow, r);
      inner->owner = MIN (inner->owner, profile->rows->len);
    }
    g_array_append_val (profile->rows, row);
  }
}

PlProfile *
pl_profile_new (const PlModel *model)
{
  PlProfile *profile = g_new0 (PlProfile, 1);

  profile->rows = g_array_new (FALSE, FALSE, sizeof (PlProfileRow));
  profile->texts = g_string_chunk_new (1 << 12);
  profile->sizes = "";
  add_rows (profile, model->graph, "");
  return profile;
}

void
pl_profile_free (PlProfile *profile)
{
  g_array_unref (profile->rows);
  g_string_chunk_free (profile->texts);
  g_free (profile);
}

static gboolean
is_measured (const PlProfileRow *row)
{
  return row->calls > 0 || !isnan (row->ms);
}

static void
add_row (PlProfileRow *sum, const PlProfileRow *row)
{
  sum->n_nodes += row->n_nodes;
  sum->calls += row->calls;
  sum->multiply_adds += row->multiply_adds;
  sum->bytes += row->bytes;
  sum->ms = isnan (sum->ms) ? row->ms : isnan (row->ms) ? sum->ms : sum->ms + row->ms;
  sum->min = fmin (sum->min, row->min);
  sum->max = fmax (sum->max, row->max);
  sum->non_finite += row->non_finite;
}

static const char *
cut_scope (PlProfile *profile, const char *scope, guint depth)
{
  const char *end = scope;

  for (guint level = 0; end != NULL && level < depth; level++)
    end = strchr (end + (level > 0), '/');
  if (depth == 0 || end == NULL)
    return scope;
  g_autofree char *outer = g_strndup (scope, end - scope);
  return g_string_chunk_insert_const (profile->texts, outer);
}

GArray *
pl_profile_group (PlProfile *profile, PlGrouping grouping, guint depth)
{
  GArray *groups = g_array_new (FALSE, FALSE, sizeof (PlProfileRow));
  g_autoptr (GHashTable) places = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < profile->rows->len; i++) {
    const PlProfileRow *row = &g_array_index (profile->rows, PlProfileRow, i);
    if (!is_measured (row))
      continue;
    if (grouping == PL_BY_NODE) {
      g_array_append_vals (groups, row, 1);
      continue;
    }
    PlProfileRow sum = empty_row;
    sum.name = grouping == PL_BY_OP ? row->op : cut_scope (profile, row->scope, depth);
    sum.op = grouping == PL_BY_OP ? row->op : NULL;
    if (!g_hash_table_contains (places, sum.name)) {
      g_hash_table_insert (places, (gpointer) sum.name, GUINT_TO_POINTER (groups->len));
      g_array_append_val (groups, sum);
    }
    add_row (&g_array_index (groups, PlProfileRow, GPOINTER_TO_UINT (g_hash_table_lookup (places, sum.name))), row);
  }
  return groups;
}

PlProfileRow
pl_profile_total (const PlProfile *profile)
{
  PlProfileRow total = empty_row;

  total.name = "";
  for (guint i = 0; i < profile->rows->len; i++)
    if (is_measured (&g_array_index (profile->rows, PlProfileRow, i)))
      add_row (&total, &g_array_index (profile->rows, PlProfileRow, i));
  return total;
}

double
pl_profile_row_cost (const PlProfileRow *row, PlCost cost)
{
  return cost == PL_COST_TIME    ? row->ms
         : row->calls == 0       ? NAN
         : cost == PL_COST_BYTES ? row->bytes
                                 : row->multiply_adds;
}

static gint
compare_costs (gconstpointer a, gconstpointer b, gpointer cost)
{
  double x = fmax (pl_profile_row_cost (a, *(PlCost *) cost), -1),
         y = fmax (pl_profile_row_cost (b, *(PlCost *) cost), -1);
  return (x < y) - (x > y);
}

void
pl_profile_sort (GArray *rows, PlCost cost)
{
  g_array_sort_with_data (rows, compare_costs, &cost);
}
