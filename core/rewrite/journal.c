#include "core/rewrite/journal.h"

#include "core/rewrite/header-private.h"

gboolean
pl_edit_is_substantial (const PlNodeEdit *edit)
{
  return (edit->before.graph == NULL) != (edit->after.graph == NULL) || edit->substantial;
}

/* After the moves, if there are any, comes the whole list, unless they are all that happened to it. `earlier` is the
 * last move given, or `input` itself once the list has begun. */
gboolean
pl_edit_next_input (const PlNodeEdit *edit, PlInputEdit *input)
{
  const PlNode *after = edit->after.op != NULL ? &edit->after : edit->node;
  const PlInputEdit *move = input->earlier == NULL ? edit->first_move : input->later;
  gboolean in_list = input->earlier == input;

  if (move != NULL) {
    *input = (PlInputEdit){ move->index, move->before, move->after, (PlInputEdit *) move, move->later };
    return TRUE;
  }
  if (edit->first_move != NULL && after->graph != NULL && after->inputs == edit->before.inputs)
    return FALSE;
  guint index = in_list ? input->index + 1 : 0;
  *input = (PlInputEdit){ index, pl_node_input (&edit->before, index), pl_node_input (after, index), input };
  return index < MAX (edit->before.n_inputs, after->n_inputs);
}

static void
restore_value (PlValue *value, const PlValue *record)
{
  value->name = record->name;
  value->declared = record->declared;
  value->facts = record->facts;
}

void
pl_rewrite_undo (const PlRewrite *rewrite)
{
  if (rewrite->header != NULL)
    pl_header_edit_undo (rewrite->header);
  for (guint i = 0; i < rewrite->n_nodes; i++) {
    const PlNodeEdit *edit = &rewrite->nodes[i];
    pl_node_restore (edit->node, &edit->before);
    for (const PlInputEdit *move = edit->last_move; move != NULL; move = move->earlier)
      pl_node_repoint (edit->node, move->index, move->before);
  }
  for (guint i = 0; i < rewrite->n_values; i++)
    restore_value (rewrite->values[i].value, &rewrite->values[i].before);
}

void
pl_rewrite_redo (const PlRewrite *rewrite)
{
  if (rewrite->header != NULL)
    pl_header_edit_redo (rewrite->header);
  for (guint i = 0; i < rewrite->n_nodes; i++) {
    const PlNodeEdit *edit = &rewrite->nodes[i];
    for (const PlInputEdit *move = edit->first_move; move != NULL; move = move->later)
      pl_node_repoint (edit->node, move->index, move->after);
    pl_node_restore (edit->node, &edit->after);
  }
  for (guint i = 0; i < rewrite->n_values; i++)
    restore_value (rewrite->values[i].value, &rewrite->values[i].after);
}

void
pl_rewrite_free (PlRewrite *rewrite)
{
  for (guint i = 0; i < rewrite->n_nodes; i++) {
    pl_tensor_unref (rewrite->nodes[i].before.tensor);
    pl_tensor_unref (rewrite->nodes[i].after.tensor);
  }
  g_clear_pointer (&rewrite->header, pl_header_edit_free);
  g_free (rewrite->nodes);
  g_free (rewrite->values);
  g_free (rewrite->message);
  g_free (rewrite);
}
