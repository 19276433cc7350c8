/* ConvTranspose and Col2Im, which add columns back into the image that they could have been unfolded from. */
#include "kernels/nn/convolution.h"
#include "kernels/nn/families.h"
#include "kernels/nn/product.h"

enum { TILE = 256, TILE_ROWS = 512 };

static gboolean
apply_output_shape (PlCall *call, PlSlidingWindow *window)
{
  const PlAttr *attr = pl_call_attr (call, "output_shape", PL_ATTR_INTS);
  if (attr == NULL || attr->count == 0)
    return TRUE;
  /* Some exporters give the batch and the channels too. */
  if (attr->count != (guint) window->rank && attr->count != (guint) window->rank + 2)
    return pl_call_invalid (call, "the attribute output_shape needs %d numbers", window->rank);

  for (int i = 0; i < window->rank; i++) {
    gint64 size = attr->ints[attr->count - window->rank + i];
    if (size < 1 || size > G_MAXINT32)
      return pl_call_invalid (call, "the attribute output_shape cannot hold %" G_GINT64_FORMAT, size);
    pl_window_crop (window, i, size);
  }
  return TRUE;
}

static gboolean
read_transposed (PlCall *call, PlSlidingWindow *window)
{
  PlSizeList extra;

  if (!pl_window_read (call, window, pl_call_type (call, 0), pl_call_type (call, 1)) || window->rank == 0
      || !pl_window_list (call, window, "output_padding", 1, 0, &extra))
    return call->error == NULL;
  pl_window_spread (window, pl_call_type (call, 0), &extra);
  if (!apply_output_shape (call, window))
    return FALSE;
  for (int i = 0; i < window->rank; i++) {
    if (pl_size_is_below (window->axes[i].image, 1))
      return pl_call_invalid (call, "the padding leaves nothing of axis %d", 2 + i);
    if (pl_size_is_below (window->axes[i].after, 0) && pl_call_attr (call, "output_shape", PL_ATTR_INTS) == NULL
        && !pl_call_dispute (call, "the size that auto_pad gives when the stride is longer than the window"))
      return FALSE;
    if (pl_call_attr (call, "output_shape", PL_ATTR_INTS) == NULL)
      continue;
    /* ONNX's shape inference gives up halfway at such a size, and leaves a lower rank. */
    if (pl_dim_at_most (pl_dim_add (window->axes[i].image, 1), window->axes[i].places)
        && !pl_call_dispute (call, "an output_shape smaller than the input"))
      return FALSE;
    if (call->inference == NULL && window->axes[i].after < 0
        && !pl_call_dispute (call, "an output_shape larger than the windows cover"))
      return FALSE;
  }
  return TRUE;
}

static gboolean
infer_conv_transpose (PlCall *call)
{
  PlSlidingWindow window;
  gint64 groups = pl_call_count (call, "group", 1, 1);
  PlDim channels = pl_call_size (call, 0, 1), filters = pl_dim_mul (pl_call_size (call, 1, 1), groups);

  pl_call_divide (call, channels, groups, "channels");
  return pl_call_same_elems (call, 0, 3, PL_FLOATS) && read_transposed (call, &window)
         && pl_call_share_size (call, pl_call_size (call, 1, 0), &channels,
                                "the channels of the image and of the weights")
         && pl_call_shaped (call, 2, PL_SIZE (filters))
         && pl_call_give (
             call, 0, pl_window_image_type (&window, call->outputs[0].type.elem, pl_call_size (call, 0, 0), filters));
}

static PlDim
conv_transpose_cost (PlCall *call)
{
  const PlType *w = pl_call_type (call, 1);
  return w->rank < 0 ? PL_DIM_UNKNOWN
                     : pl_dim_mul (pl_type_count (pl_call_type (call, 0)), pl_type_span (w, 1, w->rank));
}

/* Adds rows [channels * taps] of `count` places from `first` on, at most TILE, into `channels` images. */
static void
fold (const PlWork *work, const PlSlidingWindow *window, PlRuns rows, void *images, gsize channels, gsize first,
      gsize count)
{
  PlStretch room[2 * TILE + 3];

  for (gsize t = 0; t < window->taps; t++) {
    PlTap tap = pl_window_tap (window, t, first, count, room);
    work->rows->scatter ((PlRuns){ pl_work_at (work, rows.first, t * rows.stride), window->taps * rows.stride },
                         (PlRuns){ images, window->image }, channels, &tap);
  }
}

/* An item of work is a block of the filters of one group of one image. Windows overlap, so the places are not shared.
 */
typedef struct {
  const PlWork *work;
  PlSlidingWindow window;
  gsize groups, channels, filters; /* the last two in a group */
  gsize block, blocks;
} Transposed;

