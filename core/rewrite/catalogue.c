/* The passes that a set of options makes available. */
#include "core/graph/error.h"
#include "core/rewrite/plugin.h"
#include "core/rewrite/rules.h"

static gboolean
add_rule (GPtrArray *passes, const GPtrArray *registered, const PlPass *rule)
{
  const PlPass *namesake = pl_passes_find (passes, rule->name, NULL);
  guint index;

  if (namesake == NULL)
    g_ptr_array_add (passes, (gpointer) rule);
  else if (g_ptr_array_find ((GPtrArray *) registered, namesake, &index))
    passes->pdata[index] = (gpointer) rule;
  else
    return FALSE;
  return TRUE;
}

GPtrArray *
pl_passes_load (const PlOptions *options, GPtrArray *rule_sets, GError **error)
{
  if (!pl_plugins_load (options->plugins, error))
    return NULL;

  g_autoptr (GPtrArray) registered = pl_passes_list (), passes = g_ptr_array_copy (registered, NULL, NULL);
  for (char **path = options->rules; path != NULL && *path != NULL; path++) {
    PlRules *rules = pl_rules_read (*path, options, error);
    if (rules == NULL)
      return NULL;
    g_ptr_array_add (rule_sets, rules);

    for (guint i = 0; i < pl_rules_passes (rules)->len; i++) {
      const PlPass *rule = pl_rules_passes (rules)->pdata[i];
      if (!add_rule (passes, registered, rule)) {
        pl_fail (error, PL_ERROR_INVALID, "%s: rule %s: another rule has that name", *path, rule->name);
        return NULL;
      }
    }
  }
  return g_steal_pointer (&passes);
}

char *
pl_passes_describe_replaced (const GPtrArray *passes)
{
  g_autoptr (GPtrArray) registered = pl_passes_list ();
  g_autoptr (GString) names = g_string_new (NULL);
  guint count = 0;

  for (guint i = 0; i < MIN (passes->len, registered->len); i++) {
    const PlPass *pass = passes->pdata[i], *original = registered->pdata[i];
    if (pass != original && g_str_equal (pass->name, original->name))
      g_string_append_printf (names, "%s%s", count++ > 0 ? ", " : "", pass->name);
  }
  if (count == 0)
    return NULL;
  return g_strdup_printf (count == 1 ? "your rule %s takes the place of the built-in pass of that name"
                                     : "your rules %s take the places of the built-in passes of those names",
                          names->str);
}
