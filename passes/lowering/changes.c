/* How ONNX's operators have changed their meaning, which the table of signatures cannot tell. */
#include "core/eval/op.h"
#include "core/graph/text.h"
#include "passes/lowering/lowering.h"
#include "passes/lowering/spelling.h"
#include "passes/support/arguments.h"
#include "passes/support/runtime-faults.h"

#include <math.h>
#include <string.h>

static gboolean
is_up (const PlRespelling *r)
{
  return r->from < r->to;
}

static const PlType *
type_of (const PlNode *node, guint input)
{
  static const PlType unknown = { PL_ELEM_UNKNOWN, -1 };
  return pl_node_input (node, input) != NULL ? &node->inputs[input]->facts.type : &unknown;
}

static gboolean
require_equivalent (const PlRespelling *r, gboolean holds, const char *need)
{
  return pl_require (r->match, holds, "no-equivalent", NULL, need, "!opset %d has no such %s", r->to, r->node->op);
}

static gboolean
has_string (const PlNode *node, const char *name, const char *words)
{
  return pl_text_has_word (words, pl_node_string (node, name, "?"));
}

static gboolean
going_down (const PlNode *node, gboolean up)
{
  return !up;
}

static gboolean
going_up (const PlNode *node, gboolean up)
{
  return up;
}

/* Before opset 7 */

static gboolean
drop_broadcast (PlRespelling *r)
{
  const PlAttr *axis = pl_node_attr (r->node, "axis");
  int rank = type_of (r->node, 0)->rank, own = type_of (r->node, 1)->rank;
  gint64 axes[PL_MAX_RANK];

  if (axis != NULL && pl_node_int (r->node, "broadcast", 0) != 0) {
    if (!pl_require_known_rank (r->match, r->inputs[0]) || !pl_require_known_rank (r->match, r->inputs[1])
        || !pl_require_valid (r->match, r->node, axis->i >= 0 && axis->i <= rank - own))
      return FALSE;
    guint count = rank - own - axis->i;
    for (guint i = 0; i < count; i++)
      axes[i] = own + i;
    if (count > 0)
      r->inputs[1] = pl_rewrite_add (
          r->rewriter, "aligned",
          &(PlNode){ .op = "Unsqueeze", PL_INPUTS (r->inputs[1]), PL_ATTRS (pl_attr_ints ("axes", axes, count)) });
  }
  pl_respelling_drop (r, "axis");
  pl_respelling_drop (r, "broadcast");
  return TRUE;
}

static gboolean
drop_is_test (PlRespelling *r)
{
  pl_respelling_drop (r, "is_test");
  return require_equivalent (r, pl_node_int (r->node, "is_test", 0) != 0, "is_test is 1");
}

static gboolean
has_many_slopes (const PlNode *node, gboolean up)
{
  return pl_type_count (type_of (node, 1)) != 1 && !pl_type_same_shape (type_of (node, 0), type_of (node, 1));
}

/* Opsets 8 to 12 */

static gboolean
broadcasts (const PlNode *node, gboolean up)
{
  for (guint i = 1; !up && i < node->n_inputs; i++)
    if (!pl_type_same_shape (type_of (node, 0), type_of (node, i)))
      return TRUE;
  return FALSE;
}

static gboolean
drop_unit_steps (PlRespelling *r)
{
  PlInts steps;

  if (!pl_require_ints (r->match, r->node, "steps", &steps))
    return FALSE;
  for (int i = 0; i < steps.count; i++)
    if (!require_equivalent (r, steps.at[i] == 1, "every step is 1"))
      return FALSE;
  pl_respelling_drop (r, "steps");
  return TRUE;
}

static gboolean
has_dilations (const PlNode *node, gboolean up)
{
  return !up && pl_node_attr (node, "dilations") != NULL;
}

static gboolean
drop_unit_dilations (PlRespelling *r)
{
  const PlAttr *dilations = pl_node_attr (r->node, "dilations");

  for (guint i = 0; dilations->kind == PL_ATTR_INTS && i < dilations->count; i++)
    if (!require_equivalent (r, dilations->ints[i] == 1, "every dilation is 1"))
      return FALSE;
  pl_respelling_drop (r, "dilations");
  return TRUE;
}

static const PlAttr *
axis_attr (const PlNode *node)
{
  return pl_node_attr (node, "axis") != NULL ? pl_node_attr (node, "axis") : pl_node_attr (node, "axes");
}

