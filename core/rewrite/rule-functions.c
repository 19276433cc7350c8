/* The functions of the notation, its arithmetic among them. A comparison of symbolic sizes is true or false only where
 * that is proven, and otherwise declines. */
#include "core/rewrite/pattern-private.h"

#include "core/graph/text.h"
#include "core/rewrite/match-private.h"
#include "core/rewrite/target.h"

#include <math.h>
#include <string.h>

const PlNode *
pl_match_root (const PlMatch *match)
{
  return match->root;
}

PlRewriter *
pl_match_rewriter (const PlMatch *match)
{
  return match->fired ? match->context->rewriter : NULL;
}

static gboolean
are_integers (const PlDatum *pair)
{
  return pair[0].kind == PL_DATUM_INTEGER && pair[1].kind == PL_DATUM_INTEGER;
}

static gboolean
require_reals (PlMatch *match, const PlDatum *pair, double *reals)
{
  return pl_datum_require_real (match, &pair[0], &reals[0]) && pl_datum_require_real (match, &pair[1], &reals[1]);
}

#define ARITHMETIC(name, on_sizes, on_reals)                                                                           \
  static gboolean name (PlMatch *match, const PlDatum *pair, PlDatum *result)                                          \
  {                                                                                                                    \
    double x[2];                                                                                                       \
    if (are_integers (pair))                                                                                           \
      return pl_datum_set_integer (result, on_sizes (pair[0].integer, pair[1].integer));                               \
    return require_reals (match, pair, x) && pl_datum_set_real (result, on_reals);                                     \
  }

ARITHMETIC (add, pl_dim_add, x[0] + x[1])
ARITHMETIC (subtract, pl_dim_sub, x[0] - x[1])
ARITHMETIC (multiply, pl_dim_mul, x[0] * x[1])
ARITHMETIC (modulo, pl_dim_mod, fmod (x[0], x[1]))
ARITHMETIC (least, pl_dim_min, fmin (x[0], x[1]))
ARITHMETIC (greatest, pl_dim_max, fmax (x[0], x[1]))

/* An integer where that is exact. */
static gboolean
divide (PlMatch *match, const PlDatum *pair, PlDatum *result)
{
  PlDim quotient =
      are_integers (pair) && pair[1].integer != 0 ? pl_dim_div (pair[0].integer, pair[1].integer) : PL_DIM_UNKNOWN;
  double x[2];

  if (quotient != PL_DIM_UNKNOWN && pl_dim_equal (pl_dim_mul (quotient, pair[1].integer), pair[0].integer))
    return pl_datum_set_integer (result, quotient);
  return require_reals (match, pair, x) && pl_datum_set_real (result, x[0] / x[1]);
}

static gboolean
square_root (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  double x;
  return pl_datum_require_real (match, arguments, &x) && pl_datum_set_real (result, sqrt (x));
}

static gboolean
undecided (PlMatch *match, PlDim a, PlDim b)
{
  pl_require_known_size (match, pl_dim_is_number (a) ? b : a);
  return FALSE;
}

static gboolean
equal_lists (PlMatch *match, const PlDim *a, const PlDim *b, guint count, PlDatum *result)
{
  for (guint i = 0; i < count; i++)
    if (pl_dim_differs (a[i], b[i]))
      return pl_datum_set_integer (result, FALSE);
  for (guint i = 0; i < count; i++)
    if (!pl_dim_equal (a[i], b[i]))
      return undecided (match, a[i], b[i]);
  return pl_datum_set_integer (result, TRUE);
}

static gboolean
equal (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  PlDatum pair[] = { arguments[0], arguments[1] };
  double x[2];

  if (pair[0].kind == PL_DATUM_ATTR && pair[1].kind == PL_DATUM_ATTR)
    return pl_datum_set_integer (result, pl_attrs_hold_the_same (pair[0].attr, pair[1].attr));
  if (pair[0].kind == PL_DATUM_NONE || pair[1].kind == PL_DATUM_NONE)
    return pl_datum_set_integer (result, pair[0].kind == pair[1].kind);
  if (!pl_datum_convert (match, &pair[0], 'c') || !pl_datum_convert (match, &pair[1], 'c'))
    return FALSE;
  if (pair[0].kind == PL_DATUM_LIST && pair[1].kind == PL_DATUM_LIST)
    return pair[0].count == pair[1].count ? equal_lists (match, pair[0].list, pair[1].list, pair[0].count, result)
                                          : pl_datum_set_integer (result, FALSE);
  if (!pl_datum_convert (match, &pair[0], 'n') || !pl_datum_convert (match, &pair[1], 'n'))
    return FALSE;
  return are_integers (pair) ? equal_lists (match, &pair[0].integer, &pair[1].integer, 1, result)
                             : require_reals (match, pair, x) && pl_datum_set_integer (result, x[0] == x[1]);
}

