#include "core/compare/elements.h"

#include "core/compare/measure-private.h"
#include "core/graph/floats.h"

#include <math.h>
#include <string.h>

enum { BLOCK = 4096, ROUNDING_STEPS = 32, HALF_ROUNDING_STEPS = 2 };

gboolean
pl_tensors_are_comparable (const PlTensor *a, const PlTensor *b)
{
  return pl_elem_is_numeric (a->type.elem) && pl_elem_is_numeric (b->type.elem)
         && pl_type_same_shape (&a->type, &b->type);
}

double
pl_elements_distance (const PlTensor *a, const PlTensor *b, gsize index)
{
  double x = pl_tensor_get (a, index), y = pl_tensor_get (b, index);

  /* A double cannot tell large integers apart. */
  if (!pl_elem_is_real (a->type.elem) && !pl_elem_is_real (b->type.elem))
    return MAX (fabs (x - y), pl_tensor_get_int (a, index) != pl_tensor_get_int (b, index));
  if (x == y || (isnan (x) && isnan (y)))
    return 0;
  return isfinite (x) && isfinite (y) ? fabs (x - y) : INFINITY;
}

static gboolean
is_same_block (const PlTensor *a, const PlTensor *b, gsize start, gsize end)
{
  gsize size = a->type.elem == b->type.elem ? pl_elem_size (a->type.elem) : 0;
  return size > 0
         && memcmp ((const char *) a->raw + start * size, (const char *) b->raw + start * size, (end - start) * size)
                == 0;
}

/* A sum that cancels, such as a folded bias, is off by the rounding of its terms, which is far more than its own. So
 * an element may be held against the typical one of its tensor. That would also excuse a small element that was simply
 * changed, and so it counts only while most of the elements that differ are within their own rounding. */
gboolean
pl_tensors_diff (const PlTensor *first, const PlTensor *second, PlTensorDiff *diff, const PlProgress *progress,
                 GError **error)
{
  g_autoptr (PlTensor) a = pl_tensor_load (first, error), b = a != NULL ? pl_tensor_load (second, error) : NULL;
  PlElem elem = first->type.elem;
  double rounding = (pl_elem_bits (elem) == 16 ? HALF_ROUNDING_STEPS : ROUNDING_STEPS) * pl_float_limits (elem).epsilon;
  gsize n_rounded = 0;

  if (b == NULL)
    return FALSE;
  *diff = (PlTensorDiff){ 0 };
  for (gsize start = 0; start < a->count; start += BLOCK) {
    gsize end = MIN (start + BLOCK, a->count);
    if (!pl_progress_step (progress, "Comparing", -1, error))
      return FALSE;
    for (gsize i = is_same_block (a, b, start, end) ? end : start; i < end; i++) {
      double distance = pl_elements_distance (a, b, i);
      if (distance == 0)
        continue;
      diff->n_differing++;
      n_rounded += distance <= rounding * fabs (pl_tensor_get (a, i));
      diff->worst = distance > diff->largest ? i : diff->worst;
      diff->largest = MAX (diff->largest, distance);
    }
  }
  diff->is_rounding = pl_elem_is_float (elem) && isfinite (diff->largest) && 2 * n_rounded >= diff->n_differing
                      && pl_measure (a, b).error <= rounding;
  return TRUE;
}

void
pl_tensor_diff_print (const PlTensorDiff *diff, const PlType *type, GString *text)
{
  gsize count = (gsize) pl_type_count (type);
  g_autoptr (GString) place = g_string_new (NULL), amount = g_string_new (NULL);

  if (diff->n_differing > 0)
    pl_type_print_index (type, diff->worst, g_string_append (place, ", at "));
  if (isfinite (diff->largest))
    pl_number_print (diff->largest, g_string_append (amount, diff->n_differing > 1 ? ", by up to " : ", by "));
  else
    g_string_append (amount, ", with a NaN or an infinity");

  if (diff->n_differing == 0)
    g_string_append (text, count == 1 ? "the same number" : "the same numbers");
  else if (count == 1)
    g_string_append_printf (text, "its one element differs%s", amount->str);
  else if (diff->n_differing == 1)
    g_string_append_printf (text, "1 of %'zu elements differs%s%s", count, place->str, amount->str);
  else
    g_string_append_printf (text, "%'zu of %'zu elements differ%s%s", diff->n_differing, count, amount->str,
                            place->str);
  if (diff->is_rounding && diff->n_differing > 0)
    g_string_append (text, " (only rounding)");
}
