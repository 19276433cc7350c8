/* Conv. The windows at a tile of places are unfolded into the columns of a matrix, which the weights then multiply. */
#include "kernels/nn/convolution.h"

#include "kernels/nn/families.h"
#include "kernels/nn/product.h"

enum {
  /* A tile's columns should stay in the cache, but the weights are packed anew for each tile. */
  TILE_ELEMENTS = 1 << 17,
  NARROWEST_TILE = 256,
  /* What a depthwise convolution sums over all taps should stay in the first-level cache. */
  DEPTHWISE_TILE = 2048,
};

gboolean
pl_conv_infer (PlCall *call, guint weights, guint bias, PlSlidingWindow *window)
{
  const PlType *x = pl_call_type (call, 0);
  gint64 groups = pl_call_count (call, "group", 1, 1);
  PlDim filters = pl_call_size (call, weights, 0),
        channels = pl_call_divide (call, pl_call_size (call, 0, 1), groups, "channels");

  pl_call_divide (call, filters, groups, "filters");
  return pl_window_read (call, window, x, pl_call_type (call, weights)) && pl_window_slide (call, window, x)
         && pl_call_share_size (call, pl_call_size (call, weights, 1), &channels,
                                "a group's channels in the image and in the weights")
         && pl_call_shaped (call, bias, &filters)
         && pl_call_give (
             call, 0, pl_window_places_type (window, call->outputs[0].type.elem, pl_call_size (call, 0, 0), filters));
}

static gboolean
infer_conv (PlCall *call)
{
  PlSlidingWindow window;
  return pl_call_same_elems (call, 0, 3, PL_FLOATS) && pl_conv_infer (call, 1, 2, &window);
}

PlDim
pl_conv_cost (PlCall *call, guint weights)
{
  const PlType *w = pl_call_type (call, weights);
  return w->rank < 0 ? PL_DIM_UNKNOWN
                     : pl_dim_mul (pl_type_count (&call->outputs[0].type), pl_type_span (w, 1, w->rank));
}

static PlDim
conv_cost (PlCall *call)
{
  return pl_conv_cost (call, 1);
}

void
pl_conv_start (const PlWork *work, PlRuns channels, gsize count, gsize length, const void *biases, gsize first)
{
  for (gsize i = 0; i < count; i++)
    work->rows->fill (pl_work_at (work, channels.first, i * channels.stride), length,
                      biases != NULL ? pl_work_get (work, biases, first + i) : 0);
}

/* An item of work is a tile of places, in one group of one image, for a block of that group's filters. Those of a
 * depthwise convolution count as one group. */
typedef struct {
  const PlWork *work;
  PlSlidingWindow window;
  const void *x, *w, *bias;
  gsize images, groups, channels, filters; /* the last two in a group */
  gboolean depthwise, pointwise;
  gsize tile, block, blocks;
} Conv;

static void
convolve_range (gsize begin, gsize end, void *scratch, gpointer data)
{
  const Conv *conv = data;
  const PlWork *work = conv->work;
  const PlSlidingWindow *window = &conv->window;
  gsize taps = window->taps, depth = conv->channels * taps, tabled = G_MAXSIZE;
  PlTap *table = scratch;
  void *columns = table + (taps + 7) / 8 * 8;
  PlStretch *room = pl_work_at (work, columns, conv->depthwise || conv->pointwise ? 0 : depth * conv->tile);

  for (gsize item = begin; item < end; item++) {
    gsize start = item % conv->blocks * conv->block, filters = MIN (conv->block, conv->filters - start);
    gsize group = item / conv->blocks % (conv->images * conv->groups),
          filter = group % conv->groups * conv->filters + start;
    gsize place = item / conv->blocks / (conv->images * conv->groups) * conv->tile,
          places = MIN (conv->tile, window->places - place);
    PlRuns x = { pl_work_at (work, conv->x, (group * conv->channels + (conv->depthwise ? start : 0)) * window->image),
                 window->image };
    PlRuns y = { pl_work_at (work, work->out[0], (group * conv->filters + start) * window->places + place),
                 window->places };

    for (gsize t = 0; !conv->pointwise && tabled != place && t < taps; t++)
      table[t] = pl_window_tap (window, t, place, places, room + t * pl_window_tap_room (window, places));
    tabled = place;
    if (conv->bias != NULL || conv->depthwise)
      pl_conv_start (work, y, filters, places, conv->bias, filter);
    if (conv->depthwise) {
      for (gsize t = 0; t < taps; t++)
        work->rows->accumulate (y, x, (PlRuns){ pl_work_at (work, conv->w, filter * taps + t), taps }, filters,
                                &table[t]);
      continue;
    }

    PlMatrix unfolded = { columns, places };
    if (conv->pointwise)
      unfolded = (PlMatrix){ pl_work_at (work, x.first, place), x.stride };
    for (gsize t = 0; !conv->pointwise && t < taps; t++)
      work->rows->gather ((PlRuns){ pl_work_at (work, columns, t * places), taps * places }, x, conv->channels,
                          &table[t]);
    pl_work_multiply (work, &(PlProduct){ filters,
                                          places,
                                          depth,
                                          { pl_work_at (work, conv->w, filter * depth), depth },
                                          unfolded,
                                          y.first,
                                          y.stride,
                                          1,
                                          conv->bias != NULL });
  }
}

