/* Resize and Upsample, one axis at a time. Coordinates are f32, so that ties fall as they do in ONNX Runtime. */
#include "kernels/nn/families.h"
#include "kernels/nn/sample.h"
#include "kernels/nn/work.h"
#include "kernels/tensor/convert.h"

#include <math.h>

typedef enum {
  HALF_PIXEL,
  HALF_PIXEL_SYMMETRIC,
  PYTORCH_HALF_PIXEL,
  ALIGN_CORNERS,
  ASYMMETRIC,
  TF_HALF_PIXEL,
  CROP
} Mapping;
typedef enum { PREFER_FLOOR, PREFER_CEIL, FLOOR, CEIL } Rounding;
typedef enum { STRETCH, NOT_LARGER, NOT_SMALLER } Policy;

typedef struct {
  PlDim from, to;
  float scale, start, end; /* the last two bound the crop */
  float length;            /* `to` before it was rounded down */
} Axis;

typedef struct {
  int mode, mapping, rounding, policy;
  gboolean old, antialias, excludes_outside;
  double cubic;
  int rank;
  PlSizeList chosen;
  Axis axes[PL_MAX_RANK];
} Resize;

/* Opset 11 has no way to omit an input but to leave it empty. */
static gboolean
is_given (const PlCall *call, guint index)
{
  return pl_call_type (call, index) != NULL && pl_type_count (pl_call_type (call, index)) != 0;
}

/* A scale with a short binary fraction is applied exactly, and so also to a symbolic size. */
static PlDim
scale_size (PlDim size, float scale)
{
  for (int divisor = 1; divisor <= 256; divisor *= 2)
    if (scale * divisor == truncf (scale * divisor))
      return pl_dim_div (pl_dim_mul (size, (gint64) (scale * divisor)), divisor);
  return pl_dim_is_number (size) && size * scale < 0x1p62F ? (gint64) (size * scale) : PL_DIM_UNKNOWN;
}

static gboolean
read_scales (PlCall *call, Resize *resize, guint index)
{
  const PlAttr *attr = pl_call_attr (call, "scales", PL_ATTR_FLOATS);
  const PlTensor *tensor = pl_call_tensor (call, index);

  if (attr != NULL && attr->count != (guint) resize->chosen.count)
    return pl_call_invalid (call, "the attribute scales needs %d numbers", resize->chosen.count);
  if (!pl_call_check_kind (call, index, PL_FLOATS) || !pl_call_shaped (call, index, PL_SIZE (resize->chosen.count)))
    return FALSE;
  for (int i = 0; i < resize->chosen.count; i++) {
    Axis *axis = &resize->axes[resize->chosen.items[i]];

    axis->to = PL_DIM_UNKNOWN;
    if (attr == NULL && (tensor == NULL || !pl_elem_is_plain (tensor->type.elem)))
      continue;
    axis->scale = attr != NULL ? attr->floats[i] : (float) pl_tensor_get (tensor, i);
    if (!(axis->scale > 0 && axis->scale < 0x1p31F))
      return pl_call_invalid (call, "scale %d is not a positive number below 2^31", i);
    axis->to = scale_size (axis->from, axis->scale);
    axis->length = axis->from * axis->scale;
  }
  return TRUE;
}

static gboolean
read_sizes (PlCall *call, Resize *resize)
{
  float common = resize->policy == NOT_LARGER ? INFINITY : 0;
  gboolean known = TRUE;
  PlSizeList sizes;

  if (!pl_call_list (call, NULL, 3, &sizes) || !pl_call_shaped (call, 3, PL_SIZE (resize->chosen.count)))
    return FALSE;
  for (int i = 0; i < resize->chosen.count; i++) {
    Axis *axis = &resize->axes[resize->chosen.items[i]];

    axis->to = sizes.count > i ? sizes.items[i] : PL_DIM_UNKNOWN;
    known = known && pl_dim_is_number (axis->from) && pl_dim_is_number (axis->to);
    if (pl_size_is_below (axis->to, 0))
      return pl_call_invalid (call, "size %d is negative", i);
    axis->length = axis->to;
    axis->scale = axis->from != 0 ? axis->length / axis->from : 1;
    common = resize->policy == NOT_LARGER ? MIN (common, axis->scale) : MAX (common, axis->scale);
  }
  for (int i = 0; resize->policy != STRETCH && i < resize->chosen.count; i++) {
    Axis *axis = &resize->axes[resize->chosen.items[i]];

    axis->scale = common;
    axis->length = roundf (common * axis->from);
    axis->to = known && axis->length < 0x1p62F ? (gint64) axis->length : PL_DIM_UNKNOWN;
  }
  return TRUE;
}

