/* The tree of name scopes. */
#pragma once

#include "core/diagram/level.h"

typedef struct PlScope PlScope;

struct PlScope {
  char *path;
  const char *title; /* its last level */
  PlScope *parent;   /* NULL for the root, whose path is "" */
  guint depth;
  guint n_operators, n_loose; /* for its user to count */
  guint fold;                 /* likewise; G_MAXUINT at first */
};

/* As a last level, this stands for the operators that lie directly in a scope, between those within it. */
#define PL_SCOPE_LOOSE "*"

static inline gboolean
pl_scope_is_loose (const PlScope *scope)
{
  return g_str_equal (scope->title, PL_SCOPE_LOOSE);
}

/* The path of a scope's loose operators. Free it. */
char *pl_scope_loose_path (const char *path);

/* From paths to owned PlScope. */
GHashTable *pl_scopes_new (void);
/* Adds the scope and those around it, if need be. */
PlScope *pl_scopes_get (GHashTable *scopes, const char *path);
/* The innermost scope that holds both. */
PlScope *pl_scope_common (PlScope *a, PlScope *b);
