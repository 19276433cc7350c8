/* The elements of a tensor, and of the one that it replaced, ready to be shown one by one. */
#pragma once

#include "core/compare/elements.h"
#include "ui/model/jobs.h"
#include "ui/model/spread.h"

/* The first two also index the arrays below. */
typedef enum { PL_CELLS_AFTER, PL_CELLS_BEFORE, PL_CELLS_DIFFERENCE } PlCellsSide;

/* It never changes, and may cross threads. */
typedef struct {
  PlTensor *tensors[2];  /* in memory; the one before may be NULL */
  GPtrArray *strings[2]; /* NULL unless the tensor holds strings */
  PlSpread spreads[2];   /* empty unless it is numeric */
  gboolean are_comparable;
  PlTensorDiff diff; /* if they are */
} PlCells;

/* Whether the elements of such a tensor can be shown. */
gboolean pl_cells_can_show (const PlTensor *tensor);

/* Starts a job of a type that PL_CELLS_JOB makes, whose output is a PlCells. `before` may be NULL. */
void pl_cells_start (PlJobs *jobs, const PlJobType *type, const PlTensor *tensor, const PlTensor *before);
gboolean pl_cells_make (PlJob *job, GError **error);
#define PL_CELLS_JOB(finish)                                                                                           \
  {                                                                                                                    \
    PL_LANE_FREE, NULL, FALSE, pl_cells_make, (finish), (GDestroyNotify) g_ptr_array_unref,                            \
        (GDestroyNotify) pl_cells_unref                                                                                \
  }

PlCells *pl_cells_ref (PlCells *cells);
void pl_cells_unref (PlCells *cells);

/* The tensor whose shape a side has. */
const PlTensor *pl_cells_tensor (const PlCells *cells, PlCellsSide side);
/* Appends an element, fit to show: with all its digits, or else in at most pl_cells_width () characters. */
void pl_cells_print (const PlCells *cells, PlCellsSide side, gsize index, gboolean in_full, GString *text);
guint pl_cells_width (const PlCells *cells, PlCellsSide side);

gboolean pl_cells_is_finite (const PlCells *cells, PlCellsSide side, gsize index);
/* 0 where both have the same element, and up to 1 for the largest difference. */
double pl_cells_contrast (const PlCells *cells, gsize index);
/* How the two differ, as a sentence without its full stop; NULL if there is only one. Free it. */
char *pl_cells_describe_difference (const PlCells *cells);
