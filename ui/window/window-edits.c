/* Saving the edits of the model, asking before they are lost, and showing what they gained. */
#include "ui/window/window-private.h"

void
pl_window_save_edits (PlWindow *self)
{
  pl_window_choose_output (self, "Save the Edits", "edits", ".txt", pl_document_save_edits);
}

void
pl_window_show_gain (PlWindow *self)
{
  PlWindow *other = pl_window_new (gtk_window_get_application (GTK_WINDOW (self)));

  pl_document_open_gain (other->document, self->document);
  gtk_window_present (GTK_WINDOW (other));
}

/* With what the question interrupted, once the edits are saved or discarded. */
static void
go_on (PlWindow *self, GObject *dialog)
{
  if (self->document != NULL && !pl_document_has_unsaved_edits (self->document))
    gtk_widget_activate_action_variant (GTK_WIDGET (self), g_object_get_data (dialog, "action"),
                                        g_object_get_data (dialog, "parameter"));
}

static void
on_file_chosen (GObject *chooser, int response, PlWindow *self)
{
  g_autoptr (GObject) dialog = g_object_steal_data (chooser, "question");
  go_on (self, dialog);
}

static void
on_answered (PlWindow *self, const char *response, GObject *dialog)
{
  if (self->document == NULL || g_str_equal (response, "cancel"))
    return;
  if (g_str_equal (response, "save")) {
    pl_window_save_edits (self);
    g_object_set_data_full (G_OBJECT (self->chooser), "question", g_object_ref (dialog), g_object_unref);
    g_signal_connect_object (self->chooser, "response", G_CALLBACK (on_file_chosen), self, G_CONNECT_AFTER);
  } else {
    pl_document_let_edits_go (self->document);
    go_on (self, dialog);
  }
}

gboolean
pl_window_ask_about_edits (PlWindow *self, const char *action, GVariant *parameter)
{
  g_autoptr (GVariant) owned = parameter != NULL ? g_variant_ref_sink (parameter) : NULL;

  if (self->document == NULL || !pl_document_has_unsaved_edits (self->document))
    return FALSE;

  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG (adw_message_dialog_new (
      GTK_WINDOW (self), "Save the Edits?",
      "The edits of this model have not been saved. As a file, they can be made again with --edits."));
  adw_message_dialog_add_responses (dialog, "cancel", "_Cancel", "discard", "_Discard", "save", "_Save…", NULL);
  adw_message_dialog_set_response_appearance (dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_response_appearance (dialog, "save", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_response_enabled (dialog, "save", pl_document_is_settled (self->document));
  adw_message_dialog_set_default_response (dialog, "save");
  adw_message_dialog_set_close_response (dialog, "cancel");
  g_object_set_data (G_OBJECT (dialog), "action", (gpointer) action);
  g_object_set_data_full (G_OBJECT (dialog), "parameter", g_steal_pointer (&owned), (GDestroyNotify) g_variant_unref);
  g_signal_connect_object (dialog, "response", G_CALLBACK (on_answered), self, G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
  return TRUE;
}

static gboolean
on_close_request (PlWindow *self)
{
  return pl_window_ask_about_edits (self, "window.close", NULL);
}

void
pl_window_init_edits (PlWindow *self)
{
  g_signal_connect (self, "close-request", G_CALLBACK (on_close_request), NULL);
}
