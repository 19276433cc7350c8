/* The edits that change how a model is called: its inputs, its outputs, and names. */
#include "core/rewrite/edit-private.h"

#include "core/formats/file.h"
#include "core/graph/text.h"
#include "core/graph/walk.h"

#include <string.h>

static PlNode *
find_port (const GPtrArray *ports, const char *name)
{
  for (guint i = 0; i < ports->len; i++)
    if (g_str_equal (((const PlNode *) ports->pdata[i])->name, name))
      return ports->pdata[i];
  return NULL;
}

static gboolean
fail_no_port (const GPtrArray *ports, const char *kind, const char *name, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();

  for (guint i = 0; i < ports->len; i++)
    g_ptr_array_add (names, (gpointer) ((const PlNode *) ports->pdata[i])->name);
  g_autofree char *suggestion = pl_text_suggest (name, names);
  return pl_fail (error, PL_ERROR_INVALID, "the model has no %s %s%s", kind, name, suggestion);
}

static gboolean
is_in_main_graph (const PlValue *value, GError **error)
{
  const PlNode *owner = value->producer->graph->owner;
  return owner == NULL
         || pl_fail (error, PL_ERROR_INVALID, "%s lies within a body of node %s (%s)", value->name, owner->name,
                     owner->op);
}

/* Each thing of the old name gets the new one: an output usually shares its value's, and so may a node. */
gboolean
pl_editor_rename (PlEditor *editor, GError **error)
{
  const char *old = pl_editor_word (editor, "the old name", error);
  const PlNode *first = old != NULL ? pl_model_find_node (editor->model, old, error) : NULL;
  const char *new = first != NULL ? pl_editor_word (editor, "the new name", error) : NULL;

  if (new == NULL || !pl_editor_name_is_free (editor, new, error))
    return FALSE;
  pl_editor_start_at (editor, first);

  g_autoptr (GPtrArray) nodes = pl_graph_sort_deep (editor->model->graph);
  for (guint n = 0; n < nodes->len; n++) {
    const PlNode *node = nodes->pdata[n];
    PlNode draft = *node;
    gboolean gives_it = FALSE;

    for (guint i = 0; i < node->n_outputs; i++) {
      PlValue *value = node->outputs[i];
      if (value == NULL || !g_str_equal (value->name, old))
        continue;
      if (value->keeps_name)
        return pl_fail (error, PL_ERROR_INVALID, "the file's annotations or training graph refer to %s by name", old);
      pl_rewriter_touch (editor->rewriter, value);
      value->name = new;
      gives_it = TRUE;
    }
    if (g_str_equal (node->name, old))
      draft.name = new;
    if (gives_it || draft.name == new)
      pl_rewriter_edit (editor->rewriter, node, &draft)->substantial = TRUE;
  }
  g_string_printf (editor->message, "Renamed %s to %s.", old, new);
  return TRUE;
}

static gboolean
read_type (PlEditor *editor, PlType *type, GError **error)
{
  if (pl_editor_is_done (editor))
    return pl_fail (error, PL_ERROR_INVALID, "a type such as f32[batch,3] is missing");

  const char *end = strchr (editor->at, ']');
  g_autofree char *text = end != NULL ? g_strndup (editor->at, end + 1 - editor->at) : g_strdup (editor->at);
  editor->at += strlen (text);
  return pl_notation_read_type (text, type, error);
}

