/* Cases in which ONNX's text, its shape inference and ONNX Runtime do not all agree. A whole model runs as the text
 * says. A node on its own, as in folding and shape inference, is declined, since any answer would change what some
 * runtime computes. Each function returns whether the call may go on. docs/operators.md lists the cases. */
#pragma once

#include "core/eval/call.h"

/* Up to here a double holds every integer. ONNX Runtime computes some integer operators in doubles. */
#define PL_EXACT_IN_DOUBLE 0x1p53
/* Up to here the square and the cube of an f32 are finite. */
#define PL_SAFE_TO_CUBE 1e12

/* In a kernel it disputes the values. In a shape rule it leaves the outputs unknown. */
gboolean pl_call_dispute (PlCall *call, const char *what);
/* For a shape rule that disputes one size, which shape inference then leaves unknown. */
gboolean pl_call_dispute_size (PlCall *call, PlDim *size, const char *what);
/* For a shape rule of a reduction whose axes are known: ONNX Runtime does not count axes from the end on an empty
 * input.
 */
gboolean pl_call_dispute_empty (PlCall *call, gboolean counts_from_end);
/* For a kernel: disputes the values if an input holds NaN, or a number whose magnitude is above `limit`. */
gboolean pl_call_dispute_extremes (PlCall *call, double limit);

/* NaN if it holds one, and 0 if it is empty. */
double pl_tensor_greatest_magnitude (const PlTensor *tensor);
