/* Operators that read a shape, or give the same bytes another one. */
#include "core/eval/infer.h"
#include "kernels/tensor/arguments.h"
#include "kernels/tensor/disputes.h"
#include "kernels/tensor/families.h"
#include "kernels/tensor/strided.h"

static int
clamp_axis (gint64 axis, int rank)
{
  return (int) CLAMP (axis < 0 ? axis + rank : axis, 0, rank);
}

static const PlDim *
first_wanted_size (PlCall *call)
{
  const PlType *input = pl_call_type (call, 0);
  return input->dims + clamp_axis (pl_call_int (call, "start", 0), input->rank);
}

static gboolean
infer_shape (PlCall *call)
{
  const PlType *input = pl_call_type (call, 0);

  call->outputs[0].type = (PlType){ PL_I64, 1, { PL_DIM_UNKNOWN } };
  if (input->rank >= 0) {
    const PlDim *first = first_wanted_size (call),
                *end = input->dims + clamp_axis (pl_call_int (call, "end", input->rank), input->rank);
    call->outputs[0].type.dims[0] = MAX (end - first, 0);
    pl_call_set_sizes (call, 0, first);
  }
  return TRUE;
}

static gboolean
run_shape (PlCall *call)
{
  call->results[0] = pl_tensor_new_ints (first_wanted_size (call), (int) call->outputs[0].type.dims[0]);
  return TRUE;
}

static gboolean
infer_size (PlCall *call)
{
  call->outputs[0].type = (PlType){ PL_I64, 0 };
  pl_call_set_sizes (call, 0, (PlDim[]){ pl_type_count (pl_call_type (call, 0)) });
  return TRUE;
}

static gboolean
run_size (PlCall *call)
{
  call->results[0] = pl_tensor_new_ints ((gint64[]){ pl_call_tensor (call, 0)->count }, -1);
  return TRUE;
}

/* Whether a symbolic entry of Reshape's target cannot be -1. */
static gboolean
is_a_size (PlDim entry, const PlType *input)
{
  for (int i = 0; i < input->rank; i++)
    if (pl_dim_equal (entry, input->dims[i]))
      return TRUE;
  return pl_dim_at_most (0, entry);
}

/* Whether Reshape fails where the entry at `place` is 0 and copies a size that is not: the input is then empty, and the
 * result would not be. */
static gboolean
fails_if_copied (const PlType *input, const PlSizeList *target, int place)
{
  for (int i = 0; i < target->count; i++) {
    PlDim entry = target->items[i];
    gboolean never_empty = pl_dim_at_most (1, entry)
                           || (pl_dim_at_most (0, entry) && (i >= input->rank || pl_dim_at_most (1, input->dims[i])));
    if (i != place && !never_empty)
      return FALSE;
  }
  return pl_dim_zero_implies (target->items[place], pl_type_count (input));
}

/* Whether the symbolic entry at `place` is the size that results even where it is 0, and so copies the input's. */
static gboolean
survives_copying (const PlCall *call, const PlSizeList *target, int place)
{
  const PlType *input = pl_call_type (call, 0);
  PlDim entry = target->items[place];

  return pl_call_is_nonzero (call, entry)
         || (input->rank >= 0
             && (place >= input->rank || pl_dim_zero_implies (entry, input->dims[place])
                 || fails_if_copied (input, target, place)));
}

/* Works out the size of `axis` from the number of elements, if that says more than its entry does. */
static gboolean
solve_axis (PlCall *call, PlDim count, int axis, gboolean asked)
{
  PlType *type = &call->outputs[0].type;
  PlDim rest = pl_dim_mul (pl_type_span (type, 0, axis), pl_type_span (type, axis + 1, type->rank));
  PlDim size = asked || pl_dim_at_most (1, rest) ? pl_dim_div (count, rest) : PL_DIM_UNKNOWN;

  if (asked && rest == 0)
    return pl_call_invalid (call, "-1 stands for no one size where another size is 0");
  if (asked)
    pl_call_note_nonzero (call, rest);
  if (pl_dim_vagueness (size) < pl_dim_vagueness (type->dims[axis]))
    type->dims[axis] = size;
  return TRUE;
}

/* An entry that is 0 copies the input's size. So may a symbolic one, which is then not the size that it names. */
static gboolean
infer_reshape (PlCall *call)
{
  const PlType *input = pl_call_type (call, 0);
  PlType *type = &call->outputs[0].type;
  gboolean copies = pl_call_int (call, "allowzero", 0) == 0, has_minus_one = FALSE;
  PlDim count = pl_type_count (input), product = 1;
  int asked = -1, vaguest = 0;
  PlSizeList target;

  type->elem = input->elem;
  if (!pl_call_list (call, NULL, 1, &target) || !pl_call_set_rank (call, type, target.count))
    return FALSE;
  for (int i = 0; i < target.count; i++) {
    product = pl_dim_mul (product, target.items[i]);
    has_minus_one |= target.items[i] == -1;
  }
  for (int i = 0; i < target.count; i++) {
    PlDim entry = target.items[i];
    if ((pl_dim_is_number (entry) && entry < -1) || (entry == -1 && asked >= 0))
      return pl_call_invalid (call, "the new shape may have one -1 and no other negative size");
    if (entry == 0 && copies && input->rank >= 0 && i >= input->rank)
      return pl_call_invalid (call, "the 0 at place %d of the new shape has no size to copy", i);
    if (entry == -1)
      asked = i;
    else if (entry == 0 && copies)
      type->dims[i] = input->rank >= 0 ? input->dims[i] : PL_DIM_UNKNOWN;
    else if ((has_minus_one || pl_dim_equal (product, count) || is_a_size (entry, input))
             && (!copies || survives_copying (call, &target, i)))
      type->dims[i] = entry;
    vaguest = pl_dim_vagueness (type->dims[i]) > pl_dim_vagueness (type->dims[vaguest]) ? i : vaguest;
  }
  if (target.count > 0 && !solve_axis (call, count, asked >= 0 ? asked : vaguest, asked >= 0))
    return FALSE;

  product = pl_type_count (type);
  if (product != count && (call->inference == NULL || (pl_dim_is_number (product) && pl_dim_is_number (count))))
    return pl_call_invalid (call, "%" G_GINT64_FORMAT " elements do not fit the new shape", count);
  return TRUE;
}

