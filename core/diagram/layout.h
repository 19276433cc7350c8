/* From snapshots to scenes. Graphviz lays out small pieces in a helper process, and a cache keeps them by structure, so
 * repeated blocks look alike and a step lays out again only what it touched. Even that keeps the order from
 * left to right that it had in the scene before. */
#pragma once

#include "core/diagram/scene.h"
#include "core/diagram/view.h"
#include "core/graph/error.h"

/* Holds the helper, which starts when first needed, and the cache. It belongs to one thread at a time. */
typedef struct PlLayout PlLayout;

PlLayout *pl_layout_new (void);
void pl_layout_free (PlLayout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlLayout, pl_layout_free)

/* Another program to ask, or NULL for the usual one, and the time that it gets for one piece. */
void pl_layout_set_helper (PlLayout *layout, const char *path, guint deadline_ms);
/* Starts the helper now, so that it loads Graphviz while the caller reads a model. A failure shows later. */
void pl_layout_warm_up (PlLayout *layout);

/* The scene of `after` alone if `before` is NULL, else of their union, so that no node moves between the sides. `view`
 * may be NULL. It fails only when cancelled: a piece that Graphviz cannot do in time gets a plain arrangement. */
PlScene *pl_layout_scene (PlLayout *layout, PlSnapshot *before, PlSnapshot *after, const PlView *view,
                          const PlProgress *progress, GError **error);
