/* Holds numbers of the model against a rule's terms, binding the names that are still free: attributes, the elements of
 * constants, and types. */
#include "core/rewrite/pattern-private.h"

#include "core/graph/floats.h"
#include "core/rewrite/hidden-values-private.h"
#include "core/rewrite/match-private.h"

#include <math.h>
#include <string.h>

/* Exporters write 1/6 or √2 with six, seven or eight digits. */
#define SPELLING_TOLERANCE 1e-5

typedef struct {
  PlBindings *bindings;
  PlElem elem;      /* that the model's numbers were rounded to */
  double tolerance; /* relative; negative to allow for the spelling of a number that is not round */
  int rank;         /* if positive, the numbers are axes of this many */
  PlDim vague;      /* the symbolic size that stood where a number was wanted, else 0 */
} Unifier;

static Unifier
unifier_for (PlBindings *bindings, PlElem stored, PlElem computed)
{
  return (Unifier){ bindings, stored, bindings->rule->pass.rounds && computed != PL_F64 ? -1 : 0 };
}

static gboolean
is_near (const Unifier *unifier, double found, double wanted)
{
  double gap = fabs (found - wanted), scale = isfinite (wanted) ? fabs (wanted) : 0;
  gboolean is_round = wanted * 256 == rint (wanted * 256);

  return found == wanted
         || gap <= scale
                       * (unifier->tolerance >= 0 ? unifier->tolerance
                          : is_round              ? 0
                                                  : SPELLING_TOLERANCE)
         || found == pl_float_round (unifier->elem, wanted);
}

static PlDim
normalised (const Unifier *unifier, PlDim axis)
{
  return pl_dim_is_number (axis) && axis < 0 && axis >= -unifier->rank ? axis + unifier->rank : axis;
}

static gboolean
same_integer (Unifier *unifier, PlDim found, PlDim wanted)
{
  if (pl_dim_is_number (wanted) && !pl_dim_is_number (found))
    unifier->vague = found;
  return pl_dim_equal (normalised (unifier, found), normalised (unifier, wanted));
}

gboolean
pl_attrs_hold_the_same (const PlAttr *a, const PlAttr *b)
{
  PlAttr renamed = *b;
  renamed.name = a->name;
  return pl_attr_equal (a, &renamed);
}

/* The number of items, where a number is one; -1 for anything else. */
static int
count_items (const PlDatum *datum)
{
  if (datum->kind == PL_DATUM_ATTR)
    return datum->attr->kind == PL_ATTR_FLOATS && datum->attr->reference == NULL ? (int) datum->attr->count : -1;
  if (datum->kind == PL_DATUM_TENSOR)
    return (int) MIN (datum->tensor->count, G_MAXINT);
  return datum->kind == PL_DATUM_LIST                                      ? (int) datum->count
         : datum->kind == PL_DATUM_INTEGER || datum->kind == PL_DATUM_REAL ? 1
                                                                           : -1;
}

/* Sets one of `integer` and `real`, and returns whether it is the integer. */
static gboolean
get_item (const PlDatum *datum, int index, PlDim *integer, double *real)
{
  gboolean is_tensor = datum->kind == PL_DATUM_TENSOR;

  if (datum->kind == PL_DATUM_REAL || datum->kind == PL_DATUM_ATTR
      || (is_tensor && pl_elem_is_float (datum->tensor->type.elem))) {
    *real = is_tensor                      ? pl_tensor_get (datum->tensor, index)
            : datum->kind == PL_DATUM_REAL ? datum->real
                                           : datum->attr->floats[index];
    return FALSE;
  }
  *integer = is_tensor                      ? pl_tensor_get_int (datum->tensor, index)
             : datum->kind == PL_DATUM_LIST ? datum->list[index]
                                            : datum->integer;
  *real = is_tensor || pl_dim_is_number (*integer) ? (double) *integer : NAN;
  return TRUE;
}

