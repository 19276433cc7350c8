#include "passes/attention/triangle.h"

#include "passes/support/arguments.h"

#include <math.h>

enum { MOST_VISITS = 64 };

typedef struct {
  PlMatch *match;
  int visits;
} Search;

static const PlTriangle unknown = { PL_DIM_UNKNOWN, NAN, NAN };

gboolean
pl_number_hides (PlElem elem, double number)
{
  return number <= (elem == PL_F16 ? -6e4 : -1e9);
}

/* Counted from the last. */
static PlDim
size_from_end (const PlValue *value, int axis)
{
  const PlType *type = &value->facts.type;
  return type->rank < 0 ? PL_DIM_UNKNOWN : axis < type->rank ? type->dims[type->rank - 1 - axis] : 1;
}

static gboolean
read_single (const PlValue *value, PlDim *number)
{
  return value != NULL && pl_value_sizes (value, number, 1) == 1 && *number != PL_DIM_UNKNOWN;
}

/* The first of the elements of `value`, if each is one more than the one before. Else PL_DIM_UNKNOWN. */
static PlDim
find_start (Search *search, const PlValue *value)
{
  const PlNode *node = value->producer;
  const PlTensor *tensor = pl_value_content (value);
  PlDim number;

  if ((value->facts.type.elem != PL_I64 && value->facts.type.elem != PL_I32) || ++search->visits > MOST_VISITS)
    return PL_DIM_UNKNOWN;
  if (tensor != NULL && tensor->count > 0) {
    PlDim start = pl_dim_from_integer (pl_tensor_get_int (tensor, 0));
    for (gsize i = 1; i < tensor->count; i++)
      if (!pl_dim_equal (pl_dim_add (start, (PlDim) i), pl_tensor_get_int (tensor, i)))
        return PL_DIM_UNKNOWN;
    return start;
  }
  if (pl_node_op (node) == NULL)
    return PL_DIM_UNKNOWN;
  if (pl_node_has_trait (node, PL_OP_RESHAPES) || (pl_node_is (node, "Cast") && value->facts.type.elem == PL_I64))
    return find_start (search, node->inputs[0]);
  if (pl_node_is (node, "Range") && read_single (node->inputs[2], &number) && number == 1
      && read_single (node->inputs[0], &number))
    return number;
  if (pl_node_is (node, "Sub") && read_single (node->inputs[1], &number))
    return pl_dim_sub (find_start (search, node->inputs[0]), number);
  for (guint i = 0; pl_node_is (node, "Add") && i < 2; i++)
    if (read_single (node->inputs[i], &number))
      return pl_dim_add (find_start (search, node->inputs[1 - i]), number);
  return PL_DIM_UNKNOWN;
}

static gboolean
lies_along (const PlValue *value, int axis)
{
  return pl_dim_equal (pl_type_count (&value->facts.type), size_from_end (value, axis))
         && size_from_end (value, 1 - axis) == 1;
}

/* A comparison of the places of the keys with those of the queries. */
static PlTriangle
describe_comparison (Search *search, const PlNode *node)
{
  gboolean is_less = g_str_has_prefix (node->op, "Less"), or_equal = g_str_has_suffix (node->op, "OrEqual");

  for (guint side = 0; side < 2; side++) {
    const PlValue *columns = node->inputs[side], *rows = node->inputs[1 - side];
    if (!lies_along (columns, 0) || !lies_along (rows, 1))
      continue;
    gboolean holds_below = is_less == (side == 0);
    PlDim first_row = find_start (search, rows), offset = pl_dim_sub (first_row, find_start (search, columns));
    if (offset != PL_DIM_UNKNOWN)
      return (PlTriangle){ pl_dim_sub (offset, holds_below != or_equal), holds_below, !holds_below };
  }
  return unknown;
}

