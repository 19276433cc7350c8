/* A timeline as a tree of rows: runs of a pass, groups of equal rewrites within them, and single steps. */
#pragma once

#include "ui/model/timeline.h"

typedef struct PlStepRow PlStepRow;

typedef enum { PL_ROW_START, PL_ROW_RUN, PL_ROW_GROUP, PL_ROW_STEP } PlStepRowKind;

struct PlStepRow {
  PlStepRowKind kind;
  guint step;          /* the first that it holds */
  guint count;         /* of the steps that it holds */
  PlStepRow *parent;   /* NULL at the top */
  GPtrArray *children; /* NULL for one that does not open */
  gboolean is_open;

  /*< private >*/
  char *place;
};

/* Which steps to list. */
typedef struct {
  const char *query;   /* may be NULL: as pl_timeline_matches () takes its words */
  const GArray *steps; /* may be NULL: only these, rising */
  guint last;          /* and none after this */
} PlStepFilter;

typedef struct {
  const PlTimeline *timeline;
  GPtrArray *rows; /* of PlStepRow: those that no closed row hides */
  guint n_listed;  /* steps */

  /*< private >*/
  GPtrArray *top;
  PlStepRow **by_step;
} PlStepList;

/* It borrows the timeline. Its rows start closed, unless a filter leaves just a few. */
PlStepList *pl_step_list_new (const PlTimeline *timeline, const PlStepFilter *filter);
void pl_step_list_free (PlStepList *list);

/* Renews `rows` once rows have been opened or closed. */
void pl_step_list_update (PlStepList *list);
/* The row of that very step, hidden or not; NULL if it is filtered out. */
PlStepRow *pl_step_list_find (const PlStepList *list, guint step);
/* The first listed step after this one, around the end; 0 if none is listed. */
guint pl_step_list_next (const PlStepList *list, guint step);
/* Where in the model a group's rewrites are, as "layers 0–11". */
const char *pl_step_list_place (const PlStepList *list, PlStepRow *group);