static gboolean
read_crop (PlCall *call, Resize *resize)
{
  const PlTensor *roi = pl_call_tensor (call, 1);
  int count = resize->chosen.count;

  if (!is_given (call, 1))
    return pl_call_invalid (call, "tf_crop_and_resize needs the input roi");
  if (!pl_call_check_kind (call, 1, PL_FLOATS) || !pl_call_shaped (call, 1, PL_SIZE (2 * count)))
    return FALSE;
  for (int i = 0; roi != NULL && i < count; i++) {
    resize->axes[resize->chosen.items[i]].start = (float) pl_tensor_get (roi, i);
    resize->axes[resize->chosen.items[i]].end = (float) pl_tensor_get (roi, count + i);
  }
  return TRUE;
}

static gboolean
read_resize (PlCall *call, Resize *resize)
{
  const PlType *x = pl_call_type (call, 0);
  gboolean old = call->opset < 11 || pl_node_is (call->node, "Upsample");
  guint mask;

  *resize = (Resize){
    .mode = pl_call_choice (call, "mode", "nearest linear cubic"),
    .mapping = old ? ASYMMETRIC
                   : pl_call_choice (call, "coordinate_transformation_mode",
                                     "half_pixel half_pixel_symmetric pytorch_half_pixel align_corners asymmetric "
                                     "tf_half_pixel_for_nn tf_crop_and_resize"),
    .rounding = pl_call_choice (call, "nearest_mode", "round_prefer_floor round_prefer_ceil floor ceil"),
    .policy = pl_call_choice (call, "keep_aspect_ratio_policy", "stretch not_larger not_smaller"),
    .old = old,
    .antialias = pl_call_int (call, "antialias", 0) != 0,
    .excludes_outside = pl_call_int (call, "exclude_outside", 0) != 0,
    .cubic = pl_call_float (call, "cubic_coeff_a", -0.75F),
    .rank = x->rank,
  };
  if (!pl_call_list (call, "axes", G_MAXUINT, &resize->chosen) || x->rank < 0
      || !pl_call_axes (call, &resize->chosen, x->rank, &mask))
    return call->error == NULL;
  for (int i = 0; i < x->rank; i++) {
    resize->axes[i] = (Axis){ x->dims[i], x->dims[i], 1, 0, 1, x->dims[i] };
    if (mask == 0)
      resize->chosen.items[i] = i;
  }
  if (mask == 0)
    resize->chosen.count = x->rank;
  if (resize->mapping == CROP && !read_crop (call, resize))
    return FALSE;

  guint scales = old ? 1 : 2;
  gboolean scaled = is_given (call, scales) || pl_call_attr (call, "scales", PL_ATTR_FLOATS) != NULL,
           sized = !old && is_given (call, 3);
  if (scaled == sized)
    return pl_call_invalid (call, "it needs either scales or sizes");
  return sized ? read_sizes (call, resize) : read_scales (call, resize, scales);
}

static gboolean
infer_resize (PlCall *call)
{
  PlType y = *pl_call_type (call, 0);
  Resize resize;

  /* Until their lengths are known, either of scales and sizes may turn out to be the empty one. */
  if (is_given (call, 2) && is_given (call, 3)
      && !(pl_type_is_static (pl_call_type (call, 2)) && pl_type_is_static (pl_call_type (call, 3))))
    return pl_call_set_rank (call, &y, y.rank) && pl_call_give (call, 0, y);
  if (!read_resize (call, &resize))
    return FALSE;
  if (y.elem == PL_BOOL && resize.mode != PL_NEAREST)
    return pl_call_invalid (call, "bool cannot be interpolated");
  for (int i = 0; i < y.rank; i++) {
    y.dims[i] = resize.axes[i].to;
    if (resize.axes[i].from == 0 && pl_dim_is_number (y.dims[i]) && y.dims[i] > 0)
      return pl_call_invalid (call, "axis %d is empty, and cannot grow", i);
  }
  return pl_call_give (call, 0, y);
}

