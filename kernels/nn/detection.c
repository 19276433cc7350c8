/* Operators on boxes: RoiAlign, MaxRoiPool and NonMaxSuppression. */
#include "kernels/nn/families.h"
#include "kernels/nn/sample.h"
#include "kernels/nn/work.h"

#include <math.h>

/* A region may take this many samples beyond what its image and its bins account for. */
enum { SPARE_SAMPLES = 1 << 20 };

static gboolean
infer_regions (PlCall *call, PlDim numbers, PlDim height, PlDim width)
{
  PlDim regions = PL_DIM_UNKNOWN, channels = PL_DIM_UNKNOWN;

  return pl_call_same_elems (call, 0, 2, PL_FLOATS)
         && pl_call_shaped (call, 0, PL_ANY_SIZE, &channels, PL_ANY_SIZE, PL_ANY_SIZE)
         && pl_call_shaped (call, 1, &regions, &numbers) && pl_call_check_kind (call, 2, PL_INTEGERS)
         && pl_call_shaped (call, 2, &regions)
         && pl_call_give (call, 0, (PlType){ call->outputs[0].type.elem, 4, { regions, channels, height, width } });
}

/* The first channel of an image of the batch, or NULL, having failed the call. */
static const double *
find_image (const PlWork *work, double index)
{
  const PlType *x = pl_call_type (work->call, 0);

  if (index >= 0 && index < x->dims[0])
    return pl_work_at (work, work->in[0], (gsize) index * pl_type_span (x, 1, 4));
  pl_call_invalid (work->call, "a region names an image that is not in the batch");
  return NULL;
}

static gboolean
takes_largest (PlCall *call)
{
  return pl_call_choice (call, "mode", "avg max") == 1;
}

static gboolean
shifts_half_pixel (PlCall *call)
{
  return pl_call_choice (call, "coordinate_transformation_mode",
                         call->opset >= 16 ? "half_pixel output_half_pixel" : "output_half_pixel half_pixel")
         == (call->opset < 16);
}

static gboolean
infer_roi_align (PlCall *call)
{
  takes_largest (call);
  shifts_half_pixel (call);
  pl_call_count (call, "sampling_ratio", 0, 0);
  return infer_regions (call, 4, pl_call_count (call, "output_height", 1, 1),
                        pl_call_count (call, "output_width", 1, 1));
}

/* One axis of a region. */
typedef struct {
  double start, bin, samples;
} Side;

/* ONNX defines the largest of a sample as that of its weighted terms. */
static double
largest_term (const PlSample *sample, const double *image)
{
  double largest = sample->count > 0 ? -INFINITY : 0;
  for (int i = 0; i < sample->count; i++)
    largest = fmax (largest, sample->weights[i] * image[sample->sources[i]]);
  return largest;
}

static void
align_bin (const PlWork *work, const double *image, const Side *sides, gint64 bin, gboolean largest, double *y)
{
  const PlDim *x = pl_call_type (work->call, 0)->dims, *out = work->call->outputs[0].type.dims;
  gint64 across = (gint64) sides[1].samples, count = (gint64) sides[0].samples * across, bins = out[2] * out[3];
  PlSample sample;

  for (gint64 c = 0; c < x[1]; c++)
    y[c * bins] = largest && count > 0 ? -INFINITY : 0;
  for (gint64 s = 0; s < count; s++) {
    gint64 whole[] = { bin / out[3], bin % out[3] }, part[] = { s / across, s % across };
    gboolean inside = TRUE;
    double point[2];

    for (int a = 0; a < 2; a++) {
      point[a] = sides[a].start + (whole[a] + (part[a] + 0.5) / sides[a].samples) * sides[a].bin;
      inside = inside && point[a] >= -1 && point[a] <= x[2 + a];
      point[a] = CLAMP (point[a], 0, x[2 + a] - 1);
    }
    sample.count = 0;
    if (inside)
      pl_sample_init (&sample, 2, x + 2, point, PL_LINEAR, PL_EDGE_REPEATS);
    for (gint64 c = 0; c < x[1]; c++) {
      const double *plane = image + c * x[2] * x[3];
      y[c * bins] = largest ? fmax (y[c * bins], largest_term (&sample, plane))
                            : y[c * bins] + pl_sample_read (&sample, plane) / count;
    }
  }
}

