#include "kernels/builtin.h"

void
pl_kernels_register_nn (void)
{
}
