/* Runs a model on the registered kernels. */
#pragma once

#include "core/eval/call.h"

/* `inputs` has a tensor per Input of the main graph, or NULL for one with a default. Returns a PlTensor per Output;
 * free the array. An operator that cannot run is a PL_ERROR_UNSUPPORTED that names it. */
GPtrArray *pl_model_run (const PlModel *model, const PlTensor *const *inputs, const PlProgress *progress,
                         GError **error);
