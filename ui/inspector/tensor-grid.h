/* One plane of a tensor as rows and columns. It draws only the cells in view, so its size costs nothing.
 *
 * Its cursor is an element's index, which also chooses the plane. The signal "moved" follows it. */
#pragma once

#include "ui/model/cells.h"

#include <gtk/gtk.h>

#define PL_TYPE_TENSOR_GRID (pl_tensor_grid_get_type ())
G_DECLARE_FINAL_TYPE (PlTensorGrid, pl_tensor_grid, PL, TENSOR_GRID, GtkWidget)

/* The last two axes that are longer than 1. A single one makes rows, and one that is missing is -1. */
typedef struct {
  int rows, columns;
} PlPlane;

PlPlane pl_plane_of (const PlType *type);
/* How many elements lie between two neighbours along an axis. */
gsize pl_axis_stride (const PlType *type, int axis);

void pl_tensor_grid_show (PlTensorGrid *self, PlCells *cells, PlCellsSide side);
gsize pl_tensor_grid_cursor (PlTensorGrid *self);
/* Scrolls to it, if it is out of view. */
void pl_tensor_grid_go (PlTensorGrid *self, gsize index);
