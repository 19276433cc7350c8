/* Operators that make a tensor from a few numbers. */
#include "kernels/tensor/arguments.h"
#include "kernels/tensor/convert.h"
#include "kernels/tensor/disputes.h"
#include "kernels/tensor/families.h"
#include "kernels/tensor/strided.h"

#include <string.h>

/* A Constant's type, and its elements unless they are strings. Readers turn most of these nodes into Const. */
static const void *
read_constant (PlCall *call, PlType *type)
{
  static const struct {
    const char *name;
    PlAttrKind kind;
    PlElem elem;
    int rank;
  } forms[] = {
    { "value_float", PL_ATTR_FLOAT, PL_F32, 0 },      { "value_floats", PL_ATTR_FLOATS, PL_F32, 1 },
    { "value_int", PL_ATTR_INT, PL_I64, 0 },          { "value_ints", PL_ATTR_INTS, PL_I64, 1 },
    { "value_string", PL_ATTR_STRING, PL_STRING, 0 }, { "value_strings", PL_ATTR_STRINGS, PL_STRING, 1 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (forms); i++) {
    const PlAttr *attr = pl_call_attr (call, forms[i].name, forms[i].kind);
    if (attr != NULL) {
      *type = (PlType){ forms[i].elem, forms[i].rank, { forms[i].rank > 0 ? attr->count : 0 } };
      return type->rank > 0 ? (const void *) attr->ints : &attr->i;
    }
  }
  pl_call_invalid (call, "it has no value");
  return NULL;
}

static gboolean
infer_constant (PlCall *call)
{
  const PlAttr *value = pl_call_attr (call, "value", PL_ATTR_TENSOR);
  if (value != NULL)
    call->outputs[0].type = value->tensor->type;
  else
    read_constant (call, &call->outputs[0].type);
  return call->error == NULL;
}

static gboolean
run_constant (PlCall *call)
{
  const PlAttr *value = pl_call_attr (call, "value", PL_ATTR_TENSOR);
  if (value != NULL) {
    call->results[0] = pl_tensor_ref (value->tensor);
    return TRUE;
  }

  const void *source = read_constant (call, &call->outputs[0].type);
  void *target = pl_call_output (call, 0);
  if (target != NULL && source != NULL)
    memcpy (target, source, call->results[0]->size);
  return target != NULL;
}

static gboolean
fill (PlCall *call, const void *element)
{
  void *target = pl_call_output (call, 0);
  if (target != NULL)
    pl_strided_copy (&(PlStrided){ 1, .sizes = { (gint64) call->results[0]->count } },
                     pl_elem_size (call->results[0]->type.elem), element, target);
  return target != NULL;
}

static gboolean
infer_constant_of_shape (PlCall *call)
{
  const PlAttr *value = pl_call_attr (call, "value", PL_ATTR_TENSOR);

  call->outputs[0].type.elem = value != NULL ? value->tensor->type.elem : PL_F32;
  if (value != NULL && value->tensor->count != 1)
    return pl_call_invalid (call, "its value must have one element");
  return pl_call_shape (call, NULL, 0, &call->outputs[0].type);
}

static gboolean
run_constant_of_shape (PlCall *call)
{
  const PlAttr *value = pl_call_attr (call, "value", PL_ATTR_TENSOR);

  if (value != NULL && pl_elem_is_narrow (value->tensor->type.elem)) {
    gboolean has_room = pl_call_output (call, 0) != NULL;
    for (gsize i = 0; has_room && i < call->results[0]->count; i++)
      pl_tensor_copy (call->results[0], i, value->tensor, 0, 1);
    return has_room;
  }
  return fill (call, value != NULL ? pl_tensor_data (value->tensor) : &(float){ 0 });
}

static gboolean
infer_eye (PlCall *call)
{
  PlType *type = &call->outputs[0].type;

  *type = *pl_call_type (call, 0);
  if (pl_call_attr (call, "dtype", PL_ATTR_INT) != NULL)
    type->elem = pl_call_elem (call, "dtype", PL_ELEM_UNKNOWN);
  return pl_call_check_rank (call, 0, 2, 2) && (type->rank == 2 || pl_call_set_rank (call, type, 2));
}

static gboolean
run_eye (PlCall *call)
{
  gint64 rows = call->outputs[0].type.dims[0], columns = call->outputs[0].type.dims[1],
         diagonal = pl_call_int (call, "k", 0);

  if (!fill (call, &(gint64){ 0 }))
    return FALSE;
  if (diagonal > -rows && diagonal < columns)
    for (gint64 row = MAX (-diagonal, 0), column = MAX (diagonal, 0); row < rows && column < columns; row++, column++)
      pl_tensor_set (call->results[0], row * columns + column, 1);
  return TRUE;
}

/* The one element of an input of any numeric type, truncated. */
static PlDim
whole_number (PlCall *call, guint index)
{
  const PlTensor *tensor = pl_call_tensor (call, index);
  if (tensor != NULL && tensor->count == 1 && pl_elem_is_float (tensor->type.elem))
    return MAX (pl_tensor_get_int (tensor, 0), -1);
  return tensor == NULL && !pl_elem_is_integer (pl_call_type (call, index)->elem) ? PL_DIM_UNKNOWN
                                                                                  : pl_call_scalar (call, index, 0);
}

static gboolean
infer_one_hot (PlCall *call)
{
  const PlType *indices = pl_call_type (call, 0), *values = pl_call_type (call, 2);
  PlType *type = &call->outputs[0].type;
  PlDim depth = whole_number (call, 1);

  type->elem = values->elem;
  if (pl_dim_at_most (depth, 0) || (pl_type_is_static (values) && pl_type_count (values) != 2))
    return pl_call_invalid (call, "it needs a positive depth and two values");
  if (indices->rank < 0 || !pl_call_set_rank (call, type, indices->rank + 1))
    return call->error == NULL;

  int axis = pl_call_axis (call, pl_call_int (call, "axis", -1), type->rank);
  for (int i = 0; axis >= 0 && i < type->rank; i++)
    type->dims[i] = i == axis ? depth : indices->dims[i - (i > axis)];
  return axis >= 0;
}

/* An index out of range leaves its row all off. */
static gboolean
run_one_hot (PlCall *call)
{
  const PlTensor *indices = pl_call_tensor (call, 0), *values = pl_call_tensor (call, 2);
  const PlType *type = &call->outputs[0].type;
  int axis = pl_call_axis (call, pl_call_int (call, "axis", -1), type->rank);
  gint64 depth = type->dims[axis], inner = pl_type_span (type, axis + 1, type->rank), size = pl_elem_size (type->elem);

  if (!fill (call, values->raw))
    return FALSE;
  for (gint64 i = 0; i < (gint64) indices->count; i++) {
    gint64 index = pl_tensor_get_int (indices, i);
    if (pl_elem_is_float (indices->type.elem) && pl_tensor_get (indices, i) != (double) index
        && !pl_call_dispute (call, "an index that is no integer"))
      return FALSE;
    index += index < 0 ? depth : 0;
    if (index >= 0 && index < depth)
      memcpy ((char *) pl_tensor_fill (call->results[0]) + ((i / inner * depth + index) * inner + i % inner) * size,
              (const char *) values->raw + size, size);
  }
  return TRUE;
}

static double
rounded_to (PlElem elem, double number)
{
  return elem == PL_F64 ? number : (float) number;
}

static gboolean
infer_float_range (PlCall *call)
{
  const PlTensor *start = pl_call_tensor (call, 0), *limit = pl_call_tensor (call, 1),
                 *delta = pl_call_tensor (call, 2);
  PlType *type = &call->outputs[0].type;

  if (start == NULL || limit == NULL || delta == NULL || !pl_elem_is_float (type->elem))
    return TRUE;
  double count =
      ceil (rounded_to (type->elem, pl_tensor_get (limit, 0) - pl_tensor_get (start, 0)) / pl_tensor_get (delta, 0));
  if (pl_tensor_get (delta, 0) == 0 || !(count < 0x1p62))
    return pl_call_fail (call, PL_ERROR_DECLINED, "the range has no end");
  type->dims[0] = count > 0 ? (gint64) count : 0;
  return TRUE;
}

static gboolean
infer_range (PlCall *call)
{
  PlType *type = &call->outputs[0].type;
  PlDim sizes[PL_MAX_TRACKED];

  *type = (PlType){ PL_ELEM_UNKNOWN, 1, { PL_DIM_UNKNOWN } };
  for (guint i = 0; i < call->n_inputs; i++) {
    if (pl_type_is_static (pl_call_type (call, i)) && pl_type_count (pl_call_type (call, i)) != 1)
      return pl_call_invalid (call, "input %u must have one element", i);
    if (!pl_call_share_elem (call, i, &type->elem) || !pl_call_check_kind (call, i, PL_NUMBERS))
      return FALSE;
  }
  if (!pl_elem_is_integer (type->elem))
    return infer_float_range (call);

  PlDim numbers[3] = { PL_DIM_UNKNOWN, PL_DIM_UNKNOWN, PL_DIM_UNKNOWN };
  for (guint i = 0; i < 3; i++)
    pl_call_sizes (call, i, &numbers[i], 1);
  if (numbers[2] == 0)
    return pl_call_fail (call, PL_ERROR_DECLINED, "the range has no end");
  type->dims[0] = pl_dim_max (pl_dim_div_up (pl_dim_sub (numbers[1], numbers[0]), numbers[2]), 0);
  for (PlDim i = 0; call->inference != NULL && i < MIN (type->dims[0], PL_MAX_TRACKED); i++)
    sizes[i] = pl_dim_add (numbers[0], pl_dim_mul (numbers[2], i));
  pl_call_set_sizes (call, 0, sizes);
  return TRUE;
}

/* Each element is the one before plus the step, rounded, as in ONNX Runtime and in ONNX's own expansion. */
static gboolean
run_range (PlCall *call)
{
  const PlTensor *start = pl_call_tensor (call, 0), *delta = pl_call_tensor (call, 2);
  gboolean floats = pl_elem_is_float (start->type.elem);
  void *target = pl_call_output_as (call, 0, floats ? PL_F64 : PL_I64);
  double number = pl_tensor_get (start, 0), step = pl_tensor_get (delta, 0);
  guint64 whole_start = pl_tensor_get_int (start, 0), whole_step = pl_tensor_get_int (delta, 0);

  for (gsize i = 0; target != NULL && i < call->results[0]->count; i++) {
    if (floats) {
      ((double *) target)[i] = number;
      number = rounded_to (start->type.elem, number + step);
    } else {
      ((guint64 *) target)[i] = whole_start + i * whole_step;
    }
  }
  return pl_call_narrow_outputs (call);
}

static const PlOp ops[] = {
  { "Constant", NULL, PL_FAMILY_SHAPE, 0, .infer = infer_constant, run_constant },
  { "ConstantOfShape", NULL, PL_FAMILY_SHAPE, PL_OP_NARROW, .roles = "input:size", .infer = infer_constant_of_shape,
    run_constant_of_shape },
  { "EyeLike", NULL, PL_FAMILY_SHAPE, 0, .infer = infer_eye, run_eye },
  { "OneHot", NULL, PL_FAMILY_INDEXING, 0, .roles = "indices:index(depth) depth:size", .infer = infer_one_hot,
    run_one_hot },
  { "Range", NULL, PL_FAMILY_SHAPE, PL_OP_COUNTS, .roles = "start:size limit:size delta:size", .infer = infer_range,
    run_range },
};

void
pl_register_generate (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
