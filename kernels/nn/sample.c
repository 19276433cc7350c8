#include "kernels/nn/sample.h"

#include <math.h>

double
pl_interpolation_weight (PlInterpolation mode, double distance, double a)
{
  double d = fabs (distance);

  if (mode != PL_CUBIC)
    return mode == PL_NEAREST ? 1 : fmax (1 - d, 0);
  return d <= 1 ? ((a + 2) * d - (a + 3)) * d * d + 1 : d < 2 ? a * (((d - 5) * d + 8) * d - 4) : 0;
}

gint64
pl_coordinate_floor (double coordinate)
{
  return (gint64) floor (fmin (fmax (coordinate, -0x1p40), 0x1p40));
}

/* The element that stands at `index`, or -1 for a zero. */
static gint64
resolve (gint64 index, gint64 size, PlEdge edge)
{
  if (index >= 0 && index < size)
    return index;
  if (edge == PL_EDGE_ZEROS || size == 0)
    return -1;
  if (edge == PL_EDGE_REPEATS || size == 1)
    return CLAMP (index, 0, size - 1);

  gint64 period = edge == PL_EDGE_MIRRORS ? 2 * size : 2 * size - 2, phase = (index % period + period) % period;
  return phase < size ? phase : period - phase - (edge == PL_EDGE_MIRRORS);
}

void
pl_sample_init (PlSample *sample, int rank, const gint64 *sizes, const double *point, PlInterpolation mode, PlEdge edge)
{
  int width = mode == PL_NEAREST ? 1 : mode == PL_LINEAR ? 2 : 4;

  sample->count = 1;
  sample->sources[0] = 0;
  sample->weights[0] = 1;
  for (int axis = 0; axis < rank; axis++) {
    double at = mode == PL_NEAREST ? rint (point[axis]) : point[axis], fraction = isinf (at) ? 0 : at - floor (at),
           weights[4];
    gint64 below = pl_coordinate_floor (at), sources[4];
    int count = 0;

    for (int offset = -(width - 1) / 2; offset <= width / 2; offset++) {
      sources[count] = resolve (below + offset, sizes[axis], edge);
      weights[count] = pl_interpolation_weight (mode, offset - fraction, -0.75);
      count += sources[count] >= 0;
    }
    /* Each tap so far becomes `count` taps; going backwards overwrites none before its turn. */
    for (int i = sample->count - 1; i >= 0; i--) {
      for (int j = count - 1; j >= 0; j--) {
        sample->sources[i * count + j] = sample->sources[i] * sizes[axis] + sources[j];
        sample->weights[i * count + j] = sample->weights[i] * weights[j];
      }
    }
    sample->count *= count;
  }
}

double
pl_sample_read (const PlSample *sample, const double *image)
{
  double sum = 0;
  for (int i = 0; i < sample->count; i++)
    sum += sample->weights[i] * image[sample->sources[i]];
  return sum;
}