/* One wanted number stands for any number of them. */
static gboolean
same (Unifier *unifier, const PlDatum *found, PlDatum *wanted)
{
  if (found->kind == PL_DATUM_VALUE && wanted->kind == PL_DATUM_VALUE)
    return found->value == wanted->value;
  if (wanted->kind == PL_DATUM_VALUE)
    pl_datum_read_content (wanted);

  int count = count_items (found), n_wanted = count_items (wanted);
  gboolean repeats = n_wanted == 1 && count > 0 && wanted->kind != PL_DATUM_LIST;
  if (count < 0 || n_wanted < 0)
    return found->kind == wanted->kind
           && (found->kind == PL_DATUM_NONE
               || (found->kind == PL_DATUM_ATTR && pl_attrs_hold_the_same (found->attr, wanted->attr)));
  for (int i = 0; i < count && (repeats || count == n_wanted); i++) {
    PlDim integers[2] = { 0, 0 };
    double reals[2];
    gboolean is_integer = get_item (found, i, &integers[0], &reals[0]);
    if (!(get_item (wanted, repeats ? 0 : i, &integers[1], &reals[1]) && is_integer
              ? same_integer (unifier, integers[0], integers[1])
              : is_near (unifier, reals[0], reals[1])))
      return FALSE;
  }
  return repeats || count == n_wanted;
}

static gboolean unify (Unifier *unifier, const PlTerm *term, const PlDatum *found);

static gboolean
bind (const Unifier *unifier, int slot, const PlDatum *found)
{
  PlDatum *datum = &unifier->bindings->data[slot];

  *datum = *found;
  unifier->bindings->is_bound[slot] = TRUE;
  if (unifier->bindings->rule->axes_as_written)
    return TRUE;
  if (datum->kind == PL_DATUM_INTEGER)
    datum->integer = normalised (unifier, datum->integer);
  for (guint i = 0; datum->kind == PL_DATUM_LIST && i < datum->count; i++)
    datum->list[i] = normalised (unifier, datum->list[i]);
  return TRUE;
}

/* The place of the item that stands for any number of items, or past the last. */
static guint
find_variadic (const PlTerm *list)
{
  guint place = 0;
  while (place < list->n_operands && !list->operands[place]->variadic)
    place++;
  return place;
}

static gboolean
unify_list (Unifier *unifier, const PlTerm *list, const PlDatum *found)
{
  guint variadic = find_variadic (list), at = 0;

  if (variadic == list->n_operands ? found->count != list->n_operands : found->count + 1 < list->n_operands)
    return FALSE;
  for (guint i = 0; i < list->n_operands; i++) {
    guint count = i == variadic ? found->count + 1 - list->n_operands : 1;
    PlDatum item;
    if (i == variadic)
      pl_datum_set_list (&item, found->list + at, count);
    else
      pl_datum_set_integer (&item, found->list[at]);
    if (!unify (unifier, list->operands[i], &item))
      return FALSE;
    at += count;
  }
  return TRUE;
}

/* The last axes, in any order. */
static gboolean
unify_last (Unifier *unifier, const PlTerm *call, const PlDatum *found)
{
  int rank = MAX (unifier->rank, 0), count = (int) found->count;
  guint seen = 0;

  for (int i = 0; i < count; i++) {
    PlDim axis = normalised (unifier, found->list[i]);
    if (!pl_dim_is_number (axis) || axis >= rank || axis < rank - count)
      return FALSE;
    seen |= 1U << (rank - 1 - axis);
  }
  return count > 0 && seen == (1U << count) - 1
         && unify (&(Unifier){ unifier->bindings }, call->operands[0],
                   &(PlDatum){ PL_DATUM_INTEGER, .integer = count });
}

static gboolean
unify (Unifier *unifier, const PlTerm *term, const PlDatum *found)
{
  PlBindings *bindings = unifier->bindings;
  PlDatum wanted;

  while (term->kind == PL_TERM_NAME && !bindings->is_bound[term->slot]) {
    const PlTerm *definition = pl_pattern_variable (bindings->pattern, term->slot)->definition;
    if (definition == NULL)
      return bind (unifier, term->slot, found);
    term = definition;
  }
  if (term->kind == PL_TERM_BLANK)
    return TRUE;
  for (guint i = 0; term->kind == PL_TERM_CHOICE && i < term->n_operands; i++)
    if (unify (unifier, term->operands[i], found))
      return TRUE;
  if (term->kind == PL_TERM_LIST && found->kind == PL_DATUM_LIST)
    return unify_list (unifier, term, found);
  if (term->kind == PL_TERM_CALL && term->form == PL_FORM_LAST && found->kind == PL_DATUM_LIST)
    return unify_last (unifier, term, found);
  return term->kind != PL_TERM_CHOICE && pl_term_evaluate (bindings, term, &wanted) && same (unifier, found, &wanted);
}

