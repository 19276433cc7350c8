/* A set of rules, as its two readers build it. */
#include "core/rewrite/pattern-private.h"

#include "core/graph/text.h"

#include <string.h>

static void
clear_pattern (gpointer pattern)
{
  g_array_unref (((PlPattern *) pattern)->variables);
}

static void
free_rule (gpointer data)
{
  PlRule *rule = data;
  g_array_unref (rule->patterns);
  g_array_unref (rule->reasons);
  g_free (rule);
}

PlRules *
pl_rules_new (void)
{
  PlRules rules = { g_ptr_array_new_with_free_func (free_rule), g_ptr_array_new (), pl_model_new (0) };
  return g_memdup2 (&rules, sizeof rules);
}

void
pl_rules_free (PlRules *rules)
{
  g_ptr_array_unref (rules->passes);
  g_ptr_array_unref (rules->rules);
  pl_model_free (rules->store);
  g_free (rules);
}

const GPtrArray *
pl_rules_passes (const PlRules *rules)
{
  return rules->passes;
}

PlRule *
pl_rules_add (PlRules *rules)
{
  PlRule *rule = g_new (PlRule, 1);

  *rule = (PlRule){ { .summary = "a rule of your own",
                      .reads_opaque = TRUE,
                      .pipeline = PL_PIPELINE_DEFAULT,
                      .rewrite = pl_rule_rewrite,
                      .data = rule,
                      .rounds = TRUE },
                    .is_builtin = rules->are_builtin,
                    .patterns = g_array_new (FALSE, FALSE, sizeof (PlPattern)),
                    .reasons = g_array_new (TRUE, FALSE, sizeof (PlReason)) };
  g_array_set_clear_func (rule->patterns, clear_pattern);
  g_ptr_array_add (rules->rules, rule);
  return rule;
}

const PlRule *
pl_pass_rule (const PlPass *pass)
{
  return pass->rewrite == pl_rule_rewrite ? pass->data : NULL;
}

gboolean
pl_rule_set_name (PlRule *rule, const char *name, GError **error)
{
  rule->pass.name = name;
  if (*name == '\0' || strcspn (name, " \t\n,:@()") < strlen (name))
    return pl_fail (error, PL_ERROR_INVALID, "its name must fit in --passes: no spaces, and none of , : @ ( )");
  return !pl_text_has_word ("default kernels none", name)
         || pl_fail (error, PL_ERROR_INVALID, "a pipeline has that name");
}

PlPattern *
pl_rule_add_pattern (PlRule *rule)
{
  PlPattern pattern = { g_array_new (FALSE, FALSE, sizeof (PlVariable)) };
  g_array_append_val (rule->patterns, pattern);
  return &g_array_index (rule->patterns, PlPattern, rule->patterns->len - 1);
}
