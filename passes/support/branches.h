/* Which nodes run only on one branch of a Switch. */
#pragma once

#include "core/rewrite/match.h"

/* Whether `node` lies behind a Switch, through data or control edges. */
PL_API gboolean pl_is_on_branch (PlMatch *match, const PlNode *node);
