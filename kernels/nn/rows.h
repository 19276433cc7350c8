/* The inner loops of layers: vectorised, over runs of f32 or of f64. */
#pragma once

#include "core/graph/type.h"

/* Places that follow each other, and the index in the image of what the first one reads. */
typedef struct {
  gint32 place, count, source;
} PlStretch;

/* What one element of a sliding window reads at `count` places in a row. Between its stretches it reads padding. */
typedef struct {
  gsize count, step; /* within a stretch, the image is read `step` apart */
  gsize n_stretches;
  const PlStretch *stretches;
  /* Where short stretches could be joined into one: for each place, whether it reads the image. Else NULL. */
  const gint32 *mask;
} PlTap;

/* A run of elements for each channel, `stride` elements after the last. */
typedef struct {
  void *first;
  gsize stride;
} PlRuns;

/* Where there is a `y` and an `x`, they may be the same but must not otherwise overlap. */
typedef struct {
  void (*fill) (void *y, gsize n, double number);
  /* y += x * z; a NULL `z` is ones */
  void (*add) (void *y, const void *x, const void *z, gsize n);
  /* y = (x - shift) * factor + offset */
  void (*rescale) (void *y, const void *x, gsize n, double shift, double factor, double offset);
  /* y = (x - shift) * factor * scales + biases; `biases` may be NULL */
  void (*weigh) (void *y, const void *x, gsize n, double shift, double factor, const void *scales, const void *biases);
  void (*sigmoid) (void *y, gsize n);
  void (*tanh) (void *y, gsize n);
  void (*softmax) (void *y, const void *x, gsize n, gboolean logarithm);

  double (*sum) (const void *x, gsize n);
  /* The sum of (x - shift)^2. */
  double (*squares) (const void *x, gsize n, double shift);

  /* y[i] = the sum or the largest of x[i * step + j * gap] for j < taps. Here `y` is not `x`. */
  void (*pool) (void *y, const void *x, gsize n, gsize step, gsize taps, gsize gap, gboolean largest);

  /* Makes `places` runs of `n`. Each is the weighted sum of `taps` such runs of `x`, whose numbers are in `sources`. */
  void (*blend) (void *y, const void *x, gsize n, gsize places, gsize taps, const gint64 *sources,
                 const double *weights);

  /* For each of `channels`: places = the image at the tap; */
  void (*gather) (PlRuns places, PlRuns images, gsize channels, const PlTap *tap);
  /* places += its weight * the image at the tap; */
  void (*accumulate) (PlRuns places, PlRuns images, PlRuns weights, gsize channels, const PlTap *tap);
  /* the image at the tap += places. */
  void (*scatter) (PlRuns places, PlRuns images, gsize channels, const PlTap *tap);
} PlRows;

/* NULL unless `elem` is f32 or f64. */
const PlRows *pl_rows_for (PlElem elem);
