/* What quantising operators share. */
#pragma once

#include "kernels/nn/work.h"

/* The lowest and the highest level of an integer type. */
void pl_quantized_range (PlElem elem, double *least, double *most);
