#include "passes/support/reshapes.h"

enum { OPSET_WITH_ALLOWZERO = 14 };

/* Whether `node` fails where `size` is 0: it is a Reshape with a -1, which cannot be resolved beside an empty axis. */
static gboolean
fails_if_empty (const PlNode *node, PlDim size)
{
  PlDim sizes[PL_MAX_RANK];
  int count = pl_node_is (node, "Reshape") ? pl_value_sizes (node->inputs[1], sizes, PL_MAX_RANK) : 0;
  const PlType *result = count > 0 ? &node->outputs[0]->facts.type : NULL;
  gboolean infers = FALSE, empties = FALSE;
  PlDim rest = 1;

  for (int i = 0; i < count && count == result->rank; i++) {
    infers |= sizes[i] == -1;
    empties |= sizes[i] != -1 && pl_dim_zero_implies (size, result->dims[i]);
    rest = sizes[i] != -1 ? pl_dim_mul (rest, result->dims[i]) : rest;
  }
  return infers && (empties || pl_dim_zero_implies (size, rest));
}

/* Whether `size` is not 0 in any run that gets past `node` and the node that it reads. */
static gboolean
is_never_empty (const PlNode *node, PlDim size)
{
  return pl_dim_differs (size, 0) || fails_if_empty (node, size) || fails_if_empty (node->inputs[0]->producer, size);
}

gboolean
pl_reshape_target (const PlNode *node, const PlValue *source, PlInts *target)
{
  const PlType *from = &source->facts.type, *to = &node->outputs[0]->facts.type;
  int n_copied = 0, n_inferred = 0, last_symbolic = 0;
  gboolean may_copy_zero = FALSE;

  target->count = to->rank;
  for (int i = 0; i < to->rank; i++) {
    PlDim size = to->dims[i];
    gboolean is_copied = i < from->rank && pl_dim_equal (size, from->dims[i]);
    if (size == 0)
      return FALSE;
    target->at[i] = pl_dim_is_number (size) ? size : is_copied ? 0 : -1;
    n_copied += target->at[i] == 0;
    n_inferred += target->at[i] == -1;
    may_copy_zero |= target->at[i] == 0 && !is_never_empty (node, size);
    last_symbolic = target->at[i] <= 0 ? i : last_symbolic;
  }
  /* A lone -1 holds whatever the input's layout, which lets Reshapes merge. */
  if (n_copied == 1 && n_inferred == 0)
    target->at[last_symbolic] = -1;
  return to->rank >= 0 && (n_inferred == 0 || (n_inferred == 1 && !may_copy_zero));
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
    gboolean is_size = i < result->rank && result->dims[i] == sizes[i];
    /* A symbolic entry that is 0 copies too, which is harmless where that fails, or copies a 0 either way. */
    gboolean harmless = pl_dim_differs (sizes[i], 0) || (now->rank >= 0 && i >= now->rank)
                        || (is_size
                            && (is_never_empty (reshape, sizes[i])
                                || (i < then->rank && pl_dim_zero_implies (sizes[i], then->dims[i]))));
    depends |= !stays && !harmless;
    *is_literal &= sizes[i] != 0 && pl_dim_at_most (0, sizes[i]) && is_size;
  }
  return depends && pl_node_int (reshape, "allowzero", 0) == 0;
}

gboolean
pl_reshape_skip_to (PlMatch *match, const PlNode *reshape, PlValue *source)
{
  const PlNode *skipped = reshape->inputs[0]->producer;
  gboolean is_literal, depends = depends_on_layout (reshape, source, &is_literal);
  PlInts target;
  gboolean has_target = depends && pl_reshape_target (reshape, source, &target);

  if (!pl_require (match, !depends || has_target || (is_literal && reshape->graph->opset >= OPSET_WITH_ALLOWZERO),
                   "copies-size", reshape, "the target shape means the same without the previous node",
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
