#include "ui/inspector/sample-card.h"

#include "ui/inspector/tensor-view.h"
#include "ui/model/cells.h"
#include "ui/parts.h"

G_GNUC_PRINTF (3, 4) static void add_line (GtkBox *card, const char *classes, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  gtk_box_append (card, pl_label_new (text, classes));
}

static void
add_trial_button (GtkWidget *line, const char *icon, const char *tooltip, guint trial)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", icon, "valign", GTK_ALIGN_START, "css-classes",
                                    (const char *[]){ "flat", "tiny", NULL }, NULL);

  pl_widget_describe (button, tooltip);
  pl_widget_set_action (button, "win.use-trial", g_variant_new_uint32 (trial));
  gtk_box_append (GTK_BOX (line), button);
}

static void
add_inputs (GtkBox *card, const PlDocument *document, const PlInputSet *inputs)
{
  GtkWidget *line = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);
  g_autoptr (GString) text = g_string_new (document->setup.inputs != NULL ? "On your inputs" : "On seeded inputs");

  if (inputs->n_trials > 1)
    g_string_append_printf (text, ", set %u of %u", inputs->trial + 1, inputs->n_trials);
  if (*inputs->sizes != '\0')
    g_string_append_printf (text, ": %s", inputs->sizes);
  GtkWidget *label = pl_label_new (text->str, "caption dim-label");
  gtk_widget_set_hexpand (label, TRUE);
  gtk_box_append (GTK_BOX (line), label);
  if (inputs->n_trials > 1) {
    add_trial_button (line, "go-previous-symbolic", "The previous set of inputs",
                      (inputs->trial + inputs->n_trials - 1) % inputs->n_trials);
    add_trial_button (line, "go-next-symbolic", "The next set of inputs", (inputs->trial + 1) % inputs->n_trials);
  }
  gtk_box_append (card, line);
}

static void
add_request (GtkBox *card, const PlDocument *document)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "label", "Compute", "action-name", "win.compute-value", "halign",
                                    GTK_ALIGN_START, "css-classes", (const char *[]){ "small", NULL }, NULL);

  add_line (card, "", "%s",
            pl_document_checks_on_request (document) ? "The model is large, so it runs only when you ask."
                                                     : "The run was cancelled.");
  gtk_box_append (card, button);
}

static void
add_tensor (GtkBox *card, const char *name, const PlReading *reading, const PlTensor *before)
{
  g_autofree char *type = pl_type_to_string (&reading->tensor->type);

  add_line (card, "", "%s", type);
  if (reading->n_times > 1)
    add_line (card, "caption dim-label", "The last of %'u turns of its loop", reading->n_times);
  if (pl_cells_can_show (reading->tensor))
    gtk_box_append (card, pl_tensor_view_new (name, reading->tensor, before));
}

void
pl_sample_card_fill (GtkBox *card, const PlDocument *document)
{
  const PlReadings *readings = document->readings;
  const char *name = document->details->subtitle;

  pl_widget_clear (card);
  if (readings == NULL) {
    add_line (card, "dim-label", "Computing…");
    return;
  }
  if (readings->is_withheld) {
    add_request (card, document);
    return;
  }
  const PlReading *before = &readings->before, *after = &readings->after;
  if (after->tensor != NULL)
    add_tensor (card, name, after, before->tensor);
  else if (after->absence != NULL)
    add_line (card, "", "It cannot be computed: %s.", after->absence);
  else
    add_line (card, "dim-label", "It is not in the graph at this step.");

  if (after->tensor == NULL && before->tensor != NULL) {
    add_line (card, "heading", "Before");
    add_tensor (card, name, before, NULL);
  } else if (before->absence != NULL && g_strcmp0 (before->absence, after->absence) != 0) {
    add_line (card, "caption dim-label", "Before, it could not be computed: %s.", before->absence);
  }
  if (readings->inputs != NULL)
    add_inputs (card, document, readings->inputs);
}
