#include "ui/model/search.h"

#include "core/graph/floats.h"
#include "core/graph/text.h"
#include "core/graph/walk.h"

#include <math.h>
#include <string.h>

enum { MOST_ELEMENTS = 64 };

typedef enum { EXACT, OPERATOR, CONSTANT, N_RANKS } Rank;

static void
clear_found (gpointer data)
{
  PlFound *found = data;
  g_free (found->name);
  g_free (found->note);
}

static gboolean
holds_number (const PlTensor *tensor, const char *word)
{
  char *end;
  double number = g_ascii_strtod (word, &end);

  if (tensor == NULL || tensor->is_missing || *end != '\0' || tensor->count > MOST_ELEMENTS
      || !pl_elem_is_plain (tensor->type.elem))
    return FALSE;
  /* A 16-bit constant holds only the nearest number that it can. */
  if (isnormal (pl_float_round (tensor->type.elem, number)))
    number = pl_float_round (tensor->type.elem, number);
  for (gsize i = 0; i < tensor->count; i++) {
    double element = pl_tensor_get (tensor, i);
    if (isnan (number) ? isnan (element) : element == number || fabs (element / number - 1) <= 1e-6)
      return TRUE;
  }
  return FALSE;
}

/* As pl_graph_count_operators () counts. */
static gboolean
counts_as (const PlNode *node, const char *op)
{
  for (const PlNode *owner = node->graph->owner; owner != NULL; owner = owner->graph->owner)
    if (pl_node_is (owner, "Subgraph"))
      return FALSE;
  if (node->kind == PL_NODE_OUTPUT && pl_output_needs_identity (node, node->inputs[0]))
    return g_ascii_strcasecmp (op, "Identity") == 0;
  return node->kind == PL_NODE_OPERATOR && g_ascii_strcasecmp (node->op, op) == 0;
}

/* Where only a value holds the word, `note` is told which. */
static gboolean
holds_word (const PlNode *node, const char *word, GString *note)
{
  if (g_str_has_prefix (word, PL_SEARCH_OPERATOR))
    return counts_as (node, word + strlen (PL_SEARCH_OPERATOR));
  if (strcasestr (node->name, word) != NULL || strcasestr (node->op, word) != NULL
      || (node->scope != NULL && strcasestr (node->scope, word) != NULL))
    return TRUE;
  for (guint i = 0; i < node->n_outputs; i++) {
    if (node->outputs[i] != NULL && strcasestr (node->outputs[i]->name, word) != NULL) {
      g_string_append_printf (note, " → %s", node->outputs[i]->name);
      return TRUE;
    }
  }
  if (!holds_number (node->tensor, word))
    return FALSE;
  pl_tensor_print (node->tensor, 8, g_string_append (note, " = "));
  return TRUE;
}

GArray *
pl_search (const PlModel *model, const char *query)
{
  g_autoptr (GPtrArray) nodes = pl_graph_sort_deep (model->graph);
  g_autoptr (GString) note = g_string_new (NULL);
  g_autofree char *whole = g_strstrip (g_strdup (query));
  g_auto (GStrv) words = g_strsplit (whole, " ", -1);
  GArray *ranks[N_RANKS];

  for (Rank rank = 0; rank < N_RANKS; rank++)
    ranks[rank] = g_array_new (FALSE, FALSE, sizeof (PlFound));
  for (guint i = 0; words[0] != NULL && i < nodes->len; i++) {
    const PlNode *node = nodes->pdata[i];
    guint word = 0;

    g_string_assign (note, node->op);
    while (words[word] != NULL && holds_word (node, words[word], note))
      word++;
    if (words[word] == NULL) {
      gboolean is_exact = g_ascii_strcasecmp (node->name, whole) == 0 || g_ascii_strcasecmp (node->op, whole) == 0;
      if (node->scope != NULL && *node->scope != '\0' && g_str_equal (note->str, node->op))
        g_string_assign (note, node->scope);
      PlFound found = { node->id, pl_text_display (node->name), pl_text_display (note->str) };
      g_array_append_val (ranks[is_exact ? EXACT : node->kind == PL_NODE_CONST ? CONSTANT : OPERATOR], found);
    }
  }
  for (Rank rank = OPERATOR; rank < N_RANKS; rank++) {
    g_array_append_vals (ranks[EXACT], ranks[rank]->data, ranks[rank]->len);
    g_array_unref (ranks[rank]);
  }
  g_array_set_clear_func (ranks[EXACT], clear_found);
  return ranks[EXACT];
}
