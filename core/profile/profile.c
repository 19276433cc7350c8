/* The rows of a profile, and their sums. */
#include "core/profile/profile.h"

#include "core/diagram/snapshot.h"
#include "core/graph/scope.h"
#include "core/graph/walk.h"

#include <math.h>
#include <string.h>

const char *const pl_metric_names[] = { "time", "multiply-adds", "bytes", "non-finite", "error", NULL };

static const PlProfileRow empty_row = {
  .node_id = PL_PROFILE_NONE, .owner = PL_PROFILE_NONE, .ms = NAN, .min = NAN, .max = NAN, .noise = NAN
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

guint *
pl_profile_index_rows (const PlProfile *profile, const PlModel *model)
{
  guint *rows = g_new (guint, model->nodes->len + 1);

  for (guint id = 0; id < model->nodes->len; id++)
    rows[id] = PL_PROFILE_NONE;
  for (guint r = 0; r < profile->rows->len; r++)
    if (g_array_index (profile->rows, PlProfileRow, r).node_id != PL_PROFILE_NONE)
      rows[g_array_index (profile->rows, PlProfileRow, r).node_id] = r;
  return rows;
}

void
pl_profile_free (PlProfile *profile)
{
  g_array_unref (profile->rows);
  g_string_chunk_free (profile->texts);
  g_free (profile);
}

/* NAN is an amount that was not measured. */
static double
add_measured (double a, double b)
{
  return isnan (a) ? b : isnan (b) ? a : a + b;
}

void
pl_profile_add_layers (PlProfile *profile, const PlModel *model, const PlLayers *layers, const char *reference)
{
  g_autofree guint *rows = pl_profile_index_rows (profile, model);

  for (guint i = 0; i < layers->layers->len; i++) {
    const PlLayerComparison *layer = &g_array_index (layers->layers, PlLayerComparison, i);
    const PlNode *node = model->nodes->pdata[layer->second.main_node_id];
    if (rows[node->id] == PL_PROFILE_NONE) {
      PlProfileRow input = empty_row;
      input.name = g_string_chunk_insert (profile->texts, node->name);
      input.op = node->op;
      input.scope = "";
      input.node_id = node->id;
      rows[node->id] = g_array_append_val (profile->rows, input)->len - 1;
    }
    PlProfileRow *row = &g_array_index (profile->rows, PlProfileRow, rows[node->id]);
    row->noise = add_measured (row->noise, layer->own_noise);
  }
  profile->reference = g_string_chunk_insert (profile->texts, reference);
  if (layers->obstacle != NULL)
    profile->obstacle = g_string_chunk_insert (profile->texts, layers->obstacle);
  profile->sizes = g_string_chunk_insert (profile->texts, layers->sizes);
}

static gboolean
is_measured (const PlProfileRow *row)
{
  return row->calls > 0 || !isnan (row->ms) || !isnan (row->noise);
}

static void
add_row (PlProfileRow *sum, const PlProfileRow *row)
{
  sum->n_nodes += row->n_nodes;
  sum->calls += row->calls;
  sum->multiply_adds += row->multiply_adds;
  sum->bytes += row->bytes;
  sum->ms = add_measured (sum->ms, row->ms);
  sum->min = fmin (sum->min, row->min);
  sum->max = fmax (sum->max, row->max);
  sum->non_finite += row->non_finite;
  sum->accidents += row->accidents;
  sum->noise = add_measured (sum->noise, row->noise);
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

/* `places` has the index of each group by its name. */
static void
add_to_group (GArray *groups, GHashTable *places, const char *name, const char *op, const PlProfileRow *row)
{
  gpointer place;

  if (!g_hash_table_lookup_extended (places, name, NULL, &place)) {
    PlProfileRow sum = empty_row;
    sum.name = name;
    sum.op = op;
    place = GUINT_TO_POINTER (groups->len);
    g_hash_table_insert (places, (gpointer) name, place);
    g_array_append_val (groups, sum);
  }
  add_row (&g_array_index (groups, PlProfileRow, GPOINTER_TO_UINT (place)), row);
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
    const char *scope = cut_scope (profile, row->scope, depth), *outer;
    for (guint level = 1; grouping == PL_BY_NESTED_SCOPE && (outer = cut_scope (profile, scope, level)) != scope;
         level++)
      add_to_group (groups, places, outer, NULL, row);
    if (grouping == PL_BY_NODE)
      g_array_append_vals (groups, row, 1);
    else if (grouping == PL_BY_OP)
      add_to_group (groups, places, row->op, row->op, row);
    else
      add_to_group (groups, places, scope, NULL, row);
  }
  return groups;
}

gboolean
pl_profile_group_holds (const PlProfileRow *group, PlGrouping grouping, const PlProfileRow *row)
{
  if (grouping == PL_BY_NODE || grouping == PL_BY_OP)
    return grouping == PL_BY_OP ? g_str_equal (row->op, group->op) : row->node_id == group->node_id;
  return grouping == PL_BY_NESTED_SCOPE && *group->name != '\0' ? pl_scope_path_within (row->scope, group->name)
                                                                : g_str_equal (row->scope, group->name);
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

PlUnit
pl_metric_unit (PlMetric metric)
{
  static const PlUnit units[] = { PL_UNIT_MILLISECONDS, PL_UNIT_COUNT, PL_UNIT_BYTES, PL_UNIT_COUNT, PL_UNIT_NOISE };
  return units[metric];
}

double
pl_profile_row_amount (const PlProfileRow *row, PlMetric metric)
{
  if (metric == PL_METRIC_TIME || metric == PL_METRIC_ERROR)
    return metric == PL_METRIC_TIME ? row->ms : row->noise;
  return row->calls == 0                  ? NAN
         : metric == PL_METRIC_BYTES      ? row->bytes
         : metric == PL_METRIC_NON_FINITE ? (double) row->accidents
                                          : row->multiply_adds;
}

static gint
largest_first (gconstpointer a, gconstpointer b, gpointer metric)
{
  double x = fmax (pl_profile_row_amount (a, *(PlMetric *) metric), -1),
         y = fmax (pl_profile_row_amount (b, *(PlMetric *) metric), -1);
  return (x < y) - (x > y);
}

const PlProfileRow *
pl_profile_find_most (const PlProfile *profile, PlMetric metric, const PlProfileRow *group, PlGrouping grouping)
{
  const PlProfileRow *most = NULL;

  for (guint i = 0; i < profile->rows->len; i++) {
    const PlProfileRow *row = &g_array_index (profile->rows, PlProfileRow, i);
    if (row->node_id != PL_PROFILE_NONE && (group == NULL || pl_profile_group_holds (group, grouping, row))
        && (most == NULL || largest_first (row, most, &metric) < 0))
      most = row;
  }
  return most;
}

void
pl_profile_sort (GArray *rows, PlMetric metric)
{
  g_array_sort_with_data (rows, largest_first, &metric);
}
