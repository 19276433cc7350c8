/* Which elements of a last axis a value holds, however the Slice, Split or Gather that takes them is spelled. */
#include "passes/recognisers/functions.h"
#include "passes/support/slices.h"

enum { MOST_RESHAPES = 8 };

/* source[..., start::step], as far as `count` elements. */
typedef struct {
  PlValue *source;
  gint64 start, step, count;
} Part;

static PlDim
last_size (const PlValue *value)
{
  const PlType *type = &value->facts.type;
  return type->rank > 0 ? type->dims[type->rank - 1] : PL_DIM_UNKNOWN;
}

static gboolean
read_slice (PlMatch *match, const PlNode *node, Part *part)
{
  const PlType *whole = &part->source->facts.type;
  gint64 size = last_size (part->source);
  PlCuts cuts;

  if (!pl_require_cuts (match, node, &cuts) || cuts.axes.count != 1 || cuts.axes.at[0] != whole->rank - 1)
    return FALSE;
  part->start = CLAMP (cuts.starts.at[0] + (cuts.starts.at[0] < 0 ? size : 0), 0, size);
  part->step = cuts.steps.at[0];
  return TRUE;
}

static gboolean
read_part (PlMatch *match, const PlValue *value, Part *part)
{
  const PlNode *node = value->producer;
  const PlTensor *index = pl_node_is (node, "Gather") ? pl_value_content (pl_node_input (node, 1)) : NULL;

  *part = (Part){ pl_node_input (node, 0), 0, 1, index != NULL ? 1 : last_size (value) };
  if (pl_node_op (node) == NULL || part->source == NULL || !pl_dim_is_number (last_size (part->source))
      || !pl_dim_is_number (part->count))
    return FALSE;
  if (pl_node_is (node, "Slice"))
    return read_slice (match, node, part);

  gint64 axis = pl_node_int (node, "axis", 0);
  if (axis != -1 && axis != part->source->facts.type.rank - 1)
    return FALSE;
  if (index != NULL && index->count == 1) {
    part->start = pl_tensor_get_int (index, 0);
    part->start += part->start < 0 ? last_size (part->source) : 0;
    return TRUE;
  }
  if (!pl_node_is (node, "Split"))
    return FALSE;
  for (guint i = 0; i < value->port; i++) {
    if (node->outputs[i] == NULL || !pl_dim_is_number (last_size (node->outputs[i])))
      return FALSE;
    part->start += last_size (node->outputs[i]);
  }
  return TRUE;
}

static gboolean
find_part (PlMatch *match, const PlValue *value, Part *part)
{
  gboolean was_aloud = pl_match_set_aloud (match, FALSE), found = read_part (match, value, part);
  pl_match_set_aloud (match, was_aloud);
  return found;
}

/* takes(value, x, start, end): the value is x[..., start:end]. */
static gboolean
takes (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  const PlValue *value = arguments[0].value, *x = arguments[1].value;
  PlDim start = arguments[2].integer, end = arguments[3].integer;
  Part part;

  return pl_require_known_rank (match, x) && pl_require_number (match, x, last_size (x))
         && pl_require (match,
                        find_part (match, value, &part) && part.source == x && part.start == start && part.step == 1
                            && part.start + part.count == end && value->facts.type.rank == x->facts.type.rank,
                        "other-parts", value->producer, "each part holds its share of the head",
                        "!%V is not the features %D to %D of %V", value, start, end, x);
}

/* The first value upstream that holds the same elements in the same order. */
static const PlValue *
before_reshapes (const PlValue *value)
{
  for (int i = 0; i < MOST_RESHAPES; i++) {
    const PlNode *node = value->producer;
    if (pl_node_op (node) == NULL
        || !(pl_node_is (node, "Reshape") || pl_node_is (node, "Squeeze") || pl_node_is (node, "Unsqueeze")))
      break;
    value = node->inputs[0];
  }
  return value;
}

/* Whether `value` holds every second element of `x`, from `first` on, whatever their shapes. */
static gboolean
require_every_second (PlMatch *match, const PlValue *value, const PlValue *x, gint64 first)
{
  Part part;
  gboolean holds = find_part (match, before_reshapes (value), &part) && part.start == first
                   && 2 * part.count == last_size (part.source) && (part.step == 2 || part.count == 1)
                   && before_reshapes (part.source) == before_reshapes (x);

  return pl_require (match, holds, "other-parts", value->producer, "the parts are the even and the odd features",
                     "!%V is not the %s features of %V", value, first == 0 ? "even" : "odd", x);
}

/* alternates(even, odd, x) */
static gboolean
alternates (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  return require_every_second (match, arguments[0].value, arguments[2].value, 0)
         && require_every_second (match, arguments[1].value, arguments[2].value, 1);
}

/* interleaved_source(value): what it is a part of, looking through Reshapes; else the value itself. */
static gboolean
interleaved_source (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  Part part;
  gboolean found = find_part (match, before_reshapes (arguments->value), &part);
  return pl_datum_set_value (result, found ? part.source : arguments->value);
}

void
pl_register_part_functions (void)
{
  static const PlRuleFunction functions[] = { { "takes", "vvii", takes },
                                              { "alternates", "vvv", alternates },
                                              { "interleaved_source", "v", interleaved_source } };
  pl_rule_functions_register (functions, G_N_ELEMENTS (functions));
}
