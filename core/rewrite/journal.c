#include "core/rewrite/journal.h"

gboolean
pl_edit_is_substantial (const PlNodeEdit *edit)
{
  return (edit->before.graph == NULL) != (edit->after.graph == NULL) || edit->substantial;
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
  for (guint i = 0; i < rewrite->n_nodes; i++)
    pl_node_restore (rewrite->nodes[i].node, &rewrite->nodes[i].before);
  for (guint i = 0; i < rewrite->n_values; i++)
    restore_value (rewrite->values[i].value, &rewrite->values[i].before);
}

void
pl_rewrite_redo (const PlRewrite *rewrite)
{
  for (guint i = 0; i < rewrite->n_nodes; i++)
    pl_node_restore (rewrite->nodes[i].node, &rewrite->nodes[i].after);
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
  g_free (rewrite->nodes);
  g_free (rewrite->values);
  g_free (rewrite->message);
  g_free (rewrite);
}