static gboolean
is_pointwise (const PlSlidingWindow *window)
{
  for (int i = 0; i < window->rank; i++)
    if (window->axes[i].stride != 1 || window->axes[i].before != 0 || window->axes[i].after != 0)
      return FALSE;
  return window->taps == 1;
}

static gsize
count_pieces (gsize length, gsize piece)
{
  return (length + piece - 1) / piece;
}

/* Cutting the places repeats the work on the weights, and cutting the filters that on the columns. */
static void
cut_products (Conv *conv)
{
  gsize places = conv->window.places, depth = conv->channels * conv->window.taps, count = conv->images * conv->groups;
  gsize tiles = count_pieces (places, MAX (TILE_ELEMENTS / depth, NARROWEST_TILE));
  gsize tile = count_pieces (count_pieces (places, tiles), 16) * 16;
  double each = (double) conv->filters * depth * MIN (tile, places);

  conv->tile = MIN (tile, places);
  conv->block = conv->filters;
  if (conv->tile > conv->filters)
    conv->tile = pl_product_piece (conv->tile, count * count_pieces (places, tile), each);
  else
    conv->block = pl_product_piece (conv->filters, count * count_pieces (places, tile), each);
}

gboolean
pl_conv_compute (PlWork *work, guint weights, const void *x, const void *w, const void *bias)
{
  PlCall *call = work->call;
  Conv conv = { work,
                .x = x,
                .w = w,
                .bias = bias,
                .images = pl_call_size (call, 0, 0),
                .groups = pl_call_int (call, "group", 1),
                .channels = pl_call_size (call, weights, 1) };

  if (!pl_conv_infer (call, weights, G_MAXUINT, &conv.window) || !pl_window_measure (call, &conv.window))
    return FALSE;
  conv.filters = pl_call_size (call, weights, 0) / conv.groups;
  gsize places = conv.window.places, taps = conv.window.taps, depth = conv.channels * taps,
        all = conv.groups * conv.filters;
  if (depth == 0) {
    for (gsize i = 0; i < conv.images; i++)
      pl_conv_start (work, (PlRuns){ pl_work_at (work, work->out[0], i * all * places), places }, all, places, bias, 0);
    return TRUE;
  }

  conv.depthwise = conv.channels == 1 && conv.filters == 1;
  conv.pointwise = !conv.depthwise && is_pointwise (&conv.window);
  if (conv.depthwise) {
    conv.channels = conv.filters = all;
    conv.groups = 1;
    conv.tile = MIN (places, CLAMP (TILE_ELEMENTS / taps, NARROWEST_TILE, DEPTHWISE_TILE));
    conv.block = DEPTHWISE_TILE / conv.tile;
  } else {
    cut_products (&conv);
    if (!pl_work_expect_products (work, conv.filters, (double) call->results[0]->count * depth))
      return FALSE;
  }
  conv.blocks = count_pieces (conv.filters, conv.block);

  /* A range shares one table of taps. */
  gsize items = count_pieces (places, conv.tile) * conv.images * conv.groups * conv.blocks;
  gsize grain = MAX (pl_parallel_grain (conv.block * conv.tile * depth / 8), items / pl_parallel_width () / 8);
  gsize bytes = (taps + 7) * sizeof (PlTap) + taps * pl_window_tap_room (&conv.window, conv.tile) * sizeof (PlStretch)
                + (conv.depthwise || conv.pointwise ? 0 : conv.tile * depth * work->size);
  return pl_work_parallel (work, items, grain, bytes, convolve_range, &conv);
}

static gboolean
convolve (PlWork *work)
{
  return pl_conv_compute (work, 1, work->in[0], work->in[1], work->in[2]);
}

static const PlOp ops[] = {
  { "Conv", NULL, PL_FAMILY_CONVOLUTION, 0, .roles = "W:weight B:weight", .infer = infer_conv, .cost = conv_cost,
    PL_IN_OWN_TYPE (convolve) },
};

void
pl_nn_register_convolution (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
