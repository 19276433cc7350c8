#include "kernels/tensor/convert.h"

#include "core/graph/floats.h"
#include "kernels/tensor/simd.h"

enum { TILE = 512 };

PlElem
pl_elem_working (PlElem elem)
{
  return elem == PL_F64 || elem == PL_U64 ? elem : pl_elem_is_real (elem) ? PL_F32 : PL_I64;
}

PL_INLINE float
from_half (guint16 half)
{
  guint32 magnitude = half & 0x7fff;
  guint32 normal = (magnitude << 13) + (magnitude >= 0x7c00 ? 224U << 23 : 112U << 23);
  guint32 tiny = pl_float_bits ((float) (int) magnitude * 0x1p-24F);
  return pl_float_from_bits ((magnitude < 0x400 ? tiny : normal) | (guint32) (half & 0x8000) << 16);
}

PL_INLINE guint16
to_half (float number)
{
  guint32 bits = pl_float_bits (number), magnitude = bits & 0x7fffffff;
  guint32 normal = (magnitude - (112U << 23) + 0xfff + ((magnitude >> 13) & 1)) >> 13;
  /* The last place of 0.5 is that of a subnormal half, so the addition rounds. */
  guint32 tiny = pl_float_bits (fabsf (number) + 0.5F) - pl_float_bits (0.5F);
  guint32 finite = magnitude < (113U << 23) ? tiny : MIN (normal, 0x7c00);
  return (magnitude > 0x7f800000 ? 0x7e00 : finite) | ((bits >> 16) & 0x8000);
}

