#include "core/diagram/scopes-private.h"

#include <string.h>

static void
free_scope (gpointer scope)
{
  g_free (((PlScope *) scope)->path);
  g_free (scope);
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
  scope->item = G_MAXUINT;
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

gboolean
pl_scope_path_within (const char *path, const char *outer)
{
  gsize length = strlen (outer);
  return length == 0 || (strncmp (path, outer, length) == 0 && (path[length] == '\0' || path[length] == '/'));
}
