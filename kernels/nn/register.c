#include "kernels/builtin.h"
#include "kernels/nn/families.h"

void
pl_kernels_register_nn (void)
{
  pl_nn_register_attention ();
  pl_nn_register_convolution ();
  pl_nn_register_deformable ();
  pl_nn_register_detection ();
  pl_nn_register_einsum ();
  pl_nn_register_filters ();
  pl_nn_register_fourier ();
  pl_nn_register_grid ();
  pl_nn_register_loss ();
  pl_nn_register_matrix ();
  pl_nn_register_normalization ();
  pl_nn_register_pooling ();
  pl_nn_register_quantization ();
  pl_nn_register_quantized_products ();
  pl_nn_register_recurrent ();
  pl_nn_register_resize ();
  pl_nn_register_softmax ();
  pl_nn_register_transposed ();
}
