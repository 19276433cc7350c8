#include "core/rewrite/names-private.h"

#include <string.h>

/* Names made from made names would grow without end. */
enum { LONGEST_STEM = 200 };

typedef struct {
  const char *name;
  const char *first_choice;
  guint previous_number;
} Claim;

struct PlNames {
  PlModel *model;
  GHashTable *taken;   /* name to its graph, or to this struct if it has several */
  GHashTable *numbers; /* first choice to the last number added to it */
  GArray *claims;
  GString *text;
};

static void
take (PlNames *names, const char *name, PlGraph *graph)
{
  gpointer user = graph->model->graphs->len > 1 ? g_hash_table_lookup (names->taken, name) : NULL;
  g_hash_table_insert (names->taken, (gpointer) name, user == NULL || user == graph ? (gpointer) graph : names);
}

PlNames *
pl_names_new (PlModel *model)
{
  PlNames *names = g_new (PlNames, 1);

  *names = (PlNames){ model, g_hash_table_new (g_str_hash, g_str_equal), g_hash_table_new (g_str_hash, g_str_equal),
                      g_array_new (FALSE, FALSE, sizeof (Claim)), g_string_new (NULL) };
  for (guint id = 0; id < model->nodes->len; id++) {
    const PlNode *node = model->nodes->pdata[id];
    if (node->graph == NULL)
      continue;
    take (names, node->name, node->graph);
    for (guint i = 0; i < node->n_outputs; i++)
      if (node->outputs[i] != NULL && node->outputs[i]->name != node->name)
        take (names, node->outputs[i]->name, node->graph);
  }
  return names;
}

void
pl_names_free (PlNames *names)
{
  g_hash_table_unref (names->taken);
  g_hash_table_unref (names->numbers);
  g_array_unref (names->claims);
  g_string_free (names->text, TRUE);
  g_free (names);
}

const char *
pl_names_claim (PlNames *names, const char *stem, const char *role)
{
  GString *text = g_string_assign (names->text, stem);
  Claim claim = { NULL };
  gpointer first_choice;

  if (text->len > LONGEST_STEM) {
    gsize end = LONGEST_STEM;
    while (end > 0 && (stem[end] & 0xc0) == 0x80)
      end--;
    g_string_truncate (text, end);
  }
  if (role != NULL)
    g_string_append (g_string_append_c (text, '_'), role);

  if (g_hash_table_lookup_extended (names->taken, text->str, &first_choice, NULL)) {
    gsize length = text->len;
    guint number = claim.previous_number = GPOINTER_TO_UINT (g_hash_table_lookup (names->numbers, first_choice));
    do
      g_string_append_printf (g_string_truncate (text, length), "_%u", ++number);
    while (g_hash_table_contains (names->taken, text->str));
    claim.first_choice = first_choice;
    g_hash_table_insert (names->numbers, first_choice, GUINT_TO_POINTER (number));
  }
  claim.name = pl_model_copy_string (names->model, text->str);
  g_hash_table_insert (names->taken, (gpointer) claim.name, NULL);
  g_array_append_val (names->claims, claim);
  return claim.name;
}

gboolean
pl_names_is_ambiguous (PlNames *names, const char *name)
{
  return g_hash_table_lookup (names->taken, name) == names;
}

guint
pl_names_mark (const PlNames *names)
{
  return names->claims->len;
}

void
pl_names_release (PlNames *names, guint mark)
{
  for (guint i = names->claims->len; i > mark; i--) {
    const Claim *claim = &g_array_index (names->claims, Claim, i - 1);
    g_hash_table_remove (names->taken, claim->name);
    if (claim->first_choice != NULL)
      g_hash_table_insert (names->numbers, (gpointer) claim->first_choice, GUINT_TO_POINTER (claim->previous_number));
  }
  g_array_set_size (names->claims, mark);
}
