/* What the recognisers ask of the target, and of a normalisation's data and weights. The last `n` axes of `x` are
 * normalised. */
#include "passes/recognisers/functions.h"

#include "core/graph/floats.h"
#include "core/rewrite/target.h"

#include <math.h>
#include <string.h>

/* The most that f16 changes a number within its normal range, relative to that number. */
#define F16_ROUNDING 0x1p-11

/* The type of a weight for `x` and `n`, which are two arguments in a row. */
static gboolean
require_weight_type (PlMatch *match, const PlDatum *arguments, PlType *type)
{
  const PlValue *x = arguments[0].value;

  if (!pl_require_known_rank (match, x))
    return FALSE;
  *type = (PlType){ x->facts.type.elem, (int) CLAMP (arguments[1].integer, 0, x->facts.type.rank) };
  memcpy (type->dims, x->facts.type.dims + x->facts.type.rank - type->rank, type->rank * sizeof (PlDim));
  for (int i = 0; i < type->rank; i++)
    if (!pl_require_number (match, x, type->dims[i]))
      return FALSE;
  return TRUE;
}

/* normalisable(x, n) */
static gboolean
normalisable (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  const PlValue *x = arguments[0].value;
  PlType type;

  return require_weight_type (match, arguments, &type)
         && pl_require (match, pl_type_count (&type) != 0, "empty-axis", x->producer, "there are elements to normalise",
                        "!%V is %T", x, &x->facts.type)
         && pl_require (match, type.elem == PL_F32, "wrong-type", x->producer, "the elements are f32", "!%V is %T", x,
                        &x->facts.type);
}

/* suits_norm(weight, x, n): the weight is absent, or a constant that norm_weight() can take, rounding at most. */
static gboolean
suits_norm (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  if (arguments[0].kind != PL_DATUM_VALUE)
    return TRUE;

  const PlValue *weight = arguments[0].value;
  const PlTensor *tensor = pl_require_constant (match, weight, "the weights are constants");
  PlType type;
  if (tensor == NULL || !require_weight_type (match, arguments + 1, &type)
      || !pl_require_broadcasts_to (match, weight, arguments[1].value))
    return FALSE;

  gboolean spans = (PlDim) tensor->count == pl_type_count (&type), is_held = TRUE;
  for (int i = 0; i < tensor->type.rank - type.rank; i++)
    spans &= tensor->type.dims[i] == 1;
  for (gsize i = 0; tensor->type.elem != type.elem && is_held && i < tensor->count; i++) {
    double number = pl_tensor_get (tensor, i);
    is_held = fabs (pl_float_round (type.elem, number) - number) <= F16_ROUNDING * fabs (number);
  }
  return pl_require (match, spans || tensor->count == 1, "fails-condition", weight->producer,
                     "a weight has the normalised shape", "!%V is %T", weight, &tensor->type)
         && pl_require (match, is_held, "loses-precision", weight->producer, "the data's type holds the weights",
                        "!%V has numbers beyond the range of %s", weight, pl_elem_name (type.elem));
}

/* norm_weight(weight, x, n), in a replacement: a constant or an integer, in the normalised shape and the type of x. */
static gboolean
norm_weight (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  PlValue *weight = arguments[0].kind == PL_DATUM_VALUE ? arguments[0].value : NULL;
  const PlTensor *given = pl_value_constant (weight);
  PlRewriter *rewriter = pl_match_rewriter (match);
  PlType type;

  if (!suits_norm (match, arguments, result) || !require_weight_type (match, arguments + 1, &type))
    return FALSE;
  if (rewriter == NULL
      || (given != NULL ? pl_type_identical (&given->type, &type) : arguments->kind != PL_DATUM_INTEGER))
    return pl_datum_set_value (result, weight);

  gint64 bytes = pl_type_bytes (&type);
  if (!pl_require_room (match, bytes < 0 ? G_MAXINT64 : bytes - (given != NULL ? (gint64) given->size : 0)))
    return FALSE;
  g_autoptr (PlTensor) tensor = pl_tensor_new (&type);
  if (tensor == NULL)
    return pl_require (match, FALSE, "too-large", NULL, "there is memory for the weight", "it would be %T", &type);
  for (gsize i = 0; i < tensor->count; i++)
    pl_tensor_set (tensor, i, given != NULL ? pl_tensor_get (given, i % given->count) : (double) arguments[0].integer);
  return pl_datum_set_value (result, pl_rewrite_const (rewriter, "weight", tensor));
}

/* is_all(value, number) */
static gboolean
is_all (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  const PlTensor *tensor = pl_value_constant (arguments[0].value);
  return pl_datum_set_integer (result, tensor != NULL && pl_tensor_is_all (tensor, (double) arguments[1].integer));
}

/* offered("Gelu", 20): the opset has the operator, or else the target has one of its own in its place. */
static gboolean
offered (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  gboolean is_text = arguments->kind == PL_DATUM_ATTR && arguments->attr->kind == PL_ATTR_STRING;
  return pl_match_has_target (match)
         || pl_require_opset (match, (int) CLAMP (arguments[1].integer, 1, G_MAXINT),
                              is_text ? arguments->attr->s : "the operator");
}

/* spares_skip_norm(x): ONNX Script fuses a sum with the RMS normalisation after it only while that is spelled out. */
static gboolean
spares_skip_norm (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  const PlNode *sum = arguments[0].value->producer;

  return pl_match_has_chosen_operators (match)
         || pl_require (match,
                        !pl_node_is (sum, "Add") || pl_value_constant (sum->inputs[0]) != NULL
                            || pl_value_constant (sum->inputs[1]) != NULL,
                        "runtime-pattern", sum, "no skip connection comes before it, or --opset or --target is given",
                        "!ONNX Script would no longer fuse it with %N", sum);
}

void
pl_register_norm_functions (void)
{
  static const PlRuleFunction functions[] = {
    { "normalisable", "vi", normalisable }, { "suits_norm", "avi", suits_norm },
    { "norm_weight", "avi", norm_weight },  { "is_all", "vi", is_all },
    { "offered", "ai", offered },           { "spares_skip_norm", "v", spares_skip_norm }
  };
  pl_rule_functions_register (functions, G_N_ELEMENTS (functions));
}
