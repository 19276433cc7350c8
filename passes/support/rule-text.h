/* The .rules files under passes, which are built into the library. */
#pragma once

#include "core/rewrite/rules.h"

/* They are read at the first call, and last as long as the process. Their C functions must be registered by then. */
const PlRules *pl_builtin_rules (void);
