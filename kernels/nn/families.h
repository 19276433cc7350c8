/* Each registers the operators in the file of its name. */
#pragma once

void pl_nn_register_attention (void);
void pl_nn_register_convolution (void);
void pl_nn_register_deformable (void);
void pl_nn_register_detection (void);
void pl_nn_register_einsum (void);
void pl_nn_register_filters (void);
void pl_nn_register_fourier (void);
void pl_nn_register_grid (void);
void pl_nn_register_loss (void);
void pl_nn_register_matrix (void);
void pl_nn_register_normalization (void);
void pl_nn_register_pooling (void);
void pl_nn_register_quantization (void);
void pl_nn_register_quantized_products (void);
void pl_nn_register_recurrent (void);
void pl_nn_register_resize (void);
void pl_nn_register_softmax (void);
void pl_nn_register_transposed (void);
