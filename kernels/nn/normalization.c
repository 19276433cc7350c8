/* Layers that normalise by means and variances, and LRN. */
#include "kernels/nn/families.h"
#include "kernels/nn/work.h"
#include "kernels/tensor/strided.h"

#include <math.h>

enum { CENTRED, UNCENTRED };

static double
epsilon_of (PlCall *call)
{
  return pl_call_float (call, "epsilon", 1e-5F);
}

static gboolean
check_floats (PlCall *call)
{
  for (guint i = 0; i < call->n_inputs; i++)
    if (!pl_call_check_kind (call, i, PL_FLOATS))
      return FALSE;
  return TRUE;
}

/* y = (x - mean) / sqrt (variance + epsilon) * scale + bias, over runs of `length` elements. */
typedef struct {
  const PlWork *work;
  gsize length, channels;
  double epsilon;
  const void *scale, *bias, *mean, *variance;
  gsize members;          /* the channels in a group */
  gboolean scales_groups; /* the scale and the bias have an element for each group, not each channel */
} Norm;

static gboolean
is_training (PlCall *call)
{
  if (call->opset >= 14)
    return pl_call_int (call, "training_mode", 0) != 0;
  return call->opset < 7 ? pl_call_int (call, "is_test", 0) == 0 : call->n_outputs > 1;
}

/* Before opset 9, the statistics may be those of each element of a sample. */
static int
end_of_channels (PlCall *call)
{
  int rank = pl_call_rank (call, 0);
  return pl_call_int (call, "spatial", 1) != 0 ? MIN (rank, 2) : rank;
}

static gboolean
infer_batch_norm (PlCall *call)
{
  PlType y = *pl_call_type (call, 0), statistics = *pl_call_type (call, 3);
  PlDim sizes[PL_MAX_RANK], *shape[PL_MAX_RANK];
  int rank = MAX (end_of_channels (call) - 1, 1);

  if (!check_floats (call) || !pl_call_check_rank (call, 0, 1, PL_MAX_RANK))
    return FALSE;
  if (call->opset < 14 && is_training (call))
    pl_call_lack (call, "training mode is supported from opset 14 on");
  for (int i = 0; i < rank; i++) {
    sizes[i] = y.rank == 1 ? 1 : pl_call_size (call, 0, 1 + i);
    shape[i] = &sizes[i];
  }
  for (guint i = 1; i < 5; i++)
    if (y.rank >= 0 && !pl_call_shaped_like (call, i, shape, rank))
      return FALSE;
  for (int i = 0; i < rank && 1 + i < y.rank; i++)
    y.dims[1 + i] = sizes[i];
  for (guint i = 1; i < call->n_outputs; i++) {
    if (pl_call_wants (call, i) && call->opset >= 14 && (i > 2 || !is_training (call)))
      return pl_call_invalid (call, "there is no output %u in this mode", i);
    pl_call_give (call, i, statistics);
  }
  return pl_call_give (call, 0, y);
}

static void
batch_norm_range (gsize begin, gsize end, gpointer data)
{
  const Norm *norm = data;
  const PlWork *work = norm->work;

  for (gsize i = begin; i < end; i++) {
    gsize c = i % norm->channels;
    double factor = pl_work_get (work, norm->scale, c) / sqrt (pl_work_get (work, norm->variance, c) + norm->epsilon);
    work->rows->rescale (pl_work_at (work, work->out[0], i * norm->length),
                         pl_work_at (work, work->in[0], i * norm->length), norm->length,
                         pl_work_get (work, norm->mean, c), factor, pl_work_get (work, norm->bias, c));
  }
}

