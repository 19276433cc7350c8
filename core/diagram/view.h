/* Which part of a graph to show, and how much of it to fold. */
#pragma once

#include "core/diagram/snapshot.h"

/* The limits combine. What they leave out appears only as stubs. Set the fields freely; the view owns them. */
typedef struct {
  GHashTable *folded;    /* a set of owned scope paths, each drawn as one box; a last level of * folds long runs of the
                            operators directly in a scope */
  char *scope;           /* may be NULL: only what lies in this scope */
  GArray *around;        /* of guint: if not empty, only these nodes and those within `radius` edges of them */
  gboolean changes_only; /* only what differs between the sides, and what is within `radius` edges of it */
  guint radius;
  gboolean hide_stubs;  /* what the limits leave out does not appear at all */
  gboolean hide_values; /* small constants other than i64 show their shapes, as large ones do */

  gboolean fold_repeats; /* folded scopes that are alike, and follow each other, are one box */
  gboolean fold_sizes;   /* arithmetic on sizes is left out, unless it changes, and its readers show the sizes */
  GArray *in_sight;      /* of guint, as `around`: nodes that those two must not hide, such as the selected one */

  /* May be NULL. For snapshots of two different models: by id of a node after, the id of the same node before, or
   * G_MAXUINT. Without it a node is the one with the same id. The ids in `around` are then those after. */
  GArray *partners;
  GHashTable *rounded; /* may be NULL, and is shared: the `rounded` of their PlDiff, which count as unchanged */
} PlView;

/* Everything, unfolded; the radius is 2. */
PlView *pl_view_new (void);
PlView *pl_view_duplicate (const PlView *view);
void pl_view_free (PlView *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlView, pl_view_free)

void pl_view_set_folded (PlView *view, const char *scope, gboolean folded);
/* Folds as a model should first appear: nothing if it is small, else its repeated blocks. Call it once, on the loaded
 * model, and keep the view from step to step. */
void pl_view_fold_large (PlView *view, const PlSnapshot *snapshot);
/* Unfolds a scope and those around it, each by one level: the scopes that come into view are folded, unless they are
 * small or hold nearly all of it. Whether anything was folded. */
gboolean pl_view_open (PlView *view, const PlSnapshot *snapshot, const char *scope);
/* Likewise for the scopes that hide a node. */
gboolean pl_view_reveal (PlView *view, const PlSnapshot *snapshot, guint node_id);
