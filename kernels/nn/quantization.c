/* QuantizeLinear, DequantizeLinear and DynamicQuantizeLinear. */
#include "core/graph/floats.h"
#include "kernels/nn/families.h"
#include "kernels/nn/work.h"
#include "kernels/tensor/convert.h"
#include "kernels/tensor/simd.h"

enum { TILE = 512 };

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

static PlElem
precision_of (PlCall *call)
{
  PlElem precision = pl_call_count (call, "precision", 0, 0), scale = pl_call_type (call, 1)->elem;
  return precision != PL_ELEM_UNKNOWN ? precision : call->opset >= 23 && pl_elem_is_float (scale) ? scale : PL_F32;
}

static gboolean
check_scale (PlCall *call)
{
  PlType x = *pl_call_type (call, 0);
  gint64 block = pl_call_count (call, "block_size", 0, 0);
  Grain grain = grain_of (call);

  if (!pl_call_check_kind (call, 1, PL_FLOATS) || !pl_call_check_kind (call, 2, PL_INTEGERS))
    return FALSE;
  if (!pl_elem_is_float (precision_of (call)) || precision_of (call) == PL_F64
      || pl_call_type (call, 1)->elem == PL_F64)
    pl_call_lack (call, "only the precisions f16, bf16 and f32 are supported");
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
  if (y.elem == PL_F8E8M0
      || (pl_elem_is_plain (y.elem) && !(pl_elem_is_integer (y.elem) && pl_elem_size (y.elem) <= 2)))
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
  if (pl_elem_is_numeric (y.elem) && !pl_elem_is_float (y.elem))
    return pl_call_invalid (call, "nothing is dequantised to %s", pl_elem_name (y.elem));
  return pl_call_give (call, 0, y);
}

/* The input is taken as [outer, length, inner], and is converted to f32 a tile at a time. */
typedef struct {
  const PlTensor *x;
  PlTensor *y;
  const float *scales, *zeros; /* the last may be NULL */
  gsize length, inner, block;  /* the last is 0 unless the scales are blocked */
  PlElem precision;            /* of the division */
  gboolean saturates;
  int opset;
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

static gboolean
dequantizes (const Linear *linear)
{
  return pl_elem_is_float (linear->y->type.elem);
}

static float
divide_in (PlElem precision, float x, float scale)
{
  return (float) pl_float_round (precision, pl_float_round (precision, x) / pl_float_round (precision, scale));
}

/* Among integers NaN becomes the lowest level. */
PL_INLINE void
quantize (const Linear *linear, float *values, const float *scales, const float *zeros, gsize count)
{
  PlElem to = linear->y->type.elem;
  float least = (float) pl_elem_least (to), most = (float) pl_elem_most (to);

  if (linear->precision == PL_F32) {
    for (gsize i = 0; i < count; i++)
      values[i] /= scales[i];
  } else {
    for (gsize i = 0; i < count; i++)
      values[i] = divide_in (linear->precision, values[i], scales[i]);
  }
  if (pl_elem_is_real (to)) {
    for (gsize i = 0; i < count; i++)
      values[i] = zeros[i] != 0 ? values[i] + zeros[i] : values[i];
    if (linear->saturates)
      pl_saturate (to, values, count, linear->opset);
    return;
  }
  for (gsize i = 0; i < count; i++) {
    float level = rintf (values[i]) + zeros[i];
    values[i] = level > most ? most : level > least ? level : least;
  }
}

/* Threads share the work by tiles, so that no two write the packed elements of one byte. */
PL_VECTORIZED static void
convert_tiles (gsize begin, gsize end, gpointer data)
{
  const Linear *linear = data;
  PlElem from = linear->x->type.elem, to = linear->y->type.elem;
  float values[TILE], scales[TILE], zeros[TILE];

  for (gsize first = begin * TILE; first < end * TILE; first += TILE) {
    gsize count = MIN (TILE, linear->x->count - first);

    pl_convert (PL_F32, values, from, (const char *) linear->x->raw + first * pl_elem_bits (from) / 8, count);
    read_parameters (linear, first, count, scales, zeros);
    if (dequantizes (linear)) {
      for (gsize i = 0; i < count; i++)
        values[i] = (values[i] - zeros[i]) * scales[i];
    } else {
      quantize (linear, values, scales, zeros, count);
    }
    pl_convert (to, (char *) pl_tensor_fill (linear->y) + first * pl_elem_bits (to) / 8, PL_F32, values, count);
  }
}

static void
convert (Linear *linear)
{
  pl_parallel_for ((linear->x->count + TILE - 1) / TILE, pl_parallel_grain (TILE), convert_tiles, linear);
}

static gboolean
run_linear (PlCall *call)
{
  const PlTensor *x = pl_call_tensor (call, 0), *zero = pl_call_tensor (call, 2);
  g_autoptr (PlTensor) scales = pl_call_convert (call, pl_call_tensor (call, 1), PL_F32);
  g_autoptr (PlTensor) zeros = zero != NULL ? pl_call_convert (call, zero, PL_F32) : NULL;

  if (call->error != NULL || pl_call_output (call, 0) == NULL)
    return FALSE;

  Linear linear = {
    x,          call->results[0], pl_tensor_data (scales),          zeros != NULL ? pl_tensor_data (zeros) : NULL,
    1,          x->count,         .precision = precision_of (call), pl_call_int (call, "saturate", 1) != 0,
    call->opset
  };
  if (grain_of (call) != PER_TENSOR) {
    int axis = pl_call_axis (call, pl_call_int (call, "axis", 1), x->type.rank);
    linear.length = x->type.dims[axis];
    linear.inner = pl_type_span (&x->type, axis + 1, x->type.rank);
    linear.block = pl_call_int (call, "block_size", 0);
  }
  convert (&linear);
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

  if (!pl_call_dispute_extremes (call, G_MAXFLOAT / 2))
    return FALSE;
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
  convert (&(Linear){ x, call->results[0], &scale, &zero, 1, x->count, .precision = PL_F32 });
  return TRUE;
}

static const PlOp ops[] = {
  { "QuantizeLinear", NULL, PL_FAMILY_QUANTIZATION, PL_OP_JUMPS | PL_OP_QUANTIZES | PL_OP_NARROW,
    .roles = "y_scale:divisor", .infer = infer_quantize, .run = run_linear },
  { "DequantizeLinear", NULL, PL_FAMILY_QUANTIZATION, PL_OP_DEQUANTIZES | PL_OP_NARROW, .infer = infer_dequantize,
    .run = run_linear },
  { "DynamicQuantizeLinear", NULL, PL_FAMILY_QUANTIZATION, PL_OP_JUMPS, .infer = infer_dynamic, .run = run_dynamic },
};

void
pl_nn_register_quantization (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
