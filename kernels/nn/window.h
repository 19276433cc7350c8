/* The geometry of a window that slides over an image of any rank, for convolutions and pools. */
#pragma once

#include "kernels/nn/work.h"

/* At place p, the window's element k reads the image at p * stride + k * dilation - before. */
typedef struct {
  PlDim image, places, kernel;
  PlDim before, after;
  gint64 stride, dilation;
} PlWindowAxis;

typedef enum { PL_PAD_GIVEN, PL_PAD_NONE, PL_PAD_SAME_UPPER, PL_PAD_SAME_LOWER } PlPadding;

typedef struct {
  int rank; /* 0 while it is not known */
  PlPadding padding;
  gboolean rounds_up;
  PlWindowAxis axes[PL_MAX_RANK];

  /* Set by pl_window_measure (): the products over all axes. */
  gsize image, places, taps;
} PlSlidingWindow;

/* Reads the attributes. `image` and `weights` have two axes before the spatial ones; `weights` is NULL for a pool. */
gboolean pl_window_read (PlCall *call, PlSlidingWindow *window, const PlType *image, const PlType *weights);
/* Works out the places and the padding on an image of this type. */
gboolean pl_window_slide (PlCall *call, PlSlidingWindow *window, const PlType *image);
/* The reverse: the image that has the places of this type, and is then longer by `extra`, which may be empty. */
void pl_window_spread (PlSlidingWindow *window, const PlType *places, const PlSizeList *extra);
/* Gives the image this size on one axis, by changing the padding. */
void pl_window_crop (PlSlidingWindow *window, int axis, PlDim size);

/* Reads `per_axis` integers of at least `least` for each axis, or none, from an attribute. */
gboolean pl_window_list (PlCall *call, const PlSlidingWindow *window, const char *name, int per_axis, gint64 least,
                         PlSizeList *list);

/* [batch, channels, places...] and [batch, channels, image...] */
PlType pl_window_places_type (const PlSlidingWindow *window, PlElem elem, PlDim batch, PlDim channels);
PlType pl_window_image_type (const PlSlidingWindow *window, PlElem elem, PlDim batch, PlDim channels);

/* For kernels. Fails unless the image, the places and the taps can each be counted in 31 bits. */
gboolean pl_window_measure (PlCall *call, PlSlidingWindow *window);
/* What element `tap` of the window reads at `count` places from `first` on. It is kept in `room`. */
PlTap pl_window_tap (const PlSlidingWindow *window, gsize tap, gsize first, gsize count, PlStretch *room);
/* The length that `room` needs, which is at most 2 * count + 3. */
gsize pl_window_tap_room (const PlSlidingWindow *window, gsize count);
