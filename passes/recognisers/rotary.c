/* The tables of a rotary embedding. Exporters give each feature its own cosine and sine, and the operator takes one for
 * each pair; so a table must provably hold each angle twice, and is then computed anew at half the width. */
#include "passes/recognisers/functions.h"
#include "passes/support/slices.h"

#include <string.h>

enum { MOST_NODES = 64, MOST_OPERANDS = 5 };

/* Axes count from the back, as they broadcast: 1 is the last. One that a value lacks has the size 1. */
static PlDim
size_from_back (const PlValue *value, int place)
{
  const PlType *type = &value->facts.type;
  return type->rank < 0 ? PL_DIM_UNKNOWN : place <= type->rank ? type->dims[type->rank - place] : 1;
}

static gboolean
is_last_axis (const PlNode *node)
{
  gint64 axis = pl_node_int (node, "axis", 0);
  return axis == -1 || axis == node->inputs[0]->facts.type.rank - 1;
}

/* Of the two elements of pair `i`, in rows of `width`, the place of the first. */
static gsize
first_of_pair (gsize i, gsize width, gboolean interleaved)
{
  return interleaved ? 2 * i : i / (width / 2) * width + i % (width / 2);
}

static gboolean
constant_repeats (const PlTensor *tensor, gsize width, gboolean interleaved)
{
  gboolean repeats = pl_elem_is_plain (tensor->type.elem) && !tensor->is_missing;

  for (gsize i = 0; repeats && i < tensor->count / 2; i++) {
    gsize at = first_of_pair (i, width, interleaved);
    repeats = pl_tensor_get (tensor, at) == pl_tensor_get (tensor, at + (interleaved ? 1 : width / 2));
  }
  return repeats;
}

/* Concat(a, a) or Concat(a, b, a, b) along the last axis. */
static gboolean
is_doubled (const PlNode *node)
{
  guint half = node->n_inputs / 2;

  return pl_node_is (node, "Concat") && node->n_inputs % 2 == 0 && is_last_axis (node)
         && memcmp (node->inputs, node->inputs + half, half * sizeof (PlValue *)) == 0;
}

/* Whether each row of the result comes from rows of the first operand, by a node that would do the same to rows of any
 * width. */
static gboolean
moves_rows (PlMatch *match, const PlNode *node)
{
  const PlValue *data = pl_node_input (node, 0);
  PlCuts cuts;
  PlInts perm;

  if (data == NULL || pl_node_output (node, 0) == NULL
      || size_from_back (data, 1) != size_from_back (node->outputs[0], 1))
    return FALSE;

  int last = data->facts.type.rank - 1;
  if (pl_node_is (node, "Slice") && pl_require_ints (match, node, "axes", &cuts.axes) && cuts.axes.count > 0) {
    gboolean cuts_rows = !pl_axes_normalize (&cuts.axes, last + 1);
    for (int i = 0; i < cuts.axes.count; i++)
      cuts_rows |= cuts.axes.at[i] == last;
    return !cuts_rows;
  }
  if (pl_node_is (node, "Transpose"))
    return pl_require_perm (match, node, &perm) && perm.at[last] == last;
  if (pl_node_is (node, "GatherND"))
    return pl_dim_at_most (pl_dim_add (size_from_back (node->inputs[1], 1), pl_node_int (node, "batch_dims", 0)), last);
  return pl_node_is (node, "Unsqueeze") || (pl_node_is (node, "Squeeze") && pl_node_input (node, 1) != NULL)
         || (pl_node_is (node, "Gather") && !is_last_axis (node));
}

/* The same, but by a node that names the width, or may do. */
static gboolean
keeps_rows (const PlNode *node)
{
  return (pl_node_is (node, "Reshape") || pl_node_is (node, "Expand") || pl_node_is (node, "Squeeze"))
         && size_from_back (node->inputs[0], 1) == size_from_back (node->outputs[0], 1);
}

