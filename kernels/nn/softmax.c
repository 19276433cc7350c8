/* Softmax, and the other operators that map each line along one axis to a line. */
#include "kernels/nn/families.h"
#include "kernels/nn/work.h"

#include <math.h>

enum { SOFTMAX, LOG_SOFTMAX, HARDMAX, LP_NORM };

/* Before opset 13, a line is all the axes from `axis` on. */
static gboolean
flattens (const PlCall *call)
{
  return call->opset < 13 && pl_call_variant (call) != LP_NORM;
}

static int
read_axis (PlCall *call)
{
  return pl_call_axis (call, pl_call_int (call, "axis", flattens (call) ? 1 : -1), pl_call_rank (call, 0));
}

static gboolean
infer_lines (PlCall *call)
{
  if (pl_call_count (call, "p", 2, 1) > 2)
    return pl_call_invalid (call, "the attribute p must be 1 or 2");
  return pl_call_check_kind (call, 0, PL_FLOATS) && (pl_call_rank (call, 0) < 0 || read_axis (call) >= 0)
         && pl_call_give (call, 0, *pl_call_type (call, 0));
}

typedef struct {
  const PlWork *work;
  const void *x;
  void *y;
  gsize length;
  gint64 power;
} Lines;

static void
hardmax (const PlWork *work, void *y, const void *x, gsize length)
{
  gsize best = 0;
  for (gsize i = 1; i < length; i++)
    if (pl_work_get (work, x, i) > pl_work_get (work, x, best))
      best = i;
  work->rows->fill (y, length, 0);
  pl_work_set (work, y, best, 1);
}

/* A line of zeros stays one. */
static void
lp_normalize (const PlWork *work, void *y, const void *x, gsize length, gint64 power)
{
  double norm = power == 2 ? sqrt (work->rows->squares (x, length, 0)) : 0;
  for (gsize i = 0; power == 1 && i < length; i++)
    norm += fabs (pl_work_get (work, x, i));
  for (gsize i = 0; i < length; i++)
    pl_work_set (work, y, i, norm != 0 ? pl_work_get (work, x, i) / norm : 0);
}

static void
lines_range (gsize begin, gsize end, gpointer data)
{
  const Lines *lines = data;
  const PlWork *work = lines->work;
  int variant = pl_call_variant (work->call);

  for (gsize i = begin; i < end; i++) {
    const void *x = pl_work_at (work, lines->x, i * lines->length);
    void *y = pl_work_at (work, lines->y, i * lines->length);

    if (variant == HARDMAX)
      hardmax (work, y, x, lines->length);
    else if (variant == LP_NORM)
      lp_normalize (work, y, x, lines->length, lines->power);
    else
      work->rows->softmax (y, x, lines->length, variant == LOG_SOFTMAX);
  }
}

static gboolean
map_lines (PlWork *work)
{
  PlCall *call = work->call;
  const PlType *type = pl_call_type (call, 0);
  int axis = read_axis (call), end = flattens (call) ? type->rank : axis + 1;
  gsize outer = pl_type_span (type, 0, axis), inner = pl_type_span (type, end, type->rank),
        length = pl_type_span (type, axis, end);
  gboolean strided = inner > 1 && length > 1;
  void *x = pl_work_swap (work, NULL, work->in[0], outer, length, inner, 1);

  if (x == NULL)
    return FALSE;
  pl_parallel_for (outer * inner, pl_parallel_grain (4 * length), lines_range,
                   &(Lines){ work, x, strided ? x : work->out[0], length, pl_call_int (call, "p", 2) });
  if (strided)
    pl_work_swap (work, work->out[0], x, outer, inner, length, 1);
  return TRUE;
}

#define LINES(name, family, traits, kind)                                                                              \
  {                                                                                                                    \
    name, NULL, family, traits, .infer = infer_lines, PL_IN_OWN_TYPE (map_lines, .variant = (kind))                    \
  }

static const PlOp ops[] = {
  LINES ("Softmax", PL_FAMILY_ACTIVATION, 0, SOFTMAX),
  LINES ("LogSoftmax", PL_FAMILY_ACTIVATION, 0, LOG_SOFTMAX),
  LINES ("Hardmax", PL_FAMILY_ACTIVATION, PL_OP_JUMPS, HARDMAX),
  LINES ("LpNormalization", PL_FAMILY_NORMALIZATION, 0, LP_NORM),
};

void
pl_nn_register_softmax (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
