/* What evaluation and shape inference share. */
#pragma once

#include "core/eval/call.h"

enum { PL_USUAL_PORTS = 8 };

/* A call with room for its ports, which for most nodes is on the stack. */
typedef struct {
  PlCall call;
  const PlFacts **inputs;
  PlFacts *input_facts;

  gpointer heap;
  const PlFacts *usual_inputs[PL_USUAL_PORTS];
  PlFacts usual_facts[PL_USUAL_PORTS];
  PlTensor *usual_results[PL_USUAL_PORTS];
} PlCallSpace;

/* All inputs start omitted, all outputs unknown. */
void pl_call_space_init (PlCallSpace *space, const PlNode *node, const PlCall *caller);
/* Drops the error and the results that are left. */
void pl_call_space_clear (PlCallSpace *space);

/* For calling one shape rule that infers no body. It is shared, and never changes. */
PlInference *pl_inference_without_bodies (void);