static gboolean
is_elementwise (const PlNode *node)
{
  return pl_node_has_trait (node, PL_OP_ELEMENTWISE) && pl_node_is_pure (node) && node->n_inputs <= MOST_OPERANDS
         && node->n_outputs == 1;
}

/* Where the proof that the angles of `value` repeat ends in failure; NULL if they do. */
static const PlNode *
find_doubt (PlMatch *match, const PlValue *value, gboolean interleaved, int *budget)
{
  const PlNode *node = value->producer;
  PlDim width = size_from_back (value, 1);

  if (width == 1)
    return NULL;
  if (!pl_dim_is_number (width) || width == 0 || width % 2 != 0 || --*budget < 0)
    return node;
  if (pl_value_constant (value) != NULL)
    return constant_repeats (pl_value_constant (value), width, interleaved) ? NULL : node;
  if (pl_node_op (node) == NULL)
    return node;
  if (is_doubled (node))
    return !interleaved || width == 2 ? NULL : node;
  if (moves_rows (match, node) || keeps_rows (node))
    return find_doubt (match, node->inputs[0], interleaved, budget);

  /* The spellings of repeat_interleave and repeat. */
  const PlValue *data = pl_node_input (node, 0);
  if (pl_node_is (node, "Gather") && is_last_axis (node) && node->inputs[1]->facts.type.rank == 1
      && pl_value_constant (node->inputs[1]) != NULL)
    return find_doubt (match, node->inputs[1], interleaved, budget);
  if (pl_node_is (node, "Reshape") && interleaved && size_from_back (data, 1) == 2)
    return find_doubt (match, data, interleaved, budget);
  if (pl_node_is (node, "Tile") || pl_node_is (node, "Expand"))
    return size_from_back (data, 1) == 1 || (!interleaved && size_from_back (data, 1) == width / 2) ? NULL : node;
  if (!is_elementwise (node))
    return node;

  const PlNode *doubt = NULL;
  for (guint i = 0; doubt == NULL && i < node->n_inputs; i++)
    doubt = node->inputs[i] != NULL ? find_doubt (match, node->inputs[i], interleaved, budget) : NULL;
  return doubt;
}

static const PlNode *
find_doubt_quietly (PlMatch *match, const PlDatum *arguments)
{
  gboolean was_aloud = pl_match_set_aloud (match, FALSE);
  const PlNode *doubt = find_doubt (match, arguments[0].value, arguments[1].integer != 0, &(int){ MOST_NODES });

  pl_match_set_aloud (match, was_aloud);
  return doubt;
}

/* repeats_angles(table, interleaved) */
static gboolean
repeats_angles (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  const PlNode *doubt = find_doubt_quietly (match, arguments);

  return pl_require (match, doubt == NULL, "unequal-angles", doubt, "the table holds each angle twice",
                     "!%V comes from %N, whose %s may differ", arguments[0].value, doubt,
                     arguments[1].integer != 0 ? "even and odd features" : "halves");
}

static PlValue *
add_slice (PlRewriter *rewriter, const char *role, PlValue *data, gint64 start, gint64 end, gint64 step)
{
  const gint64 axis = data->facts.type.rank - 1;

  return pl_rewrite_add (rewriter, role,
                         &(PlNode){ .op = "Slice",
                                    PL_INPUTS (data),
                                    PL_ATTRS (pl_attr_ints ("starts", &start, 1), pl_attr_ints ("ends", &end, 1),
                                              pl_attr_ints ("axes", &axis, 1), pl_attr_ints ("steps", &step, 1)) });
}