static gboolean
may_count_from_end (const PlNode *node, gboolean up)
{
  if (up || pl_text_has_word ("Gather TopK OneHot LpNormalization Softmax LogSoftmax Hardmax", node->op))
    return FALSE;

  const PlAttr *attr = axis_attr (node);
  int place = pl_node_find_operand (node, "axes");
  const PlTensor *axes = place > 0 ? pl_value_content (pl_node_input (node, place)) : NULL;
  gboolean negative = place > 0 && pl_node_input (node, place) != NULL && axes == NULL;
  for (gsize i = 0; axes != NULL && i < axes->count; i++)
    negative |= pl_tensor_get_int (axes, i) < 0;
  for (guint i = 0; attr != NULL && attr->kind == PL_ATTR_INTS && i < attr->count; i++)
    negative |= attr->ints[i] < 0;
  return negative || (attr != NULL && attr->kind == PL_ATTR_INT && attr->i < 0);
}

static gboolean
count_from_front (PlRespelling *r)
{
  gboolean is_one = pl_node_attr (r->node, "axis") != NULL;
  const char *name = is_one ? "axis" : "axes";
  int rank = pl_node_axis_rank (r->node, name);
  PlInts axes;

  if (!pl_require_ints (r->match, r->node, name, &axes)
      || !pl_require (r->match, rank >= 0, "unknown-shape", NULL, "the rank is known",
                      "!%N counts an axis from the end", r->node))
    return FALSE;
  for (int i = 0; i < axes.count; i++)
    axes.at[i] += axes.at[i] < 0 ? rank : 0;
  pl_respelling_set (r, is_one ? pl_attr_int (name, axes.at[0]) : pl_attr_ints (name, axes.at, axes.count));
  return TRUE;
}

static gboolean
may_index_from_end (const PlNode *node, gboolean up)
{
  const PlTensor *indices = pl_value_content (pl_node_input (node, pl_node_is (node, "OneHot") ? 0 : 1));

  for (gsize i = 0; !up && indices != NULL && i < indices->count; i++)
    if (pl_tensor_get (indices, i) < 0)
      return TRUE;
  return !up && indices == NULL;
}

static gboolean
lacks_addend (const PlNode *node, gboolean up)
{
  return !up && pl_node_input (node, 2) == NULL;
}

static gboolean
add_zero (PlRespelling *r)
{
  g_autoptr (PlTensor) zero = pl_tensor_new (&(PlType){ type_of (r->node, 0)->elem, 1, { 1 } });

  if (!pl_require (r->match, zero != NULL, "wrong-type", NULL, "the element type is known", "!%V has none",
                   r->inputs[0]))
    return FALSE;
  pl_tensor_set (zero, 0, 0);
  pl_respelling_drop (r, "beta");
  pl_respelling_set_input (r, 2, pl_rewrite_const (r->rewriter, "addend", zero));
  return TRUE;
}

static gboolean
rename_scatter (PlRespelling *r)
{
  r->draft.op = is_up (r) ? "ScatterElements" : "Scatter";
  return TRUE;
}

static gboolean
has_unlike_branches (const PlNode *node, gboolean up)
{
  const PlGraph *a = pl_node_body (node, 0), *b = pl_node_body (node, 1);

  for (guint i = 0; !up && b != NULL && i < MIN (a->outputs->len, b->outputs->len); i++)
    if (pl_type_conflicts (type_of (a->outputs->pdata[i], 0), type_of (b->outputs->pdata[i], 0)))
      return TRUE;
  return FALSE;
}

static gboolean
drop_training_mode (PlRespelling *r)
{
  const PlValue *mode = pl_node_input (r->node, 2);

  pl_respelling_drop (r, "training_mode");
  pl_respelling_drop (r, "ratio");
  pl_respelling_drop (r, "seed");
  return require_equivalent (
      r, mode == NULL || (pl_value_content (mode) != NULL && pl_tensor_is_all (pl_value_content (mode), 0)),
      "training_mode is false");
}

/* Resize */

static PlValue *
no_floats (const PlRespelling *r, const char *role)
{
  g_autoptr (PlTensor) empty = pl_tensor_new (&(PlType){ PL_F32, 1, { 0 } });
  return pl_rewrite_const (r->rewriter, role, empty);
}

/* How Resize rounded at opset 10: down where it enlarges, and up where it shrinks. NULL if it may do both. */
static const char *
old_nearest_mode (const PlValue *scales)
{
  const PlTensor *tensor = pl_value_content (scales);
  gboolean enlarges = tensor == NULL, shrinks = tensor == NULL;

  for (gsize i = 0; tensor != NULL && i < tensor->count; i++) {
    enlarges |= pl_tensor_get (tensor, i) > 1;
    shrinks |= pl_tensor_get (tensor, i) < 1;
  }
  return !shrinks ? "floor" : !enlarges ? "ceil" : NULL;
}