/* What a term asks for, as far as that is known: "2", "[batch, 4]", "the last axes". */
static void
describe (PlBindings *bindings, const PlTerm *term, GString *text)
{
  const PlVariable *variable = term->kind == PL_TERM_NAME ? pl_pattern_variable (bindings->pattern, term->slot) : NULL;
  gboolean is_list = term->kind == PL_TERM_LIST;
  PlDatum datum;

  if (variable != NULL && variable->definition != NULL && !bindings->is_bound[term->slot]) {
    describe (bindings, variable->definition, text);
  } else if (is_list || term->kind == PL_TERM_CHOICE) {
    g_string_append (text, is_list ? "[" : "");
    for (guint i = 0; i < term->n_operands; i++)
      describe (bindings, term->operands[i], g_string_append (text, i == 0 ? "" : is_list ? ", " : " or "));
    g_string_append (text, is_list ? "]" : "");
  } else if (pl_term_evaluate (bindings, term, &datum) && datum.kind != PL_DATUM_NONE) {
    g_autofree char *content =
        pl_match_quote (pl_term_is_closed (bindings->pattern, term) ? NULL : bindings->match, &datum);
    g_string_append (text, content);
  } else {
    g_string_append (text, term->kind == PL_TERM_CALL && term->form == PL_FORM_LAST ? "the last axes"
                           : term->variadic                                         ? "…"
                           : variable != NULL && bindings->is_bound[term->slot]     ? "not given"
                                                                                    : "any");
  }
}

/* NULL unless someone has asked why. */
static char *
wanted_text (PlBindings *bindings, const PlTerm *term)
{
  if (bindings->match->verdict == NULL)
    return NULL;

  GString *text = g_string_new (NULL);
  pl_match_set_aloud (bindings->match, FALSE);
  describe (bindings, term, text);
  pl_match_set_aloud (bindings->match, TRUE);
  return g_string_free (text, FALSE);
}

/* Nothing is asked of the model by a name that it merely binds. */
static gboolean
is_free (const PlBindings *bindings, const PlTerm *term)
{
  return term->kind == PL_TERM_BLANK
         || (term->kind == PL_TERM_NAME && !bindings->is_bound[term->slot]
             && pl_pattern_variable (bindings->pattern, term->slot)->definition == NULL);
}

static gboolean
is_default (PlBindings *bindings, const PlTerm *term, const PlNode *node, const char *name)
{
  float floats[PL_LONGEST_LIST];
  PlDatum wanted;
  PlAttr attr;

  if (!pl_term_evaluate (bindings, term, &wanted) || !pl_datum_to_attr (&wanted, PL_ATTR_INTS, floats, &attr))
    return FALSE;
  attr.name = name;
  return pl_node_attr_is_default (node, &attr);
}

