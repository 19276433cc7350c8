#include "core/diagram/level.h"

#include "core/diagram/snapshot-private.h"
#include "core/graph/scope.h"

#include <string.h>

/* The operators within a scope. A snapshot has each text once, and neighbours mostly share their scope. */
static GPtrArray *
list_operators (const PlSnapshot *snapshot, const char *scope)
{
  GPtrArray *operators = g_ptr_array_new ();
  const char *last = NULL;
  gboolean is_within = FALSE;

  for (PlSnapshotNode *node = snapshot->nodes; node < snapshot->nodes + snapshot->n_nodes; node++) {
    if (node->kind != PL_BOX_OPERATOR)
      continue;
    if (node->scope != last)
      is_within = pl_scope_path_within (last = node->scope, scope);
    if (is_within)
      g_ptr_array_add (operators, node);
  }
  return operators;
}

static char *
find_innermost (const GPtrArray *operators, const char *scope)
{
  char *path = g_strdup (operators->len > 0 ? ((const PlSnapshotNode *) operators->pdata[0])->scope : scope);

  for (guint i = 1; i < operators->len && strlen (path) > strlen (scope); i++)
    path[pl_scope_path_shared (path, ((const PlSnapshotNode *) operators->pdata[i])->scope)] = '\0';
  return path;
}

static void
clear_part (gpointer part)
{
  g_free (((PlLevelPart *) part)->scope);
}

/* `places` has one more than the index of each part so far, by its path. */
static guint
find_part (PlLevel *level, GHashTable *places, const PlSnapshotNode *node)
{
  g_autofree char *path = g_strndup (node->scope, pl_scope_path_next (node->scope, strlen (level->scope)));

  if (!g_hash_table_contains (places, path)) {
    PlLevelPart part = { g_strdup (path), node->id };
    g_array_append_val (level->parts, part);
    g_hash_table_insert (places, part.scope, GUINT_TO_POINTER (level->parts->len));
  }
  return GPOINTER_TO_UINT (g_hash_table_lookup (places, path)) - 1;
}

PlLevel *
pl_level_new (const PlSnapshot *snapshot, const char *scope)
{
  g_autoptr (GPtrArray) operators = list_operators (snapshot, scope);
  g_autoptr (GHashTable) places = g_hash_table_new (g_str_hash, g_str_equal);
  PlLevel *level = g_new (PlLevel, 1);
  const char *last = NULL;
  guint place = 0;

  *level = (PlLevel){ find_innermost (operators, scope), 0,
                      operators->len > 0 ? ((const PlSnapshotNode *) operators->pdata[0])->id : PL_SCENE_NONE,
                      g_array_new (FALSE, FALSE, sizeof (PlLevelPart)) };
  g_array_set_clear_func (level->parts, clear_part);
  for (guint i = 0; i < operators->len; i++) {
    const PlSnapshotNode *node = operators->pdata[i];
    guint count = 1 + (node->has_body && strcmp (node->op, "Subgraph") != 0 ? node->n_operators : 0);

    level->n_operators += count;
    if (node->scope != last && strcmp (node->scope, level->scope) == 0) {
      g_array_append_vals (level->parts, &(PlLevelPart){ NULL, node->id, count, TRUE }, node->has_body);
      continue;
    }
    if (node->scope != last)
      place = find_part (level, places, node);
    last = node->scope;
    PlLevelPart *part = &g_array_index (level->parts, PlLevelPart, place);
    part->n_operators += count;
    part->has_parts |= node->has_body || node->scope != pl_snapshot_scope_of (snapshot, part->node_id);
  }
  return level;
}

void
pl_level_free (PlLevel *level)
{
  g_array_unref (level->parts);
  g_free (level->scope);
  g_free (level);
}
