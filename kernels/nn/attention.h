/* Attention, for the operators that are built on it. */
#pragma once

#include "core/eval/op.h"

/* ONNX's Attention, but with the softcap before the mask. It is not registered. */
extern const PlOp pl_attention_capping_first;
