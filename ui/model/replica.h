/* What was opened, and the sessions that show each of its steps. One file makes a step of each rewrite; several files
 * are a step each. Every thread works on a replica of its own, and all replicas of a source number their nodes alike.
 */
#pragma once

#include "core/compare/diff.h"
#include "core/diagram/layout.h"
#include "core/rewrite/explain.h"

/* As a step: the last, however many there are. */
#define PL_LAST_STEP G_MAXUINT

/* The steps before and after what is shown. They are equal where nothing is compared. */
typedef struct {
  guint from, to;
} PlRange;

typedef struct {
  guint file;
  guint id; /* or PL_NO_NODE */
} PlNodeRef;

#define PL_NO_NODE_REF ((PlNodeRef){ 0, PL_NO_NODE })

/* Never changed once it is shared: replicas work on copies of the models. */
typedef struct {
  GStrv paths;       /* NULL for a graph that has no file */
  char *notation;    /* may be NULL: the text of such a graph */
  gboolean is_typed; /* it comes from the text pane */
  GPtrArray *titles; /* fit to show */
  GPtrArray *models;
  PlLayout *layout; /* the exception: it belongs to the thread that makes pictures */
} PlSource;

PlSource *pl_source_open (const char *const *paths, const PlProgress *progress, GError **error);
/* What a user has typed is read as a file is, so that a mistyped operator is an error. */
PlSource *pl_source_parse (const char *title, const char *notation, gboolean is_typed, GError **error);
/* Whether most operators of its first model lie in scopes that the first of `earlier` has too. */
gboolean pl_source_keeps_scopes (const PlSource *source, const PlSource *earlier);
void pl_source_unref (PlSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlSource, pl_source_unref)

static inline gboolean
pl_source_is_series (const PlSource *source)
{
  return source->models->len > 1;
}

/* Any thread may read `source` and `options`. */
typedef struct {
  PlSource *source;
  PlOptions *options;
  gboolean is_preview; /* it runs no pass */
  GPtrArray *sessions; /* by file; NULL until it is prepared */
  GPtrArray *diffs;    /* in a series: of PlDiff, between each file and the next */
  GError *problem;     /* may be NULL: what ended the pipeline early */
  struct {
    guint step, graph;
    PlSnapshot *snapshot;
  } recent[2];
} PlReplica;

/* A series of the last steps of two replicas, which it prepares. */
PlSource *pl_source_of_results (PlReplica *const *results, const PlProgress *progress, GError **error);

/* Does no work yet. */
PlReplica *pl_replica_new (PlSource *source, const PlOptions *options);
/* Likewise, with the source and the options of another, for another thread. */
PlReplica *pl_replica_fork (const PlReplica *replica);
PlReplica *pl_replica_ref (PlReplica *replica);
void pl_replica_unref (PlReplica *replica);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlReplica, pl_replica_unref)

/* Makes the sessions and runs them, unless that is done. The rewrites made before a pass failed stand. After a cancel
 * it starts over the next time. The functions below need it. */
gboolean pl_replica_prepare (PlReplica *replica, const PlProgress *progress, GError **error);

guint pl_replica_last_step (const PlReplica *replica);
/* The file that a step shows. */
guint pl_source_file_of (const PlSource *source, guint step);
/* The session that shows `step`, until the next seek. */
PlSession *pl_replica_seek (PlReplica *replica, guint step);
/* The same node in `file`; its id is PL_NO_NODE if it has no partner there. */
PlNodeRef pl_replica_translate (PlReplica *replica, PlNodeRef node, guint file);
/* Seeks to `step` and returns the node, which may be out of the graph; NULL if that model never had it. */
PlNode *pl_replica_node (PlReplica *replica, guint step, PlNodeRef node);
/* For PlView: by id in a file of a series, the id in the file before. Free the array. */
GArray *pl_replica_partners (PlReplica *replica, guint file);
/* Of a graph of the model at `step`, which must be the step last sought. Unref it. */
PlSnapshot *pl_replica_snapshot (PlReplica *replica, guint step, const PlGraph *graph);
