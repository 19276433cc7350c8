/* Cutting tensors along an axis, and joining them. */
#include "kernels/parallel.h"
#include "kernels/tensor/arguments.h"
#include "kernels/tensor/families.h"
#include "kernels/tensor/strided.h"

#include <string.h>

/* Exporters write "to the end" as some number at least this far out, or as the last i32. */
#define FAR (G_GINT64_CONSTANT (1) << 60)
#define MOST_ELEMENTS (G_GINT64_CONSTANT (1) << 40)

typedef struct {
  PlDim first, count, step;
} Cut;

static gboolean
is_the_end (PlDim index, PlDim size)
{
  return pl_dim_equal (index, size)
         || (pl_dim_is_number (index) && (index >= FAR || (index == G_MAXINT32 && !pl_dim_is_number (size))));
}

/* The place that an index names, not yet clamped; -1 for one that is surely before the start. */
static PlDim
place_of (PlDim index, PlDim size)
{
  if (is_the_end (index, size))
    return size;
  if (pl_dim_is_number (index) && index <= -FAR)
    return -1;
  return pl_dim_at_most (0, index) ? index : pl_dim_at_most (index, -1) ? pl_dim_add (size, index) : PL_DIM_UNKNOWN;
}

/* The number of places in [start, end), in the simplest form that holds. `size` is known not to be negative. */
static PlDim
forward_length (PlDim start, PlDim end, PlDim size)
{
  PlDim from = place_of (start, size), to = pl_dim_min (place_of (end, size), size);

  if (pl_dim_at_most (from, 0) && (to == size || pl_dim_at_most (0, end)))
    return to;
  if (pl_dim_at_most (start, -1))
    return to == size ? pl_dim_min (pl_dim_sub (size, from), size)
                      : pl_dim_max (pl_dim_sub (to, pl_dim_max (from, 0)), 0);
  return pl_dim_max (pl_dim_sub (to, from), 0);
}

static Cut
cut_axis (PlDim start, PlDim end, PlDim step, PlDim size)
{
  PlDim first = pl_dim_max (place_of (start, size), 0), length;

  if (!pl_dim_is_number (step))
    return (Cut){ first,
                  pl_dim_at_most (0, step) ? pl_dim_div_up (forward_length (start, end, size), step) : PL_DIM_UNKNOWN,
                  step };
  if (step > 0) {
    length = forward_length (start, end, size);
  } else {
    first = pl_dim_min (first, pl_dim_sub (size, 1));
    length = pl_dim_max (pl_dim_sub (first, pl_dim_max (place_of (end, size), -1)), 0);
  }
  step = CLAMP (step, -FAR, FAR);
  return (Cut){ first, pl_dim_div_up (length, ABS (step)), step };
}

/* Some exporters write "to the end" as 10^9, which is as good where a tensor with an axis that long could not exist. */
static PlDim
end_within_reason (PlDim end, const PlType *input, int axis)
{
  PlType longest = *input;
  longest.dims[axis] = end;
  PlDim count = pl_type_count (&longest);
  return !pl_dim_is_number (input->dims[axis]) && pl_dim_is_number (count) && count > MOST_ELEMENTS ? FAR : end;
}

/* One cut for each axis of the input, whose rank is known. */
static gboolean
read_cuts (PlCall *call, Cut cuts[PL_MAX_RANK])
{
  const PlType *input = pl_call_type (call, 0);
  PlSizeList starts, ends, axes, steps;
  guint mask;

  if (!pl_call_list (call, "starts", 1, &starts) || !pl_call_list (call, "ends", 2, &ends)
      || !pl_call_list (call, "axes", 3, &axes) || !pl_call_list (call, NULL, 4, &steps))
    return FALSE;
  if (!starts.given || !ends.given)
    return pl_call_invalid (call, "it needs starts and ends");
  if (!axes.given) {
    axes.count = MAX (starts.count, ends.count);
    for (int i = 0; i < axes.count; i++)
      axes.items[i] = i;
  }

  gboolean known = pl_list_is_known (&axes);
  for (int i = 0; i < input->rank; i++)
    cuts[i] = (Cut){ 0, known ? input->dims[i] : PL_DIM_UNKNOWN, 1 };
  if (!known || !pl_call_axes (call, &axes, input->rank, &mask))
    return call->error == NULL;
  known = starts.count >= 0 && ends.count >= 0 && steps.count >= 0;
  if (known && (starts.count != axes.count || ends.count != axes.count || (steps.given && steps.count != axes.count)))
    return pl_call_invalid (call, "starts, ends, axes and steps differ in length");

  for (int i = 0; i < axes.count; i++) {
    PlDim step = known && steps.given ? steps.items[i] : 1, axis = axes.items[i];
    if (step == 0)
      return pl_call_invalid (call, "a step is 0");
    /* ONNX takes nothing here, and ONNX Runtime everything. */
    if (known && pl_dim_at_most (step, -1) && (ends.items[i] == G_MAXINT64 || ends.items[i] == G_MAXINT32))
      return pl_call_fail (call, PL_ERROR_DECLINED, "runtimes disagree on a backward slice up to the greatest integer");
    if (known && call->inference != NULL && input->dims[axis] == 0 && pl_dim_at_most (step, -1))
      return pl_call_fail (call, PL_ERROR_DECLINED,
                           "ONNX's inference gives a backward slice of an empty axis one element");
    cuts[axis] = known ? cut_axis (starts.items[i], end_within_reason (ends.items[i], input, (int) axis), step,
                                   input->dims[axis])
                       : (Cut){ 0, PL_DIM_UNKNOWN, 1 };
  }
  return TRUE;
}

