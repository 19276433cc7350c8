#include "kernels/builtin.h"
#include "kernels/nn/families.h"

void
pl_kernels_register_nn (void)
{
  pl_nn_register_convolution ();
  pl_nn_register_matrix ();
  pl_nn_register_normalization ();
  pl_nn_register_pooling ();
  pl_nn_register_quantization ();
  pl_nn_register_recurrent ();
  pl_nn_register_softmax ();
  pl_nn_register_transposed ();
}