/* Takes the statistics from the batch itself, and moves the running ones toward them. */
static gboolean
measure_batch (PlWork *work, Norm *norm, gsize batch)
{
  double momentum = pl_call_float (work->call, "momentum", 0.9F), count = (double) batch * norm->length;
  void *means = pl_work_scratch (work, 1, norm->channels), *variances = pl_work_scratch (work, 1, norm->channels);

  if (means == NULL || variances == NULL)
    return FALSE;
  for (gsize c = 0; c < norm->channels; c++) {
    double sum = 0, squares = 0;
    for (gsize i = 0; count > 0 && i < batch; i++)
      sum += work->rows->sum (pl_work_at (work, work->in[0], (i * norm->channels + c) * norm->length), norm->length);
    for (gsize i = 0; count > 0 && i < batch; i++)
      squares += work->rows->squares (pl_work_at (work, work->in[0], (i * norm->channels + c) * norm->length),
                                      norm->length, sum / count);
    pl_work_set (work, means, c, sum / count);
    pl_work_set (work, variances, c, squares / count);
    pl_work_set (work, work->out[1], c, pl_work_get (work, norm->mean, c) * momentum + sum / count * (1 - momentum));
    pl_work_set (work, work->out[2], c,
                 pl_work_get (work, norm->variance, c) * momentum + squares / count * (1 - momentum));
  }
  norm->mean = means;
  norm->variance = variances;
  return TRUE;
}

static gboolean
batch_norm (PlWork *work)
{
  PlCall *call = work->call;
  const PlType *x = pl_call_type (call, 0);
  Norm norm = { work,
                pl_type_span (x, end_of_channels (call), x->rank),
                pl_call_tensor (call, 1)->count,
                epsilon_of (call),
                work->in[1],
                work->in[2],
                work->in[3],
                work->in[4] };

  if (is_training (call) && !measure_batch (work, &norm, x->dims[0]))
    return FALSE;
  if (norm.length > 0)
    pl_parallel_for (x->dims[0] * norm.channels, pl_parallel_grain (norm.length), batch_norm_range, &norm);
  return TRUE;
}

static gboolean
infer_layer_norm (PlCall *call)
{
  PlType y = *pl_call_type (call, 0), statistics = y;
  int axis = y.rank >= 0 ? pl_call_axis (call, pl_call_int (call, "axis", -1), y.rank) : 0;

  if (axis < 0 || !check_floats (call) || !pl_call_check_broadcast (call, 1, &y)
      || !pl_call_check_broadcast (call, 2, &y))
    return FALSE;
  if (pl_call_variant (call) == UNCENTRED)
    y.elem = pl_call_type (call, 1)->elem;
  else if (!pl_call_same_elems (call, 0, 3, PL_FLOATS))
    return FALSE;
  statistics.elem = pl_call_count (call, "stash_type", PL_F32, 1);
  if (!pl_elem_is_float (statistics.elem))
    return pl_call_invalid (call, "the stash_type cannot be %s", pl_elem_name (statistics.elem));
  for (int i = axis; i < y.rank; i++)
    statistics.dims[i] = 1;
  return pl_call_give (call, 0, y) && pl_call_give (call, 1, statistics) && pl_call_give (call, 2, statistics);
}

/* Here `channels` is the number of rows after which the scale and the bias repeat. */
static void
layer_norm_range (gsize begin, gsize end, gpointer data)
{
  const Norm *norm = data;
  const PlWork *work = norm->work;
  gboolean centred = pl_call_variant (work->call) == CENTRED;

  for (gsize i = begin; i < end; i++) {
    const void *x = pl_work_at (work, work->in[0], i * norm->length);
    gsize first = i % norm->channels * norm->length;
    double mean = centred ? work->rows->sum (x, norm->length) / norm->length : 0;
    double factor = 1 / sqrt (work->rows->squares (x, norm->length, mean) / norm->length + norm->epsilon);

    work->rows->weigh (pl_work_at (work, work->out[0], i * norm->length), x, norm->length, mean, factor,
                       pl_work_at (work, norm->scale, first),
                       norm->bias != NULL ? pl_work_at (work, norm->bias, first) : NULL);
    pl_work_set (work, work->out[1], i, mean);
    pl_work_set (work, work->out[2], i, factor);
  }
}