static gboolean
infer_flatten (PlCall *call)
{
  const PlType *input = pl_call_type (call, 0);
  PlType *type = &call->outputs[0].type;
  gint64 axis = pl_call_int (call, "axis", 1);

  *type = (PlType){ input->elem, 2, { axis == 0 ? 1 : PL_DIM_UNKNOWN, PL_DIM_UNKNOWN } };
  if (input->rank < 0)
    return TRUE;
  if (axis != input->rank && (axis = pl_call_axis (call, axis, input->rank)) < 0)
    return FALSE;
  type->dims[0] = pl_type_span (input, 0, (int) axis);
  type->dims[1] = pl_type_span (input, (int) axis, input->rank);
  return TRUE;
}

/* ONNX's shape inference ignores an axis that counts from the end below opset 11, and takes an empty list of axes to
 * mean none, where ONNX Runtime takes it to mean all. */
static gboolean
dispute_axes (PlCall *call, const PlSizeList *axes)
{
  for (int i = 0; call->opset < 11 && i < axes->count; i++)
    if (axes->items[i] < 0)
      return pl_call_dispute (call, "a negative axis below opset 11");
  return !axes->given || axes->count != 0 || !pl_node_is (call->node, "Squeeze")
         || pl_call_dispute (call, "an empty list of axes");
}

static gboolean
infer_squeeze (PlCall *call)
{
  const PlType *input = pl_call_type (call, 0);
  PlType *type = &call->outputs[0].type;
  PlSizeList axes;
  guint mask;

  type->elem = input->elem;
  if (!pl_call_list (call, "axes", 1, &axes) || !dispute_axes (call, &axes) || input->rank < 0 || axes.count < 0)
    return call->error == NULL;
  if (!pl_list_is_known (&axes))
    return pl_call_set_rank (call, type, input->rank - axes.count);
  if (!pl_call_axes (call, &axes, input->rank, &mask))
    return FALSE;

  int rank = 0;
  for (int i = 0; i < input->rank; i++) {
    gboolean named = (mask >> i) & 1, other_than_1 = pl_dim_differs (input->dims[i], 1);
    if (named && other_than_1)
      return pl_call_invalid (call, "the size of axis %d is not 1", i);
    if (axes.count == 0 && input->dims[i] != 1 && !other_than_1)
      return TRUE;
    if (axes.count > 0 ? !named : other_than_1)
      type->dims[rank++] = input->dims[i];
  }
  type->rank = rank;
  return TRUE;
}

static gboolean
infer_unsqueeze (PlCall *call)
{
  const PlType *input = pl_call_type (call, 0);
  PlType *type = &call->outputs[0].type;
  PlSizeList axes;
  guint mask;

  type->elem = input->elem;
  if (!pl_call_list (call, "axes", 1, &axes) || !axes.given)
    return pl_call_invalid (call, "it needs axes");
  if (!dispute_axes (call, &axes) || input->rank < 0 || axes.count < 0
      || !pl_call_set_rank (call, type, input->rank + axes.count) || !pl_list_is_known (&axes))
    return call->error == NULL;
  if (!pl_call_axes (call, &axes, type->rank, &mask))
    return FALSE;
  for (int i = 0, next = 0; i < type->rank; i++)
    type->dims[i] = (mask >> i) & 1 ? 1 : input->dims[next++];
  return TRUE;
}

#define RESHAPES(name, rule, ...)                                                                                      \
  {                                                                                                                    \
    name, NULL, PL_FAMILY_SHAPE, PL_OP_RESHAPES, 1, rule, pl_run_as_view, __VA_ARGS__                                  \
  }

static const PlOp ops[] = {
  { "Shape", NULL, PL_FAMILY_SHAPE, 0, .roles = "data:type", .infer = infer_shape, .run = run_shape },
  { "Size", NULL, PL_FAMILY_SHAPE, 0, .roles = "data:type", .infer = infer_size, .run = run_size },
  RESHAPES ("Reshape", infer_reshape, .roles = "shape:size", .since = 5),
  RESHAPES ("Flatten", infer_flatten),
  RESHAPES ("Squeeze", infer_squeeze, .roles = "axes:axis"),
  RESHAPES ("Unsqueeze", infer_unsqueeze, .roles = "axes:axis"),
};

void
pl_register_shape (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
