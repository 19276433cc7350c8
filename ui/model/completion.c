#include "ui/model/completion.h"

#include "core/definitions/choices.h"
#include "core/eval/op.h"
#include "core/formats/notation.h"
#include "core/graph/text.h"
#include "core/graph/walk.h"
#include "core/rewrite/edit.h"

#include <string.h>

enum { MOST_COMPLETIONS = 200 };

typedef struct {
  const char *spelled; /* as an edit writes it */
  const char *note;    /* a node's operator, or a value's type */
  PlEditNames kind;
  const PlDefinition *definition; /* may be NULL */
} Name;

struct PlVocabulary {
  GArray *names;
  GStringChunk *texts;
  int opset;
};

static void
add_name (PlVocabulary *self, const char *name, const char *note, PlEditNames kind, const PlDefinition *definition)
{
  g_autoptr (GString) spelled = g_string_new (NULL);

  pl_notation_print_name (name, spelled);
  Name entry = { g_string_chunk_insert (self->texts, spelled->str), g_string_chunk_insert_const (self->texts, note),
                 kind, definition };
  if (g_utf8_validate (entry.spelled, -1, NULL))
    g_array_append_val (self->names, entry);
}

static void
add_value (PlVocabulary *self, const char *name, const PlValue *value, PlEditNames kind)
{
  g_autoptr (GString) type = g_string_new (NULL);

  pl_notation_print_type (&value->facts.type, type);
  add_name (self, name, type->str, kind, NULL);
}

PlVocabulary *
pl_vocabulary_new (const PlModel *model)
{
  PlVocabulary *self = g_new (PlVocabulary, 1);
  g_autoptr (GPtrArray) nodes = pl_graph_sort_deep (model->graph);

  *self = (PlVocabulary){ g_array_new (FALSE, FALSE, sizeof (Name)), g_string_chunk_new (4096), model->graph->opset };
  for (guint n = 0; n < nodes->len; n++) {
    const PlNode *node = nodes->pdata[n];
    gboolean is_main = node->graph->owner == NULL;

    if (node->kind == PL_NODE_OPERATOR)
      add_name (self, node->name, node->op, PL_EDIT_NAMES_OPERATOR, pl_node_find_definition (node, NULL));
    if (node->kind == PL_NODE_OUTPUT && is_main)
      add_value (self, node->name, node->inputs[0], PL_EDIT_NAMES_OUTPUT);
    for (guint i = 0; i < node->n_outputs; i++)
      if (node->outputs[i] != NULL)
        add_value (self, node->outputs[i]->name, node->outputs[i],
                   node->kind == PL_NODE_INPUT && is_main ? PL_EDIT_NAMES_INPUT : PL_EDIT_NAMES_VALUE);
  }
  return self;
}

void
pl_vocabulary_free (PlVocabulary *vocabulary)
{
  g_array_unref (vocabulary->names);
  g_string_chunk_free (vocabulary->texts);
  g_free (vocabulary);
}

typedef struct {
  const PlVocabulary *vocabulary;
  const char *text, *word; /* the last word lies within the text */
  GArray *found;
  guint n_best; /* those that start with the word come first */
} Search;

static void
offer (Search *search, const char *word, const char *suffix, const char *note)
{
  const char *match = strcasestr (word, search->word + (search->word[0] == '"'));

  if (match == NULL || (match == word ? search->n_best : search->found->len) >= MOST_COMPLETIONS)
    return;
  PlCompletion completion = { g_strdup_printf ("%.*s%s%s", (int) (search->word - search->text), search->text, word,
                                               suffix),
                              pl_text_display (word), note != NULL ? pl_text_display (note) : NULL };
  g_array_insert_vals (search->found, match == word ? search->n_best++ : search->found->len, &completion, 1);
}

static void
offer_names (Search *search, PlEditNames kinds, const char *suffix)
{
  const GArray *names = search->vocabulary->names;
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < names->len; i++) {
    const Name *name = &g_array_index (names, Name, i);
    if ((name->kind & kinds) && g_hash_table_add (seen, (gpointer) name->spelled))
      offer (search, name->spelled, suffix, name->note);
  }
}

static const Name *
find_name (const Search *search, const char *spelled, PlEditNames kinds)
{
  for (guint i = 0; i < search->vocabulary->names->len; i++) {
    const Name *name = &g_array_index (search->vocabulary->names, Name, i);
    if ((name->kind & kinds) && g_str_equal (name->spelled, spelled))
      return name;
  }
  return NULL;
}

