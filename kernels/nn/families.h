/* Each registers the operators in the file of its name. */
#pragma once

void pl_nn_register_convolution (void);
void pl_nn_register_matrix (void);
void pl_nn_register_normalization (void);
void pl_nn_register_pooling (void);
void pl_nn_register_quantization (void);
void pl_nn_register_recurrent (void);
void pl_nn_register_softmax (void);
void pl_nn_register_transposed (void);