static PlTriangle
describe_tensor (const PlTensor *tensor, gsize rows, gsize columns)
{
  if (tensor->count == 0 || tensor->is_missing || !pl_elem_is_plain (tensor->type.elem))
    return unknown;

  double below = pl_tensor_get (tensor, 0), above = pl_tensor_get (tensor, columns - 1);
  gsize offset = 0;
  while (offset + 1 < columns && pl_tensor_get (tensor, offset + 1) == below)
    offset++;
  for (gsize i = 0; i < tensor->count; i++)
    if (pl_tensor_get (tensor, i) != (i % columns <= i / columns % rows + offset ? below : above))
      return unknown;
  return (PlTriangle){ below == above ? PL_DIM_UNKNOWN : (PlDim) offset, below, above };
}

static PlTriangle describe (Search *search, const PlValue *value);

/* An input as it is broadcast to the result. One row that is repeated is no triangle any more. */
static PlTriangle
describe_input (Search *search, const PlNode *node, guint index)
{
  PlTriangle input = describe (search, node->inputs[index]);

  for (int axis = 0; axis < 2 && input.offset != PL_DIM_UNKNOWN; axis++) {
    PlDim own = size_from_end (node->inputs[index], axis), wide = size_from_end (node->outputs[0], axis);
    if (!pl_dim_equal (own, wide) && !pl_dim_at_most (pl_dim_min (wide, 2), own))
      return unknown;
  }
  return input;
}

static PlTriangle
describe_trilu (Search *search, const PlNode *node)
{
  PlTriangle whole = describe (search, node->inputs[0]);
  PlDim diagonal = 0;

  if (whole.offset != PL_DIM_UNKNOWN || (pl_node_input (node, 1) != NULL && !read_single (node->inputs[1], &diagonal)))
    return unknown;
  return pl_node_int (node, "upper", 1) != 0 ? (PlTriangle){ pl_dim_sub (diagonal, 1), 0, whole.above }
                                             : (PlTriangle){ diagonal, whole.below, 0 };
}

static PlTriangle
describe_slice (Search *search, const PlNode *node)
{
  PlTriangle whole = describe (search, node->inputs[0]);
  PlDim starts[PL_MAX_RANK];
  int count = pl_value_sizes (pl_node_input (node, 1), starts, PL_MAX_RANK), rank = node->inputs[0]->facts.type.rank;
  PlInts axes, steps;

  if (whole.offset == PL_DIM_UNKNOWN)
    return whole;
  if (count < 0 || !pl_require_ints (search->match, node, "axes", &axes) || !pl_axes_normalize (&axes, rank)
      || !pl_require_ints (search->match, node, "steps", &steps))
    return unknown;
  for (int i = 0; i < count; i++) {
    gint64 axis = i < axes.count ? axes.at[i] : i;
    if (axis >= rank - 2 && ((i < steps.count && steps.at[i] != 1) || !pl_dim_at_most (0, starts[i])))
      return unknown;
    whole.offset = pl_dim_add (whole.offset, pl_dim_mul (starts[i], (axis == rank - 2) - (axis == rank - 1)));
  }
  return whole.offset != PL_DIM_UNKNOWN ? whole : unknown;
}

/* What an elementwise node gives on one side of the diagonal. */
static double
apply (const PlNode *node, const double *x)
{
  PlElem elem = node->outputs[0]->facts.type.elem;
  gboolean is_known = !isnan (x[0]) && !isnan (x[1]);

  if (pl_node_is (node, "Where"))
    return isnan (x[0]) ? NAN : x[0] != 0 ? x[1] : x[2];
  if (pl_node_is (node, "And"))
    return x[0] == 0 || x[1] == 0 ? 0 : is_known ? 1 : NAN;
  if (pl_node_is (node, "Or"))
    return x[0] == 1 || x[1] == 1 ? 1 : is_known ? 0 : NAN;
  if (pl_node_is (node, "Not"))
    return 1 - x[0];
  if (pl_node_is (node, "Equal"))
    return is_known ? (double) (x[0] == x[1]) : NAN;
  if (pl_node_is (node, "Cast") && elem == PL_BOOL)
    return isnan (x[0]) ? NAN : (double) (x[0] != 0);
  if (pl_node_is (node, "Cast"))
    return x[0] == 0 || x[0] == 1 || (pl_elem_is_float (elem) && pl_number_hides (elem, x[0])) ? x[0] : NAN;
  if (!pl_elem_is_float (elem))
    return NAN;
  return pl_node_is (node, "Add")   ? x[0] + x[1]
         : pl_node_is (node, "Sub") ? x[0] - x[1]
         : pl_node_is (node, "Mul") ? x[0] * x[1]
                                    : NAN;
}

