#include "kernels/control/control.h"

const PlGraph *
pl_control_body (PlCall *call, const char *name, guint n_inputs, guint n_outputs)
{
  const PlAttr *attr = pl_call_attr (call, name, PL_ATTR_GRAPH);

  if (attr == NULL)
    pl_call_fail (call, PL_ERROR_INVALID, "it has no %s", name);
  else if (attr->graph->inputs->len != n_inputs || attr->graph->outputs->len != n_outputs)
    pl_call_fail (call, PL_ERROR_INVALID, "its %s has %u inputs and %u outputs, and must have %u and %u", name,
                  attr->graph->inputs->len, attr->graph->outputs->len, n_inputs, n_outputs);
  else
    return attr->graph;
  return NULL;
}

gboolean
pl_control_scalar (PlCall *call, const PlTensor *tensor, const char *what, gint64 *number)
{
  if (tensor->count != 1)
    return pl_call_fail (call, PL_ERROR_INVALID, "its %s has %" G_GSIZE_FORMAT " elements, and must have one", what,
                         tensor->count);
  *number = pl_tensor_get_int (tensor, 0);
  return TRUE;
}

gboolean
pl_control_widen (PlType *type, const PlType *other)
{
  const PlType narrow = *type;

  /* ONNX demands one element type of both, so either tells it. */
  if (type->elem == PL_ELEM_UNKNOWN)
    type->elem = other->elem;
  if (type->rank != other->rank)
    type->rank = PL_RANK_UNKNOWN;
  for (int i = 0; i < type->rank; i++)
    if (type->dims[i] != other->dims[i])
      type->dims[i] = PL_DIM_UNKNOWN;
  return !pl_type_identical (type, &narrow);
}
