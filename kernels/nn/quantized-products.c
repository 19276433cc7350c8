/* MatMul and Conv on quantised operands. They are summed in f64, in which products of bytes are exact. */
#include "kernels/nn/convolution.h"
#include "kernels/nn/families.h"
#include "kernels/nn/matrix.h"

/* The variant: a QLinear operator has scales, and quantises its result again. */
enum { CONV = 1, LINEAR = 2 };
enum { Y_SCALE = 6, Y_ZERO, BIAS, NONE };

/* The inputs that describe one operand. */
typedef struct {
  guint elements, scale, zero;
} Ports;

static Ports
ports_of (const PlCall *call, guint side)
{
  return pl_call_variant (call) & LINEAR ? (Ports){ 3 * side, 3 * side + 1, 3 * side + 2 }
                                         : (Ports){ side, NONE, 2 + side };
}

/* A scale or a zero point as it broadcasts to a tensor of this rank, in which a vector lies along `axis`. */
static PlType
placed (const PlType *parameter, int rank, int axis)
{
  PlType type = *parameter;

  if (pl_type_count (parameter) == 1)
    type.rank = 0;
  for (int i = axis + 1; type.rank > 0 && parameter->rank == 1 && i < rank; i++)
    type.dims[type.rank++] = 1;
  return type;
}

/* The axis along which an operand's parameters may vary: rows on the left, columns or filters on the right. */
static int
free_axis (const PlCall *call, guint side, int rank, gboolean in_result)
{
  return pl_call_variant (call) & CONV ? in_result : MAX (rank - 2 + (int) side, 0);
}

static gboolean
check_parameter (PlCall *call, guint index, guint side)
{
  const PlType *parameter = pl_call_type (call, index), *operand = pl_call_type (call, ports_of (call, side).elements);
  const PlType *y = &call->outputs[0].type;

  if (parameter == NULL || !pl_type_is_static (parameter) || !pl_type_is_static (operand) || !pl_type_is_static (y)
      || pl_type_count (parameter) == 1)
    return TRUE;

  PlType in_operand = placed (parameter, operand->rank, free_axis (call, side, operand->rank, FALSE));
  PlType in_result = placed (parameter, y->rank, free_axis (call, side, y->rank, TRUE));
  gboolean allowed = pl_call_variant (call) & CONV
                         ? side == 1 && parameter->rank == 1
                         : pl_call_rank (call, 0) > 1 && pl_call_rank (call, ports_of (call, 1).elements) > 1
                               && (parameter->rank == 1 || parameter->dims[parameter->rank - 1 - side] == 1);
  return (allowed && pl_type_broadcasts_to (&in_operand, operand) && pl_type_broadcasts_to (&in_result, y))
         || pl_call_invalid (call, "input %u has neither one element nor one for each row, column or filter", index);
}

static gboolean
check_bytes (PlCall *call, guint index)
{
  PlElem elem = pl_call_type (call, index)->elem;
  return !pl_elem_is_plain (elem) || elem == PL_I8 || elem == PL_U8
         || pl_call_invalid (call, "input %u must be i8 or u8", index);
}

static gboolean
infer_quantized (PlCall *call)
{
  gboolean linear = pl_call_variant (call) & LINEAR;
  guint second = ports_of (call, 1).elements;
  PlSlidingWindow window;

  call->outputs[0].type.elem = linear ? pl_call_type (call, Y_ZERO)->elem : PL_I32;
  if (!(pl_call_variant (call) & CONV ? pl_conv_infer (call, second, BIAS, &window) : pl_matmul_infer (call, second)))
    return FALSE;
  for (guint side = 0; side < 2; side++) {
    Ports ports = ports_of (call, side);
    PlElem elem = pl_call_type (call, ports.elements)->elem;

    if (!check_bytes (call, ports.elements) || !pl_call_share_elem (call, ports.zero, &elem)
        || !pl_call_check_kind (call, ports.scale, PL_FLOATS) || !check_parameter (call, ports.zero, side)
        || !check_parameter (call, ports.scale, side))
      return FALSE;
  }
  return !linear
         || (check_bytes (call, Y_ZERO) && pl_call_check_single (call, Y_ZERO)
             && pl_call_check_kind (call, Y_SCALE, PL_FLOATS) && pl_call_check_single (call, Y_SCALE)
             && pl_call_check_kind (call, BIAS, PL_INTEGERS));
}

static PlDim
quantized_conv_cost (PlCall *call)
{
  return pl_conv_cost (call, ports_of (call, 1).elements);
}

static const double *
stretch (PlWork *work, guint index, guint side, const PlType *shape, gboolean in_result)
{
  PlType type =
      placed (pl_call_type (work->call, index), shape->rank, free_axis (work->call, side, shape->rank, in_result));
  return pl_work_broadcast (work, work->in[index], &type, shape);
}

/* An operand less its zero point. Bytes were converted for this work alone, so they may be changed in place. */
static gboolean
centre (PlWork *work, guint side)
{
  Ports ports = ports_of (work->call, side);
  const PlTensor *operand = pl_call_tensor (work->call, ports.elements),
                 *zero = pl_call_tensor (work->call, ports.zero);
  double *elements = (double *) work->in[ports.elements];

  if (zero == NULL || operand->count == 0)
    return TRUE;

  const double *zeros =
      zero->count == 1 ? work->in[ports.zero] : stretch (work, ports.zero, side, &operand->type, FALSE);
  for (gsize i = 0; zeros != NULL && i < operand->count; i++)
    elements[i] -= zeros[zero->count == 1 ? 0 : i];
  return zeros != NULL;
}

/* In f32, whose rounding decides the ties. */
static gboolean
requantize (PlWork *work)
{
  const PlTensor *result = work->call->results[0];
  const double *left = stretch (work, ports_of (work->call, 0).scale, 0, &result->type, TRUE),
               *right = stretch (work, ports_of (work->call, 1).scale, 1, &result->type, TRUE);
  float scale = (float) pl_work_get (work, work->in[Y_SCALE], 0);
  double *y = work->out[0];

  if (left == NULL || right == NULL)
    return FALSE;
  for (gsize i = 0; i < result->count; i++)
    y[i] = (float) y[i] * ((float) left[i] * (float) right[i] / scale);
  pl_work_saturate (work, pl_work_get (work, work->in[Y_ZERO], 0));
  return TRUE;
}

static gboolean
quantized (PlWork *work)
{
  int variant = pl_call_variant (work->call);
  guint second = ports_of (work->call, 1).elements;

  return centre (work, 0) && centre (work, 1)
         && (variant & CONV ? pl_conv_compute (work, second, work->in[0], work->in[second], work->in[BIAS])
                            : pl_matmul_compute (work, second, work->in[0], work->in[second]))
         && (!(variant & LINEAR) || requantize (work));
}

#define QUANTIZED(name, traits, count, kind)                                                                           \
  {                                                                                                                    \
    name, NULL, PL_FAMILY_QUANTIZATION, traits, .infer = infer_quantized, .cost = (count),                             \
                                                PL_IN_DOUBLES (quantized, .variant = (kind))                           \
  }

static const PlOp ops[] = {
  QUANTIZED ("MatMulInteger", 0, pl_matmul_cost, 0),
  QUANTIZED ("QLinearMatMul", PL_OP_JUMPS, pl_matmul_cost, LINEAR),
  QUANTIZED ("ConvInteger", 0, quantized_conv_cost, CONV),
  QUANTIZED ("QLinearConv", PL_OP_JUMPS, quantized_conv_cost, CONV | LINEAR),
};

void
pl_nn_register_quantized_products (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