gboolean
pl_match_argument (PlBindings *bindings, const PlTerm *term, const PlNode *node, const char *name, guint *named_inputs)
{
  PlMatch *match = bindings->match;
  const PlValue *result = pl_node_output (node, 0);
  int index = pl_node_attr (node, name) == NULL ? pl_node_find_operand (node, name) : -1;
  const PlAttr *attr = index < 0 ? pl_node_attr_or_default (node, name) : NULL;
  PlValue *operand = index > 0 ? pl_node_input (node, index) : NULL;
  Unifier unifier = unifier_for (bindings, operand != NULL ? operand->facts.type.elem : PL_F32,
                                 result != NULL ? result->facts.type.elem : PL_F32);
  gboolean asks = !is_free (bindings, term);
  PlDatum found;

  unifier.rank = pl_node_axis_rank (node, name);
  pl_datum_set_attr (&found, attr);
  if (operand != NULL) {
    *named_inputs |= 1U << MIN (index, 31);
    pl_datum_set_value (&found, operand);
    if (term->kind != PL_TERM_BLANK && !pl_datum_read_content (&found) && pl_value_constant (operand) == NULL && asks
        && term->kind != PL_TERM_NAME)
      return pl_require_constant (match, operand, "the arguments are constants") != NULL;
  }

  g_autofree char *wanted = asks ? wanted_text (bindings, term) : NULL;
  gboolean fits =
      unify (&unifier, term, &found) || (found.kind == PL_DATUM_NONE && is_default (bindings, term, node, name));
  if (wanted == NULL)
    return fits;
  if (!fits && unifier.rank < 0 && g_str_has_prefix (name, "ax") && pl_node_input (node, 0) != NULL
      && !pl_require_known_rank (match, node->inputs[0]))
    return FALSE;

  g_autofree char *need = pl_sentence ("%N has %s as its %s", node, wanted, name);
  g_autofree char *text = pl_match_quote (operand == NULL && found.kind == PL_DATUM_REAL ? NULL : match, &found);
  return pl_require (match, fits, "wrong-attribute", node, need,
                     found.kind == PL_DATUM_NONE ? "!%N has none" : "!%N has %s", node, text);
}

/* "the second operand of pow". Free it. */
static char *
operand_phrase (const PlNode *reader, guint index)
{
  static const char *const ordinals[] = { "first", "second", "third" };
  const char *name = pl_node_operand_name (reader, index);

  if (reader->n_inputs == 2 && pl_node_has_trait (reader, PL_OP_COMMUTATIVE))
    return pl_sentence ("an operand of %N", reader);
  if (name != NULL && strlen (name) > 1 && index > 0)
    return pl_sentence ("the %s of %N", name, reader);
  if (reader->n_inputs == 1)
    return pl_sentence ("the operand of %N", reader);
  return index < G_N_ELEMENTS (ordinals) ? pl_sentence ("the %s operand of %N", ordinals[index], reader)
                                         : pl_sentence ("operand %d of %N", (int) index, reader);
}

static gboolean
require_elements (PlBindings *bindings, gboolean fits, const char *wanted, const PlNode *reader, guint index)
{
  const PlValue *value = reader->inputs[index];
  const PlTensor *tensor = pl_value_content (value);
  PlDatum found = { PL_DATUM_VALUE, .value = (PlValue *) value };

  if (tensor != NULL && !(tensor->count == 1 && pl_datum_read_content (&found)))
    found = (PlDatum){ PL_DATUM_TENSOR, .tensor = tensor };
  else if (tensor == NULL)
    pl_datum_read_content (&found);

  g_autofree char *operand = operand_phrase (reader, index), *need = pl_sentence ("%s is %s", operand, wanted);
  gboolean is_hidden =
      tensor != NULL && pl_match_hides (bindings->match, &(PlDatum){ PL_DATUM_TENSOR, .tensor = tensor });
  g_autofree char *text = is_hidden ? g_strdup (PL_HIDDEN) : pl_datum_to_string (&found);
  return pl_require (bindings->match, fits, "wrong-value", value->producer, need,
                     !is_hidden && strcmp (text, wanted) == 0 ? "!%V is %s only to the digits shown" : "!%V is %s",
                     value, text);
}

/* As pl_require_constant (), but the line of the checklist is left to the condition on its elements. */
static const PlTensor *
require_constant_operand (PlBindings *bindings, const PlNode *reader, guint index, gboolean has_own_line)
{
  PlMatch *match = bindings->match;
  const PlTensor *tensor = pl_value_constant (reader->inputs[index]);

  if (!has_own_line && tensor != NULL && pl_elem_is_plain (tensor->type.elem))
    return pl_match_include (match, reader->inputs[index]->producer) ? tensor : NULL;

  g_autofree char *operand = match->verdict != NULL ? operand_phrase (reader, index) : NULL;
  g_autofree char *need = operand != NULL ? pl_sentence ("%s is a constant", operand) : NULL;
  bindings->is_stranger = tensor == NULL;
  return pl_require_constant (match, reader->inputs[index], need);
}