/* It follows find_doubt () as far as a node can be repeated at half the width, and then slices. */
static PlValue *
halve (PlMatch *match, PlValue *value, gboolean interleaved)
{
  PlRewriter *rewriter = pl_match_rewriter (match);
  const PlNode *node = value->producer;
  PlDim width = size_from_back (value, 1);
  gboolean is_operator = pl_node_op (node) != NULL, maps = is_operator && is_elementwise (node);

  if (width == 1)
    return value;
  if (is_operator && is_doubled (node) && node->n_inputs == 2)
    return node->inputs[0];
  if (!is_operator || node->keep || !(maps || moves_rows (match, node)))
    return add_slice (rewriter, "half", value, 0, interleaved ? width : width / 2, interleaved ? 2 : 1);

  PlValue *inputs[MOST_OPERANDS];
  for (guint i = 0; i < node->n_inputs; i++)
    inputs[i] =
        node->inputs[i] != NULL && (maps || i == 0) ? halve (match, node->inputs[i], interleaved) : node->inputs[i];
  return pl_rewrite_add (rewriter, "half",
                         &(PlNode){ .name = node->name,
                                    .op = node->op,
                                    .domain = node->domain,
                                    .inputs = inputs,
                                    .n_inputs = node->n_inputs,
                                    .attrs = node->attrs,
                                    .n_attrs = node->n_attrs });
}

/* half_table(table, interleaved), in a replacement */
static gboolean
half_table (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  if (pl_match_rewriter (match) == NULL || !repeats_angles (match, arguments, result))
    return FALSE;

  gboolean was_aloud = pl_match_set_aloud (match, FALSE);
  pl_datum_set_value (result, halve (match, arguments[0].value, arguments[1].integer != 0));
  pl_match_set_aloud (match, was_aloud);
  return TRUE;
}

/* Whether either of two tables, which are arguments in a row, may vary along an axis. */
static gboolean
either_varies (const PlDatum *tables, int place)
{
  return size_from_back (tables[0].value, place) != 1 || size_from_back (tables[1].value, place) != 1;
}

/* tokens_come_first(x, cos, sin): x is [batch, tokens, heads, features]. */
static gboolean
tokens_come_first (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  return pl_datum_set_integer (result, arguments->value->facts.type.rank == 4 && either_varies (arguments + 1, 3));
}

/* varies_by_batch(x, cos, sin) */
static gboolean
varies_by_batch (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  return pl_datum_set_integer (result, either_varies (arguments + 1, arguments->value->facts.type.rank));
}

/* rotatable(x, product, cos, sin, size): the tables fit x, which their product does not outgrow. `size` features turn.
 */
static gboolean
rotatable (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  const PlValue *x = arguments[0].value, *cos = arguments[2].value, *sin = arguments[3].value;
  const PlType *type = &x->facts.type;
  PlDim size = arguments[4].integer, width = size_from_back (x, 1);

  return pl_require_known_rank (match, x) && pl_require_number (match, x, size)
         && pl_require (match, type->rank == 3 || type->rank == 4, "wrong-rank", x->producer,
                        "the data has three or four axes", "!%V is %T", x, type)
         && pl_require (match, pl_elem_is_float (type->elem) && type->elem != PL_F64, "wrong-type", x->producer,
                        "the elements are f32, f16 or bf16", "!%V is %T", x, type)
         && pl_require (match, size > 0 && size % 2 == 0, "other-parts", x->producer, "the features come in pairs",
                        "!%D features are rotated", size)
         && pl_require_same_shape (match, arguments[1].value, x, "widens-shape")
         && pl_require (
             match,
             size_from_back (cos, 1) == width && size_from_back (sin, 1) == width
                 && !(type->rank == 4 && either_varies (arguments + 2, 2) && either_varies (arguments + 2, 3)),
             "angles-per-head", cos->producer, "the angles vary by feature, and not by head", "!%V is %T and %V is %T",
             cos, &cos->facts.type, sin, &sin->facts.type);
}

/* A size of `value` as a vector of one. It is read from an input of the model if it can be, so that all layers share
 * it. */
