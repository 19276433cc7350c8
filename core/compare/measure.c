#include "core/compare/measure-private.h"

#include "core/graph/floats.h"
#include "core/graph/text.h"

#include <math.h>
#include <string.h>

enum {
  N_BINADES = 2048,      /* of a double */
  UNIT_BINADE = 1023,    /* that of 1 */
  GULF = 10,             /* empty binades that set outliers apart */
  DEEPEST_ZOOM = 256,    /* how far the spread may stand in for the magnitude */
  FEWEST_FOR_MEANS = 32, /* elements; of fewer, one unlucky rounding decides the mean */
  NOISE_ALLOWANCE = 8,   /* jitter is a sample, and sums round more than once */
};

/* Beyond this error, outputs are not called the same even if rounding explains it. */
#define LARGEST_EXCUSED 0.05
#define HALF_TOLERANCE 1e-2
/* Its steps are eight times as wide. */
#define BF16_TOLERANCE (8 * HALF_TOLERANCE)
/* Two steps of an f16, by which results may differ that were each rounded once. */
#define HALF_ROUNDING 0x1p-9

static inline double
element (const PlTensor *tensor, gsize index)
{
  float number;
  if (tensor->type.elem != PL_F32 || tensor->raw == NULL)
    return pl_tensor_get (tensor, index);
  memcpy (&number, (const char *) tensor->raw + index * sizeof number, sizeof number);
  return number;
}

typedef struct {
  double typical; /* 0 if no element is finite and other than zero */
  double spread;
} Scale;

/* The typical magnitude is the upper quartile, to a power of two. Outliers such as a mask's -1e9 are left out, however
 * many, unless what lies below them is small enough to be the debris of a cancellation. */
static Scale
scale_of (const PlTensor *tensor)
{
  gsize counts[N_BINADES] = { 0 }, total = 0, below = 0;
  double least = INFINITY, most = -INFINITY;
  int lowest = N_BINADES, last = 0;

  for (gsize i = 0; i < tensor->count; i++) {
    double number = element (tensor, i);
    guint64 bits;
    if (!isfinite (number))
      continue;
    least = MIN (least, number);
    most = MAX (most, number);
    memcpy (&bits, &number, sizeof bits);
    int binade = (int) (bits >> 52) & (N_BINADES - 1);
    if (binade > 0) {
      counts[binade]++;
      total++;
      lowest = MIN (lowest, binade);
    }
  }
  for (int binade = lowest; below < total; binade++) {
    if (counts[binade] > 0 && binade - last > GULF && last >= UNIT_BINADE - GULF && below >= MAX (total / 16, 2))
      break;
    last = counts[binade] > 0 ? binade : last;
    below += counts[binade];
  }

  int quartile = lowest;
  for (gsize seen = 0; below > 0 && 4 * (seen += counts[quartile]) < 3 * below;)
    quartile++;
  return (Scale){ below > 0 ? ldexp (1, quartile - UNIT_BINADE) : 0,
                  most > least && tensor->count >= 4 ? most - least : INFINITY };
}

static PlGap
measure_floats (const PlTensor *a, const PlTensor *b)
{
  Scale scale = scale_of (a);
  double smallest_normal = pl_float_limits (a->type.elem).least_normal;
  double typical = MAX (scale.typical > 0 ? scale.typical : scale_of (b).typical, smallest_normal);
  double reach = 2 * scale.spread, closest = 1.0 / (pl_elem_bits (a->type.elem) == 16 ? 4 : DEEPEST_ZOOM);
  PlGap gap = { .count = a->count };
  double weight = 0;

  for (gsize i = 0; i < a->count; i++) {
    double x = element (a, i), y = element (b, i), magnitude = fabs (x) + typical;
    /* Elements that crowd around a large offset are judged by how they differ from each other. */
    double unit = MIN (magnitude, MAX (reach, magnitude * closest));
    weight += isfinite (x) ? (x / magnitude) * (x / magnitude) : 0;
    /* Whether an overflow ends as an infinity or as NaN depends on the order of operations. */
    if (x == y || (isnan (x) && !isfinite (y)) || (isnan (y) && !isfinite (x)))
      continue;
    double error = isfinite (x) && isfinite (y) ? fabs (x - y) / unit : INFINITY;
    gap.index = error > gap.error ? i : gap.index;
    gap.error = MAX (gap.error, error);
    gap.mean += error / (double) a->count;
    if (isinf (gap.error))
      return gap;
    gap.gain += (y - x) / magnitude * (x / magnitude);
  }
  gap.gain = weight > 0 ? fabs (gap.gain) / weight : 0;
  return gap;
}

