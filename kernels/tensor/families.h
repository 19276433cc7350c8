/* The files of this folder that define operators. */
#pragma once

#include "core/eval/op.h"

void pl_register_activation (void);
void pl_register_arithmetic (void);
void pl_register_cast (void);
void pl_register_cumulative (void);
void pl_register_gather (void);
void pl_register_generate (void);
void pl_register_layout (void);
void pl_register_logic (void);
void pl_register_math (void);
void pl_register_pad (void);
void pl_register_random (void);
void pl_register_reduce (void);
void pl_register_scatter (void);
void pl_register_sequence (void);
void pl_register_shape (void);
void pl_register_slice (void);
void pl_register_sorting (void);
void pl_register_subgraph (void);