static gboolean
unequal (PlMatch *match, const PlDatum *pair, PlDatum *result)
{
  return equal (match, pair, result) && pl_datum_set_integer (result, !result->integer);
}

/* a + gap <= b, where `gap` is 0 or 1. */
static gboolean
ordered (PlMatch *match, const PlDatum *a, const PlDatum *b, int gap, PlDatum *result)
{
  const PlDatum pair[] = { *a, *b };
  double x[2];

  if (!are_integers (pair) || (pl_dim_is_number (a->integer) && pl_dim_is_number (b->integer)))
    return require_reals (match, pair, x) && pl_datum_set_integer (result, gap > 0 ? x[0] < x[1] : x[0] <= x[1]);
  gboolean holds = pl_dim_at_most (pl_dim_add (a->integer, gap), b->integer);
  return holds || pl_dim_at_most (pl_dim_add (b->integer, 1 - gap), a->integer)
             ? pl_datum_set_integer (result, holds)
             : undecided (match, a->integer, b->integer);
}

#define ORDER(name, first, gap)                                                                                        \
  static gboolean name (PlMatch *match, const PlDatum *pair, PlDatum *result)                                          \
  {                                                                                                                    \
    return ordered (match, &pair[first], &pair[1 - (first)], gap, result);                                             \
  }

ORDER (less, 0, 1)
ORDER (at_most, 0, 0)
ORDER (greater, 1, 1)
ORDER (at_least, 1, 0)

static gboolean
negation (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  return pl_require_known_size (match, arguments->integer) && pl_datum_set_integer (result, arguments->integer == 0);
}

static gboolean
given (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  return pl_datum_set_integer (result, arguments->kind != PL_DATUM_NONE);
}

static gboolean
item (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  gint64 count = arguments[0].count, index = arguments[1].integer;

  if (index < -count || index >= count)
    return pl_require (match, FALSE, "wrong-rank", NULL, "the item or axis that the rule asks for exists",
                       "it asks for number %D of %D", index, count);
  return pl_datum_set_integer (result, arguments[0].list[index < 0 ? index + count : index]);
}

/* As Python's list[start:end]. */
static gboolean
slice (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  gint64 count = arguments[0].count, ends[2];

  for (int i = 0; i < 2; i++) {
    PlDim end = arguments[1 + i].integer;
    if (!pl_require_known_size (match, end))
      return FALSE;
    ends[i] = CLAMP (end < 0 ? end + count : end, 0, count);
  }
  return pl_datum_set_list (result, arguments[0].list + ends[0], MAX (ends[1] - ends[0], 0));
}

static gboolean
length (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  PlDatum list = *arguments;
  return (list.kind == PL_DATUM_VALUES || pl_datum_convert (match, &list, 'l'))
         && pl_datum_set_integer (result, list.count);
}

static gboolean
product (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  pl_datum_set_integer (result, 1);
  for (guint i = 0; i < arguments->count; i++)
    result->integer = pl_dim_mul (result->integer, arguments->list[i]);
  return TRUE;
}

static gboolean
shape (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  const PlType *type = &arguments->value->facts.type;
  return pl_require_known_rank (match, arguments->value) && pl_datum_set_list (result, type->dims, type->rank);
}

static gboolean
rank (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  return shape (match, arguments, result) && pl_datum_set_integer (result, result->count);
}

static gboolean
elem (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  const PlValue *value = arguments->value;

  return (value->facts.type.elem != PL_ELEM_UNKNOWN
          || pl_require (match, FALSE, "wrong-type", value->producer, "the element type is known", "%V is %T", value,
                         &value->facts.type))
         && pl_datum_set_integer (result, value->facts.type.elem);
}

static gboolean
known (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  gboolean is_list = arguments->kind == PL_DATUM_LIST;

  for (guint i = 0; arguments->kind != PL_DATUM_REAL && i < (is_list ? arguments->count : 1); i++)
    if (!pl_require_known_size (match, is_list ? arguments->list[i] : arguments->integer))
      return FALSE;
  return TRUE;
}

static gboolean
broadcasts (PlMatch *match, const PlDatum *pair, PlDatum *result)
{
  return pl_require_broadcasts_to (match, pair[0].value, pair[1].value);
}

