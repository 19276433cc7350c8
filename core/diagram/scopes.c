#include "core/diagram/scopes-private.h"

#include "core/diagram/snapshot-private.h"
#include "core/graph/error.h"
#include "core/graph/text.h"

#include <string.h>

static void
free_scope (gpointer scope)
{
  g_free (((PlScope *) scope)->path);
  g_free (scope);
}

char *
pl_scope_loose_path (const char *path)
{
  return g_strconcat (path, *path != '\0' ? "/" : "", PL_SCOPE_LOOSE, NULL);
}

GHashTable *
pl_scopes_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, NULL, free_scope);
}

PlScope *
pl_scopes_get (GHashTable *scopes, const char *path)
{
  PlScope *scope = g_hash_table_lookup (scopes, path);
  if (scope != NULL)
    return scope;

  scope = g_new0 (PlScope, 1);
  scope->path = g_strdup (path);
  scope->fold = G_MAXUINT;
  const char *slash = strrchr (scope->path, '/');
  scope->title = slash != NULL ? slash + 1 : scope->path;
  if (*path != '\0') {
    g_autofree char *outer = g_strndup (path, slash != NULL ? slash - scope->path : 0);
    scope->parent = pl_scopes_get (scopes, outer);
    scope->depth = scope->parent->depth + 1;
  }
  g_hash_table_insert (scopes, scope->path, scope);
  return scope;
}

PlScope *
pl_scope_common (PlScope *a, PlScope *b)
{
  while (a != b) {
    if (a->depth > b->depth)
      a = a->parent;
    else
      b = b->parent;
  }
  return a;
}

char *
pl_snapshot_find_scope (const PlSnapshot *snapshot, const char *typed, GError **error)
{
  g_autoptr (GHashTable) scopes = pl_scopes_new ();
  g_autoptr (GPtrArray) paths = g_ptr_array_new (), matches = g_ptr_array_new ();
  g_autofree char *shown = pl_text_display (typed + strspn (typed, "/"));
  GHashTableIter iter;
  gpointer path;

  for (gsize end = strlen (shown); end > 0 && shown[end - 1] == '/'; end--)
    shown[end - 1] = '\0';
  for (guint i = 0; i < snapshot->n_nodes; i++)
    pl_scopes_get (scopes, snapshot->nodes[i].scope);
  if (g_hash_table_contains (scopes, shown))
    return g_steal_pointer (&shown);

  g_autofree char *ending = g_strconcat ("/", shown, NULL);
  for (g_hash_table_iter_init (&iter, scopes); g_hash_table_iter_next (&iter, &path, NULL);)
    g_ptr_array_add (g_str_has_suffix (path, ending) ? matches : paths, path);
  if (matches->len == 1)
    return g_strdup (matches->pdata[0]);
  g_ptr_array_sort (matches->len > 0 ? matches : paths, pl_compare_texts);
  if (matches->len > 0) {
    pl_fail (error, PL_ERROR_INVALID, "%u scopes end in %s, such as %s and %s", matches->len, shown,
             (char *) matches->pdata[0], (char *) matches->pdata[1]);
  } else {
    g_autofree char *suggestion = pl_text_suggest (shown, paths);
    pl_fail (error, PL_ERROR_INVALID, "there is no scope named %s%s", shown, suggestion);
  }
  return NULL;
}