/* After "NAME=", what that attribute may be; else the names of attributes. */
static void
offer_attrs (Search *search, const PlDefinition *definition, const GPtrArray *words)
{
  gboolean has_name = g_str_equal (words->pdata[words->len - 1], "=");

  for (guint i = 0; definition != NULL && i < definition->n_attrs; i++) {
    const PlAttrDefinition *attr = &definition->attrs[i];
    g_autoptr (GString) note = g_string_new ("default ");

    if (has_name && g_str_equal (attr->fallback.name, words->pdata[words->len - 2])) {
      g_auto (GStrv) choices = pl_definition_choices (definition, attr);
      for (char **choice = choices; choice != NULL && *choice != NULL; choice++) {
        g_string_printf (note, attr->fallback.kind == PL_ATTR_STRING ? "\"%s\"" : "%s", *choice);
        offer (search, note->str, "", NULL);
      }
    } else if (!has_name && attr->fallback.kind != PL_ATTR_GRAPH) {
      if (attr->has_default)
        pl_attr_print (&attr->fallback, note);
      offer (search, attr->fallback.name, "=", attr->has_default ? note->str : attr->required ? "required" : NULL);
    }
  }
}

static void
offer_operators (Search *search)
{
  g_autoptr (GPtrArray) ops = pl_ops_list ();

  for (guint i = 0; i < ops->len; i++) {
    const PlOp *op = ops->pdata[i];
    const PlDefinition *definition =
        op->domain == NULL ? pl_definition_find ("", op->name, search->vocabulary->opset) : NULL;
    if (definition != NULL && definition->since <= search->vocabulary->opset && !definition->deprecated)
      offer (search, op->name, "(", pl_family_name (op->family));
  }
}

static void
complete_statement (Search *search, const GPtrArray *words, guint equals)
{
  if (words->len == equals + 1)
    offer_operators (search);
  else if (!g_ptr_array_find_with_equal_func ((GPtrArray *) words, ")", g_str_equal, NULL))
    offer_names (search, PL_EDIT_NAMES_INPUT | PL_EDIT_NAMES_VALUE, "");
  else
    offer_attrs (search, pl_definition_find ("", words->pdata[equals + 1], search->vocabulary->opset), words);
}

static void
complete_arguments (Search *search, const PlEditVerb *verb, const GPtrArray *words)
{
  const Name *name = words->len > 1 ? find_name (search, words->pdata[1], verb->names) : NULL;

  if (words->len == 1)
    offer_names (search, verb->names, strchr (verb->arguments, ' ') != NULL ? " " : "");
  else if (name != NULL && g_str_equal (verb->name, "set"))
    offer_attrs (search, name->definition, words);
  else if (name != NULL && words->len == 2 && g_str_equal (verb->name, "type"))
    offer (search, name->note, "", "its type now");
}

/* Adds the finished words and signs to `words`, and returns the unfinished word at the end. */
static const char *
split (const char *at, GPtrArray *words)
{
  for (;;) {
    const char *start = at += strspn (at, " \t");

    if (*at == '"') {
      for (at++; *at != '\0' && *at != '"'; at++)
        at += at[0] == '\\' && at[1] != '\0';
      at += *at == '"';
    } else {
      at += strcspn (at, " \t=,()");
    }
    if (*at == '\0')
      return start;
    at += at == start;
    g_ptr_array_add (words, g_strndup (start, at - start));
  }
}

static void
clear_completion (gpointer data)
{
  PlCompletion *completion = data;
  g_free (completion->line);
  g_free (completion->label);
  g_free (completion->note);
}

GArray *
pl_complete_edit (const PlVocabulary *vocabulary, const char *text)
{
  g_autoptr (GPtrArray) words = g_ptr_array_new_with_free_func (g_free);
  Search search = { vocabulary, text, split (text, words), g_array_new (FALSE, FALSE, sizeof (PlCompletion)) };
  const PlEditVerb *verb;
  guint equals;

  g_array_set_clear_func (search.found, clear_completion);
  for (guint i = 0; words->len == 0 && (verb = pl_edit_verb (i)) != NULL; i++) {
    g_autofree char *note = g_strdup_printf ("%s  ·  %s", verb->arguments, verb->summary);
    offer (&search, verb->name, " ", note);
  }
  if (vocabulary == NULL)
    return search.found;
  if (words->len == 0) {
    if (search.word[0] != '\0' && search.n_best == 0)
      offer_names (&search, PL_EDIT_NAMES_OPERATOR, " = ");
    return search.found;
  }
  gboolean has_equals = g_ptr_array_find_with_equal_func (words, "=", g_str_equal, &equals);
  for (guint i = 0; (verb = pl_edit_verb (i)) != NULL; i++) {
    if (g_str_equal (verb->name, words->pdata[0]) && !(has_equals && equals == 1)) {
      complete_arguments (&search, verb, words);
      return search.found;
    }
  }
  if (has_equals)
    complete_statement (&search, words, equals);
  return search.found;
}