static PlValue *
add_size (PlRewriter *rewriter, PlValue *value, int axis)
{
  const GPtrArray *inputs = value->producer->graph->model->graph->inputs;
  PlDim size = value->facts.type.dims[axis];

  if (pl_dim_is_number (size))
    return pl_rewrite_ints (rewriter, "size", &size, 1);
  for (guint i = MIN (inputs->len, PL_WIDE); i-- > 0;) {
    PlValue *input = ((const PlNode *) inputs->pdata[i])->outputs[0];
    for (int k = 0; k < input->facts.type.rank; k++)
      if (pl_dim_equal (input->facts.type.dims[k], size)) {
        value = input;
        axis = k;
      }
  }

  PlValue *shape = pl_rewrite_add (rewriter, "shape", &(PlNode){ .op = "Shape", PL_INPUTS (value) });
  PlValue *index = pl_rewrite_ints (rewriter, "axis", &(gint64){ axis }, 1);
  return pl_rewrite_add (rewriter, "size", &(PlNode){ .op = "Gather", PL_INPUTS (shape, index) });
}

static PlValue *
add_with_axes (PlRewriter *rewriter, const char *op, PlValue *data, const PlInts *axes)
{
  return axes->count == 0
             ? data
             : pl_rewrite_add (
                 rewriter, "rows",
                 &(PlNode){ .op = op, PL_INPUTS (data), PL_ATTRS (pl_attr_ints ("axes", axes->at, axes->count)) });
}

/* angle_rows(table, heads, is_swapped, is_batched), in a replacement: the table as [batch, tokens, pairs], or as
 * [tokens, pairs]. `heads` has its tokens last but one; with `is_swapped` the table has them an axis earlier. */
static gboolean
angle_rows (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  PlRewriter *rewriter = pl_match_rewriter (match);
  PlValue *table = arguments[0].value, *heads = arguments[1].value;
  int rank = heads->facts.type.rank, own_rank = table->facts.type.rank, count = arguments[3].integer != 0 ? 3 : 2;
  int token_place = arguments[2].integer != 0 ? 3 : 2;
  PlInts spare = { 0 }, missing = { 0 };

  if (rewriter == NULL || rank < 3 || own_rank < 1 || !pl_require_opset (match, 11, "Range"))
    return FALSE;
  for (int place = own_rank; place > 1; place--)
    if (place != token_place && (place != rank || count == 2))
      spare.at[spare.count++] = own_rank - place;
  for (; own_rank - spare.count + missing.count < count; missing.count++)
    missing.at[missing.count] = missing.count;
  table = add_with_axes (rewriter, "Unsqueeze", add_with_axes (rewriter, "Squeeze", table, &spare), &missing);

  /* ONNX Runtime broadcasts neither the batch nor the tokens. */
  const int axes[] = { 0, rank - 2 };
  PlValue *one = pl_rewrite_ints (rewriter, "one", &(gint64){ 1 }, 1), *sizes[] = { one, one, one };
  gboolean is_narrow = FALSE;
  for (int i = 3 - count; i < 2; i++)
    if (!pl_dim_equal (size_from_back (table, 3 - i), heads->facts.type.dims[axes[i]])) {
      sizes[i] = add_size (rewriter, heads, axes[i]);
      is_narrow = TRUE;
    }
  if (!is_narrow)
    return pl_datum_set_value (result, table);

  PlValue *shape = pl_rewrite_add (
      rewriter, "sizes",
      &(PlNode){ .op = "Concat", .inputs = sizes + 3 - count, .n_inputs = count, PL_ATTRS (pl_attr_int ("axis", 0)) });
  return pl_datum_set_value (result,
                             pl_rewrite_add (rewriter, "rows", &(PlNode){ .op = "Expand", PL_INPUTS (table, shape) }));
}

void
pl_register_rotary_functions (void)
{
  static const PlRuleFunction functions[] = {
    { "rotatable", "vvvvi", rotatable },
    { "repeats_angles", "vi", repeats_angles },
    { "half_table", "vi", half_table },
    { "tokens_come_first", "vvv", tokens_come_first },
    { "varies_by_batch", "vvv", varies_by_batch },
    { "angle_rows", "vvii", angle_rows },
  };
  pl_rule_functions_register (functions, G_N_ELEMENTS (functions));
}
