/* The edits that change, add or take out one node. */
#include "core/rewrite/edit-private.h"

#include "core/definitions/choices.h"
#include "core/graph/walk.h"

static const PlNode *
read_operator (PlEditor *editor, GError **error)
{
  const PlNode *node = pl_editor_node (editor, error);

  if (node == NULL || node->kind == PL_NODE_OPERATOR)
    return node;
  pl_fail (error, PL_ERROR_INVALID, "%s is not an operator, but %s", node->name,
           node->kind == PL_NODE_CONST   ? "a constant"
           : node->kind == PL_NODE_INPUT ? "an input"
                                         : "an output");
  return NULL;
}

/* A shape rule takes a word that it does not know for a form that Passlens lacks, so it would not object. */
static gboolean
has_known_words (const PlNode *node, GError **error)
{
  const PlDefinition *definition = pl_node_find_definition (node, NULL);

  for (guint i = 0; definition != NULL && i < node->n_attrs; i++) {
    const PlAttr *attr = &node->attrs[i];
    const PlAttrDefinition *defined = attr->kind == PL_ATTR_STRING ? pl_definition_attr (definition, attr->name) : NULL;
    g_auto (GStrv) choices = defined != NULL ? pl_definition_choices (definition, defined) : NULL;
    if (choices != NULL && !g_strv_contains ((const char *const *) choices, attr->s)) {
      g_autofree char *list = g_strjoinv (", ", choices);
      return pl_fail (error, PL_ERROR_INVALID, "node %s (%s) objects: %s is one of %s, not %s", node->name, node->op,
                      attr->name, list, attr->s);
    }
  }
  return TRUE;
}

gboolean
pl_editor_set (PlEditor *editor, GError **error)
{
  const PlNode *node = read_operator (editor, error);

  if (node == NULL)
    return FALSE;
  if (pl_editor_is_done (editor))
    return pl_fail (error, PL_ERROR_INVALID, "an attribute such as alpha=0.5 is missing");
  const char *text = pl_editor_rest (editor);
  g_autoptr (PlStatement) statement = pl_notation_read_attrs (node, text, error);
  if (statement == NULL)
    return FALSE;

  for (guint i = 0; i < statement->draft.n_attrs; i++) {
    const PlAttr *attr = &statement->draft.attrs[i];
    if (pl_node_graph (node, attr->name) != NULL)
      return pl_fail (error, PL_ERROR_INVALID, "%s is a body; edit the nodes within it", attr->name);
    pl_rewrite_set_attr (editor->rewriter, node, *attr);
  }
  g_string_printf (editor->message, "Set %s on %s (%s).", text, node->name, node->op);
  return has_known_words (node, error);
}

/* Whether nothing reads the results of `node` from this one on. */
static gboolean
rest_is_unread (const PlNode *node, guint first, GError **error)
{
  for (guint i = first; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL && node->outputs[i]->n_uses > 0)
      return pl_fail (error, PL_ERROR_INVALID, "node %s also gives %s, which node %s reads", node->name,
                      node->outputs[i]->name, pl_value_first_reader (node->outputs[i], NULL)->name);
  return TRUE;
}

gboolean
pl_editor_bypass (PlEditor *editor, GError **error)
{
  const PlNode *node = read_operator (editor, error);

  if (node == NULL || !rest_is_unread (node, 1, error))
    return FALSE;
  PlValue *operand = pl_node_input (node, 0), *result = pl_node_output (node, 0);
  if (operand == NULL || result == NULL || operand == result)
    return pl_fail (error, PL_ERROR_INVALID, "node %s (%s) has no first %s", node->name, node->op,
                    result == NULL ? "result" : "operand");
  g_string_printf (editor->message, "Bypassed %s (%s): its readers read %s.", node->name, node->op, operand->name);
  pl_rewrite_bypass (editor->rewriter, result, operand);
  return TRUE;
}

/* ---- Statements ---- */

static PlValue *
output_named (const PlNode *node, const char *name)
{
  for (guint i = 0; node != NULL && i < node->n_outputs; i++)
    if (node->outputs[i] != NULL && g_str_equal (node->outputs[i]->name, name))
      return node->outputs[i];
  return NULL;
}

/* A name is that of `old`, which stands for its first result, or of one of its results, or else new. A lone name also
 * keeps the later results that are read. */
static gboolean
choose_outputs (PlEditor *editor, const PlNode *written, const PlNode *old, GPtrArray *outputs, GError **error)
{
  for (guint i = 0; i < written->n_outputs; i++) {
    const PlValue *named = written->outputs[i];
    PlValue *value = named != NULL ? output_named (old, named->name) : NULL;

    if (value == NULL && named != NULL && i == 0 && old != NULL)
      value = pl_node_output (old, 0);
    if (value == NULL && named != NULL) {
      if (!pl_editor_name_is_free (editor, named->name, error))
        return FALSE;
      value = pl_model_add_value (editor->model, named->name);
    }
    if (value != NULL && g_ptr_array_find (outputs, value, NULL))
      return pl_fail (error, PL_ERROR_INVALID, "%s is named twice", named->name);
    if (value != NULL) {
      pl_rewriter_touch (editor->rewriter, value);
      value->declared = pl_model_copy_memory (editor->model, named->declared, sizeof (PlType));
      pl_rewrite_leave (editor->rewriter, value);
    }
    g_ptr_array_add (outputs, value);
  }

  for (guint i = 0; old != NULL && i < old->n_outputs; i++) {
    PlValue *value = old->outputs[i];
    if (value == NULL || value->n_uses == 0 || g_ptr_array_find (outputs, value, NULL))
      continue;
    if (written->n_outputs > 1 || written->kind != PL_NODE_OPERATOR || i == 0)
      return rest_is_unread (old, i, error);
    while (outputs->len <= i)
      g_ptr_array_add (outputs, old->outputs[outputs->len]);
  }
  return TRUE;
}

