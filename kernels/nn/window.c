#include "kernels/nn/window.h"

/* Until then, ONNX's shape inference counts a last window of ceil_mode that starts past the image. */
enum { OPSET_WITHOUT_IDLE_WINDOWS = 22 };

gboolean
pl_window_list (PlCall *call, const PlSlidingWindow *window, const char *name, int per_axis, gint64 least,
                PlSizeList *list)
{
  if (!pl_call_list (call, name, G_MAXUINT, list))
    return FALSE;
  if (list->count != 0 && list->count != per_axis * window->rank)
    return pl_call_invalid (call, "the attribute %s needs %d numbers", name, per_axis * window->rank);
  for (int i = 0; i < list->count; i++)
    if (list->items[i] < least || list->items[i] > G_MAXINT32)
      return pl_call_invalid (call, "the attribute %s cannot hold %" G_GINT64_FORMAT, name, list->items[i]);
  return TRUE;
}

/* How much of the image one window spans. */
static PlDim
extent (const PlWindowAxis *axis)
{
  return pl_dim_add (pl_dim_mul (pl_dim_sub (axis->kernel, 1), axis->dilation), 1);
}

static gboolean
find_rank (PlCall *call, PlSlidingWindow *window, const PlType *image, const PlType *weights)
{
  const PlAttr *kernel = pl_call_attr (call, "kernel_shape", PL_ATTR_INTS);
  int rank = image->rank >= 0 || weights == NULL ? image->rank : weights->rank;

  if (weights == NULL && (kernel == NULL || kernel->count == 0))
    return pl_call_invalid (call, "the attribute kernel_shape is missing");
  if (weights != NULL && weights->rank >= 0 && weights->rank != rank)
    return pl_call_invalid (call, "the weights have rank %d, and the image %d", weights->rank, rank);
  if (rank >= 0 && rank < 3)
    return pl_call_invalid (call, "the image has rank %d, and needs at least 3", rank);
  window->rank = rank >= 0 ? rank - 2 : kernel != NULL && kernel->count <= PL_MAX_RANK - 2 ? (int) kernel->count : 0;
  return TRUE;
}

gboolean
pl_window_read (PlCall *call, PlSlidingWindow *window, const PlType *image, const PlType *weights)
{
  PlSizeList kernel, strides, dilations, pads;
  int padding = pl_call_string (call, "auto_pad", "")[0] == '\0'
                    ? PL_PAD_GIVEN
                    : pl_call_choice (call, "auto_pad", "NOTSET VALID SAME_UPPER SAME_LOWER");

  *window = (PlSlidingWindow){ .padding = padding, .rounds_up = pl_call_int (call, "ceil_mode", 0) != 0 };
  if (padding < 0 || !find_rank (call, window, image, weights) || window->rank == 0)
    return call->error == NULL;
  if (!pl_window_list (call, window, "kernel_shape", 1, 1, &kernel)
      || !pl_window_list (call, window, "strides", 1, 1, &strides)
      || !pl_window_list (call, window, "dilations", 1, 1, &dilations)
      || !pl_window_list (call, window, "pads", 2, 0, &pads))
    return FALSE;

  for (int i = 0; i < window->rank; i++) {
    PlWindowAxis *axis = &window->axes[i];
    gboolean padded = pads.count > 0 && padding == PL_PAD_GIVEN;

    *axis = (PlWindowAxis){
      .kernel = weights != NULL && weights->rank >= 0 ? weights->dims[2 + i] : PL_DIM_UNKNOWN,
      .before = padded ? pads.items[i] : 0,
      .after = padded ? pads.items[window->rank + i] : 0,
      .stride = strides.count > 0 ? strides.items[i] : 1,
      .dilation = dilations.count > 0 ? dilations.items[i] : 1,
    };
    if (kernel.count > 0 && !pl_call_share_size (call, kernel.items[i], &axis->kernel, "the weights and kernel_shape"))
      return FALSE;
    if (pl_size_is_below (axis->kernel, 1))
      return pl_call_invalid (call, "the window is empty");
    if (pl_dim_is_number (axis->kernel) && axis->kernel > G_MAXINT32 / axis->dilation)
      return pl_call_fail (call, PL_ERROR_UNSUPPORTED, "a window that spans more than %d elements is not supported",
                           G_MAXINT32);
  }
  return TRUE;
}

/* The length of padded image that the windows cover. */
static PlDim
covered (const PlWindowAxis *axis)
{
  return pl_dim_add (pl_dim_mul (pl_dim_sub (axis->places, 1), axis->stride), extent (axis));
}

