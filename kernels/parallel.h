/* A parallel loop for kernels. It costs about a microsecond while the threads are warm. */
#pragma once

#include <glib.h>

/* A range of about this many simple operations is worth handing to another thread. */
#define PL_PARALLEL_WORK 32768

typedef void (*PlRangeFunc) (gsize begin, gsize end, gpointer data);

/* Calls `func` on [0, count) in ranges of `grain`, the last maybe shorter, and returns when all are done. The ranges
 * are the same whichever threads take them, so results do not vary. A single range runs on the calling thread, and so
 * does a loop that finds the threads at work on another: calls may nest, and may come from several threads at once. */
void pl_parallel_for (gsize count, gsize grain, PlRangeFunc func, gpointer data);

/* The grain for items that each take about `work` simple operations. */
static inline gsize
pl_parallel_grain (gsize work)
{
  return PL_PARALLEL_WORK / MAX (work, 1) + 1;
}

/* The most threads that one loop uses, the caller's included. */
guint pl_parallel_width (void);
