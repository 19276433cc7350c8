#include "core/diagram/view.h"

#include "core/diagram/scopes-private.h"
#include "core/diagram/snapshot-private.h"
#include "core/graph/scope.h"

#include <string.h>

/* So many operators are shown at once without folding, and fewer than so many are not worth a box. */
#define MOST_UNFOLDED 300
#define FEWEST_FOLDED 6

PlView *
pl_view_new (void)
{
  PlView *view = g_new0 (PlView, 1);
  view->folded = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  view->around = g_array_new (FALSE, FALSE, sizeof (guint));
  view->in_sight = g_array_new (FALSE, FALSE, sizeof (guint));
  view->radius = 2;
  return view;
}

PlView *
pl_view_duplicate (const PlView *view)
{
  PlView *copy = g_memdup2 (view, sizeof *view);
  GHashTableIter iter;
  gpointer path;

  copy->folded = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (g_hash_table_iter_init (&iter, view->folded); g_hash_table_iter_next (&iter, &path, NULL);)
    pl_view_set_folded (copy, path, TRUE);
  copy->scope = g_strdup (view->scope);
  copy->around = g_array_copy (view->around);
  copy->in_sight = g_array_copy (view->in_sight);
  copy->partners = view->partners != NULL ? g_array_copy (view->partners) : NULL;
  copy->rounded = view->rounded != NULL ? g_hash_table_ref (view->rounded) : NULL;
  return copy;
}

void
pl_view_free (PlView *view)
{
  g_hash_table_unref (view->folded);
  g_array_unref (view->around);
  g_array_unref (view->in_sight);
  g_clear_pointer (&view->partners, g_array_unref);
  g_clear_pointer (&view->rounded, g_hash_table_unref);
  g_free (view->scope);
  g_free (view);
}

void
pl_view_set_folded (PlView *view, const char *scope, gboolean folded)
{
  if (folded)
    g_hash_table_add (view->folded, g_strdup (scope));
  else
    g_hash_table_remove (view->folded, scope);
}

/* A numbered scope is one of a series of blocks. Any other stays open if it holds most of what is around it, as a
 * wrapper or the list of those blocks does. */
static gboolean
stays_open (const PlScope *scope)
{
  if (scope->parent == NULL)
    return TRUE;
  gboolean numbered = g_ascii_isdigit (scope->title[strlen (scope->title) - 1]);
  guint share = numbered ? scope->parent->n_operators / 10 * 9 : scope->parent->n_operators / 3;
  return scope->n_operators > share && scope->n_operators > MOST_UNFOLDED / 2;
}

void
pl_view_fold_large (PlView *view, const PlSnapshot *snapshot)
{
  g_autoptr (GHashTable) scopes = pl_scopes_new ();
  GHashTableIter iter;
  PlScope *scope;

  for (guint i = 0; i < snapshot->n_nodes; i++) {
    const PlSnapshotNode *node = &snapshot->nodes[i];
    if (node->kind == PL_BOX_OPERATOR && (view->scope == NULL || pl_scope_path_within (node->scope, view->scope))) {
      scope = pl_scopes_get (scopes, node->scope);
      for (scope->n_loose++; scope != NULL; scope = scope->parent)
        scope->n_operators++;
    }
  }
  if (pl_scopes_get (scopes, "")->n_operators <= MOST_UNFOLDED)
    return;
  for (g_hash_table_iter_init (&iter, scopes); g_hash_table_iter_next (&iter, NULL, (gpointer *) &scope);) {
    if (!stays_open (scope) && scope->n_operators >= FEWEST_FOLDED
        && (stays_open (scope->parent) || scope->parent->n_operators > MOST_UNFOLDED))
      pl_view_set_folded (view, scope->path, TRUE);
    /* The making of a mask would otherwise dwarf the layers. */
    if (stays_open (scope) && scope->n_loose > 0 && scope->n_loose < scope->n_operators / 3)
      g_hash_table_add (view->folded, pl_scope_loose_path (scope->path));
  }
}

static void
fold_parts (PlView *view, const PlSnapshot *snapshot, const char *scope)
{
  g_autoptr (PlLevel) level = pl_level_new (snapshot, scope);

  for (gsize length = strlen (scope); level->scope[length] != '\0';) {
    g_autofree char *skipped = g_strndup (level->scope, length = pl_scope_path_next (level->scope, length));
    pl_view_set_folded (view, skipped, FALSE);
  }
  for (guint i = 0; i < level->parts->len; i++) {
    const PlLevelPart *part = &g_array_index (level->parts, PlLevelPart, i);
    gboolean is_nearly_all = part->n_operators > level->n_operators - level->n_operators / 10;
    if (part->scope == NULL)
      continue;
    pl_view_set_folded (view, part->scope, part->n_operators >= FEWEST_FOLDED && !is_nearly_all);
    if (is_nearly_all)
      fold_parts (view, snapshot, part->scope);
  }
}

static gboolean
open_path (PlView *view, const PlSnapshot *snapshot, const char *path)
{
  gboolean was_folded = FALSE;

  for (gsize length = 0; path[length] != '\0';) {
    g_autofree char *scope = g_strndup (path, length = pl_scope_path_next (path, length));
    if (g_hash_table_remove (view->folded, scope)) {
      was_folded = TRUE;
      fold_parts (view, snapshot, scope);
    }
  }
  return was_folded;
}

gboolean
pl_view_open (PlView *view, const PlSnapshot *snapshot, const char *scope)
{
  g_autoptr (PlLevel) level = pl_level_new (snapshot, scope);
  return open_path (view, snapshot, level->scope);
}

gboolean
pl_view_reveal (PlView *view, const PlSnapshot *snapshot, guint node_id)
{
  const char *scope = pl_snapshot_scope_of (snapshot, node_id);
  g_autofree char *loose = scope != NULL ? pl_scope_loose_path (scope) : NULL;

  return loose != NULL && open_path (view, snapshot, loose);
}
