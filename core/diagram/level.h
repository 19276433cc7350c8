/* One level of the tree of scopes and bodies. */
#pragma once

#include "core/diagram/snapshot.h"

/* A scope that lies directly in another, or a node with bodies that does. */
typedef struct {
  char *scope;       /* its path; NULL for a node */
  guint node_id;     /* of the node, or of the scope's first */
  guint n_operators; /* with those in bodies, as pl_graph_count_operators () counts them */
  gboolean has_parts;
} PlLevelPart;

typedef struct {
  char *scope; /* the innermost that holds all the operators of the one that was asked for */
  guint n_operators;
  guint node_id; /* its first operator, or G_MAXUINT */
  GArray *parts; /* of PlLevelPart, in the order of work */
} PlLevel;

/* What lies in a scope, past any levels that have a single child. It looks at every node of the snapshot. */
PlLevel *pl_level_new (const PlSnapshot *snapshot, const char *scope);
void pl_level_free (PlLevel *level);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlLevel, pl_level_free)