static gboolean
upsample_to_resize (PlRespelling *r)
{
  const PlAttr *scales = pl_node_attr (r->node, "scales");

  if (scales != NULL && scales->kind == PL_ATTR_FLOATS) {
    g_autoptr (PlTensor) tensor = pl_tensor_new (&(PlType){ PL_F32, 1, { scales->count } });
    for (guint i = 0; i < scales->count; i++)
      pl_tensor_set (tensor, i, scales->floats[i]);
    pl_respelling_drop (r, "scales");
    pl_respelling_set_input (r, 1, pl_rewrite_const (r->rewriter, "scales", tensor));
  }
  r->draft.op = "Resize";
  return TRUE;
}

static gboolean
resize_to_upsample (PlRespelling *r)
{
  const PlTensor *scales = pl_value_content (r->inputs[1]);
  float floats[PL_MAX_RANK];

  if (!require_equivalent (r, g_strcmp0 (old_nearest_mode (r->inputs[1]), "floor") == 0 && scales->count <= PL_MAX_RANK,
                           "the scales are constants, and none is below 1"))
    return FALSE;
  r->draft.op = "Upsample";
  if (r->to < 9) {
    for (gsize i = 0; i < scales->count; i++)
      floats[i] = (float) pl_tensor_get (scales, i);
    pl_respelling_set_input (r, 1, NULL);
    pl_respelling_set (r, (PlAttr){ "scales", PL_ATTR_FLOATS, scales->count, .floats = floats });
  }
  return TRUE;
}

static gboolean
name_coordinates (PlRespelling *r)
{
  const char *rounding = pl_node_is (r->node, "Upsample") ? "floor" : old_nearest_mode (r->inputs[1]);

  if (!has_string (r->node, "mode", "linear")) {
    if (!require_equivalent (r, rounding != NULL, "the scales are constants that all enlarge or all shrink"))
      return FALSE;
    pl_respelling_set (r, pl_attr_string ("nearest_mode", rounding));
  }
  pl_respelling_set (r, pl_attr_string ("coordinate_transformation_mode", "asymmetric"));
  pl_respelling_set_input (r, 2, r->inputs[1]);
  pl_respelling_set_input (r, 1, r->to < 13 ? no_floats (r, "roi") : NULL);
  return TRUE;
}

static gboolean
drop_coordinates (PlRespelling *r)
{
  const char *rounding = old_nearest_mode (r->inputs[2]);

  if (!require_equivalent (r,
                           r->inputs[3] == NULL && has_string (r->node, "coordinate_transformation_mode", "asymmetric")
                               && (has_string (r->node, "mode", "linear")
                                   || (!has_string (r->node, "mode", "cubic") && rounding != NULL
                                       && has_string (r->node, "nearest_mode", rounding))),
                           "it has scales and asymmetric coordinates, and is linear or rounds as opset 10 does"))
    return FALSE;
  pl_respelling_set_input (r, 1, r->inputs[2]);
  pl_respelling_set_input (r, 2, NULL);
  r->draft.n_attrs = 0;
  if (pl_node_attr (r->node, "mode") != NULL)
    pl_respelling_set (r, *pl_node_attr (r->node, "mode"));
  return TRUE;
}

static gboolean
convert_coordinates (PlRespelling *r)
{
  return is_up (r) ? name_coordinates (r) : drop_coordinates (r);
}

static gboolean
convert_upsample (PlRespelling *r)
{
  return is_up (r) ? upsample_to_resize (r) : resize_to_upsample (r);
}

/* An empty tensor stands for one that is omitted. */
static gboolean
convert_empty_operands (PlRespelling *r)
{
  for (guint i = 1; i < 3 && MIN (r->from, r->to) >= 11; i++)
    if (!is_up (r) && r->inputs[i] == NULL)
      pl_respelling_set_input (r, i, no_floats (r, i == 1 ? "roi" : "scales"));
    else if (is_up (r) && pl_type_count (type_of (r->node, i)) == 0)
      pl_respelling_set_input (r, i, NULL);
  return TRUE;
}

static gboolean
has_tf_half_pixel (const PlNode *node, gboolean up)
{
  return up && has_string (node, "coordinate_transformation_mode", "tf_half_pixel_for_nn");
}

static gboolean
has_symmetric_half_pixel (const PlNode *node, gboolean up)
{
  return has_string (node, "coordinate_transformation_mode", "half_pixel_symmetric");
}

/* Makes an operand that has `halves` runs of one element for each of `axes` have one for every axis. The others come
 * from `rest`, which has that length. */
