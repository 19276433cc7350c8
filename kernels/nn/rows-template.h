/* The functions of PlRows. rows.c includes this once for each type, having defined the macros that it ends with. */

PL_VECTORIZED static void
TYPED (fill) (void *target, gsize n, double number)
{
  Real *y = target;
  for (gsize i = 0; i < n; i++)
    y[i] = (Real) number;
}

PL_VECTORIZED static void
TYPED (add) (void *target, const void *source, const void *factors, gsize n)
{
  Real *y = target;
  const Real *x = source, *z = factors;
  for (gsize i = 0; i < n; i++)
    y[i] += z != NULL ? x[i] * z[i] : x[i];
}

PL_VECTORIZED static void
TYPED (rescale) (void *target, const void *source, gsize n, double shift, double factor, double offset)
{
  Real *y = target;
  const Real *x = source;
  for (gsize i = 0; i < n; i++)
    y[i] = (x[i] - (Real) shift) * (Real) factor + (Real) offset;
}

PL_VECTORIZED static void
TYPED (weigh) (void *target, const void *source, gsize n, double shift, double factor, const void *scales,
               const void *biases)
{
  Real *y = target;
  const Real *x = source, *scale = scales, *bias = biases;
  for (gsize i = 0; i < n; i++) {
    Real scaled = (x[i] - (Real) shift) * (Real) factor * scale[i];
    y[i] = bias != NULL ? scaled + bias[i] : scaled;
  }
}

PL_VECTORIZED static void
TYPED (sigmoid) (void *target, gsize n)
{
  Real *y = target;
  for (gsize i = 0; i < n; i++)
    y[i] = SIGMOID (y[i]);
}

PL_VECTORIZED static void
TYPED (tanh) (void *target, gsize n)
{
  Real *y = target;
  for (gsize i = 0; i < n; i++)
    y[i] = TANH (y[i]);
}

/* In f64, so that a long row loses nothing. */
PL_INLINE double
TYPED (total) (const Real *x, gsize n, double shift, gboolean squared)
{
  double lanes[PL_LANES] = { 0 }, total = 0;
  gsize i = 0;

  for (; i + PL_LANES <= n; i += PL_LANES)
#pragma GCC unroll 1
    for (int j = 0; j < PL_LANES; j++)
      lanes[j] += squared ? (x[i + j] - shift) * (x[i + j] - shift) : x[i + j];
  for (; i < n; i++)
    total += squared ? (x[i] - shift) * (x[i] - shift) : x[i];
#pragma GCC unroll 4
  for (int half = PL_LANES / 2; half > 0; half /= 2)
    for (int j = 0; j < half; j++)
      lanes[j] += lanes[half + j];
  return total + lanes[0];
}

PL_VECTORIZED static double
TYPED (sum) (const void *x, gsize n)
{
  return TYPED (total) (x, n, 0, FALSE);
}

PL_VECTORIZED static double
TYPED (squares) (const void *x, gsize n, double shift)
{
  return TYPED (total) (x, n, shift, TRUE);
}

/* NaN is passed over. */
PL_INLINE Real
TYPED (larger) (Real x, Real best)
{
  return x > best ? x : best;
}

PL_INLINE Real
TYPED (largest) (const Real *x, gsize n)
{
  Real lanes[PL_LANES], best = -INFINITY;
  gsize i = 0;

  for (int j = 0; j < PL_LANES; j++)
    lanes[j] = best;
  for (; i + PL_LANES <= n; i += PL_LANES)
#pragma GCC unroll 1
    for (int j = 0; j < PL_LANES; j++)
      lanes[j] = TYPED (larger) (x[i + j], lanes[j]);
  for (; i < n; i++)
    best = TYPED (larger) (x[i], best);
#pragma GCC unroll 4
  for (int half = PL_LANES / 2; half > 0; half /= 2)
    for (int j = 0; j < half; j++)
      lanes[j] = TYPED (larger) (lanes[half + j], lanes[j]);
  return TYPED (larger) (lanes[0], best);
}

PL_VECTORIZED static void
TYPED (softmax) (void *target, const void *source, gsize n, gboolean logarithm)
{
  enum { BLOCK = 256 };
  const Real *x = source, largest = TYPED (largest) (x, n);
  Real *y = target, spare[BLOCK];
  double total = 0;

  for (gsize first = 0; first < n; first += BLOCK) {
    Real *powers = logarithm ? spare : y + first;
    gsize count = MIN (BLOCK, n - first);
    for (gsize i = 0; i < count; i++)
      powers[i] = EXP (x[first + i] - largest);
    total += TYPED (sum) (powers, count);
  }
  if (logarithm)
    TYPED (rescale) (y, x, n, largest, 1, -log (total));
  else
    TYPED (rescale) (y, y, n, 0, 1 / total, 0);
}

PL_INLINE void
TYPED (pool_tap) (Real *restrict y, const Real *x, gsize n, gsize step, gboolean largest)
{
  for (gsize i = 0; i < n; i++)
    y[i] = largest ? TYPED (larger) (x[i * step], y[i]) : y[i] + x[i * step];
}

