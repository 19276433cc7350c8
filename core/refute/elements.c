#include "core/refute/elements-private.h"

#include "core/graph/floats.h"
#include "core/refute/choices-private.h"

#include <math.h>

#define PICK(table, bits) ((table)[(bits) % G_N_ELEMENTS (table)])

static double
make_number (PlElementKind kind, gboolean is_real, guint bits, const GArray *landmarks)
{
  static const double whole[] = { 1, -1, 0, 2, -2, 3 }, steps[] = { 0, 0, 0, 1, -1, 0.25, -0.25 };
  static const double non_finite[] = { NAN, INFINITY, -INFINITY, -0.0, 0, 1, -1, 2 };
  static const double limits[] = { 1,     127,   128,        255,    256,    257,    2049, 32768,
                                   65504, 65536, 0x1p24 + 1, 0x1p31, 0x1p32, 0x1p62, 1e30, 1e-30 };
  double fraction = (bits >> 8) * 0x1p-24, sign = bits & 128 ? -1 : 1;

  switch (kind) {
  case PL_ELEMENTS_BITS: return bits & 1;
  case PL_ELEMENTS_HALVES: return sign * (bits % 6 + (is_real ? 0.5 : 0));
  case PL_ELEMENTS_NEAR:
    if (landmarks == NULL || landmarks->len == 0)
      break;
    return (bits % 5 == 0 ? -1 : 1) * g_array_index (landmarks, double, (bits >> 8) % landmarks->len)
           + PICK (steps, bits);
  case PL_ELEMENTS_POSITIVE: return is_real ? 0.05 + 1.5 * fraction : 1 + bits % 4;
  case PL_ELEMENTS_SCATTERED: return sign * fraction * (is_real ? 3 : 10);
  case PL_ELEMENTS_TINY: return is_real ? sign * fraction * 4e-3 : 0;
  case PL_ELEMENTS_LARGE: return sign * fraction * 100;
  case PL_ELEMENTS_LIMITS: return sign * PICK (limits, bits);
  case PL_ELEMENTS_NON_FINITE: return is_real ? PICK (non_finite, bits) : PICK (whole, bits);
  default: break;
  }
  return PICK (whole, bits);
}

PlTensor *
pl_elements_make (const PlType *type, PlElementKind kind, guint seed, const GArray *landmarks)
{
  PlTensor *tensor = pl_tensor_new (type);
  PlElem elem = type->elem;
  gboolean is_real = pl_elem_is_real (elem);
  double most = is_real ? pl_float_limits (elem).most : fmin ((double) pl_elem_most (elem), 0x1p62);
  double least = is_real ? -most : fmax ((double) pl_elem_least (elem), -0x1p62);

  for (gsize i = 0; tensor != NULL && i < tensor->count; i++) {
    guint bits = pl_site (seed, (guint) i);
    double number = make_number (elem == PL_BOOL ? PL_ELEMENTS_BITS : kind, is_real, bits, landmarks);
    if (!is_real || isfinite (number))
      number = fmin (fmax (least < 0 ? number : fabs (number), least), most);
    pl_tensor_set (tensor, i, is_real ? number : trunc (number));
  }
  return tensor;
}
