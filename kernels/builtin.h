/* The built-in operators, registered by pl_init (). */
#pragma once

/* Elementwise, reductions, shapes, data movement, indexing, and Subgraph. */
void pl_kernels_register_tensor (void);
/* Matrices, convolutions and the other layers of a network. */
void pl_kernels_register_nn (void);
/* ONNX Runtime's own operators, which are spelled out in those above. */
void pl_kernels_register_onnxruntime (void);
/* If, Loop, Scan, Switch and function calls. */
void pl_kernels_register_control (void);