static gboolean
opset (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  return pl_datum_set_integer (result, pl_match_root (match)->graph->opset);
}

static gboolean
target (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  return pl_datum_set_integer (result, pl_match_has_target (match));
}

/* allowed("Attention"): the opset and the target have the operator. */
static gboolean
allowed (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  gboolean is_text = arguments->kind == PL_DATUM_ATTR && arguments->attr->kind == PL_ATTR_STRING;
  return pl_datum_set_integer (result, is_text && pl_match_may_write (match, arguments->attr->s));
}

/* A new constant of these sizes, each element this number, in the element type of a value. */
static gboolean
full (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  PlType type = { arguments[2].value->facts.type.elem, MIN (arguments[0].count, PL_MAX_RANK) };
  PlRewriter *rewriter = pl_match_rewriter (match);
  double number;

  memcpy (type.dims, arguments[0].list, type.rank * sizeof (PlDim));
  if (!known (match, arguments, result) || !pl_datum_require_real (match, &arguments[1], &number)
      || !pl_require_room (match, pl_type_bytes (&type) < 0 ? G_MAXINT64 : pl_type_bytes (&type)))
    return FALSE;

  g_autoptr (PlTensor) tensor = rewriter != NULL && arguments[0].count <= PL_MAX_RANK ? pl_tensor_new (&type) : NULL;
  if (tensor == NULL)
    return pl_require (match, FALSE, "invalid-replacement", NULL, "full() makes a plain tensor, in a replacement",
                       "it cannot make %T here", &type);
  for (gsize i = 0; i < tensor->count; i++)
    pl_tensor_set (tensor, i, number);
  return pl_datum_set_value (result, pl_rewrite_const (rewriter, "fill", tensor));
}

static const PlRuleFunction own[] = {
  { "+", "nn", add },
  { "-", "nn", subtract },
  { "*", "nn", multiply },
  { "/", "nn", divide },
  { "%", "nn", modulo },
  { "min", "nn", least },
  { "max", "nn", greatest },
  { "sqrt", "n", square_root },
  { "==", "aa", equal },
  { "!=", "aa", unequal },
  { "<", "nn", less },
  { "<=", "nn", at_most },
  { ">", "nn", greater },
  { ">=", "nn", at_least },
  { "not", "i", negation },
  { "given", "a", given },
  { "[]", "li", item },
  { "slice", "lii", slice },
  { "length", "a", length },
  { "product", "l", product },
  { "shape", "v", shape },
  { "rank", "v", rank },
  { "elem", "v", elem },
  { "known", "c", known },
  { "broadcasts", "vv", broadcasts },
  { "opset", "", opset },
  { "target", "", target },
  { "allowed", "a", allowed },
  { "full", "lnv", full },
};

static GSList *registered; /* newest first */
G_LOCK_DEFINE_STATIC (registered);

void
pl_rule_functions_register (const PlRuleFunction *functions, gsize count)
{
  G_LOCK (registered);
  for (gsize i = 0; i < count; i++) {
    const char *parameters = functions[i].parameters;
    if (strlen (parameters) <= PL_MOST_ARGUMENTS && strspn (parameters, "vinlca") == strlen (parameters))
      registered = g_slist_prepend (registered, (gpointer) &functions[i]);
    else
      g_critical ("the parameters of %s must be up to %d of the letters vinlca", functions[i].name, PL_MOST_ARGUMENTS);
  }
  G_UNLOCK (registered);
}

static gboolean
is_called (const PlRuleFunction *function, const char *name)
{
  return *function->name == *name && strcmp (function->name, name) == 0;
}

const PlRuleFunction *
pl_rule_function_find (const char *name, GError **error)
{
  G_LOCK (registered);
  const GSList *first = registered;
  G_UNLOCK (registered);

  for (const GSList *link = first; link != NULL; link = link->next)
    if (is_called (link->data, name))
      return link->data;
  for (guint i = 0; i < G_N_ELEMENTS (own); i++)
    if (is_called (&own[i], name))
      return &own[i];

  g_autoptr (GPtrArray) names = pl_ops_list ();
  for (guint i = 0; i < names->len; i++)
    names->pdata[i] = (gpointer) ((const PlOp *) names->pdata[i])->name;
  for (guint i = 0; i < G_N_ELEMENTS (own); i++)
    g_ptr_array_add (names, (gpointer) own[i].name);
  g_autofree char *suggestion = pl_text_suggest (name, names);
  pl_fail (error, PL_ERROR_INVALID, "no function, and no pattern above, is called %s%s", name, suggestion);
  return NULL;
}
