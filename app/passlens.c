#include "app/passlens.h"

#include "kernels/builtin.h"
#include "passes/builtin.h"

#pragma weak pl_kernels_register_tensor
#pragma weak pl_kernels_register_nn
#pragma weak pl_kernels_register_control
#pragma weak pl_passes_register_builtin

void
pl_init (void)
{
  static gsize done;

  if (g_once_init_enter (&done)) {
    if (pl_kernels_register_tensor)
      pl_kernels_register_tensor ();
    if (pl_kernels_register_nn)
      pl_kernels_register_nn ();
    if (pl_kernels_register_control)
      pl_kernels_register_control ();
    if (pl_passes_register_builtin)
      pl_passes_register_builtin ();
    g_once_init_leave (&done, 1);
  }
}
