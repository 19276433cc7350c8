#include "kernels/tensor/disputes.h"

#include <math.h>

gboolean
pl_call_dispute (PlCall *call, const char *what)
{
  return call->frame != NULL || pl_call_fail (call, PL_ERROR_DECLINED, "runtimes disagree about %s", what);
}

gboolean
pl_call_dispute_size (PlCall *call, PlDim *size, const char *what)
{
  if (call->inference == NULL)
    return pl_call_dispute (call, what);
  *size = PL_DIM_UNKNOWN;
  return TRUE;
}

gboolean
pl_call_dispute_empty (PlCall *call, gboolean counts_from_end)
{
  const PlType *input = pl_call_type (call, 0);

  for (int i = 0; counts_from_end && i < input->rank; i++)
    if (input->dims[i] == 0)
      return pl_call_dispute (call, "a negative axis of an empty tensor");
  return TRUE;
}

double
pl_tensor_greatest_magnitude (const PlTensor *tensor)
{
  double greatest = 0;

  for (gsize i = 0; i < tensor->count && !isnan (greatest); i++) {
    double magnitude = fabs (pl_tensor_get (tensor, i));
    greatest = magnitude <= greatest ? greatest : magnitude;
  }
  return greatest;
}

gboolean
pl_call_dispute_extremes (PlCall *call, double limit)
{
  for (guint i = 0; call->frame == NULL && i < call->n_inputs; i++) {
    const PlTensor *input = pl_call_tensor (call, i);
    double greatest = input != NULL ? pl_tensor_greatest_magnitude (input) : 0;
    if (isnan (greatest) || greatest > limit)
      return pl_call_dispute (call, isnan (greatest) ? "NaN here" : "such large numbers here");
  }
  return TRUE;
}
