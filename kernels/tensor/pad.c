/* Operators that keep elements in their rows and change those around them. */
#include "kernels/tensor/arguments.h"
#include "kernels/tensor/disputes.h"
#include "kernels/tensor/families.h"
#include "kernels/tensor/strided.h"

#include <string.h>

#define MODES "constant reflect edge wrap"
#define LARGEST_PAD (G_GINT64_CONSTANT (1) << 48)

typedef enum { CONSTANT, REFLECT, EDGE, WRAP } Mode;

/* A negative amount crops, and does so first. */
typedef struct {
  Mode mode;
  PlDim before[PL_MAX_RANK], after[PL_MAX_RANK];
} Padding;

typedef struct {
  Padding padding;
  PlStrided from, to;
  gint64 size;
  const void *value;
} Job;

/* The place among `count` kept elements that supplies place `at`, or -1 for the constant. */
static gint64
supplier (Mode mode, gint64 at, gint64 count)
{
  if (at >= 0 && at < count)
    return at;
  if (mode == CONSTANT)
    return -1;
  if (mode == EDGE || count == 1)
    return CLAMP (at, 0, count - 1);
  gint64 period = mode == WRAP ? count : 2 * (count - 1), phase = (at % period + period) % period;
  return phase < count ? phase : period - phase;
}

static void
pad_axis (const Job *job, int axis, const char *source, char *target)
{
  gint64 before = job->padding.before[axis], cropped = MAX (-before, 0), step = job->to.strides[axis];
  gint64 kept = job->from.sizes[axis] - cropped - MAX (-job->padding.after[axis], 0);

  for (gint64 i = 0, run; i < job->to.sizes[axis]; i += run) {
    gint64 at = i - MAX (before, 0), place = supplier (job->padding.mode, at, kept);
    char *to = target + i * step * job->size;
    run = 1;
    if (place < 0) {
      pl_strided_read (&(PlStrided){ 1, .sizes = { step } }, job->size, job->value, 0, step, to);
    } else if (axis + 1 < job->to.rank) {
      pad_axis (job, axis + 1, source + (cropped + place) * job->from.strides[axis] * job->size, to);
    } else {
      run = at == 0 ? MIN (kept, job->to.sizes[axis] - i) : 1;
      memcpy (to, source + (cropped + place) * job->size, run * job->size);
    }
  }
}

static gboolean
apply_padding (PlCall *call, const Padding *padding, const void *value)
{
  const PlTensor *input = pl_call_tensor (call, 0);
  Job job = { *padding, .size = pl_elem_size (input->type.elem), .value = value };

  if (input->type.rank == 0)
    return pl_run_as_view (call);
  char *target = pl_call_output (call, 0);
  if (target == NULL || call->results[0]->count == 0)
    return target != NULL;
  pl_strided_init (&job.from, &input->type);
  pl_strided_init (&job.to, &call->outputs[0].type);
  for (int i = 0; padding->mode != CONSTANT && i < job.from.rank; i++) {
    gint64 kept = job.from.sizes[i] + MIN (padding->before[i], 0) + MIN (padding->after[i], 0);
    if (kept <= 0)
      return pl_call_invalid (call, "axis %d has no element to pad with", i);
    if (padding->mode != EDGE && MAX (padding->before[i], padding->after[i]) > kept - (padding->mode == REFLECT)
        && !pl_call_dispute (call, "padding that repeats an axis more than once"))
      return FALSE;
  }
  pad_axis (&job, 0, input->raw, target);
  return TRUE;
}

/* The axes that an operator names, or else all. Where they are not known the count is -1. */
static gboolean
read_axes (PlCall *call, const char *name, guint index, PlSizeList *axes)
{
  int rank = pl_call_type (call, 0)->rank;
  guint mask;

  if (!pl_call_list (call, name, index, axes))
    return FALSE;
  for (; !axes->given && axes->count < rank; axes->count++)
    axes->items[axes->count] = axes->count;
  if (rank < 0 || !pl_list_is_known (axes))
    axes->count = -1;
  return pl_call_axes (call, axes, rank, &mask);
}

static gboolean
read_padding (PlCall *call, Padding *padding)
{
  PlSizeList pads, axes;

  *padding = (Padding){ (Mode) pl_call_choice (call, "mode", MODES) };
  if (!pl_call_list (call, "pads", 1, &pads) || !read_axes (call, NULL, 3, &axes))
    return FALSE;
  if (pads.count >= 0 && axes.count >= 0 && pads.count != 2 * axes.count)
    return pl_call_invalid (call, "it needs two pads for each of %d axes", axes.count);
  for (int i = 0; i < pads.count; i++)
    if (pl_dim_is_number (pads.items[i]) && (pads.items[i] < -LARGEST_PAD || pads.items[i] > LARGEST_PAD))
      return pl_call_invalid (call, "pad %d is out of range", i);
  for (int i = 0; axes.count < 0 && i < PL_MAX_RANK; i++)
    padding->before[i] = PL_DIM_UNKNOWN;
  for (int i = 0; i < axes.count; i++) {
    padding->before[axes.items[i]] = pads.count >= 0 ? pads.items[i] : PL_DIM_UNKNOWN;
    padding->after[axes.items[i]] = pads.count >= 0 ? pads.items[axes.count + i] : PL_DIM_UNKNOWN;
  }
  return TRUE;
}

