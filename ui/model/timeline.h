/* The steps of a replica and the passes behind them, copied out for the main thread. Its texts are fit to show. */
#pragma once

#include "ui/model/replica.h"

typedef struct {
  const char *title; /* the node that was rewritten, or the file */
  const char *message;
  guint run;
  guint n_operators;
  guint root;         /* the id of the node that was rewritten, or PL_NO_NODE */
  const char *sketch; /* "Conv, Mul → Conv"; like the rest, only a rewrite has it */
  const char *scope;  /* of that node, or "" */
  guint group;        /* the first step of the equal rewrites in its run */

  /*< private >*/
  const char *words; /* the names and operators of what it made, changed or removed */
} PlTimelineStep;

/* Steps that one pass made in a row. In a series, each file after the first is a run. */
typedef struct {
  const char *title;
  PlRange range;
} PlPassRun;

typedef struct {
  PlPass about; /* the documentation alone */
  guint count;  /* of rewrites */
  gboolean enabled;
} PlPassEntry;

typedef struct {
  guint last;            /* the last step */
  PlTimelineStep *steps; /* from 0, which is no rewrite, to `last` */
  GArray *runs;          /* of PlPassRun */
  GArray *passes;        /* of PlPassEntry: all that there are, with the enabled ones in the pipeline's order */
  GPtrArray *axes;       /* the names of the inputs' symbolic axes, pinned or not, as the model spells them */

  /*< private >*/
  GPtrArray *memory;
  GArray *touches;      /* for each node, a chain of the steps that touch it */
  GArray *last_touches; /* of guint, by node id: where its chain starts */
  GArray *passes_run;   /* `passes` before any edit */
} PlTimeline;

PlTimeline *pl_timeline_new (PlReplica *replica);
void pl_timeline_free (PlTimeline *timeline);

/* Puts the passes that are switched off where `earlier` had them, so that the list does not jump. */
void pl_timeline_keep_order (PlTimeline *timeline, const PlTimeline *earlier);
/* An edit shows in `passes` while the pipeline runs again. This takes it back. */
void pl_timeline_revert_passes (PlTimeline *timeline);
/* NULL if there is none. */
PlPassEntry *pl_timeline_find_pass (const PlTimeline *timeline, const char *name);
/* How many steps the two have in common from the start. */
guint pl_timeline_shared_steps (const PlTimeline *a, const PlTimeline *b);
/* The run that leads to `step`, which is at least 1. */
const PlPassRun *pl_timeline_run_of (const PlTimeline *timeline, guint step);
/* Adds to `steps` (of guint) those that make, change, rewire or remove a node, or merge another into it. Their order is
 * not defined, and one may come twice. */
void pl_timeline_add_touches (const PlTimeline *timeline, guint node_id, GArray *steps);
/* Whether each word is the step's number, or is found in its pass, its sketch, or the name, operator or scope of a node
 * that it makes, changes or removes. Case does not count, and a number is not found at the start of a longer one. */
gboolean pl_timeline_matches (const PlTimeline *timeline, guint step, const char *const *words);