/* The levels of a narrow float are compared like integers. */
static gboolean
same_level (const PlTensor *a, const PlTensor *b, gsize index)
{
  if (!pl_elem_is_real (a->type.elem))
    return pl_tensor_get_int (a, index) == pl_tensor_get_int (b, index);
  double x = pl_tensor_get (a, index), y = pl_tensor_get (b, index);
  return x == y || (isnan (x) && isnan (y));
}

PlGap
pl_measure (const PlTensor *first, const PlTensor *second)
{
  PlGap gap = { 0, 0 };

  if (pl_tensor_equal (first, second))
    return gap;
  if (!pl_type_identical (&first->type, &second->type) || !pl_elem_is_numeric (first->type.elem))
    return (PlGap){ INFINITY, 0 };

  g_autoptr (PlTensor) a = pl_tensor_load (first, NULL), b = pl_tensor_load (second, NULL);
  if (a == NULL || b == NULL)
    return (PlGap){ INFINITY, 0 };
  if (pl_elem_is_float (a->type.elem))
    return measure_floats (a, b);
  for (gsize i = a->count; i-- > 0;)
    if (!same_level (a, b, i))
      gap = (PlGap){ gap.error + 1, i };
  gap.error /= (double) a->count;
  return gap;
}

static void
print_in (const char *format, double number, GString *text)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  g_string_append (text, isnan (number) ? "NaN" : g_ascii_formatd (digits, sizeof digits, format, number));
}

void
pl_number_print (double number, GString *text)
{
  print_in ("%.3g", number, text);
}

static void
print_element (const PlTensor *tensor, gsize index, GString *text)
{
  if (pl_elem_is_real (tensor->type.elem))
    print_in (tensor->type.elem == PL_F64 ? "%.14g" : "%.7g", pl_tensor_get (tensor, index), text);
  else
    g_string_append_printf (text, "%" G_GINT64_FORMAT, pl_tensor_get_int (tensor, index));
}

void
pl_gap_print (const PlGap *gap, const PlTensor *a, const PlTensor *b, GString *text)
{
  if (!pl_type_identical (&a->type, &b->type) || !pl_elem_is_numeric (a->type.elem)) {
    g_autofree char *before = pl_type_to_string (&a->type), *after = pl_type_to_string (&b->type);
    g_string_append_printf (text, "is %s%s, and was %s", strcmp (before, after) == 0 ? "another " : "", after, before);
    return;
  }

  print_element (b, gap->index, g_string_append (text, "is "));
  if (a->type.rank > 0)
    pl_type_print_index (&a->type, gap->index, g_string_append (text, " at "));
  g_string_append (text, ", and was ");
  print_element (a, gap->index, text);
}

gboolean
pl_tensor_is_blank (const PlTensor *tensor)
{
  if (!pl_elem_is_float (tensor->type.elem))
    return FALSE;
  for (gsize i = 0; i < tensor->count; i++)
    if (isfinite (element (tensor, i)))
      return FALSE;
  return tensor->count > 0;
}

PlElem
pl_elem_coarser (PlElem a, PlElem b)
{
  return pl_elem_is_float (b) && (!pl_elem_is_float (a) || pl_float_limits (b).digits < pl_float_limits (a).digits) ? b
                                                                                                                    : a;
}

