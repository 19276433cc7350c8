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
/* The same, with the inputs as shape inference knows them. */
void pl_call_space_open (PlCallSpace *space, const PlNode *node, const PlCall *caller);
/* Drops the error and the results that are left. */
void pl_call_space_clear (PlCallSpace *space);

/* Fails the call if the kernel cannot be given an input whose element type is known. */
gboolean pl_call_check_input_types (PlCall *call);
/* Whether the kernel can be given this input, which has a narrow type. */
gboolean pl_call_takes_narrow (const PlCall *call, guint index);
/* Calls the kernel. One that only moves narrow elements gets their codes as u8, through `facts`, which are the call's
 * inputs and are of no use afterwards. */
gboolean pl_call_run_kernel (PlCall *call, PlFacts *facts);