static gboolean
roi_align (PlWork *work)
{
  PlCall *call = work->call;
  const PlDim *out = call->outputs[0].type.dims;
  const double *boxes = work->in[1], *batches = work->in[2];
  float scale = pl_call_float (call, "spatial_scale", 1), shift = shifts_half_pixel (call) ? 0.5F : 0;
  gint64 ratio = pl_call_int (call, "sampling_ratio", 0), bins = out[2] * out[3];
  gboolean largest = takes_largest (call);

  for (gint64 r = 0; r < out[0]; r++) {
    const double *image = find_image (work, batches[r]);
    double samples = 1;
    Side sides[2];

    for (int a = 0; a < 2; a++) {
      float start = (float) boxes[4 * r + 1 - a] * scale - shift,
            length = (float) boxes[4 * r + 3 - a] * scale - shift - start;
      float bin = (shift > 0 ? length : MAX (length, 1)) / out[2 + a];
      sides[a] = (Side){ start, bin, ratio > 0 ? ratio : fmax (ceilf (bin), 0) };
      samples *= fmax (sides[a].samples, 1) * out[2 + a];
    }
    if (image == NULL)
      return FALSE;
    if (samples > SPARE_SAMPLES + 64.0 * (bins + pl_type_span (pl_call_type (call, 0), 2, 4)))
      return pl_call_fail (call, PL_ERROR_DECLINED,
                           "region %" G_GINT64_FORMAT " takes far more samples than its image has elements", r);
    for (gint64 bin = 0; bin < bins; bin++)
      align_bin (work, image, sides, bin, largest, pl_work_at (work, work->out[0], r * out[1] * bins + bin));
  }
  return TRUE;
}

static gboolean
infer_roi_pool (PlCall *call)
{
  const PlAttr *shape = pl_call_attr (call, "pooled_shape", PL_ATTR_INTS);

  if (shape == NULL || shape->count != 2 || shape->ints[0] < 1 || shape->ints[1] < 1)
    return pl_call_invalid (call, "the attribute pooled_shape needs two positive numbers");
  return infer_regions (call, 5, shape->ints[0], shape->ints[1]);
}

static gboolean
roi_pool (PlWork *work)
{
  const PlDim *x = work->call->inputs[0]->type.dims, *out = work->call->outputs[0].type.dims;
  float scale = pl_call_float (work->call, "spatial_scale", 1);
  gsize bins = out[2] * out[3];
  double *y = work->out[0];

  for (gsize i = 0; i < work->call->results[0]->count; i++) {
    const double *box = pl_work_at (work, work->in[1], 5 * (i / bins / out[1])), *image = find_image (work, box[0]);
    gint64 place[] = { i % bins / out[3], i % out[3] }, first[2], end[2];

    if (image == NULL)
      return FALSE;
    for (int a = 0; a < 2; a++) {
      gint64 start = pl_coordinate_floor (roundf ((float) box[2 - a] * scale)),
             last = pl_coordinate_floor (roundf ((float) box[4 - a] * scale));
      float bin = (float) MAX (last - start + 1, 1) / out[2 + a];
      first[a] = MAX (start + (gint64) floorf (place[a] * bin), 0);
      end[a] = MIN (start + (gint64) ceilf ((place[a] + 1) * bin), x[2 + a]);
    }
    y[i] = first[0] < end[0] && first[1] < end[1] ? -INFINITY : 0;
    for (gint64 row = first[0]; first[1] < end[1] && row < end[0]; row++)
      for (gint64 column = first[1]; column < end[1]; column++)
        y[i] = fmax (y[i], image[((gint64) (i / bins % out[1]) * x[2] + row) * x[3] + column]);
  }
  return TRUE;
}

static gboolean
infer_suppression (PlCall *call)
{
  PlDim batch = PL_DIM_UNKNOWN, boxes = PL_DIM_UNKNOWN;

  pl_call_scalar (call, 2, 0);
  for (guint i = 0; i < call->n_inputs; i++)
    if (i != 2 && !(pl_call_check_kind (call, i, PL_FLOATS) && (i < 2 || pl_call_check_single (call, i))))
      return FALSE;
  return pl_call_shaped (call, 0, &batch, &boxes, PL_SIZE (4)) && pl_call_shaped (call, 1, &batch, PL_ANY_SIZE, &boxes)
         && pl_call_give (call, 0, (PlType){ PL_I64, 2, { PL_DIM_UNKNOWN, 3 } });
}

typedef struct {
  gint64 index;
  float score, low[2], high[2];
} Box;