static gboolean
infer_slice (PlCall *call)
{
  PlType *type = &call->outputs[0].type;
  Cut cuts[PL_MAX_RANK] = { 0 };

  *type = *pl_call_type (call, 0);
  if (type->rank >= 0 && !read_cuts (call, cuts))
    return FALSE;
  for (int i = 0; i < type->rank; i++)
    type->dims[i] = cuts[i].count;
  return TRUE;
}

static gboolean
run_slice (PlCall *call)
{
  Cut cuts[PL_MAX_RANK] = { 0 };
  PlStrided view;

  read_cuts (call, cuts);
  pl_strided_init (&view, pl_call_type (call, 0));
  for (int i = 0; i < view.rank; i++) {
    view.sizes[i] = cuts[i].count;
    view.offset += cuts[i].count > 0 ? cuts[i].first * view.strides[i] : 0;
    view.strides[i] *= cuts[i].count > 1 ? cuts[i].step : 1;
  }
  return pl_call_output_view (call, 0, pl_call_tensor (call, 0), &view);
}

static gboolean
split_as_listed (PlCall *call, const PlAttr *attr, PlDim whole, PlDim *parts)
{
  int wanted = (int) call->n_outputs, count = attr != NULL ? (int) attr->count : pl_call_sizes (call, 1, parts, wanted);
  PlDim total = 0;

  if (count != wanted && (count >= 0 || call->inference == NULL))
    return pl_call_invalid (call, "it needs an integer size for each of its %d outputs", wanted);
  for (int i = 0; i < wanted; i++) {
    parts[i] = attr != NULL ? pl_dim_from_integer (attr->ints[i]) : count >= 0 ? parts[i] : PL_DIM_UNKNOWN;
    if (pl_dim_at_most (parts[i], -1))
      return pl_call_invalid (call, "the size of part %d is negative", i);
    total = pl_dim_add (total, parts[i]);
  }
  if (total != whole && (call->inference == NULL || (pl_dim_is_number (total) && pl_dim_is_number (whole))))
    return pl_call_invalid (call, "the parts do not add up to the size of the axis");
  return TRUE;
}

/* From opset 18 on, the last part may be smaller. */
static gboolean
split_evenly (PlCall *call, PlDim whole, PlDim *parts)
{
  gint64 count = call->n_outputs;
  PlDim part = (call->opset >= 18 ? pl_dim_div_up : pl_dim_div) (whole, count);
  PlDim last = pl_dim_sub (whole, pl_dim_mul (part, count - 1));

  if (pl_call_int (call, "num_outputs", count) != count)
    return pl_call_invalid (call, "num_outputs is not the number of its outputs");
  if (pl_dim_is_number (last) && (call->opset >= 18 ? last < 0 : last != part))
    return pl_call_invalid (call, "a size of %" G_GINT64_FORMAT " does not split into %u parts", whole,
                            call->n_outputs);
  for (gint64 i = 0; i < count; i++)
    parts[i] = i + 1 < count || call->opset < 18 ? part : last;
  return TRUE;
}