static gboolean
retype_input (PlEditor *editor, GError **error)
{
  const GPtrArray *inputs = editor->model->graph->inputs;
  const char *name = pl_editor_word (editor, "the name of an input", error);
  const PlNode *input = name != NULL ? find_port (inputs, name) : NULL;
  PlType type = PL_TYPE_UNKNOWN;

  if (input == NULL)
    return name != NULL && fail_no_port (inputs, "input", name, error);
  if (!read_type (editor, &type, error))
    return FALSE;

  PlValue *value = input->outputs[0];
  const PlType *old = &value->facts.type;
  g_autofree char *was = pl_type_to_string (old), *is = pl_type_to_string (&type);
  if (input->tensor != NULL && pl_type_conflicts (&input->tensor->type, &type))
    return pl_fail (error, PL_ERROR_INVALID, "%s has a default value that does not have the type %s", name, is);
  for (int axis = 0; old->rank == type.rank && axis < type.rank; axis++)
    if (pl_dim_is_number (old->dims[axis]) && old->dims[axis] != type.dims[axis])
      g_array_append_vals (editor->resized, &(PlResizedAxis){ axis, old->dims[axis], type.dims[axis] }, 1);

  pl_editor_start_at (editor, input);
  pl_rewriter_edit (editor->rewriter, input, input)->substantial = TRUE;
  pl_rewriter_touch (editor->rewriter, value);
  value->declared = pl_model_copy_memory (editor->model, &type, sizeof type);
  g_string_append_printf (editor->message, "%sChanged %s from %s to %s.", editor->message->len > 0 ? " " : "", name,
                          was, is);
  return TRUE;
}

gboolean
pl_editor_retype (PlEditor *editor, GError **error)
{
  do {
    if (!retype_input (editor, error))
      return FALSE;
  } while (!pl_editor_is_done (editor));
  return TRUE;
}

/* The type that the rest of the text gives, or else what is known. */
static gboolean
type_of_port (PlEditor *editor, const PlValue *value, PlType *type, GError **error)
{
  if (!pl_editor_is_done (editor))
    return read_type (editor, type, error);
  *type =
      value->facts.type.rank < 0 && value->declared != NULL ? *value->declared : pl_type_for_file (&value->facts.type);
  return type->elem > PL_ELEM_UNKNOWN
         || pl_fail (error, PL_ERROR_INVALID,
                     "%s is not known to be a tensor; if it is one, write its type after it, as in f32[batch,3]",
                     value->name);
}

gboolean
pl_editor_add_output (PlEditor *editor, GError **error)
{
  PlGraph *graph = editor->model->graph;
  PlValue *value = pl_editor_value (editor, error);
  PlType type;

  if (value == NULL || !is_in_main_graph (value, error))
    return FALSE;
  if (find_port (graph->outputs, value->name) != NULL)
    return pl_fail (error, PL_ERROR_INVALID, "%s is an output already", value->name);
  if (!type_of_port (editor, value, &type, error))
    return FALSE;

  PlNode draft = { .kind = PL_NODE_OUTPUT, .name = value->name, PL_INPUTS (value), .declared = &type };
  pl_rewriter_insert (editor->rewriter, graph, &draft);
  g_string_printf (editor->message, "Made %s an output.", value->name);
  return TRUE;
}

gboolean
pl_editor_drop (PlEditor *editor, GError **error)
{
  const PlGraph *graph = editor->model->graph;
  const char *name = pl_editor_word (editor, "the name of an output", error);

  if (name == NULL)
    return FALSE;
  const PlNode *output = find_port (graph->outputs, name),
               *port = output != NULL ? output : find_port (graph->inputs, name);
  if (port == NULL)
    return fail_no_port (graph->outputs, "output", name, error);
  if (output != NULL && graph->outputs->len == 1)
    return pl_fail (error, PL_ERROR_INVALID, "%s is the only output; add another first", name);
  if (output == NULL && pl_node_is_read (port))
    return pl_fail (error, PL_ERROR_INVALID, "node %s reads the input %s; make that a constant instead",
                    pl_value_first_reader (port->outputs[0], NULL)->name, name);

  pl_editor_start_at (editor, port);
  pl_rewriter_retire (editor->rewriter, port, NULL, 0);
  g_string_printf (editor->message, "Dropped the %s %s.", output != NULL ? "output" : "input", name);
  return TRUE;
}

