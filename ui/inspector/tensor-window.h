/* A window with a tensor as a grid, beside the one that it replaced. Its commands are the actions `tensor.*`. */
#pragma once

#include "ui/panel.h"

#define PL_TYPE_TENSOR_WINDOW (pl_tensor_window_get_type ())
G_DECLARE_FINAL_TYPE (PlTensorWindow, pl_tensor_window, PL, TENSOR_WINDOW, AdwWindow)

/* Opens one that closes with the panel's window. `before` may be NULL. */
void pl_tensor_window_open (PlPanel *panel, const char *name, const PlTensor *tensor, const PlTensor *before,
                            gsize cursor);
