/* Asking before a graph is exported whose numbers are in doubt. */
#include "ui/window/window-private.h"

static void
on_answered (PlWindow *self, const char *response, GObject *dialog)
{
  if (self->document == NULL || !g_str_equal (response, "export"))
    return;
  /* A rule file may have been saved meanwhile. */
  if (pl_document_is_settled (self->document) && self->document->replica == g_object_get_data (dialog, "replica"))
    pl_document_export (self->document, g_object_get_data (dialog, "path"));
  else
    pl_document_set_problem (self->document, "Nothing was written, because the passes ran again. Export once more.");
}

void
pl_window_ask_about_export (PlWindow *self, const char *path, const char *doubt)
{
  AdwMessageDialog *dialog =
      ADW_MESSAGE_DIALOG (adw_message_dialog_new (GTK_WINDOW (self), "Export This Graph?", doubt));

  adw_message_dialog_add_responses (dialog, "cancel", "_Cancel", "export", "_Export Anyway", NULL);
  adw_message_dialog_set_response_appearance (dialog, "export", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_default_response (dialog, "cancel");
  adw_message_dialog_set_close_response (dialog, "cancel");
  g_object_set_data_full (G_OBJECT (dialog), "path", g_strdup (path), g_free);
  g_object_set_data_full (G_OBJECT (dialog), "replica", pl_replica_ref (self->document->replica),
                          (GDestroyNotify) pl_replica_unref);
  g_signal_connect_object (dialog, "response", G_CALLBACK (on_answered), self, G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}