/* A bf16 is the upper half of an f32. */
PL_INLINE guint16
to_bf16 (float number)
{
  guint32 bits = pl_float_bits (number);
  return (bits & 0x7fffffff) > 0x7f800000 ? (bits >> 16 & 0x8000) | 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

/* ONNX leaves a float out of range undefined. These give what ONNX Runtime gives on x86-64. */
PL_INLINE gint64
truncate_64 (double number)
{
  return fabs (number) < 0x1p63 ? (gint64) number : G_MININT64;
}

PL_INLINE gint32
truncate_32 (double number)
{
  return fabs (number) < 0x1p31 ? (gint32) number : G_MININT32;
}

PL_INLINE guint64
truncate_unsigned (double number)
{
  return number >= 0x1p64 ? 0 : number >= 0x1p63 ? (guint64) number : (guint64) truncate_64 (number);
}

#define CONVERT(To, From, expression)                                                                                  \
  for (gsize i = 0; i < count; i++) {                                                                                  \
    From x;                                                                                                            \
    memcpy (&x, (const char *) source + i * sizeof x, sizeof x);                                                       \
    ((To *) target)[i] = (To) (expression);                                                                            \
  }                                                                                                                    \
  break

/* To the working type of `from`. */
PL_VECTORIZED static void
widen (void *restrict target, PlElem from, const void *restrict source, gsize count)
{
  switch (from) {
  case PL_F16: CONVERT (float, guint16, from_half (x));
  case PL_BF16: CONVERT (float, guint16, pl_float_from_bits ((guint32) x << 16));
  case PL_BOOL: CONVERT (gint64, guint8, x != 0);
  case PL_I8: CONVERT (gint64, gint8, x);
  case PL_U8: CONVERT (gint64, guint8, x);
  case PL_I16: CONVERT (gint64, gint16, x);
  case PL_U16: CONVERT (gint64, guint16, x);
  case PL_I32: CONVERT (gint64, gint32, x);
  case PL_U32: CONVERT (gint64, guint32, x);
  default: g_assert_not_reached ();
  }
}

#define DEFINE_NARROW(name, T, elem, as_32, as_64, as_unsigned)                                                        \
  PL_VECTORIZED static void narrow_##name (PlElem to, void *restrict target, const void *restrict source, gsize count) \
  {                                                                                                                    \
    switch (to) {                                                                                                      \
    case PL_F16: CONVERT (guint16, T, to_half ((float) x));                                                            \
    case PL_BF16: CONVERT (guint16, T, to_bf16 ((float) x));                                                           \
    case PL_F32: CONVERT (float, T, x);                                                                                \
    case PL_F64: CONVERT (double, T, x);                                                                               \
    case PL_BOOL: CONVERT (guint8, T, x != 0);                                                                         \
    case PL_I8:                                                                                                        \
    case PL_U8: CONVERT (guint8, T, as_32);                                                                            \
    case PL_I16:                                                                                                       \
    case PL_U16: CONVERT (guint16, T, as_32);                                                                          \
    case PL_I32: CONVERT (guint32, T, as_32);                                                                          \
    case PL_U32: CONVERT (guint32, T, as_64);                                                                          \
    case PL_I64: CONVERT (gint64, T, as_64);                                                                           \
    default: CONVERT (guint64, T, as_unsigned);                                                                        \
    }                                                                                                                  \
  }

PL_FOR_FLOATS (DEFINE_NARROW, truncate_32 (x), truncate_64 (x), truncate_unsigned (x))
PL_FOR_INTEGERS (DEFINE_NARROW, x, x, x)

/* The number that each code of a narrow type stands for. */
static const float *
values_of (PlElem elem)
{
  static float *tables[PL_I2 + 1];

  if (g_once_init_enter (&tables[elem])) {
    guint count = 1U << pl_elem_bits (elem);
    float *values = g_new (float, count);
    for (guint code = 0; code < count; code++)
      values[code] = pl_elem_is_real (elem) ? pl_float_decode (elem, code)
                                            : (float) code - (float) (code > pl_elem_most (elem) ? count : 0);
    g_once_init_leave (&tables[elem], values);
  }
  return tables[elem];
}

static void
decode (float *target, PlElem from, const guint8 *source, gsize count)
{
  const float *values = values_of (from);
  gsize bits = pl_elem_bits (from);

  for (gsize i = 0; i < count; i++)
    target[i] = values[source[i * bits / 8] >> i * bits % 8 & ((1U << bits) - 1)];
}

/* A tile of plain elements. */
static void
encode (PlElem to, guint8 *target, PlElem from, const void *source, gsize count)
{
  union {
    double reals[TILE];
    guint8 bytes[TILE];
  } tile;
  gboolean is_real = pl_elem_is_real (to);
  gsize bits = pl_elem_bits (to);

  pl_convert (is_real ? PL_F64 : PL_U8, &tile, from, source, count);
  for (gsize i = 0; i < count; i++) {
    guint code = is_real ? pl_float_encode (to, tile.reals[i]) : tile.bytes[i] & ((1U << bits) - 1);
    gsize place = i * bits / 8, shift = i * bits % 8;
    target[place] = shift > 0 ? target[place] | code << shift : code;
  }
}

/* f32 holds every value of every narrow type. */
static void
convert_narrow (PlElem to, guint8 *target, PlElem from, const guint8 *source, gsize count)
{
  for (gsize done = 0; done < count; done += TILE) {
    float decoded[TILE];
    const void *tile = source + done * pl_elem_bits (from) / 8;
    gsize length = MIN (TILE, count - done);
    PlElem elem = from;

    if (pl_elem_is_narrow (from)) {
      decode (decoded, from, tile, length);
      tile = decoded;
      elem = PL_F32;
    }
    if (pl_elem_is_narrow (to))
      encode (to, target + done * pl_elem_bits (to) / 8, elem, tile, length);
    else
      pl_convert (to, target + done * pl_elem_size (to), elem, tile, length);
  }
}

void
pl_convert (PlElem to, void *target, PlElem from, const void *source, gsize count)
{
  static void (*const narrow[PL_N_PLAIN]) (PlElem, void *, const void *, gsize) = {
    [PL_F32] = narrow_f32, [PL_F64] = narrow_f64, [PL_I64] = narrow_i64, [PL_U64] = narrow_u64
  };
  PlElem working = pl_elem_working (from);

  if (to == from && to != PL_BOOL) {
    memcpy (target, source, (count * pl_elem_bits (to) + 7) / 8);
  } else if (pl_elem_is_narrow (to) || pl_elem_is_narrow (from)) {
    convert_narrow (to, target, from, source, count);
  } else if (from == working) {
    narrow[from](to, target, source, count);
  } else if (to == working) {
    widen (target, from, source, count);
  } else {
    for (gsize done = 0; done < count; done += TILE) {
      char tile[TILE * sizeof (gint64)] __attribute__ ((aligned (64)));
      widen (tile, from, (const char *) source + done * pl_elem_size (from), MIN (TILE, count - done));
      narrow[working](to, (char *) target + done * pl_elem_size (to), tile, MIN (TILE, count - done));
    }
  }
}

void
pl_saturate (PlElem elem, float *numbers, gsize count, int opset)
{
  float most = (float) pl_float_limits (elem).most;
  gboolean keeps_infinity = opset < 24 && (elem == PL_F8E4M3FNUZ || elem == PL_F8E5M2FNUZ);

  for (gsize i = 0; i < count; i++)
    if (fabsf (numbers[i]) > most && !(keeps_infinity && isinf (numbers[i])))
      numbers[i] = copysignf (most, numbers[i]);
}

PlTensor *
pl_call_scratch (PlCall *call, const PlType *type)
{
  PlTensor *tensor = pl_tensor_new (type);
  if (tensor == NULL) {
    g_autofree char *text = pl_type_to_string (type);
    pl_call_fail (call, PL_ERROR_UNSUPPORTED, "there is no room for a working tensor of type %s", text);
  }
  return tensor;
}

PlTensor *
pl_call_convert (PlCall *call, const PlTensor *tensor, PlElem elem)
{
  if (tensor->type.elem == elem)
    return pl_tensor_ref (tensor);

  PlType type = tensor->type;
  type.elem = elem;
  PlTensor *converted = pl_call_scratch (call, &type);
  if (converted != NULL)
    pl_convert (elem, pl_tensor_fill (converted), tensor->type.elem, tensor->raw, tensor->count);
  return converted;
}

void *
pl_call_output_as (PlCall *call, guint index, PlElem elem)
{
  PlElem promised = call->outputs[index].type.elem;
  call->outputs[index].type.elem = elem;
  void *elements = pl_call_output (call, index);
  call->outputs[index].type.elem = promised;
  return elements;
}

gboolean
pl_call_narrow_outputs (PlCall *call)
{
  for (guint i = 0; i < call->n_outputs && call->error == NULL; i++) {
    g_autoptr (PlTensor) wide = call->results[i];
    call->results[i] = wide != NULL ? pl_call_convert (call, wide, call->outputs[i].type.elem) : NULL;
  }
  return call->error == NULL;
}
