/* The tree of name scopes. */
#pragma once

#include <glib.h>

typedef struct PlScope PlScope;

struct PlScope {
  char *path;
  const char *title; /* its last level */
  PlScope *parent;   /* NULL for the root, whose path is "" */
  guint depth;
  guint n_operators; /* for its user to count */
  guint item;        /* likewise; G_MAXUINT at first */
};

/* From paths to owned PlScope. */
GHashTable *pl_scopes_new (void);
/* Adds the scope and those around it, if need be. */
PlScope *pl_scopes_get (GHashTable *scopes, const char *path);
/* The innermost scope that holds both. */
PlScope *pl_scope_common (PlScope *a, PlScope *b);
/* Whether `path` is `outer` or lies within it. */
gboolean pl_scope_path_within (const char *path, const char *outer);
