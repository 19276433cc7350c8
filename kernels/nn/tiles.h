/* Products of a panel on AVX-512, for where OpenBLAS is built without its kernels for that, or held to older ones. */
#pragma once

#include "kernels/nn/product.h"

gboolean pl_tiles_available (void);

/* An f32 product with neither operand transposed, whose `b` lies in the cache. */
void pl_tiles_multiply (const PlProduct *product);