static PlValue *
spread (const PlRespelling *r, PlValue *value, PlValue *rest, const PlInts *axes, int halves)
{
  int rank = type_of (r->node, 0)->rank;
  gint64 places[2 * PL_MAX_RANK];

  for (int i = 0; i < halves * rank; i++)
    places[i] = i;
  for (int i = 0; i < halves * axes->count; i++)
    places[i / axes->count * rank + axes->at[i % axes->count]] = halves * rank + i;
  PlValue *both = pl_rewrite_add (
      r->rewriter, "joined", &(PlNode){ .op = "Concat", PL_INPUTS (rest, value), PL_ATTRS (pl_attr_int ("axis", 0)) });
  return pl_rewrite_add (
      r->rewriter, "spread",
      &(PlNode){ .op = "Gather", PL_INPUTS (both, pl_rewrite_ints (r->rewriter, "places", places, halves * rank)) });
}

/* One `first` for each axis, and with two halves as many of `second`. */
static PlValue *
filled (const PlRespelling *r, PlElem elem, int halves, double first, double second)
{
  int rank = type_of (r->node, 0)->rank;
  g_autoptr (PlTensor) tensor =
      pl_tensor_new (&(PlType){ pl_elem_is_plain (elem) ? elem : PL_F32, 1, { (PlDim) halves * rank } });

  for (gsize i = 0; i < tensor->count; i++)
    pl_tensor_set (tensor, i, i < (gsize) rank ? first : second);
  return pl_rewrite_const (r->rewriter, "rest", tensor);
}

static gboolean
has_axes (const PlNode *node, gboolean up)
{
  return !up && pl_node_is (node, "Pad") ? pl_node_input (node, 3) != NULL : pl_node_attr (node, "axes") != NULL;
}

static gboolean
spread_over_axes (PlRespelling *r)
{
  PlInts axes;

  if (!pl_require_known_rank (r->match, r->inputs[0]) || !pl_require_ints (r->match, r->node, "axes", &axes)
      || !pl_require_valid (r->match, r->node, axes.count > 0 && pl_axes_normalize (&axes, type_of (r->node, 0)->rank)))
    return FALSE;
  pl_respelling_drop (r, "axes");
  if (pl_node_is (r->node, "Pad")) {
    r->inputs[1] = spread (r, r->inputs[1], filled (r, PL_I64, 2, 0, 0), &axes, 2);
    return TRUE;
  }
  if (r->inputs[1] != NULL && has_string (r->node, "coordinate_transformation_mode", "tf_crop_and_resize"))
    r->inputs[1] = spread (r, r->inputs[1], filled (r, type_of (r->node, 1)->elem, 2, 0, 1), &axes, 2);
  if (r->inputs[3] != NULL && pl_type_count (type_of (r->node, 3)) != 0)
    r->inputs[3] =
        spread (r, r->inputs[3],
                pl_rewrite_add (r->rewriter, "shape", &(PlNode){ .op = "Shape", PL_INPUTS (r->inputs[0]) }), &axes, 1);
  else if (r->inputs[2] != NULL)
    r->inputs[2] = spread (r, r->inputs[2], filled (r, PL_F32, 1, 1, 1), &axes, 1);
  return TRUE;
}

/* Softmax */

static gint64
softmax_axis (const PlNode *node)
{
  return pl_node_int (node, "axis", pl_node_opset (node) < 13 ? 1 : -1);
}

/* Whether only sizes of 1 follow the axis. */
static gboolean
is_along_last (const PlNode *node)
{
  const PlType *type = type_of (node, 0);
  gint64 axis = softmax_axis (node);

  if (axis == -1 || axis < -type->rank || axis >= type->rank)
    return axis == -1;
  for (gint64 i = axis + (axis < 0 ? type->rank : 0) + 1; i < type->rank; i++)
    if (type->dims[i] != 1)
      return FALSE;
  return TRUE;
}

static gboolean
changes_line (const PlNode *node, gboolean up)
{
  return pl_node_attr (node, "axis") == NULL || !is_along_last (node);
}

static void
become (PlRespelling *r, const char *op, PlValue *first, PlValue *second)
{
  r->draft.op = op;
  r->draft.n_attrs = 0;
  pl_respelling_set_input (r, 0, first);
  pl_respelling_set_input (r, 1, second);
}

static PlValue *
add_along (const PlRespelling *r, const char *op, const char *role, PlValue *input, gint64 axis)
{
  return pl_rewrite_add (r->rewriter, role,
                         &(PlNode){ .op = op, PL_INPUTS (input), PL_ATTRS (pl_attr_int ("axis", axis)) });
}