static gboolean
infer_split (PlCall *call)
{
  const PlType *input = pl_call_type (call, 0), *list = pl_call_type (call, 1);
  const PlAttr *attr = pl_call_attr (call, "split", PL_ATTR_INTS);

  for (guint i = 0; i < call->n_outputs; i++)
    call->outputs[i].type = *input;
  if (input->rank < 0)
    return TRUE;

  g_autofree PlDim *parts = g_new0 (PlDim, call->n_outputs);
  gboolean listed = attr != NULL ? attr->count > 0 : list != NULL && pl_type_count (list) != 0;
  int axis = pl_call_axis (call, pl_call_int (call, "axis", 0), input->rank);
  if (axis < 0
      || !(listed ? split_as_listed (call, attr, input->dims[axis], parts)
                  : split_evenly (call, input->dims[axis], parts)))
    return FALSE;
  for (guint i = 0; i < call->n_outputs; i++)
    call->outputs[i].type.dims[axis] = parts[i];
  return TRUE;
}

static gboolean
run_split (PlCall *call)
{
  PlStrided view;

  pl_strided_init (&view, pl_call_type (call, 0));
  int axis = pl_call_axis (call, pl_call_int (call, "axis", 0), view.rank);
  for (guint i = 0; i < call->n_outputs; i++) {
    view.sizes[axis] = call->outputs[i].type.dims[axis];
    if (!pl_call_output_view (call, i, pl_call_tensor (call, 0), &view))
      return FALSE;
    view.offset += view.sizes[axis] * view.strides[axis];
  }
  return TRUE;
}

static gboolean
infer_concat (PlCall *call)
{
  PlType *type = &call->outputs[0].type;
  int rank = PL_RANK_UNKNOWN;

  if (pl_call_attr (call, "axis", PL_ATTR_INT) == NULL)
    return pl_call_invalid (call, "it needs an axis");
  for (guint i = 0; i < call->n_inputs; i++) {
    rank = rank < 0 ? pl_call_type (call, i)->rank : rank;
    if (!pl_call_share_elem (call, i, &type->elem) || !pl_call_check_rank (call, i, rank, rank))
      return FALSE;
  }
  if (rank < 0)
    return TRUE;

  int axis = pl_call_axis (call, pl_call_int (call, "axis", 0), rank);
  if (axis < 0 || !pl_call_set_rank (call, type, rank))
    return FALSE;
  type->dims[axis] = 0;
  for (guint i = 0; i < call->n_inputs; i++) {
    const PlType *input = pl_call_type (call, i);
    type->dims[axis] = pl_dim_add (type->dims[axis], input->rank >= 0 ? input->dims[axis] : PL_DIM_UNKNOWN);
    for (int j = 0; j < input->rank; j++)
      if (j != axis && !pl_call_share_size (call, input->dims[j], &type->dims[j], "the sizes of another axis"))
        return FALSE;
  }
  return TRUE;
}

typedef struct {
  const PlCall *call;
  gsize rows;
  char *target;
} Join;

static void
join_rows (gsize begin, gsize end, gpointer data)
{
  const Join *join = data;
  gsize pitch = join->call->results[0]->size / join->rows, offset = 0;

  for (guint i = 0; i < join->call->n_inputs; i++) {
    const PlTensor *input = pl_call_tensor (join->call, i);
    gsize width = input->size / join->rows;
    for (gsize row = begin; width > 0 && row < end; row++)
      memcpy (join->target + row * pitch + offset, (const char *) input->raw + row * width, width);
    offset += width;
  }
}

static gboolean
run_concat (PlCall *call)
{
  const PlType *type = &call->outputs[0].type;
  int axis = pl_call_axis (call, pl_call_int (call, "axis", 0), type->rank);
  Join join = { call, pl_type_span (type, 0, axis), pl_call_output (call, 0) };

  if (join.target != NULL && call->results[0]->count > 0)
    pl_parallel_for (join.rows, pl_parallel_grain (call->results[0]->count / join.rows), join_rows, &join);
  return join.target != NULL;
}

static const PlOp ops[] = {
  { "Slice", NULL, PL_FAMILY_MOVEMENT, 0, .roles = "starts:size ends:size axes:axis steps:size", .moves = 1,
    infer_slice, run_slice },
  { "Split", NULL, PL_FAMILY_MOVEMENT, 0, .roles = "split:size", .since = 2, .moves = 1, infer_split, run_split },
  { "Concat", NULL, PL_FAMILY_MOVEMENT, PL_OP_JOINS, .since = 4, .moves = G_MAXUINT32, infer_concat, run_concat },
};

void
pl_register_slice (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
