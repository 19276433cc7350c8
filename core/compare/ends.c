#include "core/compare/ends-private.h"

#include <string.h>

static const PlNode *
end_at (const GPtrArray *ends, guint index)
{
  return ends->pdata[index];
}

int *
pl_pair_ends (const GPtrArray *a, const GPtrArray *b)
{
  int *partners = g_new (int, a->len + 1);
  g_autofree bool *taken = g_new0 (bool, b->len + 1);
  g_autoptr (GHashTable) places = g_hash_table_new (g_str_hash, g_str_equal);
  int surplus = 0;

  for (guint j = b->len; j-- > 0;)
    g_hash_table_insert (places, (gpointer) end_at (b, j)->name, GUINT_TO_POINTER (j + 1));
  for (guint i = 0; i < a->len; i++) {
    /* A file may list one output twice. */
    gboolean in_place = i < b->len && strcmp (end_at (a, i)->name, end_at (b, i)->name) == 0;
    partners[i] = in_place ? (int) i : GPOINTER_TO_INT (g_hash_table_lookup (places, end_at (a, i)->name)) - 1;
    if (partners[i] >= 0)
      taken[partners[i]] = true;
    else
      surplus += end_at (a, i)->tensor == NULL;
  }
  for (guint j = 0; j < b->len; j++) {
    taken[j] |= end_at (b, j)->tensor != NULL;
    surplus -= !taken[j];
  }
  for (guint i = 0, j = 0; surplus == 0 && i < a->len; i++) {
    if (partners[i] >= 0 || end_at (a, i)->tensor != NULL)
      continue;
    while (taken[j])
      j++;
    partners[i] = (int) j++;
  }
  return partners;
}
