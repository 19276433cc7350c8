/* Reads an edit, makes it as one transaction, and checks the model that it leaves. */
#include "core/rewrite/edit-private.h"

#include "core/eval/validity.h"
#include "core/graph/find.h"
#include "core/graph/text.h"
#include "core/graph/walk.h"
#include "core/rewrite/header-private.h"

#include <string.h>

#define ANY_VALUE (PL_EDIT_NAMES_INPUT | PL_EDIT_NAMES_VALUE)

static const struct {
  PlEditVerb verb;
  gboolean (*make) (PlEditor *editor, GError **error);
} verbs[] = {
  { { "rename", "OLD NEW", "Rename an input, output, value or node",
      ANY_VALUE | PL_EDIT_NAMES_OUTPUT | PL_EDIT_NAMES_OPERATOR },
    pl_editor_rename },
  { { "type", "INPUT f32[batch,3]", "Give an input another type or shape", PL_EDIT_NAMES_INPUT }, pl_editor_retype },
  { { "output", "VALUE", "Add an output", ANY_VALUE }, pl_editor_add_output },
  { { "drop", "OUTPUT", "Remove an output", PL_EDIT_NAMES_OUTPUT }, pl_editor_drop },
  { { "input", "VALUE", "Make a value an input", PL_EDIT_NAMES_VALUE }, pl_editor_make_input },
  { { "constant", "NAME {1, 2}", "Make a value a constant, or change one", ANY_VALUE }, pl_editor_make_constant },
  { { "set", "NODE alpha=0.5", "Set an attribute", PL_EDIT_NAMES_OPERATOR }, pl_editor_set },
  { { "bypass", "NODE", "Let its readers read its first operand", PL_EDIT_NAMES_OPERATOR }, pl_editor_bypass },
};

const PlPass *
pl_edit_pass (void)
{
  static const PlPass pass = { .name = "edit", .summary = "A change that the user asked for" };
  return &pass;
}

const PlEditVerb *
pl_edit_verb (guint index)
{
  return index < G_N_ELEMENTS (verbs) ? &verbs[index].verb : NULL;
}

gboolean
pl_editor_is_done (PlEditor *editor)
{
  editor->at += strspn (editor->at, " \t");
  return *editor->at == '\0' || *editor->at == '#';
}

const char *
pl_editor_word (PlEditor *editor, const char *what, GError **error)
{
  if (pl_editor_is_done (editor)) {
    pl_fail (error, PL_ERROR_INVALID, "%s is missing", what);
    return NULL;
  }
  g_autofree char *word = pl_notation_read_name (&editor->at, error);
  return pl_model_copy_string (editor->model, word);
}

const char *
pl_editor_rest (PlEditor *editor)
{
  const char *rest = editor->at;
  editor->at += strlen (rest);
  return rest;
}

void
pl_editor_start_at (PlEditor *editor, const PlNode *node)
{
  if (editor->rewriter->root == NULL) {
    editor->rewriter->root = node;
    editor->root_name = node->name;
  }
}

PlNode *
pl_editor_node (PlEditor *editor, GError **error)
{
  const char *name = pl_editor_word (editor, "the name of a node", error);
  PlNode *node = name != NULL ? pl_model_find_node (editor->model, name, error) : NULL;

  if (node != NULL)
    pl_editor_start_at (editor, node);
  return node;
}

PlValue *
pl_editor_value (PlEditor *editor, GError **error)
{
  const char *name = pl_editor_word (editor, "the name of a value", error);
  PlValue *value = name != NULL ? pl_model_find_value (editor->model, name, error) : NULL;

  if (value != NULL)
    pl_editor_start_at (editor, value->producer);
  return value;
}

gboolean
pl_editor_name_is_free (const PlEditor *editor, const char *name, GError **error)
{
  const PlNode *node = pl_model_find_node (editor->model, name, NULL);

  if (name[0] == '\0')
    return pl_fail (error, PL_ERROR_INVALID, "a name cannot be empty");
  return node == NULL
         || pl_fail (error, PL_ERROR_INVALID, "the name %s is taken, by node %s (%s)", name, node->name, node->op);
}

void
pl_editor_take_over (PlEditor *editor, PlValue *value, PlNode draft)
{
  const PlNode *old = value->producer;
  gboolean gives_more = FALSE;

  for (guint i = 0; i < old->n_outputs; i++)
    gives_more |= i != value->port && old->outputs[i] != NULL && old->outputs[i]->n_uses > 0;
  draft.graph = old->graph;
  draft.name = value->name;
  draft.unnamed = true;
  draft.n_outputs = 1;
  draft.outputs = &value;
  if (gives_more) {
    g_autofree PlValue **outputs = g_memdup2 (old->outputs, old->n_outputs * sizeof (PlValue *));
    PlNode changed = *old;
    outputs[value->port] =
        pl_model_add_value (editor->model, pl_rewrite_name (editor->rewriter, value->name, "unused"));
    changed.outputs = outputs;
    changed.name = g_str_equal (old->name, value->name) ? outputs[value->port]->name : old->name;
    pl_rewriter_edit (editor->rewriter, old, &changed)->substantial = TRUE;
  }
  PlNode *heir = pl_rewriter_insert (editor->rewriter, draft.graph, &draft);
  if (!gives_more)
    pl_rewriter_retire (editor->rewriter, old, &heir, 1);
}

static gboolean
fail_no_verb (const char *word, GError **error)
{
  g_autoptr (GString) all = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (verbs); i++)
    g_string_append_printf (all, "%s, ", verbs[i].verb.name);
  return pl_fail (error, PL_ERROR_INVALID, "%s is not an edit; start with %sor write NAME = Op(a, b)", word, all->str);
}

