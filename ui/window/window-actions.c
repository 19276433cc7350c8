/* Makes an action of each command, and enables those that can act. */
#include "ui/window/commands-private.h"

#include "ui/model/costs.h"

static const PlCommand *const tables[] = { pl_step_commands, pl_view_commands, pl_edit_commands, pl_file_commands,
                                           pl_help_commands, pl_cost_commands, pl_value_commands };

static void
on_activate (GSimpleAction *action, GVariant *parameter, PlWindow *self)
{
  const PlCommand *command = g_object_get_data (G_OBJECT (action), "command");

  if (command->activate != NULL)
    command->activate (self, parameter);
  else if (command->on_window != NULL)
    command->on_window (self);
  else if (command->with_text != NULL)
    command->with_text (self->document, text_of (parameter));
  else
    command->on_document (self->document);
}

static PlNeed
when (gboolean condition, PlNeed need)
{
  return condition ? need : 0;
}

static PlNeed
what_holds (const PlWindow *self)
{
  const PlDocument *document = self->document;
  const PlPicture *picture = document->picture;
  PlNeed busy = when (pl_document_activity (document) != NULL, BUSY);

  if (document->replica == NULL || self->shows_welcome)
    return busy;
  const PlOutcome *whole = pl_checks_whole (document->checks);
  gboolean has_node = document->details != NULL && document->details->name != NULL
                      && document->selection.id != PL_NO_NODE && document->details->node.id == document->selection.id;

  return busy | when (picture != NULL, OPEN) | when (pl_document_is_ready (document), READY)
         | when (pl_document_is_settled (document), SETTLED)
         | when (pl_document_find_touch (document, FALSE) > 0, TOUCH_AHEAD)
         | when (pl_document_find_touch (document, TRUE) > 0, TOUCH_BEHIND)
         | when (pl_document_may_have_steps_ahead (document), AHEAD) | when (document->range.to > 0, BEHIND)
         | when (!pl_document_is_series (document), PIPELINE) | when (document->replica->source->paths != NULL, FILES)
         | when (has_node, NODE) | when (!pl_document_is_measuring (document), MEASURED)
         | when (pl_document_is_series (document), SERIES) | when (pl_document_can_go_back (document), HAS_BACK)
         | when (pl_document_can_go_forward (document), HAS_FORWARD)
         | when (picture != NULL && picture->scene->n_added + picture->scene->n_removed + picture->scene->n_changed > 0,
                 CHANGES)
         | when (picture != NULL && picture->trail->len > 1, IN_BODY) | when (whole != NULL && whole->step > 0, CULPRIT)
         | when (pl_document_can_redo (document), REDOABLE) | when (pl_document_n_edits (document) > 0, EDITED)
         | when (document->previous_options != NULL, GAINED) | when (pl_document_can_undo (document), UNDOABLE)
         | when (pl_document_can_resume (document), RESUMABLE) | when (pl_document_has_rules (document), RULES);
}

void
pl_window_update_actions (PlWindow *self)
{
  PlNeed holds = what_holds (self);

  for (guint i = 0; i < G_N_ELEMENTS (tables); i++) {
    for (const PlCommand *command = tables[i]; command->name != NULL; command++) {
      GSimpleAction *action = G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self), command->name));
      g_simple_action_set_enabled (action, (command->needs & ~holds) == 0);
      if (command->state != NULL)
        g_simple_action_set_state (action, command->state (self->document));
    }
  }
}

static void
add_command (PlWindow *self, const PlCommand *command)
{
  const GVariantType *type = command->parameter != NULL ? G_VARIANT_TYPE (command->parameter) : NULL;
  g_autoptr (GSimpleAction) action =
      command->state != NULL ? g_simple_action_new_stateful (command->name, type, command->state (self->document))
                             : g_simple_action_new (command->name, type);

  g_object_set_data (G_OBJECT (action), "command", (gpointer) command);
  g_signal_connect (action, "activate", G_CALLBACK (on_activate), self);
  g_action_map_add_action (G_ACTION_MAP (self), G_ACTION (action));
}

static void
add_toggle (PlWindow *self, const char *name, gpointer object, const char *property)
{
  g_autoptr (GPropertyAction) action = g_property_action_new (name, object, property);
  g_action_map_add_action (G_ACTION_MAP (self), G_ACTION (action));
}

void
pl_window_init_actions (PlWindow *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (tables); i++)
    for (const PlCommand *command = tables[i]; command->name != NULL; command++)
      add_command (self, command);
  add_toggle (self, "sidebar", self->left, "reveal-flap");
  add_toggle (self, "inspector", self->right, "reveal-flap");
  add_toggle (self, "minimap", pl_stage_minimap (self->stage), "visible");
  pl_window_update_actions (self);
}

/* In GTK 4.8 a window's actions outlive it, and the toggles would keep its panels and document alive. */
void
pl_window_remove_actions (PlWindow *self)
{
  g_auto (GStrv) names = g_action_group_list_actions (G_ACTION_GROUP (self));
  for (char **name = names; *name != NULL; name++)
    g_action_map_remove_action (G_ACTION_MAP (self), *name);
}
