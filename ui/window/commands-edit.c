/* Editing the pipeline and the model. */
#include "ui/window/commands-private.h"

static void
enable_pass (PlWindow *self, GVariant *parameter)
{
  const char *pass;
  gboolean enabled;
  g_variant_get (parameter, "(&sb)", &pass, &enabled);
  pl_document_enable_pass (self->document, pass, enabled);
}

static void
move_pass (PlWindow *self, GVariant *parameter)
{
  const char *pass;
  guint place;
  g_variant_get (parameter, "(&su)", &pass, &place);
  pl_document_move_pass (self->document, pass, place);
}

static void
run_pass (PlWindow *self, GVariant *pass)
{
  pl_document_run_pass (self->document, text_of (pass), NULL);
}

static void
apply_here (PlWindow *self, GVariant *pass)
{
  pl_document_run_pass (self->document, text_of (pass), self->document->details->name);
  /* These two would not show what it did. */
  if (self->document->mode == PL_MODE_PLAIN || self->document->mode == PL_MODE_BEFORE)
    pl_document_set_mode (self->document, PL_MODE_OVERLAY);
}

static void
apply_remedy (PlWindow *self, GVariant *parameter)
{
  g_autofree const char **args = g_variant_get_bytestring_array (parameter, NULL);
  pl_document_apply (self->document, args);
}

static void
keep (PlWindow *self, GVariant *parameter)
{
  g_autofree char *glob = pl_options_escape (self->document->details->name);
  pl_document_keep (self->document, glob, !self->document->details->is_kept);
}

static void
release (PlWindow *self, GVariant *glob)
{
  pl_document_keep (self->document, g_variant_get_bytestring (glob), FALSE);
}

static void
pin (PlWindow *self, GVariant *parameter)
{
  const char *axis, *size;
  g_variant_get (parameter, "(^&ay&s)", &axis, &size);
  pl_document_pin (self->document, axis, size);
  gtk_widget_grab_focus (GTK_WIDGET (canvas_of (self)));
}

static void
set_target (PlWindow *self, GVariant *parameter)
{
  const char *option, *value;
  g_variant_get (parameter, "(&s&s)", &option, &value);
  pl_document_set_target (self->document, option, value);
  if (g_str_equal (option, "without"))
    gtk_widget_grab_focus (GTK_WIDGET (canvas_of (self)));
}

static void
type_edit (PlWindow *self, GVariant *parameter)
{
  pl_stage_type_edit (self->stage, "");
}

/* An edit that needs more than the node's name is left in the line, to be finished. */
static void
edit_node (PlWindow *self, GVariant *parameter)
{
  GHashTable *edits = self->document->details->edits;
  const char *verb = text_of (parameter);

  if (edits == NULL) {
    pl_window_notify (self, "Edits come before the passes. Go back to a step at which the node is as it was loaded.");
    return;
  }
  if (g_str_equal (verb, "remove"))
    verb = g_hash_table_contains (edits, "drop") ? "drop" : "bypass";
  const char *text = g_hash_table_lookup (edits, verb);
  if (text == NULL)
    pl_window_notify (self, "That edit does not suit the selection");
  else if (g_strv_contains ((const char *[]){ "bypass", "drop", "input", "output", NULL }, verb))
    pl_document_edit (self->document, text);
  else
    pl_stage_type_edit (self->stage, text);
}

static GVariant *
is_kept (const PlDocument *document)
{
  return g_variant_new_boolean (document->details != NULL && document->details->is_kept);
}

const PlCommand pl_edit_commands[] = {
  { "use-pipeline", "s", OPEN | PIPELINE, .with_text = pl_document_use_pipeline },
  { "enable-pass", "(sb)", OPEN | PIPELINE, enable_pass },
  { "move-pass", "(su)", OPEN | PIPELINE, move_pass },
  { "add-rules", NULL, OPEN | PIPELINE, .on_window = pl_window_choose_rules },
  { "test-rules", NULL, OPEN | RULES, .on_document = pl_document_test_rules },
  { "pin", "(ays)", OPEN | PIPELINE, pin },
  { "set-target", "(ss)", OPEN | PIPELINE, set_target },
  { "keep", NULL, EDITABLE | NODE, keep, .state = is_kept },
  { "release", "ay", EDITABLE, release },
  { "run-pass", "s", EDITABLE | SETTLED, run_pass },
  { "apply-here", "s", EDITABLE | SETTLED | NODE, apply_here },
  { "apply-remedy", "aay", EDITABLE | SETTLED, apply_remedy },
  { "resume", NULL, EDITABLE | RESUMABLE, .on_document = pl_document_resume },
  { "undo", NULL, EDITABLE | UNDOABLE, .on_document = pl_document_undo },
  { "redo", NULL, EDITABLE | REDOABLE, .on_document = pl_document_redo },
  { "edit", "s", EDITABLE, .with_text = pl_document_edit },
  { "type-edit", NULL, OPEN | PIPELINE, type_edit },
  { "edit-node", "s", EDITABLE | NODE, edit_node },
  { "save-edits", NULL, SETTLED | EDITED, .on_window = pl_window_save_edits },
  { "save-edits-to", "s", SETTLED | EDITED, .with_text = pl_document_save_edits },
  { "show-gain", NULL, EDITABLE | GAINED, .on_window = pl_window_show_gain },
  { NULL },
};
