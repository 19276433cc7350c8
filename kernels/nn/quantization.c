/* QuantizeLinear, DequantizeLinear and DynamicQuantizeLinear. */
#include "kernels/nn/families.h"
#include "kernels/nn/work.h"
#include "kernels/tensor/convert.h"
#include "kernels/tensor/simd.h"

enum { BLOCK = 512 };

/* One scale for all, one for each index of an axis, or one for each block along an axis. */
typedef enum { PER_TENSOR, PER_AXIS, PER_BLOCK, NOT_KNOWN } Grain;

static Grain
grain_of (PlCall *call)
{
  const PlType *scale = pl_call_type (call, 1);

  if (scale->rank >= 0 && scale->rank <= 1 && pl_type_count (scale) == 1)
    return PER_TENSOR;
  if (pl_call_rank (call, 0) < 0 || !pl_type_is_static (scale))
    return NOT_KNOWN;
  return pl_call_int (call, "block_size", 0) > 0 ? PER_BLOCK : PER_AXIS;
}

static gboolean
check_scale (PlCall *call)
{
  PlType x = *pl_call_type (call, 0);
  gint64 block = pl_call_count (call, "block_size", 0, 0);
  Grain grain = grain_of (call);

  if (!pl_call_check_kind (call, 1, PL_FLOATS) || !pl_call_check_kind (call, 2, PL_INTEGERS))
    return FALSE;
  if (grain == PER_TENSOR || grain == NOT_KNOWN)
    return grain == NOT_KNOWN || pl_call_check_single (call, 2);

  int axis = pl_call_axis (call, pl_call_int (call, "axis", 1), x.rank);
  if (axis < 0)
    return FALSE;
  if (grain == PER_AXIS)
    return pl_call_shaped (call, 1, &x.dims[axis]) && pl_call_shaped (call, 2, &x.dims[axis]);

  PlDim *sizes[PL_MAX_RANK];
  x.dims[axis] = pl_dim_div_up (x.dims[axis], block);
  for (int i = 0; i < x.rank; i++)
    sizes[i] = &x.dims[i];
  return pl_call_shaped_like (call, 1, sizes, x.rank) && pl_call_shaped_like (call, 2, sizes, x.rank);
}

static gboolean
infer_quantize (PlCall *call)
{
  PlType y = *pl_call_type (call, 0);

  y.elem = pl_call_count (call, "output_dtype", 0, 0);
  if (y.elem == PL_ELEM_UNKNOWN && pl_call_type (call, 2) == NULL)
    y.elem = PL_U8;
  if (!pl_call_check_kind (call, 0, PL_NUMBERS) || !check_scale (call) || !pl_call_share_elem (call, 2, &y.elem))
    return FALSE;
  if (pl_elem_is_plain (y.elem) && !(pl_elem_is_integer (y.elem) && pl_elem_size (y.elem) <= 2))
    return pl_call_invalid (call, "nothing is quantised to %s", pl_elem_name (y.elem));
  return pl_call_give (call, 0, y);
}

static gboolean
infer_dequantize (PlCall *call)
{
  PlType y = *pl_call_type (call, 0);

  if (!pl_call_check_kind (call, 0, PL_INTEGERS) || !check_scale (call) || !pl_call_share_elem (call, 2, &y.elem))
    return FALSE;
  y.elem = pl_call_count (call, "output_dtype", 0, 0);
  if (y.elem == PL_ELEM_UNKNOWN)
    y.elem = pl_call_type (call, 1)->elem;
  if (pl_elem_is_plain (y.elem) && !pl_elem_is_float (y.elem))
    return pl_call_invalid (call, "nothing is dequantised to %s", pl_elem_name (y.elem));
  return pl_call_give (call, 0, y);
}

/* The input is taken as [outer, length, inner], and is converted to f32 a block at a time. */
typedef struct {
  const PlTensor *x;
  PlTensor *y;
  const float *scales, *zeros; /* the last may be NULL */
  gsize length, inner, block;  /* the last is 0 unless the scales are blocked */
  gboolean in_halves;
} Linear;

static void
read_parameters (const Linear *linear, gsize first, gsize count, float *scales, float *zeros)
{
  for (gsize done = 0, run; done < count; done += run) {
    gsize line = (first + done) / linear->inner, offset = (first + done) % linear->inner, at = line % linear->length,
          step = linear->block > 0;

    run = MIN (count - done, linear->inner - offset);
    if (linear->block > 0)
      at = (line / linear->length * ((linear->length + linear->block - 1) / linear->block) + at / linear->block)
               * linear->inner
           + offset;
    for (gsize i = 0; i < run; i++) {
      scales[done + i] = linear->scales[at + i * step];
      zeros[done + i] = linear->zeros != NULL ? linear->zeros[at + i * step] : 0;
    }
  }
}

static float
round_to_half (float number)
{
  return pl_half_to_float (pl_half_from_double (number));
}

