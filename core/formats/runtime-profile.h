/* The profile that ONNX Runtime writes: a list of timed events, in the JSON of Chrome's tracing. */
#pragma once

#include "core/graph/error.h"

#define PL_MAX_PROFILE_BYTES (256 << 20)

/* All that ran under one name and operator. */
typedef struct {
  char *name, *op;
  double ms;          /* in one run, without the kernels of its bodies */
  gboolean is_nested; /* it ran within another kernel */
} PlRuntimeKernel;

typedef struct {
  GPtrArray *kernels; /* of PlRuntimeKernel, in the order of their first runs; never empty */
  guint n_runs;       /* that the times are the mean of: all but the first, which warms up, unless it is alone */
} PlRuntimeProfile;

/* Errors name the file. */
PlRuntimeProfile *pl_runtime_profile_read (const char *path, GError **error);
void pl_runtime_profile_free (PlRuntimeProfile *recorded);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlRuntimeProfile, pl_runtime_profile_free)