/* Up: Reshape(Softmax(Flatten(x)), Shape(x)). Down: the axis changes places with the last, and back. */
static gboolean
keep_line (PlRespelling *r)
{
  PlValue *x = r->inputs[0];
  gint64 axis = softmax_axis (r->node), perm[PL_MAX_RANK];
  int rank = x->facts.type.rank;

  if (is_along_last (r->node)) {
    pl_respelling_set (r, pl_attr_int ("axis", axis));
  } else if (is_up (r)) {
    PlValue *lines = add_along (r, r->node->op, "lines", add_along (r, "Flatten", "flat", x, axis), -1);
    become (r, "Reshape", lines, PL_SPELL (r->rewriter, "Shape", PL_INPUTS (x)));
    if (r->to >= 14)
      pl_respelling_set (r, pl_attr_int ("allowzero", 1));
  } else {
    if (!pl_require_known_rank (r->match, x) || !pl_require_valid (r->match, r->node, axis >= -rank && axis < rank))
      return FALSE;
    axis += axis < 0 ? rank : 0;
    for (int i = 0; i < rank; i++)
      perm[i] = i == axis ? rank - 1 : i == rank - 1 ? axis : i;
    PlAttr swap = pl_attr_ints ("perm", perm, rank);
    PlValue *turned =
        pl_rewrite_add (r->rewriter, "turned", &(PlNode){ .op = "Transpose", PL_INPUTS (x), PL_ATTRS (swap) });
    become (r, "Transpose", add_along (r, r->node->op, "lines", turned, rank - 1), NULL);
    pl_respelling_set (r, swap);
  }
  return TRUE;
}

static gboolean
has_negative_line (const PlNode *node, gboolean up)
{
  return !up && softmax_axis (node) < 0 && (pl_node_opset (node) < 13 || is_along_last (node));
}

static gboolean
count_line_from_front (PlRespelling *r)
{
  pl_respelling_set (r, pl_attr_int ("axis", softmax_axis (r->node) + type_of (r->node, 0)->rank));
  return pl_require_known_rank (r->match, r->inputs[0]);
}

/* Opsets 13 to 18 */

static gboolean
drop_quantized_axis (PlRespelling *r)
{
  pl_respelling_drop (r, "axis");
  return require_equivalent (r, pl_type_count (type_of (r->node, 1)) == 1, "there is one scale for the whole tensor");
}

#define REDUCTIONS_BUT_SUM                                                                                             \
  "ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSumSquare"

static gboolean
may_reduce_nothing (const PlNode *node, gboolean up)
{
  return !up && pl_node_int (node, "noop_with_empty_axes", 0) != 0;
}

static gboolean
drop_noop (PlRespelling *r)
{
  PlInts axes;

  if (!pl_require_ints (r->match, r->node, "axes", &axes))
    return FALSE;
  pl_respelling_drop (r, "noop_with_empty_axes");
  if (axes.count > 0)
    return TRUE;
  become (r, "Identity", r->inputs[0], NULL);
  return require_equivalent (r, pl_text_has_word ("ReduceSum ReduceMax ReduceMean ReduceMin ReduceProd", r->node->op),
                             "it has axes to reduce");
}

static gboolean
allows_zero (const PlNode *node, gboolean up)
{
  return !up && pl_node_int (node, "allowzero", 0) != 0;
}

/* A 0 then copies the input's size. That is the same where the size is the input's anyway, and no 0 may go with a -1.
 */
static gboolean
drop_allowzero (PlRespelling *r)
{
  const PlTensor *sizes =
      pl_value_content (r->inputs[1]) != NULL ? pl_value_content (r->inputs[1]) : r->inputs[1]->facts.sizes;
  const PlType *type = type_of (r->node, 0);
  gboolean is_same = sizes != NULL, has_rest = FALSE, has_elements = pl_type_count (type) > 0;

  for (gsize i = 0; sizes != NULL && i < sizes->count; i++) {
    PlDim size = pl_tensor_get_int (sizes, i);
    has_rest |= size == -1;
    is_same &= pl_dim_at_most (1, size) || ((int) i < type->rank && pl_dim_equal (size, type->dims[i]));
  }
  pl_respelling_drop (r, "allowzero");
  return require_equivalent (r, is_same || has_rest || has_elements, "no size can be 0");
}

static gboolean
is_training (const PlNode *node, gboolean up)
{
  return node->n_outputs > 1 || pl_node_int (node, "training_mode", 0) != 0;
}

static gboolean
convert_roi_coordinates (PlRespelling *r)
{
  if (is_up (r)) {
    pl_respelling_set (r, pl_attr_string ("coordinate_transformation_mode", "output_half_pixel"));
    return TRUE;
  }
  pl_respelling_drop (r, "coordinate_transformation_mode");
  return require_equivalent (r, has_string (r->node, "coordinate_transformation_mode", "output_half_pixel"),
                             "the coordinates are output_half_pixel");
}

