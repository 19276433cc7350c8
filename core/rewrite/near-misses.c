#include "core/rewrite/explain.h"

#include <string.h>

static void
free_group (gpointer data)
{
  PlNearMissGroup *group = data;
  g_free (group->message);
  g_ptr_array_unref (group->verdicts);
  g_free (group);
}

static gint
larger_first (gconstpointer a, gconstpointer b)
{
  guint left = (*(PlNearMissGroup *const *) a)->verdicts->len, right = (*(PlNearMissGroup *const *) b)->verdicts->len;
  return (left < right) - (left > right);
}

static char *
describe (const GPtrArray *verdicts)
{
  const PlVerdict *first = verdicts->pdata[0];
  const char *op = first->op;
  GString *text = g_string_new (NULL);

  for (guint i = 1; op != NULL && i < verdicts->len; i++)
    op = strcmp (op, ((const PlVerdict *) verdicts->pdata[i])->op) == 0 ? op : NULL;
  g_string_printf (text, "%u %s%s%s", verdicts->len, op != NULL ? op : "", op != NULL ? " " : "",
                   verdicts->len == 1 ? "node stays" : "nodes stay");
  if (first->cause != NULL)
    g_string_append_printf (text, " because of %s", first->cause);
  else if (first->reason != NULL)
    g_string_append_printf (text, ": %c%.*s", g_ascii_tolower (first->reason[0]),
                            (int) strlen (first->reason + 1) - g_str_has_suffix (first->reason, "."),
                            first->reason + 1);
  else
    g_string_append_printf (text, " (%s)", first->code);
  return g_string_free (text, FALSE);
}

GPtrArray *
pl_verdicts_group (const GPtrArray *verdicts)
{
  g_autoptr (GHashTable) by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GPtrArray *groups = g_ptr_array_new_with_free_func (free_group);

  for (guint i = 0; i < verdicts->len; i++) {
    const PlVerdict *verdict = verdicts->pdata[i];
    if (!verdict->near_miss)
      continue;

    g_autofree char *key = g_strjoin (" ", verdict->pass, verdict->code, verdict->cause, NULL);
    PlNearMissGroup *group = g_hash_table_lookup (by_key, key);
    if (group == NULL) {
      group = g_memdup2 (&(PlNearMissGroup){ .verdicts = g_ptr_array_new (), .example = verdict },
                         sizeof (PlNearMissGroup));
      g_ptr_array_add (groups, group);
      g_hash_table_insert (by_key, g_steal_pointer (&key), group);
    }
    g_ptr_array_add (group->verdicts, (gpointer) verdict);
    if (group->example->remedies->len == 0 && verdict->remedies->len > 0)
      group->example = verdict;
  }
  for (guint i = 0; i < groups->len; i++) {
    PlNearMissGroup *group = groups->pdata[i];
    group->message = describe (group->verdicts);
  }
  g_ptr_array_sort (groups, larger_first);
  return groups;
}
