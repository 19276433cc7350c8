#include "app/passlens.h"

#include "kernels/builtin.h"
#include "passes/builtin.h"

void
pl_init (void)
{
  static gsize done;

  if (g_once_init_enter (&done)) {
    pl_kernels_register_tensor ();
    pl_kernels_register_nn ();
    pl_kernels_register_onnxruntime ();
    pl_kernels_register_control ();
    pl_passes_register_builtin ();
    g_once_init_leave (&done, 1);
  }
}
