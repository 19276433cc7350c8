/* A tensor's first elements, range and histogram, and how it differs from the one before. It opens the grid. */
#pragma once

#include "ui/panel.h"

#define PL_TYPE_TENSOR_VIEW (pl_tensor_view_get_type ())
G_DECLARE_FINAL_TYPE (PlTensorView, pl_tensor_view, PL, TENSOR_VIEW, GtkBox)

/* For a place within a panel. pl_cells_can_show () holds for `tensor`; `before` may be NULL. */
GtkWidget *pl_tensor_view_new (const char *name, const PlTensor *tensor, const PlTensor *before);
