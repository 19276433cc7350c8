#include "kernels/tensor/families.h"

#include "kernels/builtin.h"

void
pl_kernels_register_tensor (void)
{
  pl_register_activation ();
  pl_register_arithmetic ();
  pl_register_cast ();
  pl_register_cumulative ();
  pl_register_gather ();
  pl_register_generate ();
  pl_register_layout ();
  pl_register_logic ();
  pl_register_math ();
  pl_register_pad ();
  pl_register_random ();
  pl_register_reduce ();
  pl_register_scatter ();
  pl_register_sequence ();
  pl_register_shape ();
  pl_register_slice ();
  pl_register_sorting ();
  pl_register_subgraph ();
}
