/* Reading an image between its elements. */
#pragma once

#include <glib.h>

enum { PL_SAMPLE_AXES = 3, PL_SAMPLE_TAPS = 4 * 4 * 4 };

typedef enum { PL_NEAREST, PL_LINEAR, PL_CUBIC } PlInterpolation;

/* What lies beyond the image: zeros, its last element, or its reflection in its edge or in its last element. */
typedef enum { PL_EDGE_ZEROS, PL_EDGE_REPEATS, PL_EDGE_MIRRORS, PL_EDGE_MIRRORS_CENTRE } PlEdge;

/* A weighted sum of elements of an image. */
typedef struct {
  int count;
  gint64 sources[PL_SAMPLE_TAPS];
  double weights[PL_SAMPLE_TAPS];
} PlSample;

/* The sample at `point` in an image of these sizes and at most PL_SAMPLE_AXES axes. Elements lie at whole numbers. */
void pl_sample_init (PlSample *sample, int rank, const gint64 *sizes, const double *point, PlInterpolation mode,
                     PlEdge edge);
double pl_sample_read (const PlSample *sample, const double *image);

/* The weight of an element at this distance from the point. `a` is the slope of the cubic at distance 1. */
double pl_interpolation_weight (PlInterpolation mode, double distance, double a);
/* Rounds down to an index that is safe to compute with, whatever the coordinate. NaN lies far below zero. */
gint64 pl_coordinate_floor (double coordinate);
