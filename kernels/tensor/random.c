/* Random operators have shapes but no kernels: no two runtimes draw the same numbers. */
#include "kernels/tensor/arguments.h"
#include "kernels/tensor/families.h"

static gboolean
infer_from_attributes (PlCall *call)
{
  call->outputs[0].type.elem = pl_call_elem (call, "dtype", PL_F32);
  if (pl_call_attr (call, "shape", PL_ATTR_INTS) == NULL)
    return pl_call_invalid (call, "it needs a shape");
  return pl_call_shape (call, "shape", 0, &call->outputs[0].type);
}

static gboolean
infer_like (PlCall *call)
{
  call->outputs[0].type = *pl_call_type (call, 0);
  if (pl_call_attr (call, "dtype", PL_ATTR_INT) != NULL)
    call->outputs[0].type.elem = pl_call_elem (call, "dtype", PL_ELEM_UNKNOWN);
  return call->error == NULL;
}

static gboolean
infer_multinomial (PlCall *call)
{
  const PlType *input = pl_call_type (call, 0);
  gint64 samples = pl_call_int (call, "sample_size", 1);

  call->outputs[0].type = (PlType){ pl_call_elem (call, "dtype", PL_I32),
                                    2,
                                    { input->rank == 2 ? input->dims[0] : PL_DIM_UNKNOWN, samples } };
  return samples >= 0 ? pl_call_check_rank (call, 0, 2, 2) : pl_call_invalid (call, "sample_size is negative");
}

#define RANDOM(name, rule)                                                                                             \
  {                                                                                                                    \
    name, NULL, PL_FAMILY_OTHER, PL_OP_IMPURE, .infer = (rule)                                                         \
  }

static const PlOp ops[] = {
  RANDOM ("RandomNormal", infer_from_attributes),
  RANDOM ("RandomUniform", infer_from_attributes),
  RANDOM ("RandomNormalLike", infer_like),
  RANDOM ("RandomUniformLike", infer_like),
  RANDOM ("Bernoulli", infer_like),
  RANDOM ("Multinomial", infer_multinomial),
};

void
pl_register_random (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