/* Where a place of the output lies in the input. */
static float
locate (const Resize *resize, const Axis *axis, float place)
{
  float last = axis->from - 1, centred = (place + 0.5F) / axis->scale - 0.5F;

  switch (resize->mapping) {
  case HALF_PIXEL_SYMMETRIC:
    return axis->from / 2.0F * (1 - axis->to / (axis->scale * axis->from)) + (place + 0.5F) / axis->scale - 0.5F;
  case PYTORCH_HALF_PIXEL: return axis->to > 1 ? centred : 0;
  case ALIGN_CORNERS: return axis->to > 1 ? place * last / (axis->length - 1) : 0;
  case ASYMMETRIC: return place / axis->scale;
  case TF_HALF_PIXEL: return (place + 0.5F) / axis->scale;
  case CROP:
    return axis->to > 1 ? axis->start * last + place * (axis->end - axis->start) * last / (axis->to - 1)
                        : 0.5F * (axis->start + axis->end) * last;
  default: return centred;
  }
}

static gint64
nearest (const Resize *resize, const Axis *axis, double at)
{
  Rounding rounding = resize->old ? (axis->scale < 1 ? CEIL : FLOOR) : (Rounding) resize->rounding;
  return pl_coordinate_floor (rounding == PREFER_FLOOR  ? ceil (at - 0.5)
                              : rounding == PREFER_CEIL ? at + 0.5
                              : rounding == CEIL        ? ceil (at)
                                                        : at);
}

/* One axis: [outer, from, inner] becomes [outer, to, inner]. Each place is a weighted sum of `taps` sources. */
typedef struct {
  const PlWork *work;
  const Axis *axis;
  const void *x;
  void *y;
  gsize inner, taps;
  gint64 *sources;
  double *weights;
} Pass;

/* Antialiasing widens the filter by as much as the axis shrinks. */
static void
fill_taps (const Resize *resize, const Pass *pass, double widening)
{
  const Axis *axis = pass->axis;

  for (gint64 place = 0; place < axis->to; place++) {
    double at = locate (resize, axis, place), *weights = pass->weights + place * pass->taps, total = 0;
    gint64 first = resize->mode == PL_NEAREST ? nearest (resize, axis, at)
                                              : pl_coordinate_floor (at) + 1 - (gint64) pass->taps / 2;

    for (gsize t = 0; t < pass->taps; t++) {
      gint64 source = first + (gint64) t, clamped = CLAMP (source, 0, axis->from - 1);
      pass->sources[place * pass->taps + t] = clamped;
      weights[t] = resize->excludes_outside && clamped != source
                       ? 0
                       : pl_interpolation_weight (resize->mode, (source - at) / widening, resize->cubic);
      total += weights[t];
    }
    for (gsize t = 0; total != 0 && t < pass->taps; t++)
      weights[t] /= total;
  }
}

static void
resize_range (gsize begin, gsize end, gpointer data)
{
  const Pass *pass = data;
  const PlWork *work = pass->work;
  gsize bytes = pass->inner * work->size, places = pass->axis->to;

  for (gsize i = begin; i < end; i++) {
    const char *x = (const char *) pass->x + i * pass->axis->from * bytes;
    char *y = (char *) pass->y + i * places * bytes;

    if (pass->taps > 1)
      work->rows->blend (y, x, pass->inner, places, pass->taps, pass->sources, pass->weights);
    else if (bytes == sizeof (float))
      for (gsize p = 0; p < places; p++)
        memcpy (y + p * sizeof (float), x + pass->sources[p] * sizeof (float), sizeof (float));
    else
      for (gsize p = 0; p < places; p++)
        memcpy (y + p * bytes, x + pass->sources[p] * bytes, bytes);
  }
}

