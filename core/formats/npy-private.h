/* NumPy's .npy files. */
#pragma once

#include "core/formats/encoder-private.h"
#include "core/graph/tensor.h"

gboolean pl_npy_is_likely (PlSlice bytes);
/* Reads versions 1 to 3, in either byte order and either order of axes. */
PlTensor *pl_npy_read (GBytes *source, GError **error);
/* NumPy has neither bf16 nor the narrow types, so they are written as f32, i8 or u8, which lose nothing. */
gboolean pl_npy_put (PlEncoder *encoder, const PlTensor *tensor, GError **error);