static gboolean
scatters_extremes (const PlNode *node, gboolean up)
{
  return has_string (node, "reduction", "max min");
}

static gboolean
splits_evenly (const PlNode *node, gboolean up)
{
  return pl_node_input (node, 1) == NULL && pl_node_attr (node, "split") == NULL;
}

/* Each part is the whole divided by their number, rounded up, and the last is what is left. */
static PlValue *
compute_parts (const PlRespelling *r, gint64 axis, int count)
{
  PlRewriter *w = r->rewriter;
  PlValue *shape = PL_SPELL (w, "Shape", PL_INPUTS (r->inputs[0]));
  PlValue *whole = PL_SPELL (w, "Gather", PL_INPUTS (shape, pl_rewrite_ints (w, "axis", &axis, 1)));
  PlValue *others = pl_rewrite_ints (w, "others", &(gint64){ count - 1 }, 1);
  PlValue *more = PL_SPELL (w, "Add", PL_INPUTS (whole, others));
  PlValue *part = PL_SPELL (w, "Div", PL_INPUTS (more, pl_rewrite_ints (w, "count", &(gint64){ count }, 1)));
  PlValue *last = PL_SPELL (w, "Sub", PL_INPUTS (whole, PL_SPELL (w, "Mul", PL_INPUTS (part, others))));
  g_autofree PlValue **parts = g_new (PlValue *, count);

  for (int i = 0; i < count; i++)
    parts[i] = i + 1 < count ? part : last;
  return PL_SPELL (w, "Concat", .inputs = parts, .n_inputs = count, PL_ATTRS (pl_attr_int ("axis", 0)));
}

static gboolean
convert_num_outputs (PlRespelling *r)
{
  const PlType *type = type_of (r->node, 0);
  gint64 count = r->node->n_outputs, axis = pl_node_int (r->node, "axis", 0);

  if (is_up (r)) {
    pl_respelling_set (r, pl_attr_int ("num_outputs", count));
    return TRUE;
  }
  if (!pl_require_known_rank (r->match, r->inputs[0])
      || !pl_require_valid (r->match, r->node, axis >= -type->rank && axis < type->rank))
    return FALSE;

  PlDim whole = type->dims[axis < 0 ? axis + type->rank : axis];
  pl_respelling_drop (r, "num_outputs");
  if (pl_dim_equal (pl_dim_mul (pl_dim_div (whole, count), count), whole))
    return TRUE;
  if (!pl_dim_is_number (whole) && r->to >= 13) {
    pl_respelling_set_input (r, 1, compute_parts (r, axis, (int) count));
    return TRUE;
  }
  if (!pl_require_number (r->match, r->inputs[0], whole))
    return FALSE;

  g_autofree gint64 *parts = g_new (gint64, count);
  for (gint64 i = 0, part = pl_dim_div_up (whole, count); i < count; i++)
    parts[i] = CLAMP (whole - i * part, 0, part);
  pl_respelling_set (r, pl_attr_ints ("split", parts, count));
  return TRUE;
}

/* Opsets 19 to 24 */

static gboolean
is_miscounted (const PlNode *node, gboolean up)
{
  return pl_pool_is_miscounted (node);
}

/* A Pad does the padding instead. Going down, the standard and the runtime disagree on what there is to keep. */
static gboolean
pad_before_pool (PlRespelling *r)
{
  const PlAttr *pads = pl_node_attr (r->node, "pads");
  gint64 all[2 * PL_MAX_RANK] = { 0 };
  guint count = pads != NULL ? pads->count / 2 : 0;

  if (!is_up (r) || count == 0 || count + 2 > PL_MAX_RANK || pl_node_int (r->node, "ceil_mode", 0) != 0
      || has_string (r->node, "auto_pad", "SAME_UPPER SAME_LOWER"))
    return pl_require (r->match, FALSE, "no-equivalent", NULL, "the node means the same at both opsets",
                       "from opset 19 on, ONNX Runtime miscounts uneven padding");
  for (guint i = 0; i < 2 * count; i++)
    all[i + (i < count ? 2 : 4)] = pads->ints[i];
  r->inputs[0] =
      PL_SPELL (r->rewriter, "Pad", PL_INPUTS (r->inputs[0]), PL_ATTRS (pl_attr_ints ("pads", all, 2 * count + 4)));
  pl_respelling_drop (r, "pads");
  return TRUE;
}

static gboolean
wraps (const PlNode *node, gboolean up)
{
  return has_string (node, "mode", "wrap");
}

static PlElem
result_elem (const PlNode *node)
{
  return pl_node_output (node, 0) != NULL ? node->outputs[0]->facts.type.elem : PL_ELEM_UNKNOWN;
}

