/* The operators of control flow, one family to a file. */
#pragma once

#include "core/eval/executor.h"
#include "core/eval/infer.h"

void pl_register_branches (void);
void pl_register_loops (void);
void pl_register_calls (void);

/* The body in this attribute if it has so many inputs and outputs; else NULL, having failed the call. */
const PlGraph *pl_control_body (PlCall *call, const char *name, guint n_inputs, guint n_outputs);

/* The one element of a condition or a count. If `tensor` has more or fewer, it fails the call. */
gboolean pl_control_scalar (PlCall *call, const PlTensor *tensor, const char *what, gint64 *number);

/* Widens `type` to what holds of both it and `other`, and returns whether that lost anything. */
gboolean pl_control_widen (PlType *type, const PlType *other);
