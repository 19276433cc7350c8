#include "passes/support/reshapes.h"

enum { OPSET_WITH_ALLOWZERO = 14 };

gboolean
pl_reshape_target (const PlType *from, const PlType *to, gboolean may_mix, PlInts *target)
{
  int n_copied = 0, n_inferred = 0, last_symbolic = 0;

  target->count = to->rank;
  for (int i = 0; i < to->rank; i++) {
    PlDim size = to->dims[i];
    gboolean is_copied = i < from->rank && pl_dim_equal (size, from->dims[i]);
    if (size == 0)
      return FALSE;
    target->at[i] = pl_dim_is_number (size) ? size : is_copied ? 0 : -1;
    n_copied += target->at[i] == 0;
    n_inferred += target->at[i] == -1;
    last_symbolic = target->at[i] <= 0 ? i : last_symbolic;
  }
  /* A lone -1 holds whatever the input's layout, which lets Reshapes merge. */
  if (n_copied == 1 && n_inferred == 0)
    target->at[last_symbolic] = -1;
  return to->rank >= 0 && (n_inferred == 0 || (n_inferred == 1 && (n_copied == 0 || may_mix)));
}

gboolean
pl_reshape_infers_a_size (const PlNode *reshape)
{
  PlDim sizes[PL_MAX_RANK];
  int count = pl_node_is (reshape, "Reshape") ? pl_value_sizes (reshape->inputs[1], sizes, PL_MAX_RANK) : 0;
  int n_symbolic = 0, n_inferred = 0;

  for (int i = 0; i < count; i++) {
    n_inferred += sizes[i] == -1;
    n_symbolic += sizes[i] == 0 || !pl_dim_is_number (sizes[i]);
  }
  return n_inferred > 0 && n_symbolic > 0;
}

void
pl_rewrite_as_reshape (PlRewriter *rewriter, const PlNode *node, PlValue *data, const PlInts *target)
{
  pl_rewrite_change (
      rewriter, node,
      &(PlNode){ .op = "Reshape", PL_INPUTS (data, pl_rewrite_ints (rewriter, "shape", target->at, target->count)) });
}

/* Whether some entry of the target could be a 0 that copies a size which `source` does not have there. `*is_literal` is
 * cleared if allowzero would change the target's meaning. */
static gboolean
depends_on_layout (const PlNode *reshape, const PlValue *source, gboolean *is_literal)
{
  const PlType *now = &reshape->inputs[0]->facts.type, *then = &source->facts.type;
  const PlType *result = &reshape->outputs[0]->facts.type;
  PlDim sizes[PL_MAX_RANK];
  int count = pl_value_sizes (reshape->inputs[1], sizes, PL_MAX_RANK);
  gboolean depends = count < 0;

  *is_literal = count >= 0;
  for (int i = 0; i < count; i++) {
    gboolean stays = i < now->rank && i < then->rank && pl_dim_equal (now->dims[i], then->dims[i]);
    /* A symbolic size that is 0 copies too. That matters where it copies itself, or where inference has not taken it
     * for the size that it names. */
    gboolean copies =
        sizes[i] == 0 || sizes[i] == PL_DIM_UNKNOWN
        || (!pl_dim_is_number (sizes[i])
            && (now->rank < 0
                || (i < now->rank && (now->dims[i] == sizes[i] || i >= result->rank || result->dims[i] != sizes[i]))));
    depends |= copies && !stays;
    *is_literal &= sizes[i] != 0 && pl_dim_at_most (0, sizes[i]) && i < result->rank && result->dims[i] == sizes[i];
  }
  return depends && pl_node_int (reshape, "allowzero", 0) == 0;
}

gboolean
pl_reshape_skip_to (PlMatch *match, const PlNode *reshape, PlValue *source)
{
  const PlNode *skipped = reshape->inputs[0]->producer;
  gboolean is_literal, depends = depends_on_layout (reshape, source, &is_literal);
  gboolean may_mix = pl_reshape_infers_a_size (reshape) || pl_reshape_infers_a_size (skipped);
  PlInts target;
  gboolean has_target =
      depends && pl_reshape_target (&source->facts.type, &reshape->outputs[0]->facts.type, may_mix, &target);

  if (!pl_require (match, !depends || has_target || (is_literal && reshape->graph->opset >= OPSET_WITH_ALLOWZERO),
                   "copies-size", reshape, "the target means the same without the node before",
                   "!the target of %N may copy a size from %N", reshape, skipped))
    return FALSE;

  PlRewriter *rewriter = pl_match_fire (match, "%N reshapes %V directly, without %N.", reshape, source, skipped);
  if (has_target) {
    pl_rewrite_as_reshape (rewriter, reshape, source, &target);
    return TRUE;
  }
  if (depends)
    pl_rewrite_set_attr (rewriter, reshape, pl_attr_int ("allowzero", 1));
  pl_rewrite_set_input (rewriter, reshape, 0, source);
  return TRUE;
}