static gboolean
infer_pad (PlCall *call)
{
  PlType *type = &call->outputs[0].type;
  Padding padding;

  *type = *pl_call_type (call, 0);
  if (!pl_call_share_elem (call, 2, &type->elem) || !read_padding (call, &padding))
    return FALSE;
  for (int i = 0; i < type->rank; i++) {
    type->dims[i] = pl_dim_add (type->dims[i], pl_dim_add (padding.before[i], padding.after[i]));
    if (pl_dim_at_most (type->dims[i], -1))
      return pl_call_invalid (call, "it crops axis %d by more than its size", i);
  }
  return TRUE;
}

static gboolean
run_pad (PlCall *call)
{
  const PlTensor *given = pl_call_tensor (call, 2);
  g_autoptr (PlTensor) fallback = pl_tensor_new (&(PlType){ call->outputs[0].type.elem, 0 });
  Padding padding;

  if (given != NULL && given->count > 1)
    return pl_call_invalid (call, "the value to pad with must have one element");
  pl_tensor_set (fallback, 0, pl_call_float (call, "value", 0));
  return read_padding (call, &padding)
         && apply_padding (call, &padding, (given != NULL && given->count == 1 ? given : fallback)->raw);
}

static gboolean
infer_center (PlCall *call)
{
  PlType *type = &call->outputs[0].type, shape;
  PlSizeList axes;

  *type = *pl_call_type (call, 0);
  if (!pl_call_shape (call, NULL, 1, &shape) || !read_axes (call, "axes", 2, &axes))
    return FALSE;
  if (axes.count < 0)
    return pl_call_set_rank (call, type, type->rank);
  if (shape.rank >= 0 && shape.rank != axes.count)
    return pl_call_invalid (call, "it needs a size for each of %d axes", axes.count);
  for (int i = 0; i < axes.count; i++)
    type->dims[axes.items[i]] = shape.rank >= 0 ? shape.dims[i] : PL_DIM_UNKNOWN;
  return TRUE;
}

static gboolean
run_center (PlCall *call)
{
  const PlType *input = pl_call_type (call, 0);
  Padding padding = { CONSTANT };

  for (int i = 0; i < input->rank; i++) {
    gint64 change = call->outputs[0].type.dims[i] - input->dims[i];
    padding.before[i] = change / 2;
    padding.after[i] = change - change / 2;
  }
  return apply_padding (call, &padding, &(gint64){ 0 });
}

static gboolean
infer_trilu (PlCall *call)
{
  call->outputs[0].type = *pl_call_type (call, 0);
  pl_call_scalar (call, 1, 0);
  return pl_call_check_rank (call, 0, 2, PL_MAX_RANK);
}

static gboolean
run_trilu (PlCall *call)
{
  const PlTensor *input = pl_call_tensor (call, 0);
  char *target = pl_call_output (call, 0);
  if (target == NULL || input->count == 0)
    return target != NULL;

  gint64 rows = input->type.dims[input->type.rank - 2], columns = input->type.dims[input->type.rank - 1];
  gint64 size = pl_elem_size (input->type.elem), diagonal = pl_call_scalar (call, 1, 0);
  gboolean upper = pl_call_int (call, "upper", 1) != 0;
  diagonal = CLAMP (diagonal, -rows, columns);
  memcpy (target, input->raw, input->size);
  for (gint64 row = 0; row < (gint64) input->count / columns; row++) {
    gint64 edge = CLAMP (row % rows + diagonal + !upper, 0, columns);
    memset (target + (row * columns + (upper ? 0 : edge)) * size, 0, (upper ? edge : columns - edge) * size);
  }
  return TRUE;
}

static const PlOp ops[] = {
  { "Pad", NULL, PL_FAMILY_MOVEMENT, 0, .roles = "pads:size axes:axis", .since = 2, .moves = 1 | 4, infer_pad,
    run_pad },
  { "CenterCropPad", NULL, PL_FAMILY_MOVEMENT, 0, .roles = "shape:size", .moves = 1, infer_center, run_center },
  { "Trilu", NULL, PL_FAMILY_MOVEMENT, 0, .roles = "k:size", .moves = 1, infer_trilu, run_trilu },
};

void
pl_register_pad (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
