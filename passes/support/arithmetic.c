#include "passes/support/arithmetic.h"

#include "core/eval/recipe.h"
#include "core/graph/floats.h"

#include <float.h>
#include <math.h>
#include <string.h>

PlTensor *
pl_compute (const PlNode *beside, const char *op, const PlTensor *a, const PlTensor *b)
{
  PlValue port = { .name = op, .n_uses = 1 };
  PlValue *const ports[] = { &port, &port };
  PlNode node = { .graph = beside->graph,
                  .name = op,
                  .op = g_intern_static_string (op),
                  .domain = g_intern_static_string (""),
                  .n_inputs = 2,
                  .inputs = ports,
                  .n_outputs = 1,
                  .outputs = ports };
  PlTensor *result = NULL;

  if (a != NULL && b != NULL && pl_node_evaluate (&node, (const PlTensor *[]){ a, b }, &result, NULL, NULL, NULL))
    pl_node_defer_results (&node, (const PlTensor *[]){ a, b }, &result);
  return result;
}

gsize
pl_broadcast_index (const PlType *narrow, const PlType *wide, gsize index)
{
  gsize offset = 0, stride = 1;

  for (int i = 1; i <= narrow->rank; i++) {
    gsize size = narrow->dims[narrow->rank - i], full = MAX (wide->dims[wide->rank - i], 1);
    offset += size == 1 ? 0 : index % full * stride;
    stride *= size;
    index /= full;
  }
  return offset;
}

/* Without their signs, floats order as their bits do, with NaN last; and this loop vectorises. */
static float
peak_of_f32 (const char *raw, gsize count)
{
  gint32 most = 0;
  float peak;

  for (gsize i = 0; i < count; i++) {
    gint32 bits;
    memcpy (&bits, raw + i * sizeof bits, sizeof bits);
    most = MAX (most, bits & G_MAXINT32);
  }
  memcpy (&peak, &most, sizeof peak);
  return peak;
}

double
pl_tensor_peak (const PlTensor *given)
{
  g_autoptr (PlTensor) tensor = pl_tensor_load (given, NULL);
  double peak = 0;

  if (tensor == NULL)
    return NAN;
  if (tensor->type.elem == PL_F32)
    return peak_of_f32 (tensor->raw, tensor->count);
  for (gsize i = 0; i < tensor->count && !isnan (peak); i++) {
    double magnitude = fabs (pl_tensor_get (tensor, i));
    peak = magnitude <= peak ? peak : magnitude;
  }
  return peak;
}

gboolean
pl_elem_holds (PlElem elem, long double number)
{
  PlFloatLimits limits = pl_float_limits (elem);
  return number == 0 || (fabsl (number) >= limits.least_normal && fabsl (number) <= limits.most);
}

static gboolean
require_offset (PlMatch *match, const PlNode *blame, PlElem elem, double offset, double n_roundings)
{
  double limit = (elem == PL_BF16 ? 0x1p3 : elem == PL_F16 ? 0x1p6 : elem == PL_F32 ? 0x1p12 : 0x1p26) / n_roundings;

  return pl_require (match, offset <= limit, "loses-precision", blame,
                     "no offset is so large that moving it would lose the result's precision",
                     "the offset at %N reaches %g, and the limit for %s is %g", blame, offset, pl_elem_name (elem),
                     limit);
}

gboolean
pl_require_small_offset (PlMatch *match, const PlNode *blame, PlElem elem, double offset)
{
  return require_offset (match, blame, elem, offset, 1);
}

gboolean
pl_require_small_offset_before_layer (PlMatch *match, const PlNode *blame, PlElem elem, double offset)
{
  return require_offset (match, blame, elem, offset, 16);
}