static gboolean
read_and_make (PlEditor *editor, GError **error)
{
  const char *start = editor->at;

  if (strchr (start, '\n') != NULL)
    return pl_fail (error, PL_ERROR_INVALID, "an edit is one line");
  const char *word = pl_editor_word (editor, "the edit", error);
  if (word == NULL)
    return FALSE;
  if (*editor->at == '=' || *editor->at == ',') {
    editor->at = start;
    return pl_editor_place (editor, error);
  }
  for (guint i = 0; i < G_N_ELEMENTS (verbs); i++) {
    if (g_ascii_strcasecmp (word, verbs[i].verb.name) == 0)
      return verbs[i].make (editor, error)
             && (pl_editor_is_done (editor)
                 || pl_fail (error, PL_ERROR_INVALID,
                             "%s is one word too many: write %s %s, and quote a name with spaces", editor->at,
                             verbs[i].verb.name, verbs[i].verb.arguments));
  }
  return fail_no_verb (word, error);
}

static const PlNode *
find_cycle (const PlModel *model)
{
  const PlNode *in_cycle = NULL;

  for (guint id = 0; in_cycle == NULL && id < model->graphs->len; id++)
    g_ptr_array_unref (pl_graph_sort (model->graphs->pdata[id], &in_cycle));
  return in_cycle;
}

static gboolean
has_no_cycle (const PlModel *model, GError **error)
{
  const PlNode *node = find_cycle (model);
  return node == NULL || pl_fail (error, PL_ERROR_INVALID, "node %s (%s) would depend on itself", node->name, node->op);
}

static gboolean
is_still_valid (const PlEditor *editor, GError **error)
{
  g_autoptr (GArray) problems = pl_model_problems (editor->model, error);

  for (guint i = 0; problems != NULL && i < problems->len; i++) {
    const PlProblem *problem = &g_array_index (problems, PlProblem, i);
    if (!g_hash_table_contains (editor->faulty, problem->node))
      return pl_fail (error, PL_ERROR_INVALID, "node %s (%s) objects: %s", problem->node->name, problem->node->op,
                      problem->message);
  }
  return problems != NULL;
}

static void
drop_gone (GPtrArray *ports)
{
  for (guint i = ports->len; i-- > 0;)
    if (((const PlNode *) ports->pdata[i])->graph == NULL)
      g_ptr_array_remove_index (ports, i);
}

static PlRewrite *
make_edit (PlEditor *editor, const char *text, gboolean has_cycle, GError **error)
{
  PlModel *model = editor->model;
  PlHeaderEdit *header = pl_header_edit_open (model);
  g_autofree char *line = g_strstrip (g_strdup (text));

  editor->at = line;
  editor->merger = NULL;
  g_array_set_size (editor->resized, 0);
  g_array_set_size (editor->facts, model->values->len);
  for (guint id = 0; id < model->values->len; id++)
    g_array_index (editor->facts, PlFacts, id) = ((const PlValue *) model->values->pdata[id])->facts;

  pl_rewriter_begin (editor->rewriter, NULL);
  gboolean ok = read_and_make (editor, error) && (has_cycle || has_no_cycle (model, error));
  drop_gone (model->graph->inputs);
  drop_gone (model->graph->outputs);
  ok = ok && pl_editor_follow (editor, error) && is_still_valid (editor, error)
       && pl_editor_keeps_samples_apart (editor, error);
  pl_editor_record_facts (editor);
  if (!ok) {
    pl_rewriter_roll_back (editor->rewriter);
    pl_header_edit_undo (header);
    pl_header_edit_free (header);
    g_prefix_error (error, "edit \"%s\": ", line);
    return NULL;
  }

  PlRewrite *rewrite = pl_rewriter_commit (editor->rewriter);
  pl_header_edit_close (header);
  rewrite->header = header;
  rewrite->pass = pl_edit_pass ();
  rewrite->root = (PlNode *) editor->rewriter->root;
  rewrite->root_name = editor->root_name;
  rewrite->message = g_strdup (editor->message->str);
  return rewrite;
}

GPtrArray *
pl_edits_make (PlModel *model, char *const *texts, GError **error)
{
  g_autoptr (GPtrArray) rewrites = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_rewrite_free);
  if (texts == NULL || texts[0] == NULL)
    return g_steal_pointer (&rewrites);

  g_autoptr (GArray) problems = pl_model_problems (model, error);
  if (problems == NULL)
    return NULL;
  g_autoptr (GHashTable) faulty = g_hash_table_new (NULL, NULL);
  for (guint i = 0; i < problems->len; i++)
    g_hash_table_add (faulty, (gpointer) g_array_index (problems, PlProblem, i).node);

  g_autoptr (GArray) facts = g_array_new (FALSE, FALSE, sizeof (PlFacts)),
                     resized = g_array_new (FALSE, FALSE, sizeof (PlResizedAxis));
  g_autoptr (GString) message = g_string_new (NULL);
  gboolean has_cycle = find_cycle (model) != NULL;
  for (; *texts != NULL; texts++) {
    /* A rewriter knows the names that the model had when it was made. */
    PlEditor editor = { pl_rewriter_new (model),
                        model,
                        faulty,
                        .facts = facts,
                        .resized = resized,
                        .message = g_string_truncate (message, 0) };
    PlRewrite *rewrite = make_edit (&editor, *texts, has_cycle, error);
    pl_rewriter_free (editor.rewriter);
    if (rewrite == NULL)
      return NULL;
    g_ptr_array_add (rewrites, rewrite);
    rewrite->index = rewrites->len;
  }
  return g_steal_pointer (&rewrites);
}