static void
transposed_range (gsize begin, gsize end, void *columns, gpointer data)
{
  const Transposed *conv = data;
  const PlWork *work = conv->work;
  const PlSlidingWindow *window = &conv->window;

  for (gsize item = begin; item < end; item++) {
    gsize start = item % conv->blocks * conv->block, filters = MIN (conv->block, conv->filters - start);
    gsize group = item / conv->blocks, filter = group % conv->groups * conv->filters + start,
          width = conv->filters * window->taps;
    PlMatrix w = { pl_work_at (work, work->in[1], group % conv->groups * conv->channels * width + start * window->taps),
                   width, TRUE };
    void *y = pl_work_at (work, work->out[0], (group * conv->filters + start) * window->image);

    pl_conv_start (work, (PlRuns){ y, window->image }, filters, window->image, work->in[2], filter);
    for (gsize place = 0; conv->channels > 0 && place < window->places; place += TILE) {
      gsize places = MIN (TILE, window->places - place);
      PlMatrix x = { pl_work_at (work, work->in[0], group * conv->channels * window->places + place), window->places };

      pl_work_multiply (
          work, &(PlProduct){ filters * window->taps, places, conv->channels, w, x, columns, places, .alpha = 1 });
      fold (work, window, (PlRuns){ columns, places }, y, filters, place, places);
    }
  }
}

static gboolean
conv_transpose (PlWork *work)
{
  PlCall *call = work->call;
  Transposed conv = { work, .groups = pl_call_int (call, "group", 1), .filters = pl_call_size (call, 1, 1) };

  if (!read_transposed (call, &conv.window) || !pl_window_measure (call, &conv.window))
    return FALSE;
  conv.channels = pl_call_size (call, 0, 1) / conv.groups;
  conv.block =
      CLAMP (TILE_ROWS / conv.window.taps, 1, (conv.filters + pl_parallel_width () - 1) / pl_parallel_width ());
  conv.blocks = (conv.filters + conv.block - 1) / conv.block;

  gsize rows = conv.channels > 0 ? conv.block * conv.window.taps : 0,
        items = pl_call_size (call, 0, 0) * conv.groups * conv.blocks;
  return pl_work_expect_products (work, rows, (double) items * rows * conv.channels * conv.window.places)
         && pl_work_parallel (work, items, pl_parallel_grain (rows * conv.window.places),
                              rows * MIN (TILE, conv.window.places) * work->size, transposed_range, &conv);
}

/* The sizes in an input, as those after the first two of a type. */
static gboolean
read_sizes (PlCall *call, guint index, PlType *type)
{
  PlSizeList sizes;

  if (!pl_call_list (call, NULL, index, &sizes)
      || !pl_call_set_rank (call, type, sizes.count < 0 ? -1 : sizes.count + 2))
    return FALSE;
  for (int i = 0; i < sizes.count; i++) {
    if (pl_size_is_below (sizes.items[i], 0))
      return pl_call_invalid (call, "input %u holds a negative size", index);
    type->dims[2 + i] = sizes.items[i];
  }
  return TRUE;
}

static gboolean
read_col2im (PlCall *call, PlSlidingWindow *window)
{
  PlType image, block;
  return read_sizes (call, 1, &image) && read_sizes (call, 2, &block) && pl_window_read (call, window, &image, &block)
         && pl_window_slide (call, window, &image);
}

static gboolean
infer_col2im (PlCall *call)
{
  PlElem elem = pl_call_type (call, 0)->elem;
  PlSlidingWindow window;

  if (pl_elem_is_integer (elem))
    pl_call_lack (call, "the element type %s is not supported", pl_elem_name (elem));
  if (!pl_call_check_kind (call, 0, PL_NUMBERS) || !read_col2im (call, &window)
      || (call->inference == NULL && !pl_window_measure (call, &window)))
    return FALSE;

  PlDim taps = window.rank > 0 ? 1 : PL_DIM_UNKNOWN, places = taps, batch = PL_DIM_UNKNOWN, rows = PL_DIM_UNKNOWN;
  for (int i = 0; i < window.rank; i++) {
    taps = pl_dim_mul (taps, window.axes[i].kernel);
    places = pl_dim_mul (places, window.axes[i].places);
  }
  return pl_call_shaped (call, 0, &batch, &rows, &places)
         && pl_call_give (call, 0,
                          pl_window_image_type (&window, elem, batch, pl_call_divide (call, rows, taps, "rows")));
}

static gboolean
col2im (PlWork *work)
{
  PlSlidingWindow window;
  const PlTensor *y = work->call->results[0];

  if (!read_col2im (work->call, &window) || !pl_window_measure (work->call, &window))
    return FALSE;
  work->rows->fill (work->out[0], y->count, 0);
  for (gsize place = 0; place < window.places; place += TILE)
    fold (work, &window, (PlRuns){ pl_work_at (work, work->in[0], place), window.places }, work->out[0],
          y->count / window.image, place, MIN (TILE, window.places - place));
  return TRUE;
}

static const PlOp ops[] = {
  { "ConvTranspose", NULL, PL_FAMILY_CONVOLUTION, 0, .roles = "W:weight B:weight", .infer = infer_conv_transpose,
    .cost = conv_transpose_cost, PL_IN_OWN_TYPE (conv_transpose) },
  { "Col2Im", NULL, PL_FAMILY_CONVOLUTION, 0, .roles = "image_shape:size block_shape:size", .infer = infer_col2im,
    PL_IN_OWN_TYPE (col2im) },
};

void
pl_nn_register_transposed (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