static void
split_padding (const PlSlidingWindow *window, PlWindowAxis *axis, PlDim total)
{
  total = pl_dim_max (total, 0);
  axis->before = window->padding == PL_PAD_SAME_UPPER ? pl_dim_div (total, 2) : pl_dim_div_up (total, 2);
  axis->after = pl_dim_sub (total, axis->before);
}

/* Why the number of a pool's places is in dispute at some size of the image, or NULL. No runtime pools an empty image.
 */
static const char *
disputed_places (const PlCall *call, const PlSlidingWindow *window, const PlWindowAxis *axis)
{
  if (window->padding >= PL_PAD_SAME_UPPER)
    return axis->dilation > 1 && axis->kernel > 1             ? "auto_pad with dilations"
           : window->rounds_up && axis->stride > axis->kernel ? "auto_pad with ceil_mode and gaps between windows"
                                                              : NULL;

  PlDim least = pl_dim_sub (extent (axis), axis->before + axis->after);
  gboolean may_not_fit = !pl_dim_at_most (least, 1) && !pl_dim_at_most (least, axis->image);
  if (may_not_fit && axis->stride > 1 && (!window->rounds_up || pl_dim_is_number (axis->image)))
    return "a window that is wider than the image";

  PlDim all = pl_dim_add (pl_dim_div_up (pl_dim_sub (axis->image, least), axis->stride), 1);
  return window->rounds_up && call->opset < OPSET_WITHOUT_IDLE_WINDOWS && axis->places != all
             ? "a last window that starts past the image"
             : NULL;
}

static gboolean
dispute_places (PlCall *call, PlSlidingWindow *window)
{
  for (int i = 0; call->op->family == PL_FAMILY_POOLING && i < window->rank; i++) {
    const char *what = disputed_places (call, window, &window->axes[i]);
    if (what != NULL && !pl_call_dispute_size (call, &window->axes[i].places, what))
      return FALSE;
  }
  return TRUE;
}

gboolean
pl_window_slide (PlCall *call, PlSlidingWindow *window, const PlType *image)
{
  for (int i = 0; i < window->rank; i++) {
    PlWindowAxis *axis = &window->axes[i];

    axis->image = image->rank >= 0 ? image->dims[2 + i] : PL_DIM_UNKNOWN;
    if (window->padding >= PL_PAD_SAME_UPPER) {
      axis->places = pl_dim_div_up (axis->image, axis->stride);
      PlDim total = pl_dim_sub (covered (axis), axis->image);
      /* The sizes are not in dispute, so this waits for the kernel, which has its result by now. */
      if (call->results[0] != NULL && pl_size_is_below (total, -1)
          && !pl_call_dispute (call, "where windows start that auto_pad leaves far apart"))
        return FALSE;
      split_padding (window, axis, total);
      continue;
    }

    /* Rounding up admits a window that hangs over the end, but none that starts past the image. */
    PlDim start = pl_dim_add (axis->image, axis->before),
          spare = pl_dim_sub (axis->after + axis->stride, extent (axis));
    axis->places = window->rounds_up ? pl_dim_div_up (pl_dim_add (start, pl_dim_min (spare, 0)), axis->stride)
                                     : pl_dim_div (pl_dim_add (start, spare), axis->stride);
    if (pl_size_is_below (axis->places, call->op->family == PL_FAMILY_POOLING ? 0 : 1))
      return pl_call_invalid (call, "the window does not fit into the %" G_GINT64_FORMAT " elements of axis %d",
                              axis->image, 2 + i);
  }
  return dispute_places (call, window);
}

void
pl_window_spread (PlSlidingWindow *window, const PlType *places, const PlSizeList *extra)
{
  for (int i = 0; i < window->rank; i++) {
    PlWindowAxis *axis = &window->axes[i];

    axis->places = places->rank >= 0 ? places->dims[2 + i] : PL_DIM_UNKNOWN;
    axis->image = pl_dim_add (covered (axis), (extra->count > 0 ? extra->items[i] : 0) - axis->before - axis->after);
    if (window->padding >= PL_PAD_SAME_UPPER)
      pl_window_crop (window, i, pl_dim_mul (axis->places, axis->stride));
  }
}

