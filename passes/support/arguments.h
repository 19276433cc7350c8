/* Reading operators' arguments, which later opsets moved from attributes to inputs. */
#pragma once

#include "core/rewrite/match.h"

typedef struct {
  int count; /* negative if the argument is not given */
  gint64 at[2 * PL_MAX_RANK];
} PlInts;

/* The integers of the argument `name`, be it an input, an attribute or a default. Declines `not-constant`. */
PL_API gboolean pl_require_ints (PlMatch *match, const PlNode *node, const char *name, PlInts *ints);
/* The `axis` or `axes` of a node, counted from the front. A reduction that gives none has all. */
PL_API gboolean pl_require_axes (PlMatch *match, const PlNode *node, PlInts *axes);
/* Makes `axes` count from the front. FALSE if one is out of range or repeated. */
PL_API gboolean pl_axes_normalize (PlInts *axes, int rank);

/* A Transpose's permutation, given or implied by the rank. */
PL_API gboolean pl_require_perm (PlMatch *match, const PlNode *node, PlInts *perm);
PL_API gboolean pl_perm_is_identity (const PlInts *perm);

/* Declines, as no candidate, a node whose arguments make no sense. */
static inline gboolean
pl_require_valid (PlMatch *match, const PlNode *node, gboolean valid)
{
  if (!valid)
    pl_require (match, FALSE, PL_NOT_A_CANDIDATE, node, "the node is valid",
                "the arguments of %N do not fit its operator", node);
  return valid;
}

/* The operand of a binary node that is a constant, or nearer to one: 1 unless that is clearly 0. */
PL_API guint pl_constant_side (const PlNode *node);

/* Declines `names-output` where bypassing `value` would only make export write an Identity instead. */
PL_API gboolean pl_require_spare_name (PlMatch *match, const PlValue *value, const PlValue *equal);

/* As pl_require_sole_reader (), but other readers of `ops` may remain, since their turn will come. */
PL_API gboolean pl_require_readers_alike (PlMatch *match, const PlNode *node, const PlNode *reader, const char *ops);
