#include "passes/support/rule-text.h"

#include "texts.h"

const PlRules *
pl_builtin_rules (void)
{
  static PlRules *rules;

  if (g_once_init_enter (&rules)) {
    g_autoptr (GError) error = NULL;
    PlRules *read = pl_rules_parse_builtin (PL_ALL_RULES, &error);
    if (read == NULL)
      g_error ("the built-in rules, as joined in the order of passes/meson.build: %s", error->message);
    g_once_init_leave (&rules, read);
  }
  return rules;
}
