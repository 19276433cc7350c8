/* GridSample and AffineGrid. A grid's coordinates run from -1 to 1, and name the last axis first. */
#include "kernels/nn/families.h"
#include "kernels/nn/sample.h"
#include "kernels/nn/work.h"

/* For coordinates far outside the image, ONNX Runtime reads other pixels, or gives NaN. */
#define FARTHEST_AGREED 1e3

typedef struct {
  const PlWork *work;
  PlInterpolation mode;
  PlEdge edge;
  gboolean aligns_corners;
} Sampler;

static gboolean
read_sampler (PlCall *call, Sampler *sampler)
{
  static const PlInterpolation modes[] = { PL_LINEAR, PL_LINEAR, PL_NEAREST, PL_CUBIC, PL_CUBIC };
  int mode = pl_call_choice (call, "mode", "linear bilinear nearest cubic bicubic"),
      edge = pl_call_choice (call, "padding_mode", "zeros border reflection");

  sampler->aligns_corners = pl_call_int (call, "align_corners", 0) != 0;
  sampler->mode = modes[MAX (mode, 0)];
  sampler->edge = edge == PL_EDGE_MIRRORS && sampler->aligns_corners ? PL_EDGE_MIRRORS_CENTRE : MAX (edge, 0);
  return call->error == NULL;
}

static gboolean
infer_grid_sample (PlCall *call)
{
  int rank = MAX (pl_call_rank (call, 0), pl_call_rank (call, 1));
  PlType y = { pl_call_type (call, 0)->elem, rank, { pl_call_size (call, 0, 0), pl_call_size (call, 0, 1) } };
  Sampler sampler;

  for (int i = 2; i < rank; i++)
    y.dims[i] = pl_call_size (call, 1, i - 1);
  for (guint i = 0; i < 2; i++)
    if (!pl_call_check_rank (call, i, MAX (rank, 3), PL_MAX_RANK))
      return FALSE;
  if (rank - 2 > PL_SAMPLE_AXES)
    pl_call_lack (call, "more than %d spatial axes are not supported", PL_SAMPLE_AXES);
  if (y.elem != PL_ELEM_UNKNOWN && !pl_elem_is_float (y.elem))
    pl_call_lack (call, "the element type %s is not supported", pl_elem_name (y.elem));
  return read_sampler (call, &sampler) && pl_call_check_kind (call, 1, PL_FLOATS)
         && pl_call_share_size (call, pl_call_size (call, 1, 0), &y.dims[0], "the batch sizes")
         && pl_call_share_size (call, pl_call_size (call, 1, -1), PL_SIZE (rank - 2),
                                "the image's axes and the grid's coordinates")
         && pl_call_give (call, 0, y);
}

static void
sample_range (gsize begin, gsize end, gpointer data)
{
  const Sampler *sampler = data;
  const PlWork *work = sampler->work;
  const PlType *type = pl_call_type (work->call, 0);
  int rank = type->rank - 2;
  gsize channels = type->dims[1], image = pl_type_span (type, 2, type->rank),
        places = pl_type_span (&work->call->outputs[0].type, 2, type->rank);
  gboolean wide = pl_call_type (work->call, 1)->elem == PL_F64;
  const double *x = work->in[0], *grid = work->in[1];
  double *y = work->out[0], point[PL_SAMPLE_AXES];
  PlSample sample;

  for (gsize i = begin; i < end; i++) {
    for (int axis = 0; axis < rank; axis++) {
      /* Rounding as f32 arithmetic does decides ties between nearest elements. */
      double shifted = grid[(i + 1) * rank - 1 - axis] + 1, span = type->dims[2 + axis] - sampler->aligns_corners;
      point[axis] = ((wide ? shifted * span : (float) shifted * (float) span) - !sampler->aligns_corners) / 2;
    }
    pl_sample_init (&sample, rank, type->dims + 2, point, sampler->mode, sampler->edge);
    for (gsize plane = i / places * channels, last = plane + channels; plane < last; plane++)
      y[plane * places + i % places] = pl_sample_read (&sample, x + plane * image);
  }
}

static gboolean
grid_sample (PlWork *work)
{
  PlCall *call = work->call;
  const PlType *x = pl_call_type (call, 0);
  Sampler sampler = { work };

  if (call->frame == NULL && pl_tensor_greatest_magnitude (pl_call_tensor (call, 1)) > FARTHEST_AGREED
      && !pl_call_dispute (call, "coordinates this far outside the image"))
    return FALSE;
  read_sampler (call, &sampler);
  pl_parallel_for (call->results[0]->count / x->dims[1], pl_parallel_grain (8 * x->dims[1] + 64), sample_range,
                   &sampler);
  return TRUE;
}

static gboolean
infer_affine_grid (PlCall *call)
{
  PlType y = { pl_call_type (call, 0)->elem, PL_RANK_UNKNOWN };
  PlSizeList size;

  if (!pl_call_check_kind (call, 0, PL_FLOATS) || !pl_call_list (call, NULL, 1, &size))
    return FALSE;
  if (size.count < 0)
    return pl_call_give (call, 0, y);
  if (size.count != 4 && size.count != 5)
    return pl_call_invalid (call, "the size needs 4 or 5 numbers");

  y.rank = size.count;
  y.dims[y.rank - 1] = y.rank - 2;
  for (int i = 0; i < y.rank - 1; i++)
    if (pl_size_is_below (y.dims[i] = size.items[i > 0 ? i + 1 : 0], 0))
      return pl_call_invalid (call, "the size holds a negative number");
  return pl_call_shaped (call, 0, &y.dims[0], PL_SIZE (y.rank - 2), PL_SIZE (y.rank - 1)) && pl_call_give (call, 0, y);
}

static gboolean
affine_grid (PlWork *work)
{
  const PlType *type = &work->call->outputs[0].type;
  gboolean aligns = pl_call_int (work->call, "align_corners", 0) != 0;
  gsize rank = type->rank - 2, places = pl_type_span (type, 1, type->rank - 1);
  double *y = work->out[0];

  for (gsize i = 0; i < work->call->results[0]->count; i++) {
    const double *row = pl_work_at (work, work->in[0], (i / rank / places * rank + i % rank) * (rank + 1));

    y[i] = row[rank];
    for (gsize axis = 0, rest = i / rank; axis < rank; axis++) {
      gsize size = type->dims[rank - axis];
      y[i] += row[axis] * ((2.0 * (double) (rest % size) + !aligns) / MAX (size - aligns, 1) - 1);
      rest /= size;
    }
  }
  return TRUE;
}

static const PlOp ops[] = {
  { "GridSample", NULL, PL_FAMILY_RESAMPLING, 0, .infer = infer_grid_sample, PL_IN_DOUBLES (grid_sample) },
  { "AffineGrid", NULL, PL_FAMILY_RESAMPLING, 0, .roles = "size:size", .infer = infer_affine_grid,
    PL_IN_DOUBLES (affine_grid) },
};

void
pl_nn_register_grid (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
