/* Pools. Sums and maxima over a box can be taken one axis at a time, which costs less and works at any rank. */
#include "kernels/nn/families.h"
#include "kernels/nn/window.h"
#include "kernels/tensor/strided.h"

#include <math.h>

enum { LARGEST, AVERAGE, NORM, KIND = 3, GLOBAL = 4 };

static gboolean
read_pool (PlCall *call, PlSlidingWindow *window)
{
  const PlType *x = pl_call_type (call, 0);

  if (!(pl_call_variant (call) & GLOBAL))
    return pl_window_read (call, window, x, NULL) && pl_window_slide (call, window, x);
  *window = (PlSlidingWindow){ .rank = 1 };
  PlDim all = pl_type_span (x, 2, x->rank);
  window->axes[0] = (PlWindowAxis){ .image = all, .places = 1, .kernel = all, .stride = 1, .dilation = 1 };
  return pl_call_check_rank (call, 0, 2, PL_MAX_RANK);
}

static gboolean
infer_pool (PlCall *call)
{
  PlType y = *pl_call_type (call, 0);
  gboolean bytes = pl_call_variant (call) == LARGEST && (y.elem == PL_I8 || y.elem == PL_U8);
  PlSlidingWindow window;

  pl_call_count (call, "p", 2, 1);
  if (!(bytes || pl_call_check_kind (call, 0, PL_FLOATS)) || !read_pool (call, &window))
    return FALSE;
  if (pl_call_variant (call) & GLOBAL)
    for (int i = 2; i < y.rank; i++)
      y.dims[i] = 1;
  else
    y = pl_window_places_type (&window, y.elem, pl_call_size (call, 0, 0), pl_call_size (call, 0, 1));
  pl_call_give (call, 0, y);
  y.elem = PL_I64;
  return pl_call_give (call, 1, y);
}

/* The elements of one window, on one axis, that lie within some bounds. */
typedef struct {
  gint64 first, count;
} Span;

static Span
span_within (const PlWindowAxis *axis, gint64 place, gint64 low, gint64 high)
{
  gint64 start = place * axis->stride - axis->before, step = axis->dilation;
  gint64 skipped = start < low ? (low - start + step - 1) / step : 0;
  gint64 count = MIN (axis->kernel, (high - start + step - 1) / step) - skipped;

  return count > 0 ? (Span){ start + skipped * step, count } : (Span){ 0, 0 };
}

/* One axis: [outer, image, inner] becomes [outer, places, inner]. */
typedef struct {
  const PlWork *work;
  const PlWindowAxis *axis;
  const void *x;
  void *y;
  gsize inner;
  int kind;
  gboolean counts_padding;
} Pass;

static void
pool_range (gsize begin, gsize end, gpointer data)
{
  const Pass *pass = data;
  const PlWork *work = pass->work;
  const PlWindowAxis *axis = pass->axis;
  gint64 extent = (axis->kernel - 1) * axis->dilation + 1;

  for (gint64 place = 0, run; place < axis->places; place += run) {
    Span span = span_within (axis, place, 0, axis->image);
    gint64 divisor =
        pass->counts_padding ? span_within (axis, place, -axis->before, axis->image + axis->after).count : span.count;

    /* On the last axis, the vectors run over all the places whose windows are whole. */
    run = pass->inner == 1 && span.count == axis->kernel
              ? MIN (axis->places - place, (axis->image - span.first - extent) / axis->stride + 1)
              : 1;
    for (gsize i = begin; i < end; i++) {
      void *y = pl_work_at (work, pass->y, (i * axis->places + place) * pass->inner);
      work->rows->pool (y, pl_work_at (work, pass->x, (i * axis->image + span.first) * pass->inner), run * pass->inner,
                        pass->inner == 1 ? axis->stride : 1, span.count, axis->dilation * pass->inner,
                        pass->kind == LARGEST);
      if (pass->kind == AVERAGE)
        work->rows->rescale (y, y, run * pass->inner, 0, 1.0 / divisor, 0);
    }
  }
}

static void
take_power (const PlWork *work, void *y, const void *x, gsize count, double power)
{
  for (gsize i = 0; i < count; i++)
    pl_work_set (work, y, i, pow (fabs (pl_work_get (work, x, i)), power));
}

/* Takes `pass->y`, of this shape, through one more axis. */
static gboolean
pool_axis (PlWork *work, const PlSlidingWindow *window, int axis, PlType *shape, Pass *pass, gboolean last)
{
  gsize outer = pl_type_span (shape, 0, 1 + axis);

  pass->axis = &window->axes[axis];
  pass->inner = pl_type_span (shape, 2 + axis, shape->rank);
  pass->x = pass->y;
  pass->y = last ? work->out[0] : pl_work_scratch (work, outer * pass->inner, pass->axis->places);
  shape->dims[1 + axis] = pass->axis->places;
  if (pass->y != NULL && pass->inner > 0)
    pl_parallel_for (outer, pl_parallel_grain (pass->axis->image * pass->inner * 4), pool_range, pass);
  return pass->y != NULL;
}

