/* Operators that pick elements out of a tensor. */
#include "kernels/tensor/convert.h"
#include "kernels/tensor/disputes.h"
#include "kernels/tensor/families.h"
#include "kernels/tensor/indices.h"

static int
axis_of (PlCall *call)
{
  return pl_call_axis (call, pl_call_int (call, "axis", 0), pl_call_type (call, 0)->rank);
}

static gboolean
infer_gather (PlCall *call)
{
  const PlType *data = pl_call_type (call, 0), *indices = pl_call_type (call, 1);
  PlType *type = &call->outputs[0].type;

  type->elem = data->elem;
  if (!pl_call_check_kind (call, 1, PL_INTEGERS) || data->rank < 0 || indices->rank < 0)
    return call->error == NULL;

  int axis = axis_of (call);
  if (axis < 0 || !pl_call_set_rank (call, type, data->rank + indices->rank - 1))
    return FALSE;
  for (int i = 0; i < type->rank; i++)
    type->dims[i] = i < axis                   ? data->dims[i]
                    : i < axis + indices->rank ? indices->dims[i - axis]
                                               : data->dims[i - indices->rank + 1];
  return TRUE;
}

static gboolean
run_gather (PlCall *call)
{
  g_autoptr (PlTensor) places = pl_places_on_axis (call, axis_of (call));
  return places != NULL && pl_take_on_axis (call, 0, axis_of (call), places->raw, places->count);
}

static gboolean
infer_gather_elements (PlCall *call)
{
  const PlType *data = pl_call_type (call, 0);
  PlType *type = &call->outputs[0].type;

  *type = *pl_call_type (call, 1);
  type->elem = data->elem;
  return pl_check_element_indices (call) && (type->rank >= 0 || pl_call_set_rank (call, type, data->rank));
}

static gboolean
run_gather_elements (PlCall *call)
{
  g_autoptr (PlTensor) places = pl_places_of_elements (call);
  return places != NULL && pl_take_blocks (call, 0, 0, 1, places->raw, places->count);
}

static gboolean
infer_gather_nd (PlCall *call)
{
  return pl_infer_tuple_indices (call, pl_call_int (call, "batch_dims", 0), &call->outputs[0].type);
}

static gboolean
run_gather_nd (PlCall *call)
{
  const PlType *type = &call->outputs[0].type;
  if (pl_type_bytes (type) <= 0)
    return pl_call_output (call, 0) != NULL;

  g_autoptr (PlTensor) places = pl_places_of_blocks (call, (int) pl_call_int (call, "batch_dims", 0));
  return places != NULL
         && pl_take_blocks (call, 0, 0, pl_type_count (type) / places->count, places->raw, places->count);
}

/* How many elements of an input are not zero. */
static PlDim
count_set (const PlCall *call, guint index)
{
  const PlTensor *tensor = pl_call_tensor (call, index);
  PlDim count = 0;

  if (tensor == NULL || !pl_elem_is_plain (tensor->type.elem))
    return PL_DIM_UNKNOWN;
  for (gsize i = 0; i < tensor->count; i++)
    count += pl_tensor_get (tensor, i) != 0;
  return count;
}

/* The places of those `count` elements. */
static PlTensor *
find_set (PlCall *call, guint index, PlDim count)
{
  const PlTensor *tensor = pl_call_tensor (call, index);
  PlTensor *places = pl_call_scratch (call, &(PlType){ PL_I64, 1, { count } });

  for (gsize i = 0, found = 0; places != NULL && i < tensor->count; i++)
    if (pl_tensor_get (tensor, i) != 0)
      ((gint64 *) pl_tensor_fill (places))[found++] = i;
  return places;
}

static gboolean
infer_compress (PlCall *call)
{
  PlType *type = &call->outputs[0].type;
  int axis = 0;

  *type = *pl_call_type (call, 0);
  if (pl_call_attr (call, "axis", PL_ATTR_INT) == NULL)
    type->rank = 1;
  else if (type->rank >= 0 && (axis = axis_of (call)) < 0)
    return FALSE;
  /* ONNX Runtime ignores what the condition selects past the end. */
  PlDim size = type->rank == 1  ? pl_type_count (pl_call_type (call, 0))
               : type->rank > 1 ? type->dims[axis]
                                : PL_DIM_UNKNOWN;
  gboolean fits = call->inference == NULL || pl_dim_at_most (pl_type_count (pl_call_type (call, 1)), size);
  type->dims[axis] = fits ? count_set (call, 1) : PL_DIM_UNKNOWN;
  return pl_call_check_kind (call, 1, PL_BOOLS) && pl_call_check_rank (call, 1, 1, 1);
}