static gboolean
says_how_to_round (const PlNode *node, gboolean up)
{
  return !up && pl_elem_is_plain (result_elem (node))
         && (pl_node_attr (node, "saturate") != NULL || pl_node_attr (node, "round_mode") != NULL);
}

static gboolean
drop_saturate (PlRespelling *r)
{
  pl_respelling_drop (r, "saturate");
  pl_respelling_drop (r, "round_mode");
  return TRUE;
}

static gboolean
saturates_without_infinity (const PlNode *node, gboolean up)
{
  return (result_elem (node) == PL_F8E4M3FNUZ || result_elem (node) == PL_F8E5M2FNUZ)
         && pl_node_int (node, "saturate", 1) != 0;
}

static gboolean
names_result_type (const PlNode *node, gboolean up)
{
  return !up && pl_node_int (node, "output_dtype", 0) != 0;
}

/* The type then follows from the zero point, or for DequantizeLinear from the scale. */
static gboolean
drop_output_dtype (PlRespelling *r)
{
  PlElem wanted = result_elem (r->node);
  PlType type = *type_of (r->node, 1);

  pl_respelling_drop (r, "output_dtype");
  if (pl_node_is (r->node, "DequantizeLinear"))
    return require_equivalent (r, wanted == type.elem, "the result has the type of the scale");
  if (r->inputs[2] != NULL)
    return TRUE;

  type.elem = wanted;
  g_autoptr (PlTensor) zeros = pl_elem_is_plain (wanted) ? pl_tensor_new (&type) : NULL;
  if (zeros == NULL)
    return require_equivalent (r, FALSE, "a zero point can be made for the scale");
  memset (pl_tensor_fill (zeros), 0, zeros->size);
  pl_respelling_set_input (r, 2, pl_rewrite_const (r->rewriter, "zero_point", zeros));
  return TRUE;
}

static gboolean
name_fourier_axis (PlRespelling *r)
{
  PlInts axis;

  if (!pl_require_ints (r->match, r->node, "axis", &axis))
    return FALSE;
  pl_respelling_set (r, pl_attr_int ("axis", axis.count > 0 ? axis.at[0] : is_up (r) ? 1 : -2));
  return TRUE;
}

static gboolean
rename_interpolation (PlRespelling *r)
{
  if (has_string (r->node, "mode", "bilinear linear"))
    pl_respelling_drop (r, "mode");
  if (has_string (r->node, "mode", "bicubic cubic"))
    pl_respelling_set (r, pl_attr_string ("mode", is_up (r) ? "cubic" : "bicubic"));
  return is_up (r) || require_equivalent (r, type_of (r->node, 0)->rank == 4, "there are two spatial axes");
}

static gint64
item (const PlNode *node, const char *name, guint index, gint64 fallback)
{
  const PlAttr *attr = pl_node_attr (node, name);
  return attr != NULL && attr->kind == PL_ATTR_INTS && index < attr->count ? attr->ints[index] : fallback;
}

/* Whether rounding up can give a window that starts past the input. */
static gboolean
may_have_idle_window (const PlNode *node, gboolean up)
{
  const PlAttr *kernel = pl_node_attr (node, "kernel_shape");
  const PlType *type = type_of (node, 0);

  for (guint i = 0; pl_node_int (node, "ceil_mode", 0) != 0 && kernel != NULL && i < kernel->count; i++) {
    double stride = (double) item (node, "strides", i, 1), before = (double) item (node, "pads", i, 0);
    double after = (double) item (node, "pads", kernel->count + i, 0);
    double span = ((double) item (node, "kernel_shape", i, 1) - 1) * (double) item (node, "dilations", i, 1) + 1;
    gboolean is_known = (int) i + 2 < type->rank && pl_dim_is_number (type->dims[i + 2]);
    double end = is_known ? (double) type->dims[i + 2] + before : 0;
    if (is_known ? ceil ((end + after - span) / stride) * stride >= end : after + stride > span)
      return TRUE;
  }
  return FALSE;
}

static gboolean
has_short_mask (const PlNode *node, gboolean up)
{
  const PlType *mask = type_of (node, 3), *key = type_of (node, 1), *past = type_of (node, 4);

  if (mask->rank < 1 || key->rank < 3)
    return FALSE;
  PlDim length = mask->dims[mask->rank - 1], keys = key->dims[key->rank - 2];
  if (pl_node_input (node, 4) != NULL)
    keys = past->rank == 4 ? pl_dim_add (keys, past->dims[2]) : PL_DIM_UNKNOWN;
  return pl_dim_differs (length, keys) || (length == 1 && keys != 1);
}

#define OLD_BROADCASTERS "Add And Div Equal Gemm Greater Less Mul Or Pow Sub Xor"
#define SOFTMAXES "Softmax LogSoftmax Hardmax"

