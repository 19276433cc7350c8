#include "kernels/builtin.h"
#include "kernels/control/control.h"

void
pl_kernels_register_control (void)
{
  pl_register_branches ();
  pl_register_loops ();
  pl_register_calls ();
}
