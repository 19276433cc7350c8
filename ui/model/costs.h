/* What a document measures of the step in view, for the tint and the table, and what its passes do to the cost. Each
 * change is announced with PL_CHANGED_COSTS. */
#pragma once

#include "core/profile/effects.h"
#include "core/profile/tints.h"
#include "ui/model/document.h"

/* What the table has a row for. */
typedef enum { PL_ROWS_NODES, PL_ROWS_SCOPES, PL_ROWS_OPERATORS, PL_ROWS_PASSES } PlRows;

/* Of all but PL_ROWS_PASSES. */
static inline PlGrouping
pl_rows_grouping (PlRows rows)
{
  return rows == PL_ROWS_NODES ? PL_BY_NODE : rows == PL_ROWS_SCOPES ? PL_BY_NESTED_SCOPE : PL_BY_OP;
}

typedef struct {
  guint step;
  gboolean with_error; /* it was asked for */
  PlProfile *profile;
  PlProfileRow total;
  const PlProfileRow *most[PL_N_METRICS]; /* each may be NULL: the node with the largest amount */
  GArray *groups[PL_ROWS_PASSES];         /* of PlProfileRow, by PlRows */
  /* Each may be NULL, and is fit to show: why the model did not run, and why its error is not known. */
  char *problem, *error_problem;
} PlMeasurement;

struct PlCosts {
  gboolean is_tinted, shows_table;
  PlMetric metric; /* that of the tint, or the last one */
  PlRows rows;

  /* Each may be NULL. */
  PlMeasurement *measurement; /* the latest of this timeline, which stays until that of the current step has come */
  PlEffects *effects;         /* its runs are those of the timeline */
  char *runtime_profile;      /* the file that gives the times at `runtime_step` */
  guint runtime_step;

  /*< private >*/
  PlReplica *replica;
  PlTint *tint;
  gboolean is_stopped; /* by the user, at `stopped_step` */
  guint stopped_step;
};

/* A metric of PL_N_METRICS takes the tint off. Choosing one counts as a request to measure. */
void pl_document_set_tint (PlDocument *self, PlMetric metric);
gboolean pl_document_tints_error (const PlDocument *self);
void pl_document_show_costs (PlDocument *self, gboolean shown);
void pl_document_group_costs (PlDocument *self, PlRows rows);
/* Measures the current step anew, however large the model is. */
void pl_document_measure (PlDocument *self);
void pl_document_stop_measuring (PlDocument *self);
gboolean pl_document_is_measuring (const PlDocument *self);
/* Whether the measurement is of the current step, and has what the tint needs. */
gboolean pl_document_is_measured (const PlDocument *self);
/* Takes the times of the current step from a profile of ONNX Runtime's. An empty path goes back to our own. */
void pl_document_use_runtime_profile (PlDocument *self, const char *path);

/* The measurement, unless it is of another file than the current step; else NULL. */
const PlMeasurement *pl_document_measurement (const PlDocument *self);
/* For the document's picture, on one side. NULL if there is none, as on the side before. It lasts until the document
 * next changes. */
const PlTint *pl_document_tint (PlDocument *self, PlSide side);
/* The same to keep, for a file: its note tells if it is of another step. Free it. */
PlTint *pl_document_copy_tint (PlDocument *self, PlSide side);
/* The first node that gives a value that is not finite, or else the one with the largest amount of the tint. Its id is
 * PL_NO_NODE if there is none. */
PlNodeRef pl_document_worst_node (const PlDocument *self);
void pl_document_show_worst (PlDocument *self);

/* ---- document-compare.c ---- */

/* Reads another model, and emits "compared" with a PlOpening of the series of that one and the graph in view. */
void pl_document_compare_with (PlDocument *self, const char *path);
/* Opens a series of files in the reverse order, so that the last becomes the reference. */
void pl_document_reverse (PlDocument *self);