double
pl_tolerance_for (const PlVerifyOptions *options, PlElem elem, PlElem coarsest)
{
  if (!pl_elem_is_float (elem))
    return 0;
  if (options->has_tolerance)
    return options->tolerance;
  elem = pl_elem_coarser (elem, coarsest);
  return elem == PL_BF16 ? BF16_TOLERANCE : elem == PL_F16 ? HALF_TOLERANCE : elem == PL_F32 ? 1e-4 : 1e-9;
}

PlTensor *
pl_tensor_jitter (PlTensor *tensor, guint32 seed)
{
  PlTensor *jittered = pl_elem_is_float (tensor->type.elem) ? pl_tensor_new (&tensor->type) : NULL;
  if (jittered == NULL)
    return tensor;

  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  double reach = (pl_elem_bits (tensor->type.elem) == 16 ? 1 : 2) * pl_float_limits (tensor->type.elem).epsilon;
  /* From 32 on every bf16 would pass for round, and from 256 on every f16. */
  double small = tensor->type.elem == PL_BF16 ? 16 : tensor->type.elem == PL_F16 ? 128 : 4096;
  for (gsize i = 0; i < tensor->count; i++) {
    double number = element (tensor, i), factor = 1 + reach * ((gint32) g_rand_int (random) * 0x1p-31);
    /* Small round numbers come out exactly in any order, and may be sizes. */
    gboolean exact = fabs (number) < small && number * 4 == rint (number * 4);
    pl_tensor_set (jittered, i, exact ? number : number * factor);
    if (!isfinite (element (jittered, i)))
      pl_tensor_set (jittered, i, number);
  }
  pl_tensor_unref (tensor);
  return jittered;
}

void
pl_gap_widen (PlGap *noise, PlGap gap)
{
  noise->error = fmax (noise->error, gap.error);
  noise->mean = fmax (noise->mean, gap.mean);
  noise->gain = fmax (noise->gain, gap.gain);
}

/* HALF_ROUNDING, or as much more as the tolerance is that of a coarser type. */
static double
rounding_within (double tolerance)
{
  return HALF_ROUNDING * MAX (tolerance / HALF_TOLERANCE, 1);
}

gboolean
pl_gap_needs_noise (const PlGap *gap, double tolerance, const PlVerifyOptions *options)
{
  return !options->has_tolerance && gap->error > MIN (tolerance, rounding_within (tolerance));
}

PlAgreement
pl_judge_against_noise (const PlGap *gap, const PlGap *noise, double *tolerance)
{
  double allowed = NOISE_ALLOWANCE * noise->error, rounding = rounding_within (*tolerance);
  /* Jitter moves a 16-bit float about twice as far as rounding does, and a mean of many errors varies little. */
  double allowed_mean = MAX ((1 + NOISE_ALLOWANCE / sqrt ((double) gap->count + 1)) * noise->mean, rounding / 2);

  /* Rounding goes both ways, so it explains far less of an error that goes one way. */
  double allowed_gain =
      MAX (NOISE_ALLOWANCE * MAX (noise->gain / 2, noise->mean / sqrt ((double) gap->count + 1)), 2 * rounding);
  double excess = MAX (gap->mean / allowed_mean, gap->gain / allowed_gain);

  if (*tolerance >= HALF_TOLERANCE && gap->count >= FEWEST_FOR_MEANS && excess > 1) {
    *tolerance = MIN (*tolerance, gap->error / excess);
    return PL_DIFFERS;
  }
  if (gap->error <= *tolerance)
    return PL_SAME;
  if (gap->error > allowed)
    return PL_DIFFERS;
  if (gap->error > LARGEST_EXCUSED)
    return PL_UNKNOWN;
  *tolerance = MIN (allowed, LARGEST_EXCUSED);
  return PL_SAME;
}

const char *
pl_agreement_name (PlAgreement agreement)
{
  return agreement == PL_SAME ? "same" : agreement == PL_DIFFERS ? "differs" : "unknown";
}
