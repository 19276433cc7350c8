/* Calls of a model's local functions. A call may leave out inputs and outputs, at the end or by an empty name. */
#include "kernels/control/control.h"

static const PlGraph *
called_body (PlCall *call)
{
  const PlGraph *body = pl_node_function (call->node)->body;
  if (call->n_inputs <= body->inputs->len && call->n_outputs <= body->outputs->len)
    return body;
  pl_call_fail (call, PL_ERROR_INVALID, "it has %u inputs and %u outputs, and its function only %u and %u",
                call->n_inputs, call->n_outputs, body->inputs->len, body->outputs->len);
  return NULL;
}

static gboolean
infer_call (PlCall *call)
{
  const PlGraph *body = called_body (call);
  if (body == NULL)
    return FALSE;

  g_autofree const PlFacts **inputs = g_new0 (const PlFacts *, body->inputs->len + 1);
  g_autofree PlFacts *outputs = g_new (PlFacts, body->outputs->len + 1);
  for (guint i = 0; i < call->n_inputs; i++)
    inputs[i] = call->inputs[i];
  pl_call_infer_body (call, body, inputs, outputs);
  for (guint i = 0; i < call->n_outputs; i++)
    call->outputs[i] = outputs[i];
  return TRUE;
}

static gboolean
run_call (PlCall *call)
{
  const PlGraph *body = called_body (call);
  if (body == NULL)
    return FALSE;

  g_autofree const PlTensor **inputs = g_new (const PlTensor *, body->inputs->len + 1);
  g_autofree PlTensor **outputs = g_new (PlTensor *, body->outputs->len + 1);
  for (guint i = 0; i < body->inputs->len; i++)
    inputs[i] = pl_call_tensor (call, i);
  if (!pl_call_run_body (call, body, inputs, outputs))
    return FALSE;
  for (guint i = 0; i < body->outputs->len; i++) {
    if (i < call->n_outputs)
      call->results[i] = outputs[i];
    else
      pl_tensor_unref (outputs[i]);
  }
  return TRUE;
}

void
pl_register_calls (void)
{
  static const PlOp op = { .name = PL_OP_FUNCTION_CALL,
                           .family = PL_FAMILY_CONTROL,
                           .traits = PL_OP_RUNS_BODIES,
                           .infer = infer_call,
                           .run = run_call };
  pl_ops_register (&op, 1);
}
