#include "core/rewrite/hidden-values-private.h"

#include "core/rewrite/session-private.h"

#include <math.h>

/* A longer list of integers may be a table that was trained. */
enum { MOST_SIZES = 8 };

void
pl_session_hide_values (PlSession *session, gboolean hide)
{
  session->context.hides_values = hide;
}

static gboolean
term_holds (const PlTerm *term, float number)
{
  if (term == NULL)
    return FALSE;
  const PlDatum *literal = term->kind == PL_TERM_LITERAL ? term->literal : &(PlDatum){ PL_DATUM_NONE };
  if ((literal->kind == PL_DATUM_REAL && (float) literal->real == number)
      || (literal->kind == PL_DATUM_INTEGER && (float) literal->integer == number)
      || (term->elements != NULL && pl_tensor_is_all (term->elements, number)))
    return TRUE;
  for (guint i = 0; i < term->n_operands; i++)
    if (term_holds (term->operands[i], number))
      return TRUE;
  return FALSE;
}

static gboolean
is_public_number (double number, const PlPass *pass)
{
  const PlRule *rule = pl_pass_rule (pass);
  gboolean found = number == 0 || fabs (number) == 1 || !isfinite (number);

  for (guint i = 0; !found && rule != NULL && i < rule->patterns->len; i++) {
    const PlPattern *pattern = &g_array_index (rule->patterns, PlPattern, i);
    found = term_holds (pattern->root, (float) number) || term_holds (pattern->result, (float) number);
    for (guint slot = 0; !found && slot < pattern->variables->len; slot++)
      found = term_holds (pl_pattern_variable (pattern, (int) slot)->definition, (float) number);
  }
  return found;
}

gboolean
pl_tensor_is_public (const PlTensor *tensor, const PlPass *pass)
{
  if (tensor->type.elem == PL_I64 || tensor->type.elem == PL_BOOL)
    return tensor->count <= MOST_SIZES;
  return tensor->count == 1 && pl_elem_is_plain (tensor->type.elem) && !tensor->is_missing
         && is_public_number (pl_tensor_get (tensor, 0), pass);
}

gboolean
pl_match_hides (const PlMatch *match, const PlDatum *datum)
{
  if (match == NULL || !match->context->hides_values)
    return FALSE;
  switch (datum->kind) {
  case PL_DATUM_REAL: return !is_public_number (datum->real, match->pass);
  case PL_DATUM_TENSOR: return !pl_tensor_is_public (datum->tensor, match->pass);
  /* Classical models keep their weights in lists of floats. */
  case PL_DATUM_ATTR: return datum->attr->kind == PL_ATTR_FLOATS || datum->attr->kind == PL_ATTR_TENSOR;
  default: return FALSE;
  }
}

char *
pl_match_quote (const PlMatch *match, const PlDatum *datum)
{
  return pl_match_hides (match, datum) ? g_strdup (PL_HIDDEN) : pl_datum_to_string (datum);
}

gboolean
pl_term_is_closed (const PlPattern *pattern, const PlTerm *term)
{
  term = pl_term_resolve (pattern, term);
  gboolean closed = term->kind == PL_TERM_LITERAL || term->kind == PL_TERM_LIST || term->kind == PL_TERM_CALL;

  for (guint i = 0; closed && i < term->n_operands; i++)
    closed = pl_term_is_closed (pattern, term->operands[i]);
  return closed;
}