PL_VECTORIZED static void
TYPED (pool) (void *target, const void *source, gsize n, gsize step, gsize taps, gsize gap, gboolean largest)
{
  Real *y = target;
  const Real *x = source;

  if (n == 1 && gap == 1 && taps >= PL_LANES) {
    *y = largest ? TYPED (largest) (x, taps) : (Real) TYPED (sum) (x, taps);
    return;
  }
  for (gsize i = 0; i < n; i++)
    y[i] = largest ? -INFINITY : 0;
  /* The usual steps are spelled out for the vectoriser. */
  for (gsize j = 0; j < taps; j++) {
    if (step == 1)
      TYPED (pool_tap) (y, x + j * gap, n, 1, largest);
    else if (step == 2)
      TYPED (pool_tap) (y, x + j * gap, n, 2, largest);
    else
      TYPED (pool_tap) (y, x + j * gap, n, step, largest);
  }
}

PL_VECTORIZED static void
TYPED (blend) (void *target, const void *source, gsize n, gsize places, gsize taps, const gint64 *sources,
               const double *weights)
{
  Real *restrict y = target;
  const Real *x = source;

  memset (y, 0, places * n * sizeof (Real));
  for (gsize t = 0; n == 1 && t < taps; t++)
    for (gsize p = 0; p < places; p++)
      y[p] += (Real) weights[p * taps + t] * x[sources[p * taps + t]];
  for (gsize p = 0; n > 1 && p < places; p++)
    for (gsize t = p * taps; t < (p + 1) * taps; t++)
      for (gsize i = 0; i < n; i++)
        y[p * n + i] += (Real) weights[t] * x[sources[t] * n + i];
}

PL_INLINE void
TYPED (transfer) (Real *restrict y, Real *restrict x, gsize n, gsize step, const gint32 *mask, Real weight,
                  Transfer how)
{
  for (gsize i = 0; i < n; i++) {
    Real next = x[i * step], read = mask == NULL || mask[i] ? next : 0;
    if (how == SCATTER)
      x[i * step] = next + (mask == NULL || mask[i] ? y[i] : 0);
    else
      y[i] = how == ACCUMULATE ? y[i] + weight * read : read;
  }
}

PL_INLINE void
TYPED (transfer_tap) (PlRuns places, PlRuns images, PlRuns weights, gsize channels, const PlTap *tap, Transfer how)
{
  gsize read = 0;
  for (gsize s = 0; s < tap->n_stretches; s++)
    read += tap->stretches[s].count;

  for (gsize c = 0; c < channels; c++) {
    Real *row = (Real *) places.first + c * places.stride, *image = (Real *) images.first + c * images.stride;
    Real weight = how == ACCUMULATE ? ((const Real *) weights.first)[c * weights.stride] : 1;

    if (how == GATHER && read < tap->count)
      memset (row, 0, tap->count * sizeof (Real));
    for (const PlStretch *s = tap->stretches; s < tap->stretches + tap->n_stretches; s++) {
      Real *y = row + s->place, *x = image + s->source;
      if (tap->mask != NULL)
        TYPED (transfer) (y, x, s->count, 1, tap->mask + s->place, weight, how);
      else if (tap->step == 1)
        TYPED (transfer) (y, x, s->count, 1, NULL, weight, how);
      else if (tap->step == 2)
        TYPED (transfer) (y, x, s->count, 2, NULL, weight, how);
      else
        TYPED (transfer) (y, x, s->count, tap->step, NULL, weight, how);
    }
  }
}

PL_VECTORIZED static void
TYPED (gather) (PlRuns places, PlRuns images, gsize channels, const PlTap *tap)
{
  TYPED (transfer_tap) (places, images, (PlRuns){ NULL }, channels, tap, GATHER);
}

PL_VECTORIZED static void
TYPED (accumulate) (PlRuns places, PlRuns images, PlRuns weights, gsize channels, const PlTap *tap)
{
  TYPED (transfer_tap) (places, images, weights, channels, tap, ACCUMULATE);
}

PL_VECTORIZED static void
TYPED (scatter) (PlRuns places, PlRuns images, gsize channels, const PlTap *tap)
{
  TYPED (transfer_tap) (places, images, (PlRuns){ NULL }, channels, tap, SCATTER);
}

static const PlRows TYPED (rows) = {
  .fill = TYPED (fill),
  .add = TYPED (add),
  .rescale = TYPED (rescale),
  .weigh = TYPED (weigh),
  .sigmoid = TYPED (sigmoid),
  .tanh = TYPED (tanh),
  .softmax = TYPED (softmax),
  .sum = TYPED (sum),
  .squares = TYPED (squares),
  .pool = TYPED (pool),
  .blend = TYPED (blend),
  .gather = TYPED (gather),
  .accumulate = TYPED (accumulate),
  .scatter = TYPED (scatter),
};

#undef Real
#undef TYPED
#undef EXP
#undef SIGMOID
#undef TANH
