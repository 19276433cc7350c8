#include "core/graph/scope.h"

#include "core/graph/text.h"

#include <string.h>

/* Deeper levels of a name count as part of the last. */
#define DEEPEST_SCOPE 24

const char *
pl_node_print_scope (const PlNode *node, GString *scratch)
{
  const char *path = node->scope != NULL ? node->scope : node->name;
  const char *end = node->scope != NULL ? strchr (path, '\0') : strrchr (path, '/');

  g_string_truncate (scratch, 0);
  for (guint depth = 0; end != NULL && path < end && depth < DEEPEST_SCOPE; path++) {
    gsize length = strcspn (path, "/");
    if (length > 0) {
      if (depth++ > 0)
        g_string_append_c (scratch, '/');
      g_string_append_len (scratch, path, length);
    }
    path += length;
  }
  return scratch->str;
}

char *
pl_node_scope (const PlNode *node)
{
  g_autoptr (GString) scratch = g_string_new (NULL);
  return pl_text_display (pl_node_print_scope (node, scratch));
}

gboolean
pl_scope_path_within (const char *path, const char *outer)
{
  gsize length = strlen (outer);
  return length == 0 || (strncmp (path, outer, length) == 0 && (path[length] == '\0' || path[length] == '/'));
}

gsize
pl_scope_path_next (const char *path, gsize length)
{
  return length + 1 + strcspn (path + length + 1, "/");
}

gsize
pl_scope_path_shared (const char *a, const char *b)
{
  gsize shared = 0;

  for (gsize i = 0;; i++) {
    if ((a[i] == '/' || a[i] == '\0') && (b[i] == '/' || b[i] == '\0'))
      shared = i;
    if (a[i] != b[i] || a[i] == '\0')
      return shared;
  }
}
