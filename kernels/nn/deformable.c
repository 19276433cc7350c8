/* DeformConv: a convolution whose window reads each element at an offset of its own. */
#include "kernels/nn/convolution.h"
#include "kernels/nn/families.h"
#include "kernels/nn/product.h"
#include "kernels/nn/sample.h"

enum { X, W, OFFSETS, BIAS, MASK };
enum { TILE = 128 };

/* The offsets and the mask have `each` channels for each tap in each group of offsets. */
static gboolean
check_field (PlCall *call, guint index, PlDim each, gint64 groups)
{
  const PlType *w = pl_call_type (call, W);
  PlType field = call->outputs[0].type;
  PlDim *sizes[PL_MAX_RANK];

  field.dims[1] = w->rank < 0 ? PL_DIM_UNKNOWN : pl_dim_mul (pl_type_span (w, 2, w->rank), each * groups);
  for (int i = 0; i < field.rank; i++)
    sizes[i] = &field.dims[i];
  return field.rank < 0 || pl_call_shaped_like (call, index, sizes, field.rank);
}

static gboolean
infer_deformable (PlCall *call)
{
  gint64 groups = pl_call_count (call, "offset_group", 1, 1);
  PlSlidingWindow window;

  pl_call_divide (call, pl_call_size (call, X, 1), groups, "channels");
  if (MAX (pl_call_rank (call, X), pl_call_rank (call, W)) - 2 > PL_SAMPLE_AXES)
    pl_call_lack (call, "more than %d spatial axes are not supported", PL_SAMPLE_AXES);
  return pl_call_same_elems (call, X, MASK + 1, PL_FLOATS) && pl_conv_infer (call, W, BIAS, &window)
         && check_field (call, OFFSETS, window.rank, groups) && check_field (call, MASK, 1, groups);
}

static PlDim
deformable_cost (PlCall *call)
{
  return pl_conv_cost (call, W);
}

typedef struct {
  const PlWork *work;
  PlSlidingWindow window;
  gsize channels, filters, groups, offset_groups, tiles;
} Deformable;

/* Fills one column, whose rows are `stride` apart. */
static void
unfold_place (const Deformable *conv, gsize image, gsize place, double *column, gsize stride)
{
  const PlSlidingWindow *window = &conv->window;
  const double *x = conv->work->in[X], *offsets = conv->work->in[OFFSETS], *mask = conv->work->in[MASK];
  gsize members = conv->channels / conv->offset_groups;
  double point[PL_SAMPLE_AXES];
  PlSample sample;

  for (gsize i = 0; members > 0 && i < conv->offset_groups * window->taps; i++) {
    gsize field = image * conv->offset_groups * window->taps + i, tap = i % window->taps, taps_left = tap,
          places_left = place;

    for (int a = window->rank - 1; a >= 0; a--) {
      const PlWindowAxis *axis = &window->axes[a];
      gint64 at = (gint64) (places_left % axis->places * axis->stride + taps_left % axis->kernel * axis->dilation)
                  - axis->before;
      point[a] = at + offsets[(field * window->rank + a) * window->places + place];
      places_left /= axis->places;
      taps_left /= axis->kernel;
    }
    pl_sample_init (&sample, window->rank, pl_call_type (conv->work->call, X)->dims + 2, point, PL_LINEAR,
                    PL_EDGE_ZEROS);
    for (gsize c = i / window->taps * members, last = c + members; c < last; c++)
      column[(c * window->taps + tap) * stride] =
          pl_sample_read (&sample, x + (image * conv->channels + c) * window->image)
          * (mask != NULL ? mask[field * window->places + place] : 1);
  }
}

static void
deformable_range (gsize begin, gsize end, void *scratch, gpointer data)
{
  const Deformable *conv = data;
  const PlWork *work = conv->work;
  gsize all = conv->window.places, filters = conv->filters / conv->groups,
        depth = conv->channels / conv->groups * conv->window.taps;
  double *columns = scratch;

  for (gsize item = begin; item < end; item++) {
    gsize image = item / conv->tiles, first = item % conv->tiles * TILE, places = MIN (TILE, all - first);
    double *y = pl_work_at (work, work->out[0], image * conv->filters * all + first);

    for (gsize i = 0; i < places; i++)
      unfold_place (conv, image, first + i, columns + i, places);
    pl_conv_start (work, (PlRuns){ y, all }, conv->filters, places, work->in[BIAS], 0);
    for (gsize g = 0; g < conv->groups; g++)
      pl_work_multiply (work, &(PlProduct){ filters,
                                            places,
                                            depth,
                                            { pl_work_at (work, work->in[W], g * filters * depth), depth },
                                            { columns + g * depth * places, places },
                                            y + g * filters * all,
                                            all,
                                            1,
                                            1 });
  }
}

static gboolean
deformable (PlWork *work)
{
  PlCall *call = work->call;
  Deformable conv = { work, .channels = pl_call_size (call, X, 1), .filters = pl_call_size (call, W, 0),
                      .groups = pl_call_int (call, "group", 1),
                      .offset_groups = pl_call_int (call, "offset_group", 1) };

  if (!pl_conv_infer (call, W, BIAS, &conv.window) || !pl_window_measure (call, &conv.window))
    return FALSE;
  conv.tiles = (conv.window.places + TILE - 1) / TILE;

  gsize column = conv.channels * conv.window.taps, tile = column * MIN (TILE, conv.window.places);
  return pl_work_expect_products (work, conv.filters, (double) call->results[0]->count * column / conv.groups)
         && pl_work_parallel (work, pl_call_size (call, X, 0) * conv.tiles, pl_parallel_grain (8 * tile),
                              tile * sizeof (double), deformable_range, &conv);
}

static const PlOp ops[] = {
  { "DeformConv", NULL, PL_FAMILY_CONVOLUTION, 0, .roles = "W:weight B:weight", .infer = infer_deformable,
    .cost = deformable_cost, PL_IN_DOUBLES (deformable) },
};

void
pl_nn_register_deformable (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
