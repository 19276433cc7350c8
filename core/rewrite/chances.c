#include "core/rewrite/explain.h"

#include <string.h>

static void
free_chance (gpointer data)
{
  PlChance *chance = data;
  g_free (chance->message);
  g_ptr_array_unref (chance->verdicts);
  g_free (chance);
}

static gint
larger_first (gconstpointer a, gconstpointer b)
{
  guint left = (*(PlChance *const *) a)->verdicts->len, right = (*(PlChance *const *) b)->verdicts->len;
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
  GPtrArray *chances = g_ptr_array_new_with_free_func (free_chance);

  for (guint i = 0; i < verdicts->len; i++) {
    const PlVerdict *verdict = verdicts->pdata[i];
    if (!verdict->near_miss)
      continue;

    g_autofree char *key = g_strjoin (" ", verdict->pass, verdict->code, verdict->cause, NULL);
    PlChance *chance = g_hash_table_lookup (by_key, key);
    if (chance == NULL) {
      chance = g_memdup2 (&(PlChance){ .verdicts = g_ptr_array_new () }, sizeof (PlChance));
      g_ptr_array_add (chances, chance);
      g_hash_table_insert (by_key, g_steal_pointer (&key), chance);
    }
    g_ptr_array_add (chance->verdicts, (gpointer) verdict);
  }
  for (guint i = 0; i < chances->len; i++) {
    PlChance *chance = chances->pdata[i];
    chance->message = describe (chance->verdicts);
  }
  g_ptr_array_sort (chances, larger_first);
  return chances;
}
