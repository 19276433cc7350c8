/* The C functions that several built-in rules call. */
#include "passes/support/functions.h"

#include "passes/support/arguments.h"
#include "passes/support/blocks.h"

static const char *
text_of (const PlDatum *datum)
{
  return datum->kind == PL_DATUM_ATTR && datum->attr->kind == PL_ATTR_STRING ? datum->attr->s : "";
}

/* outside(value, "block"): the block does not match at the value's producer. */
static gboolean
outside (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  return pl_require_outside (match, arguments[0].value->producer, text_of (&arguments[1]));
}

/* read_only_by(value, "Where If"): all its readers are of these operators, so that it goes with the last of them. */
static gboolean
read_only_by (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  return pl_require_readers_alike (match, arguments[0].value->producer, pl_match_root (match), text_of (&arguments[1]));
}

void
pl_register_shared_functions (void)
{
  static const PlRuleFunction functions[] = { { "outside", "va", outside }, { "read_only_by", "va", read_only_by } };
  pl_rule_functions_register (functions, G_N_ELEMENTS (functions));
}