/* An input that fed only what is cut off goes with it. */
gboolean
pl_editor_make_input (PlEditor *editor, GError **error)
{
  const GPtrArray *inputs = editor->model->graph->inputs;
  g_autoptr (GPtrArray) read = g_ptr_array_new ();
  PlValue *value = pl_editor_value (editor, error);
  PlType type;

  if (value == NULL || !is_in_main_graph (value, error))
    return FALSE;
  if (value->producer->kind == PL_NODE_INPUT)
    return pl_fail (error, PL_ERROR_INVALID, "%s is an input already", value->name);
  if (!type_of_port (editor, value, &type, error))
    return FALSE;
  for (guint i = 0; i < inputs->len; i++)
    if (pl_node_is_read (inputs->pdata[i]))
      g_ptr_array_add (read, inputs->pdata[i]);

  pl_rewriter_touch (editor->rewriter, value);
  value->declared = pl_model_copy_memory (editor->model, &type, sizeof type);
  pl_editor_take_over (editor, value, (PlNode){ .kind = PL_NODE_INPUT });
  pl_rewriter_finish (editor->rewriter, FALSE);
  g_string_printf (editor->message, "Made %s an input.", value->name);
  for (guint i = 0; i < read->len; i++) {
    const PlNode *input = read->pdata[i];
    if (!pl_node_is_read (input)) {
      g_string_append_printf (editor->message, " Nothing needs %s now.", input->name);
      pl_rewriter_retire (editor->rewriter, input, NULL, 0);
    }
  }
  return TRUE;
}

static void
make_constant (PlEditor *editor, PlValue *value, PlTensor *tensor)
{
  PlNode draft = *value->producer;

  pl_editor_start_at (editor, value->producer);
  pl_rewriter_touch (editor->rewriter, value);
  value->declared = NULL;
  pl_rewrite_leave (editor->rewriter, value);
  if (draft.kind == PL_NODE_CONST) {
    draft.tensor = tensor;
    pl_rewriter_edit (editor->rewriter, value->producer, &draft)->substantial = TRUE;
  } else {
    pl_editor_take_over (editor, value, (PlNode){ .kind = PL_NODE_CONST, .tensor = tensor });
  }
}

static gboolean
freeze_defaults (PlEditor *editor, GError **error)
{
  const GPtrArray *inputs = editor->model->graph->inputs;
  guint count = 0;

  for (guint i = 0; i < inputs->len; i++) {
    const PlNode *input = inputs->pdata[i];
    if (input->tensor != NULL) {
      make_constant (editor, input->outputs[0], input->tensor);
      count++;
    }
  }
  g_string_printf (editor->message, "Made a constant of each input with a default value, %u in all.", count);
  return count > 0 || pl_fail (error, PL_ERROR_INVALID, "no input has a default value");
}

static PlTensor *
read_tensor (PlEditor *editor, const PlValue *value, GError **error)
{
  const PlTensor *known = value->producer->tensor != NULL ? value->producer->tensor : pl_value_content (value);

  if (!pl_editor_is_done (editor)) {
    const char *text = pl_editor_rest (editor);
    g_autofree char *path = pl_edit_tensor_path (text);
    return path != NULL ? pl_tensor_read (path, error) : pl_notation_read_tensor (text, &value->facts.type, error);
  }
  if (known == NULL)
    pl_fail (error, PL_ERROR_INVALID, "%s has no default; write its elements, as in {1, 2}, or a .npy file",
             value->name);
  return known != NULL ? pl_tensor_ref (known) : NULL;
}

gboolean
pl_editor_make_constant (PlEditor *editor, GError **error)
{
  if (!pl_editor_is_done (editor) && g_str_equal (editor->at, "*")) {
    pl_editor_rest (editor);
    return freeze_defaults (editor, error);
  }

  PlValue *value = pl_editor_value (editor, error);
  if (value == NULL || (value->producer->kind == PL_NODE_INPUT && !is_in_main_graph (value, error)))
    return FALSE;
  g_autoptr (PlTensor) tensor = read_tensor (editor, value, error);
  if (tensor == NULL)
    return FALSE;

  g_autofree char *type = pl_type_to_string (&tensor->type);
  g_string_printf (editor->message, "Made %s the constant %s ", value->name, type);
  pl_tensor_print (tensor, 8, editor->message);
  g_string_append_c (editor->message, '.');
  make_constant (editor, value, tensor);
  return TRUE;
}
