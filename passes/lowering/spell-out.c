/* Gelu(x)  =>  x * 0.5 * (1 + Erf(x / sqrt(2))) */
#include "passes/builtin.h"
#include "passes/lowering/lowering.h"

static gboolean
spell_out (PlMatch *match, const PlNode *node)
{
  if (pl_match_must_inline (match, node))
    return pl_match_delegate (match, &pl_pass_inline_functions);
  return pl_require (match, FALSE, PL_NOT_A_CANDIDATE, node, "the operator can be written with others",
                     "Passlens knows no way for %s", node->op);
}

const PlPass pl_pass_spell_out = {
  .name = "spell-out",
  .summary = "Writes an operator with simpler ones",
  .rewrite = spell_out,
  .rounds = TRUE,
};