static Box
read_box (const PlTensor *boxes, gsize index, gboolean centred)
{
  Box box = { 0 };
  for (int a = 0; a < 2; a++) {
    float first = (float) pl_tensor_get (boxes, 4 * index + a),
          second = (float) pl_tensor_get (boxes, 4 * index + 2 + a);
    box.low[a] = centred ? first - second / 2 : MIN (first, second);
    box.high[a] = centred ? first + second / 2 : MAX (first, second);
  }
  return box;
}

static int
compare_boxes (gconstpointer first, gconstpointer second)
{
  const Box *a = first, *b = second;
  return a->score != b->score ? (a->score > b->score ? -1 : 1) : (a->index > b->index) - (a->index < b->index);
}

static float
intersection_over_union (const Box *a, const Box *b)
{
  float shared = 1, first = 1, second = 1;
  for (int i = 0; i < 2; i++) {
    shared *= fmaxf (MIN (a->high[i], b->high[i]) - MAX (a->low[i], b->low[i]), 0);
    first *= a->high[i] - a->low[i];
    second *= b->high[i] - b->low[i];
  }
  return shared > 0 ? shared / (first + second - shared) : 0;
}

/* Keeps the best boxes that overlap no better one too much, in order. */
static void
suppress (GArray *candidates, gint64 most, float overlap)
{
  Box *boxes = (Box *) candidates->data;
  guint kept = 0;

  g_array_sort (candidates, compare_boxes);
  for (guint i = 0; i < candidates->len && kept < most; i++) {
    guint j = 0;
    while (j < kept && !(intersection_over_union (&boxes[i], &boxes[j]) > overlap))
      j++;
    if (j == kept)
      boxes[kept++] = boxes[i];
  }
  g_array_set_size (candidates, kept);
}

static gboolean
run_suppression (PlCall *call)
{
  const PlTensor *scores = pl_call_tensor (call, 1), *overlap = pl_call_tensor (call, 3),
                 *threshold = pl_call_tensor (call, 4);
  gint64 most = pl_call_scalar (call, 2, 0), classes = scores->type.dims[1], count = scores->type.dims[2];
  double most_overlap = overlap != NULL ? pl_tensor_get (overlap, 0) : 0;
  gboolean centred = pl_call_int (call, "center_point_box", 0) != 0;
  g_autoptr (GArray) candidates = g_array_new (FALSE, FALSE, sizeof (Box)),
                     selected = g_array_new (FALSE, FALSE, 3 * sizeof (gint64));

  if (!(most_overlap >= 0 && most_overlap <= 1))
    return pl_call_invalid (call, "the iou_threshold must lie between 0 and 1");
  if (!pl_call_dispute_extremes (call, INFINITY)
      || (most_overlap == 0 && !pl_call_dispute (call, "an iou_threshold of 0")))
    return FALSE;
  for (gint64 line = 0; (gsize) (line * count) < scores->count; line++) {
    g_array_set_size (candidates, 0);
    for (gint64 i = 0; i < count; i++) {
      double score = pl_tensor_get (scores, line * count + i);
      if (threshold != NULL ? !(score > pl_tensor_get (threshold, 0)) : isnan (score))
        continue;
      Box box = read_box (pl_call_tensor (call, 0), line / classes * count + i, centred);
      box.index = i;
      box.score = (float) score;
      g_array_append_val (candidates, box);
    }
    suppress (candidates, most, (float) most_overlap);
    for (guint i = 0; i < candidates->len; i++)
      g_array_append_vals (selected,
                           (gint64[]){ line / classes, line % classes, g_array_index (candidates, Box, i).index }, 1);
  }

  call->outputs[0].type.dims[0] = selected->len;
  void *y = pl_call_output (call, 0);
  if (y != NULL && selected->len > 0)
    memcpy (y, selected->data, call->results[0]->size);
  return y != NULL;
}

static const PlOp ops[] = {
  { "RoiAlign", NULL, PL_FAMILY_POOLING, 0, .roles = "batch_indices:index(X.0)", .infer = infer_roi_align,
    PL_IN_DOUBLES (roi_align) },
  { "MaxRoiPool", NULL, PL_FAMILY_POOLING, PL_OP_JUMPS, .infer = infer_roi_pool, PL_IN_DOUBLES (roi_pool) },
  { "NonMaxSuppression", NULL, PL_FAMILY_INDEXING, PL_OP_JUMPS,
    .roles = "max_output_boxes_per_class:size iou_threshold:threshold score_threshold:threshold",
    .infer = infer_suppression, .run = run_suppression },
};

void
pl_nn_register_detection (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