/* NaN becomes the lowest level. */
PL_VECTORIZED static void
linear_range (gsize begin, gsize end, gpointer data)
{
  const Linear *linear = data;
  PlElem from = linear->x->type.elem, to = linear->y->type.elem;
  float values[BLOCK], scales[BLOCK], zeros[BLOCK];
  double least, most;

  pl_integer_range (to, &least, &most);
  for (gsize first = begin; first < end; first += BLOCK) {
    gsize count = MIN (BLOCK, end - first);

    pl_convert (PL_F32, values, from, (const char *) linear->x->raw + first * pl_elem_size (from), count);
    read_parameters (linear, first, count, scales, zeros);
    if (pl_elem_is_float (to)) {
      for (gsize i = 0; i < count; i++)
        values[i] = (values[i] - zeros[i]) * scales[i];
    } else {
      for (gsize i = 0; i < count; i++) {
        float level = rintf (linear->in_halves ? round_to_half (round_to_half (values[i]) / round_to_half (scales[i]))
                                               : values[i] / scales[i])
                      + zeros[i];
        values[i] = level > (float) most ? (float) most : level > (float) least ? level : (float) least;
      }
    }
    pl_convert (to, (char *) pl_tensor_fill (linear->y) + first * pl_elem_size (to), PL_F32, values, count);
  }
}

static gboolean
run_linear (PlCall *call)
{
  const PlTensor *x = pl_call_tensor (call, 0), *zero = pl_call_tensor (call, 2);
  g_autoptr (PlTensor) scales = pl_call_convert (call, pl_call_tensor (call, 1), PL_F32);
  g_autoptr (PlTensor) zeros = zero != NULL ? pl_call_convert (call, zero, PL_F32) : NULL;
  PlElem precision = pl_call_count (call, "precision", 0, 0);

  if (precision == PL_ELEM_UNKNOWN)
    precision = call->opset >= 23 ? pl_call_type (call, 1)->elem : PL_F32;
  if ((precision != PL_F32 && precision != PL_F16) || pl_call_type (call, 1)->elem == PL_F64)
    return pl_call_fail (call, PL_ERROR_UNSUPPORTED, "only the precisions f16 and f32 are supported");
  if (call->error != NULL || pl_call_output (call, 0) == NULL)
    return FALSE;

  Linear linear = { x, call->results[0], pl_tensor_data (scales),         zeros != NULL ? pl_tensor_data (zeros) : NULL,
                    1, x->count,         .in_halves = precision == PL_F16 };
  if (grain_of (call) != PER_TENSOR) {
    int axis = pl_call_axis (call, pl_call_int (call, "axis", 1), x->type.rank);
    linear.length = x->type.dims[axis];
    linear.inner = pl_type_span (&x->type, axis + 1, x->type.rank);
    linear.block = pl_call_int (call, "block_size", 0);
  }
  pl_parallel_for (x->count, PL_PARALLEL_WORK, linear_range, &linear);
  return TRUE;
}

static gboolean
infer_dynamic (PlCall *call)
{
  PlType y = *pl_call_type (call, 0);

  y.elem = PL_U8;
  return pl_call_share_elem (call, 0, &(PlElem){ PL_F32 }) && pl_call_give (call, 0, y)
         && pl_call_give (call, 1, (PlType){ PL_F32 }) && pl_call_give (call, 2, (PlType){ PL_U8 });
}

/* The levels span the elements and zero. */
static gboolean
run_dynamic (PlCall *call)
{
  const PlTensor *x = pl_call_tensor (call, 0);
  const float *values = pl_tensor_data (x);
  float least = 0, most = 0;

  for (gsize i = 0; i < x->count; i++) {
    least = MIN (values[i], least);
    most = MAX (values[i], most);
  }
  float scale = most > least ? (most - least) / G_MAXUINT8 : 1, zero = rintf (fminf (-least / scale, G_MAXUINT8));
  for (guint i = 0; i < call->n_outputs; i++) {
    if (pl_call_output (call, i) == NULL)
      return FALSE;
    if (i > 0)
      pl_tensor_set (call->results[i], 0, i == 1 ? scale : zero);
  }
  pl_parallel_for (x->count, PL_PARALLEL_WORK, linear_range,
                   &(Linear){ x, call->results[0], &scale, &zero, 1, x->count });
  return TRUE;
}

static const PlOp ops[] = {
  { "QuantizeLinear", NULL, PL_FAMILY_QUANTIZATION, PL_OP_JUMPS, .roles = "y_scale:divisor", .infer = infer_quantize,
    .run = run_linear },
  { "DequantizeLinear", NULL, PL_FAMILY_QUANTIZATION, PL_OP_DEQUANTIZES, .infer = infer_dequantize, .run = run_linear },
  { "DynamicQuantizeLinear", NULL, PL_FAMILY_QUANTIZATION, PL_OP_JUMPS, .infer = infer_dynamic, .run = run_dynamic },
};

void
pl_nn_register_quantization (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