gboolean
pl_match_elements (PlBindings *bindings, const PlTerm *term, const PlNode *reader, guint index)
{
  PlValue *value = reader->inputs[index];
  Unifier unifier = unifier_for (bindings, value->facts.type.elem, value->facts.type.elem);
  PlDatum found = { PL_DATUM_VALUE, .value = value };

  /* Sizes need not be constants to be known. */
  if (pl_elem_is_float (unifier.elem) || pl_value_constant (value) != NULL || !pl_datum_read_content (&found)) {
    const PlTensor *tensor = require_constant_operand (bindings, reader, index, FALSE);
    if (tensor == NULL)
      return FALSE;
    if (pl_term_resolve (bindings->pattern, term)->kind != PL_TERM_LIST || !pl_datum_read_content (&found))
      found = (PlDatum){ PL_DATUM_TENSOR, .tensor = tensor };
  }

  g_autofree char *wanted = wanted_text (bindings, term);
  gboolean fits = unify (&unifier, term, &found);
  return wanted != NULL ? require_elements (bindings, fits, wanted, reader, index) : fits;
}

static gboolean
match_constant (PlBindings *bindings, const PlTerm *term, const PlNode *reader, guint index)
{
  const PlValue *value = reader->inputs[index];
  const PlTensor *tensor = require_constant_operand (bindings, reader, index, term->elements == NULL);

  if (tensor == NULL || term->elements == NULL)
    return tensor != NULL
           && (!term->scalar || tensor->count == 1
               || pl_require (bindings->match, FALSE, "wrong-value", value->producer, "the constant is one number",
                              "%V is %T", value, &tensor->type));

  PlDatum wanted = { PL_DATUM_TENSOR, .tensor = term->elements };
  gboolean fits = same (&(Unifier){ bindings, tensor->type.elem, term->tolerance },
                        &(PlDatum){ PL_DATUM_TENSOR, .tensor = tensor }, &wanted);
  g_autofree char *text = bindings->match->verdict != NULL ? pl_datum_to_string (&wanted) : NULL;
  return text != NULL ? require_elements (bindings, fits, text, reader, index) : fits;
}

static gboolean
match_shape (PlBindings *bindings, const PlTerm *shape, const PlValue *value)
{
  PlMatch *match = bindings->match;
  const PlType *type = &value->facts.type;
  gboolean is_open = find_variadic (shape) < shape->n_operands, asks = FALSE;
  Unifier unifier = { bindings };
  PlDatum found;

  if (!(is_open ? pl_require_known_rank (match, value) : pl_require_rank (match, value, (int) shape->n_operands)))
    return FALSE;
  for (guint i = 0; i < shape->n_operands; i++)
    asks |= !is_free (bindings, shape->operands[i]);
  pl_datum_set_list (&found, type->dims, type->rank);

  gboolean fits = unify_list (&unifier, shape, &found);
  if (match->verdict == NULL || (fits && !asks) || (!fits && !pl_require_number (match, value, unifier.vague)))
    return fits;
  g_autofree char *wanted = wanted_text (bindings, shape), *need = pl_sentence ("%V has the shape %s", value, wanted);
  return pl_require (match, fits, "wrong-type", value->producer, need, "%V is %T", value, type);
}

static gboolean
match_elem (PlBindings *bindings, PlElem elem, const PlValue *value)
{
  g_autofree char *need =
      bindings->match->verdict != NULL ? pl_sentence ("the elements are %s", pl_elem_name (elem)) : NULL;
  return pl_require (bindings->match, value->facts.type.elem == elem && elem != PL_ELEM_UNKNOWN, "wrong-type",
                     value->producer, need, "%V is %T", value, &value->facts.type);
}

gboolean
pl_match_constraints (PlBindings *bindings, const PlTerm *term, const PlValue *value, const PlNode *reader, guint index)
{
  PlDatum like;

  return (!(term->constant || term->scalar) || reader == NULL || match_constant (bindings, term, reader, index))
         && (term->elem == PL_ELEM_UNKNOWN || match_elem (bindings, term->elem, value))
         && (!term->floating || pl_require_float (bindings->match, value))
         && (term->like == NULL
             || (pl_term_evaluate (bindings, term->like, &like) && pl_datum_convert (bindings->match, &like, 'v')
                 && match_elem (bindings, like.value->facts.type.elem, value)))
         && (term->shape == NULL || match_shape (bindings, term->shape, value));
}