static gboolean
dispute_windows (PlCall *call, const PlSlidingWindow *window)
{
  gboolean counts_padding = pl_call_int (call, "count_include_pad", 0) != 0;

  for (int i = 0; call->frame == NULL && i < window->rank; i++) {
    const PlWindowAxis *axis = &window->axes[i];
    for (gint64 place = 0; place < axis->places; place++) {
      gint64 count = span_within (axis, place, 0, axis->image).count;
      gint64 padded = span_within (axis, place, -axis->before, axis->image + axis->after).count;
      if (count == 0)
        return pl_call_dispute (call, "a window that holds no element");
      if (counts_padding && (window->padding == PL_PAD_GIVEN ? padded : count) < axis->kernel)
        return pl_call_dispute (call, "the average of a window that hangs over the padding");
    }
  }
  return TRUE;
}

static gboolean
pool (PlWork *work)
{
  PlCall *call = work->call;
  const PlTensor *x = pl_call_tensor (call, 0);
  Pass pass = { work, .y = (void *) work->in[0], .kind = pl_call_variant (call) & KIND,
                .counts_padding = pl_call_int (call, "count_include_pad", 0) != 0 };
  double power = pl_call_int (call, "p", 2);
  PlSlidingWindow window;

  if (!read_pool (call, &window) || !dispute_windows (call, &window))
    return FALSE;
  if (pass.kind == NORM) {
    if ((pass.y = pl_work_scratch (work, 1, x->count)) == NULL)
      return FALSE;
    take_power (work, pass.y, work->in[0], x->count, power);
  }

  PlType shape = { work->elem, 1 + window.rank, { pl_type_span (&x->type, 0, 2) } };
  for (int i = 0; i < window.rank; i++)
    shape.dims[1 + i] = window.axes[i].image;
  /* Axes that grow come last, so that nothing on the way is larger than both the input and the output. */
  for (int grows = FALSE, left = window.rank; grows <= TRUE; grows++)
    for (int i = 0; i < window.rank; i++)
      if ((window.axes[i].places > window.axes[i].image) == grows
          && !pool_axis (work, &window, i, &shape, &pass, --left == 0))
        return FALSE;
  if (pass.kind == NORM)
    take_power (work, pass.y, pass.y, call->results[0]->count, 1 / power);
  return TRUE;
}

/* The row-major index of the first largest element in the window at `place`, or -1 if it lies wholly in the padding. */
static gint64
find_largest (const PlSlidingWindow *window, const double *image, gint64 place)
{
  Span spans[PL_MAX_RANK];
  gint64 count = 1, best = -1;

  for (int i = window->rank - 1; i >= 0; i--) {
    spans[i] = span_within (&window->axes[i], place % window->axes[i].places, 0, window->axes[i].image);
    place /= window->axes[i].places;
    count *= spans[i].count;
  }
  for (gint64 tap = 0; tap < count; tap++) {
    gint64 at = 0, step = 1, rest = tap;
    for (int i = window->rank - 1; i >= 0; i--) {
      at += (spans[i].first + rest % spans[i].count * window->axes[i].dilation) * step;
      rest /= spans[i].count;
      step *= window->axes[i].image;
    }
    if (best < 0 || image[at] > image[best] || isnan (image[best]))
      best = at;
  }
  return best;
}

static gint64
to_column_major (const PlSlidingWindow *window, gint64 index)
{
  gint64 flipped = 0;
  for (int i = window->rank - 1; i >= 0; i--) {
    flipped = flipped * window->axes[i].image + index % window->axes[i].image;
    index /= window->axes[i].image;
  }
  return flipped;
}

static gboolean
pool_with_indices (PlWork *work)
{
  PlCall *call = work->call;
  const PlType *x = pl_call_type (call, 0), *y = &call->outputs[0].type;
  gsize image = pl_type_span (x, 2, x->rank), places = pl_type_span (y, 2, y->rank);
  gboolean flips = pl_call_int (call, "storage_order", 0) != 0;
  double *values = work->out[0], *indices = work->out[1];
  PlSlidingWindow window;

  if (!read_pool (call, &window) || !dispute_windows (call, &window))
    return FALSE;
  for (gsize i = 0; i < call->results[0]->count; i++) {
    const double *plane = pl_work_at (work, work->in[0], i / places * image);
    gint64 best = find_largest (&window, plane, i % places), start = i / places * image;

    values[i] = best < 0 ? -INFINITY : fmax (plane[best], -INFINITY);
    indices[i] = best < 0 ? -1 : start + (flips ? to_column_major (&window, best) : best);
  }
  return TRUE;
}