static gboolean
run_compress (PlCall *call)
{
  const PlTensor *data = pl_call_tensor (call, 0);
  gboolean flat = pl_call_attr (call, "axis", PL_ATTR_INT) == NULL;
  int axis = flat ? 0 : axis_of (call);
  g_autoptr (PlTensor) places = find_set (call, 1, call->outputs[0].type.dims[axis]);

  if (places == NULL)
    return FALSE;
  if (places->count > 0
      && pl_tensor_get_int (places, places->count - 1) >= (flat ? (gint64) data->count : data->type.dims[axis]))
    return pl_call_fail (call, PL_ERROR_DECLINED, "the condition selects an element past the end");
  return flat ? pl_take_blocks (call, 0, 0, 1, places->raw, places->count)
              : pl_take_on_axis (call, 0, axis, places->raw, places->count);
}

/* For a scalar ONNX gives no rows, and ONNX Runtime one. */
static gboolean
infer_non_zero (PlCall *call)
{
  int rank = pl_call_type (call, 0)->rank;
  call->outputs[0].type = (PlType){ PL_I64, 2, { rank > 0 ? rank : PL_DIM_UNKNOWN, count_set (call, 0) } };
  return TRUE;
}

static gboolean
run_non_zero (PlCall *call)
{
  const PlType *input = pl_call_type (call, 0);
  if (input->rank == 0)
    return pl_call_fail (call, PL_ERROR_DECLINED, "runtimes disagree on the result for a scalar");

  g_autoptr (PlTensor) places = find_set (call, 0, call->outputs[0].type.dims[1]);
  gint64 *target = places != NULL ? pl_call_output (call, 0) : NULL;
  for (gsize i = 0; target != NULL && i < places->count; i++) {
    gint64 place = pl_tensor_get_int (places, i);
    for (int axis = input->rank - 1; axis >= 0; axis--) {
      target[axis * places->count + i] = place % input->dims[axis];
      place /= input->dims[axis];
    }
  }
  return target != NULL;
}

static gboolean
infer_reverse_sequence (PlCall *call)
{
  const PlType *data = pl_call_type (call, 0), *lengths = pl_call_type (call, 1);
  gint64 batch_axis = pl_call_int (call, "batch_axis", 1), time_axis = pl_call_int (call, "time_axis", 0);

  call->outputs[0].type = *data;
  if (!(batch_axis == 0 && time_axis == 1) && !(batch_axis == 1 && time_axis == 0))
    return pl_call_invalid (call, "of batch_axis and time_axis one must be 0 and the other 1");
  return pl_call_check_rank (call, 0, 2, PL_MAX_RANK) && pl_call_check_rank (call, 1, 1, 1)
         && pl_call_check_kind (call, 1, PL_INTEGERS)
         && (data->rank < 0 || lengths->rank < 0
             || pl_call_share_size (call, lengths->dims[0], &(PlDim){ data->dims[batch_axis] },
                                    "the numbers of sequences and of lengths"));
}

static gboolean
run_reverse_sequence (PlCall *call)
{
  const PlTensor *data = pl_call_tensor (call, 0);
  if (data->count == 0)
    return pl_call_output (call, 0) != NULL;

  gboolean time_first = pl_call_int (call, "time_axis", 0) == 0;
  gint64 inner = data->type.dims[1], count = data->type.dims[0] * inner;
  g_autoptr (PlTensor) tensor = pl_call_scratch (call, &(PlType){ PL_I64, 1, { count } });
  if (tensor == NULL)
    return FALSE;

  gint64 *places = pl_tensor_fill (tensor);
  for (gint64 i = 0; i < count; i++) {
    gint64 time = time_first ? i / inner : i % inner;
    gint64 length = pl_tensor_get_int (pl_call_tensor (call, 1), time_first ? i % inner : i / inner);
    if (length < 0 || length > data->type.dims[!time_first])
      return pl_call_fail (call, PL_ERROR_DECLINED, "the length %" G_GINT64_FORMAT " is out of range", length);
    if (length == 0 && !pl_call_dispute (call, "a sequence of length 0"))
      return FALSE;
    places[i] = i + (time < length ? length - 1 - 2 * time : 0) * (time_first ? inner : 1);
  }
  return pl_take_blocks (call, 0, 0, data->count / count, places, count);
}

static const PlOp ops[] = {
  { "Gather", NULL, PL_FAMILY_INDEXING, 0, .roles = "indices:index(data.axis)", .moves = 1, infer_gather, run_gather },
  { "GatherElements", NULL, PL_FAMILY_INDEXING, 0, .roles = "indices:index(data.axis)", .moves = 1,
    infer_gather_elements, run_gather_elements },
  { "GatherND", NULL, PL_FAMILY_INDEXING, 0, .roles = "indices:index(data.batch_dims*)", .moves = 1, infer_gather_nd,
    run_gather_nd },
  { "Compress", NULL, PL_FAMILY_INDEXING, 0, .roles = "condition:condition", .moves = 1, infer_compress, run_compress },
  { "NonZero", NULL, PL_FAMILY_INDEXING, PL_OP_JUMPS, .infer = infer_non_zero, run_non_zero },
  { "ReverseSequence", NULL, PL_FAMILY_MOVEMENT, 0, .roles = "sequence_lens:length(input.time_axis)", .moves = 1,
    infer_reverse_sequence, run_reverse_sequence },
};

void
pl_register_gather (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
