#include "kernels/builtin.h"
#include "kernels/onnxruntime/families.h"

void
pl_kernels_register_onnxruntime (void)
{
  pl_onnxruntime_register_attention ();
  pl_onnxruntime_register_fused ();
  pl_onnxruntime_register_normalization ();
  pl_onnxruntime_register_qlinear ();
  pl_onnxruntime_register_quantized_products ();
}
