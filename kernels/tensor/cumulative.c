/* Running sums and products along an axis. */
#include "kernels/tensor/arguments.h"
#include "kernels/tensor/convert.h"
#include "kernels/tensor/families.h"

/* One step along the axis for `count` totals side by side. Without `before` they start, and without `in` they stay. */
#define DEFINE_ADVANCE(name, Number, elem, ...)                                                                        \
  static void advance_##name (gboolean multiplies, void *out, const void *before, const void *in, gint64 count)        \
  {                                                                                                                    \
    typedef Number T;                                                                                                  \
    for (gint64 i = 0; i < count; i++) {                                                                               \
      T x = before != NULL ? ((const T *) before)[i] : (T) multiplies,                                                 \
        y = in != NULL ? ((const T *) in)[i] : (T) multiplies;                                                         \
      ((T *) out)[i] = multiplies ? x * y : x + y;                                                                     \
    }                                                                                                                  \
  }

PL_FOR_FLOATS (DEFINE_ADVANCE, )
DEFINE_ADVANCE (integer, guint64, PL_U64, )

static gboolean
infer_cumulative (PlCall *call)
{
  PlType *type = &call->outputs[0].type;
  PlDim axis = pl_call_scalar (call, 1, 0);

  *type = *pl_call_type (call, 0);
  return pl_call_check_kind (call, 0, PL_NUMBERS)
         && (type->rank < 0 || !pl_dim_is_number (axis) || pl_call_axis (call, axis, type->rank) >= 0);
}

static gboolean
run_cumulative (PlCall *call)
{
  const PlType *type = &call->outputs[0].type;
  PlElem elem = pl_elem_working (type->elem);
  g_autoptr (PlTensor) input = pl_call_convert (call, pl_call_tensor (call, 0), elem);
  char *target = input != NULL ? pl_call_output_as (call, 0, elem) : NULL;
  if (target == NULL || input->count == 0)
    return pl_call_narrow_outputs (call);

  const char *source = pl_tensor_data (input);
  int axis = pl_call_axis (call, pl_call_scalar (call, 1, 0), type->rank);
  gboolean reverse = pl_call_int (call, "reverse", 0) != 0, exclusive = pl_call_int (call, "exclusive", 0) != 0;
  gboolean multiplies = pl_node_is (call->node, "CumProd");
  gint64 length = type->dims[axis], inner = pl_type_span (type, axis + 1, type->rank),
         bytes = inner * pl_elem_size (elem);
  for (gint64 row = 0; row < (gint64) input->size; row += length * bytes) {
    for (gint64 i = 0; i < length; i++) {
      gint64 at = row + (reverse ? length - 1 - i : i) * bytes, before = reverse ? at + bytes : at - bytes;
      const char *in = !exclusive ? source + at : i > 0 ? source + before : NULL;
      (elem == PL_F32   ? advance_f32
       : elem == PL_F64 ? advance_f64
                        : advance_integer) (multiplies, target + at, i > 0 ? target + before : NULL, in, inner);
    }
  }
  return pl_call_narrow_outputs (call);
}

static const PlOp ops[] = {
  { "CumSum", NULL, PL_FAMILY_REDUCTION, 0, .roles = "axis:axis", .infer = infer_cumulative, run_cumulative },
  { "CumProd", NULL, PL_FAMILY_REDUCTION, 0, .roles = "axis:axis", .infer = infer_cumulative, run_cumulative },
};

void
pl_register_cumulative (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