static const PlOpsetChange changes[] = {
  { 7, OLD_BROADCASTERS, going_up, drop_broadcast, "operands broadcast from their last axes" },
  { 7, "BatchNormalization Dropout", NULL, drop_is_test, "there is no is_test" },
  { 7, "PRelu", has_many_slopes, NULL, "the slope broadcasts from its last axis" },
  { 8, "Max Mean Min Sum", broadcasts, NULL, "the operands broadcast" },
  { 9, "Scan", NULL, NULL, "Scan has no batch axis" },
  { 10, "MaxPool", has_dilations, drop_unit_dilations, "it has dilations" },
  { 10, "Slice", going_down, drop_unit_steps, "it has steps" },
  { 10, "Upsample Resize", NULL, convert_upsample, "Upsample is called Resize" },
  { 11, "Upsample Resize", NULL, convert_coordinates, "Resize names its coordinates and its rounding" },
  { 11, "Scatter ScatterElements", NULL, rename_scatter, "Scatter is called ScatterElements" },
  { 11, NULL, may_count_from_end, count_from_front, "an axis may count from the end" },
  { 11, SOFTMAXES, has_negative_line, count_line_from_front, "an axis may count from the end" },
  /* Runtimes have always let a Gather count from the end, and exporters have relied on that. */
  { 11, "OneHot ScatterElements", may_index_from_end, NULL, "an index may count from the end" },
  { 11, "Gemm", lacks_addend, add_zero, "the addend is optional" },
  { 11, "If", has_unlike_branches, NULL, "the branches may give different shapes" },
  { 12, "Dropout", going_down, drop_training_mode, "it has a training mode" },
  { 13, SOFTMAXES, changes_line, keep_line, "it works along one axis, and not on all from that one on" },
  { 13, "QuantizeLinear DequantizeLinear", going_down, drop_quantized_axis, "there may be a scale for each channel" },
  { 13, "ReduceSum", may_reduce_nothing, drop_noop, "an empty list of axes may mean none" },
  { 13, "Resize", NULL, convert_empty_operands, "roi and scales are optional" },
  { 13, "Resize", has_tf_half_pixel, NULL, "there is no tf_half_pixel_for_nn" },
  { 14, "Reshape", allows_zero, drop_allowzero, "a 0 may be a size" },
  { 14, "BatchNormalization", is_training, NULL, "training has other outputs" },
  { 16, "RoiAlign", NULL, convert_roi_coordinates, "the coordinates are shifted by half a pixel by default" },
  { 18, REDUCTIONS_BUT_SUM, may_reduce_nothing, drop_noop, "an empty list of axes may mean none" },
  { 18, "Pad Resize", has_axes, spread_over_axes, "it may name its axes" },
  { 18, "LpPool", has_dilations, drop_unit_dilations, "it has dilations" },
  { 18, "ScatterElements ScatterND", scatters_extremes, NULL, "it may take the maximum or the minimum" },
  { 18, "Split", splits_evenly, convert_num_outputs, "it names the number of parts, and the last may be smaller" },
  { 19, "AveragePool", has_dilations, drop_unit_dilations, "it has dilations" },
  { 19, "AveragePool", is_miscounted, pad_before_pool, "ONNX Runtime miscounts uneven padding" },
  { 19, "Pad", wraps, NULL, "it may wrap around" },
  { 19, "Resize", has_symmetric_half_pixel, NULL, "there is half_pixel_symmetric" },
  { 19, "Cast CastLike QuantizeLinear", says_how_to_round, drop_saturate, "it may saturate" },
  { 20, "DFT", NULL, name_fourier_axis, "the axis is an operand, and has another default" },
  { 20, "GridSample", NULL, rename_interpolation, "it takes any rank, and the modes have other names" },
  { 21, "GroupNormalization", NULL, NULL, "the scale and bias are those of each channel, not of each group" },
  { 21, "QuantizeLinear", names_result_type, drop_output_dtype, "it may name the type of its result" },
  { 22, "AveragePool MaxPool", may_have_idle_window, NULL, "a window that starts in the padding does not count" },
  { 23, "DequantizeLinear", names_result_type, drop_output_dtype, "it may name the type of its result" },
  { 24, "Cast CastLike", says_how_to_round, drop_saturate, "it may say how to round" },
  { 24, "Cast CastLike QuantizeLinear", saturates_without_infinity, NULL, "an infinity saturates in this type" },
  { 24, "Attention", has_short_mask, NULL, "a short mask hides the keys past its end" },
};

const PlOpsetChange *
pl_opset_changes (guint *count)
{
  *count = G_N_ELEMENTS (changes);
  return changes;
}
