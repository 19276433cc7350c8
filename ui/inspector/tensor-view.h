/* A constant's values, range and histogram, over those that it had before. */
#pragma once

#include "ui/panel.h"

#define PL_TYPE_TENSOR_VIEW (pl_tensor_view_get_type ())
G_DECLARE_FINAL_TYPE (PlTensorView, pl_tensor_view, PL, TENSOR_VIEW, GtkBox)

/* `tensor` is of a plain type; `before` may be NULL. */
GtkWidget *pl_tensor_view_new (const PlTensor *tensor, const PlTensor *before);
