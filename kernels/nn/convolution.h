/* Conv, for the operators that are built on it. */
#pragma once

#include "kernels/nn/window.h"

/* Checks the shapes of the first input, the weights and the bias, which may be past the last input, and gives the first
 * output its shape. */
gboolean pl_conv_infer (PlCall *call, guint weights, guint bias, PlSlidingWindow *window);
/* Convolves these elements, shaped as those inputs, into the first output. `bias` may be NULL. */
gboolean pl_conv_compute (PlWork *work, guint weights, const void *x, const void *w, const void *bias);
PlDim pl_conv_cost (PlCall *call, guint weights);

/* Starts `count` channels of `length` elements, `stride` apart, with biases[first] and those after it, or with zeros.
 */
void pl_conv_start (const PlWork *work, PlRuns channels, gsize count, gsize length, const void *biases, gsize first);
