/* The condition of merge-casts.rules. */
#include "core/graph/floats.h"
#include "passes/builtin.h"

/* The binary digits that a type holds exactly. */
static int
digits (PlElem elem)
{
  if (pl_elem_is_float (elem))
    return pl_float_limits (elem).digits;
  return elem == PL_BOOL ? 1 : (int) pl_elem_bits (elem) - pl_elem_is_signed (elem);
}

static gboolean
is_lossless (PlElem from, PlElem to)
{
  gboolean loses_sign = pl_elem_is_signed (from) && !pl_elem_is_signed (to) && !pl_elem_is_float (to);
  gboolean loses_fraction = pl_elem_is_float (from) && !pl_elem_is_float (to);
  gboolean loses_range = pl_elem_is_float (from) && pl_float_limits (from).most > pl_float_limits (to).most;
  return pl_elem_is_plain (from) && pl_elem_is_plain (to) && digits (from) <= digits (to) && !loses_sign
         && !loses_fraction && !loses_range;
}

/* keeps_every_value(x, middle, type): casting x to `type` gives the same with and without the Cast to `middle`. */
static gboolean
keeps_every_value (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  const PlNode *inner = arguments[1].value->producer;
  PlElem from = arguments[0].value->facts.type.elem, middle = arguments[1].value->facts.type.elem;
  PlElem to = (PlElem) CLAMP (arguments[2].integer, 0, PL_ELEM_LAST);
  /* An integer that does not fit wraps, while a float that does not is undefined. */
  gboolean same_path =
      pl_elem_is_float (from) == pl_elem_is_float (middle) || !pl_elem_is_integer (to) || is_lossless (from, to);

  return pl_require (match, pl_elem_is_plain (to), "wrong-type", NULL, "the result has a plain element type",
                     "it has %s", pl_elem_name (to))
         && pl_require (match, is_lossless (from, middle) && same_path, "lossy", inner,
                        "the first Cast keeps every value", "%N turns %s into %s", inner, pl_elem_name (from),
                        pl_elem_name (middle));
}

const PlRuleFunction pl_function_keeps_every_value = { "keeps_every_value", "vvi", keeps_every_value };
