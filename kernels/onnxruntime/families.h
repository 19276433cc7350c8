/* Each registers the operators in the file of its name. */
#pragma once

void pl_onnxruntime_register_attention (void);
void pl_onnxruntime_register_fused (void);
void pl_onnxruntime_register_normalization (void);
void pl_onnxruntime_register_qlinear (void);
void pl_onnxruntime_register_quantized_products (void);