static gboolean
layer_norm (PlWork *work)
{
  PlCall *call = work->call;
  PlType shape = *pl_call_type (call, 0);
  int axis = pl_call_axis (call, pl_call_int (call, "axis", -1), shape.rank);
  gsize rows = pl_type_span (&shape, 0, axis);

  for (int i = 0; i < MIN (axis, shape.rank - MAX (pl_call_rank (call, 1), pl_call_rank (call, 2))); i++)
    shape.dims[i] = 1;
  Norm norm = { work,
                pl_type_span (&shape, axis, shape.rank),
                pl_type_span (&shape, 0, axis),
                epsilon_of (call),
                pl_work_broadcast (work, work->in[1], pl_call_type (call, 1), &shape),
                work->in[2] != NULL ? pl_work_broadcast (work, work->in[2], pl_call_type (call, 2), &shape) : NULL };
  if (call->error == NULL)
    pl_parallel_for (rows, pl_parallel_grain (2 * norm.length), layer_norm_range, &norm);
  return call->error == NULL;
}

/* InstanceNormalization has a group for each channel. */
static PlDim
count_groups (PlCall *call)
{
  return pl_node_is (call->node, "GroupNormalization") ? pl_call_count (call, "num_groups", 0, 1)
                                                       : pl_call_size (call, 0, 1);
}

static gboolean
scales_groups (const PlCall *call)
{
  return call->opset < 21;
}

static gboolean
infer_group_norm (PlCall *call)
{
  PlDim channels = pl_call_size (call, 0, 1), groups = count_groups (call),
        scales = scales_groups (call) ? groups : channels;

  if (groups != channels)
    pl_call_divide (call, channels, groups, "channels");
  return pl_call_same_elems (call, 0, 3, PL_FLOATS) && pl_call_check_rank (call, 0, 2, PL_MAX_RANK)
         && pl_call_shaped (call, 1, &scales) && pl_call_shaped (call, 2, &scales)
         && pl_call_give (call, 0, *pl_call_type (call, 0));
}

static void
group_norm_range (gsize begin, gsize end, gpointer data)
{
  const Norm *norm = data;
  const PlWork *work = norm->work;
  gsize count = norm->members * norm->length;

  for (gsize group = begin; group < end; group++) {
    const void *x = pl_work_at (work, work->in[0], group * count);
    double mean = work->rows->sum (x, count) / count,
           factor = 1 / sqrt (work->rows->squares (x, count, mean) / count + norm->epsilon);

    for (gsize i = group * norm->members; i < (group + 1) * norm->members; i++) {
      gsize c = i % norm->channels / (norm->scales_groups ? norm->members : 1);
      work->rows->rescale (pl_work_at (work, work->out[0], i * norm->length),
                           pl_work_at (work, work->in[0], i * norm->length), norm->length, mean,
                           factor * pl_work_get (work, norm->scale, c), pl_work_get (work, norm->bias, c));
    }
  }
}

static gboolean
group_norm (PlWork *work)
{
  PlCall *call = work->call;
  const PlType *x = pl_call_type (call, 0);
  gsize groups = count_groups (call);
  Norm norm = { work,
                pl_type_span (x, 2, x->rank),
                x->dims[1],
                epsilon_of (call),
                work->in[1],
                work->in[2],
                .members = x->dims[1] / groups,
                .scales_groups = scales_groups (call) };

  pl_parallel_for (x->dims[0] * groups, pl_parallel_grain (2 * norm.members * norm.length), group_norm_range, &norm);
  return TRUE;
}

/* The input's type with 1 on the axes that are normalised. */
static gboolean
type_of_moments (PlCall *call, PlType *type)
{
  PlSizeList axes;
  guint mask = 0;

  *type = *pl_call_type (call, 0);
  if (!pl_call_list (call, "axes", G_MAXUINT, &axes))
    return FALSE;
  if (!axes.given)
    axes = (PlSizeList){ TRUE, 3, { 0, 2, 3 } };
  if (type->rank >= 0 && !pl_call_axes (call, &axes, type->rank, &mask))
    return FALSE;
  for (int i = 0; i < type->rank; i++)
    if (mask == 0 || (mask >> i) & 1)
      type->dims[i] = 1;
  return TRUE;
}

static gboolean
infer_mean_variance (PlCall *call)
{
  PlType moments;
  return check_floats (call) && type_of_moments (call, &moments) && pl_call_give (call, 0, *pl_call_type (call, 0));
}