void
pl_window_crop (PlSlidingWindow *window, int axis, PlDim size)
{
  PlWindowAxis *cropped = &window->axes[axis];
  PlDim whole = pl_dim_add (cropped->image, pl_dim_add (cropped->before, cropped->after));

  split_padding (window, cropped, pl_dim_sub (whole, size));
  cropped->after = pl_dim_sub (pl_dim_sub (whole, size), cropped->before);
  cropped->image = size;
}

PlType
pl_window_places_type (const PlSlidingWindow *window, PlElem elem, PlDim batch, PlDim channels)
{
  PlType type = { elem, window->rank > 0 ? window->rank + 2 : PL_RANK_UNKNOWN, { batch, channels } };
  for (int i = 0; i < window->rank; i++)
    type.dims[2 + i] = window->axes[i].places;
  return type;
}

PlType
pl_window_image_type (const PlSlidingWindow *window, PlElem elem, PlDim batch, PlDim channels)
{
  PlType type = pl_window_places_type (window, elem, batch, channels);
  for (int i = 0; i < window->rank; i++)
    type.dims[2 + i] = window->axes[i].image;
  return type;
}

gboolean
pl_window_measure (PlCall *call, PlSlidingWindow *window)
{
  window->image = window->places = window->taps = 1;
  for (int i = 0; i < window->rank; i++) {
    const PlWindowAxis *axis = &window->axes[i];

    window->image *= axis->image;
    window->places *= axis->places;
    window->taps *= axis->kernel;
    if ((window->image | window->places | window->taps | (gsize) (axis->image | axis->places)) > G_MAXINT32)
      return pl_call_fail (call, PL_ERROR_UNSUPPORTED, "an image or window of more than %d elements is not supported",
                           G_MAXINT32);
  }
  return TRUE;
}

/* Where a line of places, which runs along the last axis, reads the image; negative if it lies in the padding. */
static gint64
locate_line (const PlSlidingWindow *window, gsize line, gsize tap)
{
  gint64 start = 0, step = window->axes[window->rank - 1].image;

  for (int i = window->rank - 2; i >= 0; i--) {
    const PlWindowAxis *axis = &window->axes[i];
    gint64 at =
        (gint64) (line % axis->places) * axis->stride + (gint64) (tap % axis->kernel) * axis->dilation - axis->before;

    if (at < 0 || at >= axis->image)
      return -1;
    start += at * step;
    step *= axis->image;
    line /= axis->places;
    tap /= axis->kernel;
  }
  return start;
}

/* Whether the places and what they read advance together, also from one line to the next. */
static gboolean
moves_in_step (const PlSlidingWindow *window)
{
  for (int i = 0; i < window->rank; i++)
    if (window->axes[i].stride != 1 || (i > 0 && window->axes[i].places != window->axes[i].image))
      return FALSE;
  return TRUE;
}

/* The most lines that `count` places in a row can touch. */
static gsize
count_lines (const PlSlidingWindow *window, gsize count)
{
  return count / MAX (window->axes[window->rank - 1].places, 1) + 2;
}

gsize
pl_window_tap_room (const PlSlidingWindow *window, gsize count)
{
  return count_lines (window, count) + count * sizeof (gint32) / sizeof (PlStretch) + 1;
}

PlTap
pl_window_tap (const PlSlidingWindow *window, gsize tap, gsize first, gsize count, PlStretch *room)
{
  const PlWindowAxis *last = &window->axes[window->rank - 1];
  gint64 offset = (gint64) (tap % last->kernel) * last->dilation - last->before, length = last->places;
  /* The places of a line that read the image. */
  gint64 low = offset < 0 ? (last->stride - 1 - offset) / last->stride : 0;
  gint64 high = MIN ((last->image - offset + last->stride - 1) / last->stride, length);
  gsize n = 0;

  for (gint64 line = first / length, start = line * length - (gint64) first; start < (gint64) count;
       line++, start += length) {
    gint64 source = locate_line (window, line, tap / last->kernel), begin = MAX (low, -start),
           end = MIN (high, (gint64) count - start);
    if (source >= 0 && begin < end)
      room[n++] = (PlStretch){ start + begin, end - begin, source + begin * last->stride + offset };
  }
  if (n < 2 || !moves_in_step (window))
    return (PlTap){ count, last->stride, n, room };

  gint32 *mask = memset (room + count_lines (window, count), 0, count * sizeof (gint32));
  for (gsize s = 0; s < n; s++)
    memset (mask + room[s].place, 1, room[s].count * sizeof (gint32));
  room->count = room[n - 1].place + room[n - 1].count - room->place;
  return (PlTap){ count, 1, 1, room, mask };
}
