/* A product of quantised operands, for the operators that are built on it. */
#pragma once

#include "kernels/onnxruntime/steps.h"

/* Bytes that stand for (levels - zero) * scale. `zero` may be NULL. */
typedef struct {
  const PlFacts *levels, *scale, *zero;
} PlQuantized;

/* Reads three inputs of the call. */
PlQuantized pl_steps_quantized (PlSteps *s, guint levels, guint scale, guint zero);
/* (a b + addend) in f32, where `addend` may be NULL and is in units of the product of the scales. */
const PlFacts *pl_step_quantized_product (PlSteps *s, PlQuantized a, PlQuantized b, const PlFacts *addend);