static gboolean
mean_variance (PlWork *work)
{
  const PlTensor *input = pl_call_tensor (work->call, 0);
  const double *x = work->in[0];
  PlType moments;
  PlStrided owners;

  if (!pl_call_dispute (work->call, "the epsilon of MeanVarianceNormalization"))
    return FALSE;
  type_of_moments (work->call, &moments);
  gsize count = pl_type_count (&moments);
  double *y = work->out[0], *means = pl_work_scratch (work, 2, count), each = (double) input->count / count;
  if (means == NULL)
    return FALSE;

  double *variances = means + count;
  work->rows->fill (means, 2 * count, 0);
  pl_strided_init_broadcast (&owners, &moments, &input->type);
  pl_strided_simplify (&owners);
  for (gsize i = 0; i < input->count; i++)
    means[pl_strided_locate (&owners, i)] += x[i];
  for (gsize i = 0; i < input->count; i++) {
    gint64 owner = pl_strided_locate (&owners, i);
    y[i] = x[i] - means[owner] / each;
    variances[owner] += y[i] * y[i] / each;
  }
  for (gsize i = 0; i < input->count; i++)
    y[i] /= sqrt (variances[pl_strided_locate (&owners, i)]) + 1e-9;
  return TRUE;
}

static gboolean
infer_lrn (PlCall *call)
{
  pl_call_count (call, "size", 0, 1);
  return check_floats (call) && pl_call_check_rank (call, 0, 2, PL_MAX_RANK)
         && pl_call_give (call, 0, *pl_call_type (call, 0));
}

static gboolean
lrn (PlWork *work)
{
  PlCall *call = work->call;
  const PlType *type = pl_call_type (call, 0);
  gint64 size = pl_call_int (call, "size", 1), channels = type->dims[1], length = pl_type_span (type, 2, type->rank);
  double alpha = pl_call_float (call, "alpha", 1e-4F), beta = pl_call_float (call, "beta", 0.75F),
         bias = pl_call_float (call, "bias", 1);

  for (gint64 plane = 0; plane < type->dims[0] * channels; plane++) {
    const double *x = pl_work_at (work, work->in[0], plane * length);
    double *y = pl_work_at (work, work->out[0], plane * length);
    gint64 c = plane % channels;

    work->rows->fill (y, length, 0);
    for (gint64 near = -MIN (c, (size - 1) / 2); near <= MIN (channels - 1 - c, size / 2); near++)
      work->rows->add (y, x + near * length, x + near * length, length);
    for (gint64 i = 0; i < length; i++)
      y[i] = x[i] / pow (bias + alpha / size * y[i], beta);
  }
  return TRUE;
}

#define NORM(name, ...)                                                                                                \
  {                                                                                                                    \
    name, NULL, PL_FAMILY_NORMALIZATION, __VA_ARGS__                                                                   \
  }

static const PlOp ops[] = {
  NORM ("BatchNormalization", .roles = "scale:weight B:weight", .since = 6, .infer = infer_batch_norm,
        PL_IN_OWN_TYPE (batch_norm)),
  /* ONNX Runtime had it before ONNX did, and writes it at any opset. */
  NORM ("LayerNormalization", .roles = "Scale:weight B:weight", .since = 1, .infer = infer_layer_norm,
        PL_IN_OWN_TYPE (layer_norm, .variant = CENTRED)),
  NORM ("RMSNormalization", .roles = "scale:weight", .infer = infer_layer_norm,
        PL_IN_OWN_TYPE (layer_norm, .variant = UNCENTRED)),
  NORM ("InstanceNormalization", .roles = "scale:weight B:weight", .infer = infer_group_norm,
        PL_IN_OWN_TYPE (group_norm)),
  NORM ("GroupNormalization", .roles = "scale:weight bias:weight", .infer = infer_group_norm,
        PL_IN_OWN_TYPE (group_norm)),
  NORM ("MeanVarianceNormalization", .infer = infer_mean_variance, PL_IN_DOUBLES (mean_variance)),
  NORM ("LRN", .infer = infer_lrn, PL_IN_DOUBLES (lrn)),
};

void
pl_nn_register_normalization (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