/* Takes `pass->y`, of this shape, through one more axis. */
static gboolean
resize_axis (PlWork *work, const Resize *resize, int index, PlType *shape, Pass *pass, gboolean last)
{
  const Axis *axis = &resize->axes[index];
  double widening = resize->antialias && axis->scale < 1 ? 1.0 / axis->scale : 1;
  gint64 taps = resize->mode == PL_NEAREST ? 1 : 2 * (gint64) ceil (widening * (resize->mode == PL_CUBIC ? 2 : 1));
  gsize outer = pl_type_span (shape, 0, index), inner = pl_type_span (shape, index + 1, shape->rank);
  g_autoptr (PlTensor) sources = pl_call_scratch (work->call, &(PlType){ PL_I64, 2, { axis->to, taps } });
  g_autoptr (PlTensor) weights = pl_call_scratch (work->call, &(PlType){ PL_F64, 2, { axis->to, taps } });
  void *y = last ? work->out[0] : pl_work_scratch (work, outer * inner, axis->to);

  if (work->call->error != NULL)
    return FALSE;
  if (resize->mapping == ALIGN_CORNERS && axis->length != axis->to
      && !pl_call_dispute (work->call, "align_corners with a scale that gives a fractional size"))
    return FALSE;
  if (axis->from == axis->to && !pl_call_dispute (work->call, "a scale or crop that leaves a size as it is"))
    return FALSE;
  *pass = (Pass){ work, axis, pass->y, y, inner, taps, pl_tensor_fill (sources), pl_tensor_fill (weights) };
  fill_taps (resize, pass, widening);
  pl_parallel_for (outer, pl_parallel_grain (axis->to * inner * taps), resize_range, pass);
  shape->dims[index] = axis->to;
  return TRUE;
}

/* Overwrites the places of one axis that a crop takes from beyond the input. */
static void
extrapolate (const PlWork *work, const Resize *resize, int index)
{
  const PlType *y = &work->call->outputs[0].type;
  const Axis *axis = &resize->axes[index];
  gsize outer = pl_type_span (y, 0, index), inner = pl_type_span (y, index + 1, y->rank);
  float given = pl_call_float (work->call, "extrapolation_value", 0);
  guint64 element;

  pl_convert (work->elem, &element, PL_F32, &given, 1);
  for (gint64 place = 0; place < axis->to; place++) {
    float at = locate (resize, axis, place);
    for (gsize i = 0; !(at >= 0 && at <= axis->from - 1) && i < outer * inner; i++)
      memcpy (pl_work_at (work, work->out[0], (i / inner * axis->to + place) * inner + i % inner), &element,
              work->size);
  }
}

static gboolean
is_identity (const Axis *axis)
{
  return axis->from == axis->to && axis->scale == 1 && axis->start == 0 && axis->end == 1;
}

static gboolean
resize_all (PlWork *work)
{
  PlCall *call = work->call;
  PlType shape = *pl_call_type (call, 0);
  Pass pass = { .y = (void *) work->in[0] };
  int order[PL_MAX_RANK], count = 0;
  Resize resize;

  if (!read_resize (call, &resize))
    return FALSE;
  /* Shrinking comes first, and the last axis, which is the slow one, is taken when there is least of it. */
  for (int i = 0; i < resize.rank; i++)
    if (resize.axes[i].to < resize.axes[i].from)
      order[count++] = i;
  for (int i = resize.rank - 1; i >= 0; i--)
    if (resize.axes[i].to >= resize.axes[i].from && !is_identity (&resize.axes[i]))
      order[count++] = i;

  if (count == 0)
    memcpy (work->out[0], work->in[0], call->results[0]->size);
  for (int i = 0; i < count; i++)
    if (!resize_axis (work, &resize, order[i], &shape, &pass, i == count - 1))
      return FALSE;
  for (int i = 0; resize.mapping == CROP && i < count; i++)
    extrapolate (work, &resize, order[i]);
  return TRUE;
}

static gboolean
interpolate_integers (PlWork *work)
{
  if (!pl_call_dispute (work->call, "the rounding of interpolated integers") || !resize_all (work))
    return FALSE;
  pl_work_saturate (work, 0);
  return TRUE;
}

static gboolean
run_resize (PlCall *call)
{
  PlElem elem = pl_call_type (call, 0)->elem;

  if (pl_elem_is_float (elem) || g_str_equal (pl_call_string (call, "mode", "nearest"), "nearest"))
    return pl_work_run (call, pl_elem_working (elem), resize_all);
  return pl_work_run (call, PL_F64, interpolate_integers);
}

static const PlOp ops[] = {
  { "Resize", NULL, PL_FAMILY_RESAMPLING, 0, .roles = "roi:size scales:size sizes:size", .infer = infer_resize,
    .run = run_resize },
  { "Upsample", NULL, PL_FAMILY_RESAMPLING, 0, .roles = "scales:size", .since = 7, .infer = infer_resize,
    .run = run_resize },
};

void
pl_nn_register_resize (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