static gboolean
run_max_pool (PlCall *call)
{
  if (pl_call_wants (call, 1))
    return (pl_elem_is_float (pl_call_type (call, 0)->elem) || pl_call_dispute (call, "the indices of pooled integers"))
           && pl_work_run (call, PL_F64, pool_with_indices);
  return pl_work_run (call, pl_call_type (call, 0)->elem == PL_F64 ? PL_F64 : PL_F32, pool);
}

/* The type that MaxUnpool gives unless it is told a shape. */
static gboolean
unpooled_type (PlCall *call, PlType *type)
{
  const PlType *x = pl_call_type (call, 0);
  PlSlidingWindow window;

  if (!pl_window_read (call, &window, x, NULL))
    return FALSE;
  pl_window_spread (&window, x, &(PlSizeList){ .count = 0 });
  *type = pl_window_image_type (&window, x->elem, pl_call_size (call, 0, 0), pl_call_size (call, 0, 1));
  return TRUE;
}

static gboolean
infer_unpool (PlCall *call)
{
  PlType y, indices = *pl_call_type (call, 1);
  PlSizeList shape;

  indices.elem = PL_ELEM_UNKNOWN;
  if (!pl_call_check_kind (call, 0, PL_FLOATS) || !pl_call_check_kind (call, 1, PL_INTEGERS)
      || !unpooled_type (call, &y) || !pl_call_list (call, NULL, 2, &shape))
    return FALSE;
  if (pl_type_conflicts (&indices, pl_call_type (call, 0)))
    return pl_call_invalid (call, "the values and their indices differ in shape");
  if (shape.given && shape.count >= 0 && shape.count != y.rank)
    return pl_call_invalid (call, "the output shape needs %d sizes", y.rank);
  for (int i = 0; i < y.rank; i++) {
    if (shape.given)
      y.dims[i] = shape.count >= 0 ? shape.items[i] : PL_DIM_UNKNOWN;
    if (pl_size_is_below (y.dims[i], 0))
      return pl_call_invalid (call, "axis %d would have a negative size", i);
  }
  return pl_call_give (call, 0, y);
}

/* Indices count within the shape that the window implies, which lies at the start of a larger output. */
static gboolean
unpool (PlWork *work)
{
  PlCall *call = work->call;
  const PlTensor *indices = pl_call_tensor (call, 1), *y = call->results[0];
  PlType implied;
  PlStrided corner;

  if (!unpooled_type (call, &implied))
    return FALSE;
  pl_strided_init (&corner, &y->type);
  for (int i = 0; i < implied.rank; i++) {
    if (implied.dims[i] < 0 || implied.dims[i] > y->type.dims[i])
      return pl_call_invalid (call, "the output shape is too small on axis %d", i);
    corner.sizes[i] = implied.dims[i];
  }
  if (!pl_type_same_shape (&implied, &y->type) && !pl_call_dispute (call, "indices into a larger output shape"))
    return FALSE;

  work->rows->fill (work->out[0], y->count, 0);
  for (gsize i = 0; i < indices->count; i++) {
    gint64 index = pl_tensor_get_int (indices, i);
    if (index < 0 || index >= pl_type_count (&implied))
      return pl_call_invalid (call, "the index %" G_GINT64_FORMAT " is out of range", index);
    pl_work_set (work, work->out[0], pl_strided_locate (&corner, index), pl_work_get (work, work->in[0], i));
  }
  return TRUE;
}

#define POOL(name, ...)                                                                                                \
  {                                                                                                                    \
    name, NULL, PL_FAMILY_POOLING, .infer = infer_pool, __VA_ARGS__                                                    \
  }

static const PlOp ops[] = {
  POOL ("MaxPool", .traits = PL_OP_EXACT, .run = run_max_pool, .data = &(const PlLayerKernel){ .variant = LARGEST }),
  POOL ("AveragePool", PL_IN_OWN_TYPE (pool, .variant = AVERAGE)),
  POOL ("LpPool", .since = 2, PL_IN_DOUBLES (pool, .variant = NORM)),
  POOL ("GlobalMaxPool", .traits = PL_OP_EXACT, PL_IN_OWN_TYPE (pool, .variant = GLOBAL | LARGEST)),
  POOL ("GlobalAveragePool", PL_IN_OWN_TYPE (pool, .variant = GLOBAL | AVERAGE)),
  POOL ("GlobalLpPool", .since = 2, PL_IN_DOUBLES (pool, .variant = GLOBAL | NORM)),
  { "MaxUnpool", NULL, PL_FAMILY_POOLING, 0, .roles = "I:index(X.-1) output_shape:size", .infer = infer_unpool,
    PL_IN_OWN_TYPE (unpool) },
};

void
pl_nn_register_pooling (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
