/* The passes that a set of options makes available. */
#include "core/graph/error.h"
#include "core/rewrite/plugin.h"
#include "core/rewrite/rules.h"

GPtrArray *
pl_passes_load (const PlOptions *options, GPtrArray *rule_sets, GError **error)
{
  if (!pl_plugins_load (options->plugins, error))
    return NULL;

  g_autoptr (GPtrArray) passes = pl_passes_list ();
  for (char **path = options->rules; path != NULL && *path != NULL; path++) {
    PlRules *rules = pl_rules_read (*path, error);
    if (rules == NULL)
      return NULL;
    g_ptr_array_add (rule_sets, rules);

    for (guint i = 0; i < pl_rules_passes (rules)->len; i++) {
      const PlPass *pass = pl_rules_passes (rules)->pdata[i];
      if (pl_passes_find (passes, pass->name, NULL) != NULL) {
        pl_fail (error, PL_ERROR_INVALID, "%s: rule %s: another pass or rule has that name", *path, pass->name);
        return NULL;
      }
      g_ptr_array_add (passes, (gpointer) pass);
    }
  }
  return g_steal_pointer (&passes);
}
