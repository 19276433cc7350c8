/* Files and the clipboard. */
#include "ui/window/commands-private.h"

#include "core/graph/text.h"

static void
open_paths (PlWindow *self, GVariant *parameter)
{
  g_autofree const char **paths = g_variant_get_bytestring_array (parameter, NULL);
  pl_window_open (self, paths, NULL, NULL);
}

static void
export_as (PlWindow *self, GVariant *extension)
{
  g_autofree char *tag = g_strdup_printf ("step%u", self->document->range.to);
  pl_window_choose_output (self, "Export", tag, text_of (extension), pl_document_export_or_ask);
}

static void
report (PlWindow *self, GVariant *parameter)
{
  if (pl_text_pane_has_draft_rules (self->text))
    pl_window_notify (self, "Save the rules first, so that the report's commands can name their file");
  else
    pl_window_choose_output (self, "Write the Report", "report", ".html", pl_document_export_or_ask);
}

static void
extract (PlWindow *self, GVariant *parameter)
{
  pl_window_choose_output (self, "Extract the Selection", "piece", ".onnx", pl_document_extract);
}

static void
reproduce (PlWindow *self, GVariant *parameter)
{
  pl_window_choose_output (self, "Save a Reproducer", "reproducer", ".onnx", pl_document_reproduce);
}

/* The clipboard takes only UTF-8, and a command must not be altered to fit. */
static void
copy (PlWindow *self, const char *text)
{
  g_autofree char *shown = pl_text_display (text);
  g_autofree char *notice = g_strconcat ("Copied ", shown, NULL);

  if (g_utf8_validate (text, -1, NULL))
    gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (self)), text);
  pl_window_notify (self,
                    g_utf8_validate (text, -1, NULL) ? notice : "It cannot be copied: a name in it is not valid UTF-8");
}

static void
copy_name (PlWindow *self, GVariant *parameter)
{
  const PlDetails *details = self->document->details;
  copy (self, details->value_name != NULL ? details->value_name : details->name);
}

static void
copy_command (PlWindow *self, GVariant *parameter)
{
  g_autofree char *command = pl_document_command (self->document);

  if (pl_text_pane_has_draft_rules (self->text))
    pl_window_notify (self, "Save the rules first, so that the command can name their file");
  else
    copy (self, command);
}

static void
edit_graph (PlWindow *self)
{
  if (!pl_text_pane_show_graph (self->text))
    pl_document_draft_graph (self->document);
}

static void
edit_rules (PlWindow *self)
{
  pl_text_pane_show_rules (self->text);
}

static void
save_text_to (PlWindow *self, GVariant *path)
{
  pl_text_pane_save (self->text, text_of (path));
}

const PlCommand pl_file_commands[] = {
  { "open", NULL, 0, .on_window = pl_window_choose_models },
  { "open-paths", "aay", 0, open_paths },
  { "new-graph", NULL, 0, .on_window = pl_window_new_graph },
  { "edit-graph", NULL, OPEN | PIPELINE, .on_window = edit_graph },
  { "edit-rules", NULL, OPEN | PIPELINE, .on_window = edit_rules },
  { "rule-from-selection", NULL, SETTLED | PIPELINE | NODE, .on_document = pl_document_draft_rule },
  { "save-text-to", "s", 0, save_text_to },
  { "reload", NULL, FILES, .on_document = pl_document_reload },
  { "export", "s", SETTLED, export_as },
  { "export-to", "s", SETTLED | MEASURED, .with_text = pl_document_export },
  { "report", NULL, SETTLED | PIPELINE, report },
  { "extract", NULL, SETTLED | NODE, extract },
  { "extract-to", "s", SETTLED | NODE, .with_text = pl_document_extract },
  { "reproduce", NULL, SETTLED | PIPELINE | CULPRIT, reproduce },
  { "reproduce-to", "s", SETTLED | PIPELINE | CULPRIT, .with_text = pl_document_reproduce },
  { "copy-name", NULL, NODE, copy_name },
  { "copy-command", NULL, SETTLED | FILES, copy_command },
  { NULL },
};