static PlTriangle
describe_elementwise (Search *search, const PlNode *node)
{
  double below[3] = { 0 }, above[3] = { 0 };
  PlDim offset = PL_DIM_UNKNOWN;

  for (guint i = 0; i < node->n_inputs; i++) {
    PlTriangle input = i < 3 && node->inputs[i] != NULL ? describe_input (search, node, i) : unknown;
    if (i >= 3)
      return unknown;
    if (offset == PL_DIM_UNKNOWN)
      offset = input.offset;
    else if (input.offset != PL_DIM_UNKNOWN && input.offset != offset)
      input = unknown;
    below[i] = input.below;
    above[i] = input.above;
  }
  return (PlTriangle){ offset, apply (node, below), apply (node, above) };
}

static PlTriangle
describe (Search *search, const PlValue *value)
{
  const PlNode *node = value->producer;
  const PlTensor *tensor = pl_value_content (value);

  if (tensor != NULL)
    return describe_tensor (tensor, size_from_end (value, 1), size_from_end (value, 0));
  if (pl_node_op (node) == NULL || node->domain[0] != '\0' || ++search->visits > MOST_VISITS)
    return unknown;
  if (pl_node_is (node, "ConstantOfShape")) {
    const PlAttr *fill = pl_node_attr (node, "value");
    return fill != NULL ? describe_tensor (fill->tensor, 1, 1) : (PlTriangle){ PL_DIM_UNKNOWN, 0, 0 };
  }
  if (pl_node_is (node, "Expand"))
    return describe_input (search, node, 0);
  if (pl_node_is (node, "Trilu"))
    return describe_trilu (search, node);
  if (pl_node_is (node, "Slice"))
    return describe_slice (search, node);
  if (g_str_has_prefix (node->op, "Less") || g_str_has_prefix (node->op, "Greater"))
    return describe_comparison (search, node);
  if (pl_node_has_trait (node, PL_OP_RESHAPES))
    return pl_dim_equal (size_from_end (node->inputs[0], 0), size_from_end (value, 0))
                   && pl_dim_equal (size_from_end (node->inputs[0], 1), size_from_end (value, 1))
               ? describe (search, node->inputs[0])
               : unknown;
  return pl_node_has_trait (node, PL_OP_ELEMENTWISE) ? describe_elementwise (search, node) : unknown;
}

PlTriangle
pl_triangle_of (PlMatch *match, const PlValue *mask)
{
  gboolean was_aloud = pl_match_set_aloud (match, FALSE);
  PlTriangle triangle = describe (&(Search){ match }, mask);

  pl_match_set_aloud (match, was_aloud);
  return triangle;
}

PlTriangle
pl_triangle_for (PlMatch *match, const PlValue *mask, PlDim queries, PlDim keys)
{
  if (!pl_dim_equal (size_from_end (mask, 1), queries) || !pl_dim_equal (size_from_end (mask, 0), keys))
    return unknown;

  PlTriangle triangle = pl_triangle_of (match, mask);
  if (mask->facts.type.elem == PL_BOOL)
    return (PlTriangle){ triangle.offset, log (triangle.below), log (triangle.above) };
  return triangle;
}
