/* The kernel of a layer is written once, over a working type. This converts its inputs to that type and its outputs
 * from it, and owns its scratch space. A layer whose speed matters works in its own type through PlRows; the others
 * work in f64. */
#pragma once

#include "kernels/nn/rows.h"
#include "kernels/nn/rules.h"
#include "kernels/parallel.h"

enum { PL_WORK_INPUTS = 9, PL_WORK_OUTPUTS = 5 };

typedef struct PlBlas PlBlas;

typedef struct {
  PlCall *call;
  PlElem elem;
  gsize size;                     /* of an element */
  const PlRows *rows;             /* NULL for integers */
  const void *in[PL_WORK_INPUTS]; /* NULL where omitted */
  void *out[PL_WORK_OUTPUTS];     /* uninitialised; NULL where omitted, except the first */

  /*< private >*/
  const PlBlas *blas;
  GPtrArray *held;
} PlWork;

/* Not called when all outputs are empty. No input has more than PL_MAX_TENSOR_BYTES elements, even if its empty axes
 * are left out of the count. */
typedef gboolean (*PlCompute) (PlWork *work);

gboolean pl_work_run (PlCall *call, PlElem elem, PlCompute compute);

/* The `data` of an operator whose `run` is pl_layer_run (). */
typedef struct {
  PlCompute compute;
  PlElem elem; /* PL_ELEM_UNKNOWN for the working type of the first input */
  int variant; /* tells apart operators that share their functions */
} PlLayerKernel;

gboolean pl_layer_run (PlCall *call);

#define PL_IN_OWN_TYPE(function, ...)                                                                                  \
  .run = pl_layer_run, .data = &(const PlLayerKernel)                                                                  \
  {                                                                                                                    \
    .compute = (function), __VA_ARGS__                                                                                 \
  }
#define PL_IN_DOUBLES(function, ...) PL_IN_OWN_TYPE (function, .elem = PL_F64, __VA_ARGS__)

static inline int
pl_call_variant (const PlCall *call)
{
  return ((const PlLayerKernel *) call->op->data)->variant;
}

/* The address of an element. Like strchr (), it leaves constness to the caller. */
static inline void *
pl_work_at (const PlWork *work, const void *elements, gsize index)
{
  return (char *) elements + index * work->size;
}

static inline double
pl_work_get (const PlWork *work, const void *floats, gsize index)
{
  return work->elem == PL_F32 ? ((const float *) floats)[index] : ((const double *) floats)[index];
}

/* Does nothing for an omitted output. */
static inline void
pl_work_set (const PlWork *work, void *floats, gsize index, double number)
{
  if (floats != NULL && work->elem == PL_F32)
    ((float *) floats)[index] = (float) number;
  else if (floats != NULL)
    ((double *) floats)[index] = number;
}

/* For work in f64: rounds the first output, adds `zero`, and brings it into the range of its integer type. */
void pl_work_saturate (const PlWork *work, double zero);

/* These last as long as the work. Each gives NULL, having failed the call, if there is no room. */

/* `rows` x `columns` uninitialised elements. */
void *pl_work_scratch (PlWork *work, gint64 rows, gint64 columns);
/* Elements of the shape of `type`, stretched to `shape`. */
const void *pl_work_broadcast (PlWork *work, const void *x, const PlType *type, const PlType *shape);
/* Takes `x` as [outer, first, second, inner], and gives it with the middle axes swapped: in `y` unless that is NULL. */
void *pl_work_swap (PlWork *work, void *y, const void *x, gint64 outer, gint64 first, gint64 second, gint64 inner);

/* As pl_parallel_for (), giving each range `bytes` of scratch space. */
typedef void (*PlScratchFunc) (gsize begin, gsize end, void *scratch, gpointer data);
gboolean pl_work_parallel (PlWork *work, gsize count, gsize grain, gsize bytes, PlScratchFunc func, gpointer data);
