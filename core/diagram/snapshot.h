/* What a picture needs of one graph at one step. It is taken on the thread that owns the model; after that it is
 * immutable, owes the model nothing, and may cross threads. */
#pragma once

#include "core/graph/model.h"

typedef struct PlSnapshot PlSnapshot;

/* Of the main graph or a body. A node with bodies is one node, which reads what they read from outside. In a body's
 * snapshot, each node that it reads from outside stands as a source, under its own id. */
PlSnapshot *pl_snapshot_new (const PlGraph *graph);
PlSnapshot *pl_snapshot_ref (PlSnapshot *snapshot);
/* Accepts NULL. */
void pl_snapshot_unref (PlSnapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlSnapshot, pl_snapshot_unref)

/* These two adjust a new snapshot, before anything else has seen it. The first gives a constant a box of its own, as
 * well as its row in each reader; it leaves any other node alone. The second shows the numbers of the small tensors
 * that `is_public` accepts, even in a view that hides values. */
void pl_snapshot_box_constant (PlSnapshot *snapshot, const PlNode *constant);
void pl_snapshot_disclose (PlSnapshot *snapshot, gboolean (*is_public) (const PlTensor *tensor, gconstpointer data),
                           gconstpointer data);

/* The path of the name scope that holds a node, as "encoder/layer.3"; "" at the top, NULL if there is no such node. */
const char *pl_snapshot_scope_of (const PlSnapshot *snapshot, guint node_id);
/* The path of the scope that someone typed, with or without slashes around it and the levels before it. NULL, with an
 * error that names the candidates, if there is none or more than one. Free it. */
char *pl_snapshot_find_scope (const PlSnapshot *snapshot, const char *typed, GError **error);

/* A new node that takes the name of a removed one is drawn as a change to it. Given the id of either, this is that of
 * the other; otherwise G_MAXUINT. */
guint pl_snapshot_namesake (const PlSnapshot *before, const PlSnapshot *after, guint node_id);
