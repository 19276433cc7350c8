/* The tree of a model's scopes and bodies, as far as it is expanded. */
#pragma once

#include "ui/model/picture.h"

/* Its texts are fit to show. */
typedef struct {
  guint graph;
  char *scope; /* "" for the graph itself */
  char *title;
  char *owner; /* for a body, its node's name; else NULL */
  char *key;   /* the same at every step */
  guint depth, n_operators;
  gboolean has_parts, is_expanded;
  gboolean is_current; /* the innermost row around where the user is */
} PlOutlineRow;

/* The key of a row starts with those of the rows around it in the same graph. Free it. */
char *pl_outline_key (guint graph, const char *scope);

/* Of PlOutlineRow, from top to bottom; nothing is done for rows that are not listed. The user is in `scope` of `graph`,
 * and the rows around that are expanded, as are those that hold most of the model. `toggled` overrules both: it has a
 * boolean by key. */
GArray *pl_outline_new (PlReplica *replica, guint step, guint graph, const char *scope, GHashTable *toggled);