static void
choose_inputs (PlEditor *editor, const PlStatement *statement, const PlNode *draft, GPtrArray *inputs)
{
  for (guint i = 0; i < draft->n_inputs; i++) {
    PlNode literal = { .kind = PL_NODE_CONST,
                       .graph = draft->graph,
                       .name = draft->name,
                       .tensor = (PlTensor *) pl_statement_literal (statement, i) };
    g_ptr_array_add (inputs,
                     literal.tensor != NULL ? pl_rewrite_add (editor->rewriter, "const", &literal) : draft->inputs[i]);
  }
}

static gboolean
may_place (const PlNode *draft, const PlNode *old, GError **error)
{
  if (draft->kind == PL_NODE_OUTPUT || (old != NULL && old->kind == PL_NODE_OUTPUT))
    return pl_fail (error, PL_ERROR_INVALID, "an output is changed by the edits output, drop and rename");
  if (draft->kind == PL_NODE_INPUT && draft->outputs[0]->declared == NULL)
    return pl_fail (error, PL_ERROR_INVALID, "an Input needs a type, as in f32[batch,3]");
  if (old != NULL && old->graph->owner != NULL && (draft->kind == PL_NODE_INPUT || old->kind == PL_NODE_INPUT))
    return pl_fail (error, PL_ERROR_INVALID, "the inputs of a body are given by node %s", old->graph->owner->name);
  return TRUE;
}

/* The node that a new one is shown beside: the last of those that it reads. */
static const PlNode *
find_neighbour (const PlNode *draft)
{
  const PlNode *last = NULL;

  for (guint i = 0; i < draft->n_inputs; i++) {
    const PlNode *producer = draft->inputs[i] != NULL ? draft->inputs[i]->producer : NULL;
    if (producer != NULL && producer->graph == draft->graph && (last == NULL || pl_node_precedes (last, producer)))
      last = producer;
  }
  return last != NULL ? last : draft->graph->outputs->len > 0 ? draft->graph->outputs->pdata[0] : draft->graph->nodes;
}

gboolean
pl_editor_place (PlEditor *editor, GError **error)
{
  const char *text = editor->at, *name = pl_editor_word (editor, "a name", error);
  const PlNode *old = pl_model_find_node (editor->model, name, NULL);
  PlGraph *graph = old != NULL ? old->graph : editor->model->graph;
  g_autoptr (PlStatement) statement = pl_notation_read_statement (graph, text, error);
  g_autoptr (GPtrArray) inputs = g_ptr_array_new (), outputs = g_ptr_array_new ();

  if (statement == NULL)
    return FALSE;
  if (graph->nodes == NULL)
    return pl_fail (error, PL_ERROR_INVALID, "the model is empty");
  PlNode draft = statement->draft;
  draft.graph = graph;
  draft.name = old != NULL && old->kind == draft.kind ? old->name : name;
  draft.domain = draft.domain != NULL ? draft.domain : "";
  if (!may_place (&draft, old, error))
    return FALSE;
  pl_editor_start_at (editor, old != NULL ? old : find_neighbour (&draft));
  if (!choose_outputs (editor, &statement->draft, old, outputs, error))
    return FALSE;
  choose_inputs (editor, statement, &draft, inputs);
  draft.inputs = (PlValue **) inputs->pdata;
  draft.outputs = (PlValue **) outputs->pdata;
  draft.n_outputs = outputs->len;
  if (draft.kind != PL_NODE_OPERATOR)
    draft.name = draft.outputs[0]->name;
  draft.scope = editor->rewriter->root->scope;
  if (draft.domain[0] != '\0' && pl_definition_find (draft.domain, draft.op, 0) != NULL)
    pl_model_import_opset (editor->model, draft.domain, pl_model_opset_of (editor->model, draft.domain));
  pl_rewriter_spell (editor->rewriter, graph, &draft);

  if (old != NULL)
    g_string_printf (editor->message, "Replaced %s (%s) with %s.", old->name, old->op, draft.op);
  else
    g_string_printf (editor->message, "Added %s (%s).", name, draft.op);
  if (old != NULL && old->kind == PL_NODE_OPERATOR && draft.kind == old->kind && pl_node_body (old, 0) == NULL) {
    PlNode changed = *old;
    changed.outputs = draft.outputs;
    changed.n_outputs = draft.n_outputs;
    changed.keep = old->keep || draft.keep;
    pl_rewriter_edit (editor->rewriter, old, &changed);
    pl_rewrite_change (editor->rewriter, old, &draft);
    g_hash_table_remove (editor->faulty, old);
    return has_known_words (old, error);
  }
  PlNode *node = pl_rewriter_insert (editor->rewriter, graph, &draft);
  if (old != NULL)
    pl_rewriter_retire (editor->rewriter, old, &node, 1);
  return node->kind != PL_NODE_OPERATOR || has_known_words (node, error);
}
