#include "ui/model/outline.h"

#include "core/diagram/level.h"
#include "core/graph/scope.h"
#include "core/graph/text.h"
#include "core/graph/walk.h"

#include <string.h>

typedef struct {
  PlReplica *replica;
  guint step;
  const PlGraph *graph; /* where the user is */
  const char *scope;
  GHashTable *toggled;
  GArray *rows;
  guint n_operators, current;
} Lister;

/* A graph whose rows are being listed. */
typedef struct {
  const PlGraph *graph;
  PlSnapshot *snapshot;
  const PlGraph *inner; /* may be NULL: its body that the user is within */
  const char *scope;    /* may be NULL: the one that the user is within */
} Branch;

char *
pl_outline_key (guint graph, const char *scope)
{
  return g_strdup_printf ("%u/%s%s", graph, scope, *scope != '\0' ? "/" : "");
}

static void
clear_row (gpointer data)
{
  PlOutlineRow *row = data;
  g_free (row->scope);
  g_free (row->title);
  g_free (row->owner);
  g_free (row->key);
}

/* Takes the row's texts, and says whether it is expanded. */
static gboolean
add_row (Lister *lister, const PlGraph *graph, PlOutlineRow row, gboolean is_around, gboolean is_exact)
{
  gboolean expands = (is_around && !is_exact) || row.n_operators > lister->n_operators / 2;
  gpointer choice;

  row.graph = graph->owner != NULL ? graph->id : PL_MAIN_GRAPH;
  row.key = pl_outline_key (row.graph, row.scope);
  if (g_hash_table_lookup_extended (lister->toggled, row.key, NULL, &choice))
    expands = choice != NULL;
  row.is_expanded = row.has_parts && expands;
  lister->current = is_around ? lister->rows->len : lister->current;
  g_array_append_val (lister->rows, row);
  return row.is_expanded;
}

static void list_graph (Lister *lister, const PlGraph *graph, const PlGraph *around, guint depth);

static void
list_level (Lister *lister, const Branch *branch, const char *scope, guint depth)
{
  g_autoptr (PlLevel) level = pl_level_new (branch->snapshot, scope);

  for (guint i = 0; i < level->parts->len; i++) {
    const PlLevelPart *part = &g_array_index (level->parts, PlLevelPart, i);
    if (part->scope == NULL) {
      const PlNode *owner = branch->graph->model->nodes->pdata[part->node_id];
      PL_FOR_EACH_BODY (body, owner)
        list_graph (lister, body, branch->inner, depth);
      continue;
    }
    const char *slash = strrchr (part->scope, '/');
    gboolean is_around = branch->scope != NULL && pl_scope_path_within (branch->scope, part->scope);
    PlOutlineRow row = { .scope = g_strdup (part->scope),
                         .title = g_strdup (slash != NULL ? slash + 1 : part->scope),
                         .depth = depth,
                         .n_operators = part->n_operators,
                         .has_parts = part->has_parts };
    if (add_row (lister, branch->graph, row, is_around,
                 is_around && branch->inner == NULL && strcmp (branch->scope, part->scope) == 0))
      list_level (lister, branch, part->scope, depth + 1);
  }
}

/* Whether it has a body, or operators in different scopes. This needs no snapshot. */
static gboolean
has_parts (const PlGraph *graph)
{
  g_autofree char *first = NULL;

  PL_FOR_EACH_NODE (node, graph) {
    if (node->kind != PL_NODE_OPERATOR)
      continue;
    g_autofree char *scope = pl_node_scope (node);
    if (pl_node_body (node, 0) != NULL || (first != NULL && strcmp (first, scope) != 0))
      return TRUE;
    if (first == NULL)
      first = g_steal_pointer (&scope);
  }
  return FALSE;
}

/* `around` is the one among its siblings that the user is within, or NULL. */
static void
list_graph (Lister *lister, const PlGraph *graph, const PlGraph *around, guint depth)
{
  PlOutlineRow row = { .scope = g_strdup (""),
                       .title = pl_body_title (graph),
                       .owner = graph->owner != NULL ? pl_text_display (graph->owner->name) : NULL,
                       .depth = depth,
                       .n_operators = graph->owner != NULL ? pl_graph_count_operators (graph) : lister->n_operators,
                       .has_parts = has_parts (graph) };

  if (!add_row (lister, graph, row, graph == around, FALSE))
    return;
  /* The replica keeps only the picture's snapshots. */
  g_autoptr (PlSnapshot) snapshot =
      graph == lister->graph ? pl_replica_snapshot (lister->replica, lister->step, graph) : pl_snapshot_new (graph);
  Branch branch = { graph, snapshot, .scope = graph == lister->graph ? lister->scope : NULL };
  for (const PlGraph *inner = lister->graph; inner != NULL && inner->owner != NULL; inner = pl_graph_parent (inner))
    if (pl_graph_parent (inner) == graph)
      branch = (Branch){ graph, snapshot, inner, pl_snapshot_scope_of (snapshot, inner->owner->id) };
  list_level (lister, &branch, "", depth + 1);
}

GArray *
pl_outline_new (PlReplica *replica, guint step, guint graph, const char *scope, GHashTable *toggled)
{
  const PlModel *model = pl_session_model (pl_replica_seek (replica, step));
  Lister lister = { replica,
                    step,
                    graph < model->graphs->len ? model->graphs->pdata[graph] : model->graph,
                    scope,
                    toggled,
                    g_array_new (FALSE, FALSE, sizeof (PlOutlineRow)),
                    pl_graph_count_operators (model->graph) };

  g_array_set_clear_func (lister.rows, clear_row);
  list_graph (&lister, model->graph, model->graph, 0);
  g_array_index (lister.rows, PlOutlineRow, lister.current).is_current = TRUE;
  return lister.rows;
}
