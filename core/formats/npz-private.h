/* NumPy's .npz files: ZIP archives with a .npy file for each array. Errors name the file and the cause. */
#pragma once

#include "core/graph/tensor.h"

typedef struct PlNpz PlNpz;

/* Reads the list of arrays, and none of them yet. */
PlNpz *pl_npz_open (const char *path, GError **error);
void pl_npz_free (PlNpz *npz);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlNpz, pl_npz_free)

/* The names of the arrays, in the file's order. There is at least one. They belong to `npz`. */
const GPtrArray *pl_npz_names (const PlNpz *npz);
PlTensor *pl_npz_read (PlNpz *npz, guint index, GError **error);
