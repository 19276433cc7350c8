#include "core/rewrite/rules.h"

struct PlRules {
  GPtrArray *passes;
};

void
pl_rules_free (PlRules *rules)
{
  g_ptr_array_unref (rules->passes);
  g_free (rules);
}

const GPtrArray *
pl_rules_passes (const PlRules *rules)
{
  return rules->passes;
}
