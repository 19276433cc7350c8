#include "ui/panels/passes-panel.h"

#include "core/eval/op.h"
#include "ui/panels/pass-row.h"
#include "ui/panels/setting-entry.h"
#include "ui/parts.h"

#include <string.h>

enum { MOST_AXES = 32, OLDEST_OPSET = 7 };

struct _PlPassesPanel {
  PlPanel parent;
  GtkListBox *passes;
  GtkBox *axes, *kept;
  GtkWidget *axes_group, *kept_group;
  GtkDropDown *opset;
  PlSettingEntry *without;
  GtkCheckButton *runtime;
  GPtrArray *sizes; /* of PlSettingEntry: those in `axes` */
  int loaded_opset;
  gboolean is_showing; /* the controls are being set to the options, not by the user */
};

G_DEFINE_FINAL_TYPE (PlPassesPanel, pl_passes_panel, PL_TYPE_PANEL)

/* Rows are reused, so that the focus and the scroll position survive an edit. */
static void
show_passes (PlPassesPanel *self, const GArray *passes, gboolean with_counts)
{
  for (guint i = 0; i < passes->len; i++) {
    if (gtk_list_box_get_row_at_index (self->passes, (int) i) == NULL)
      gtk_list_box_append (self->passes, GTK_WIDGET (pl_pass_row_new ()));
    pl_pass_row_set (PL_PASS_ROW (gtk_list_box_get_row_at_index (self->passes, (int) i)),
                     &g_array_index (passes, PlPassEntry, i), with_counts);
  }
  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index (self->passes, (int) passes->len)) != NULL;)
    gtk_list_box_remove (self->passes, GTK_WIDGET (row));
}

static GtkWidget *
add_line (GtkBox *box, const char *name, GtkWidget *control)
{
  GtkWidget *line = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6), *label = pl_label_new (name, "");

  gtk_widget_set_hexpand (label, TRUE);
  gtk_widget_set_valign (control, GTK_ALIGN_CENTER);
  gtk_box_append (GTK_BOX (line), label);
  gtk_box_append (GTK_BOX (line), control);
  gtk_box_append (box, line);
  return label;
}

static const char *
axis_of (gpointer entry)
{
  return g_object_get_data (entry, "axis");
}

static void
on_size_entered (GtkWidget *entry, const char *size)
{
  gtk_widget_activate_action (entry, "win.pin", "(^ays)", axis_of (entry), size);
}

static const char *
pinned_size (const PlOptions *options, const char *axis)
{
  const char *size = "";
  for (char **pin = options->dims; pin != NULL && *pin != NULL; pin++)
    if (g_str_has_prefix (*pin, axis) && (*pin)[strlen (axis)] == '=')
      size = *pin + strlen (axis) + 1;
  return size;
}

/* The fields stay for as long as the axes do, since the user may be typing in one while the passes run for another. */
static void
list_axes (PlPassesPanel *self, GPtrArray *axes)
{
  gboolean is_listed = self->sizes->len == MIN (axes->len, MOST_AXES);

  for (guint i = 0; is_listed && i < self->sizes->len; i++)
    is_listed = g_ptr_array_find_with_equal_func (axes, axis_of (self->sizes->pdata[i]), g_str_equal, NULL);
  gtk_widget_set_visible (self->axes_group, axes->len > 0);
  if (is_listed)
    return;
  for (guint i = 0; i < self->sizes->len; i++)
    g_signal_handlers_disconnect_by_func (self->sizes->pdata[i], on_size_entered, NULL);
  g_ptr_array_set_size (self->sizes, 0);
  pl_widget_clear (self->axes);
  for (guint i = 0; i < MIN (axes->len, MOST_AXES); i++) {
    GtkWidget *entry =
        g_object_new (PL_TYPE_SETTING_ENTRY, "placeholder-text", "any size", "width-chars", 8, "max-width-chars", 8,
                      "input-purpose", GTK_INPUT_PURPOSE_DIGITS, "tooltip-text", "Type a size to pin this axis", NULL);
    g_object_set_data_full (G_OBJECT (entry), "axis", g_strdup (axes->pdata[i]), g_free);
    g_signal_connect (entry, "entered", G_CALLBACK (on_size_entered), NULL);
    gtk_label_set_mnemonic_widget (GTK_LABEL (add_line (self->axes, axes->pdata[i], entry)), entry);
    g_ptr_array_add (self->sizes, entry);
  }
}

static void
show_kept (PlPassesPanel *self, char **globs)
{
  pl_widget_clear (self->kept);
  gtk_widget_set_visible (self->kept_group, globs != NULL && *globs != NULL);
  for (; globs != NULL && *globs != NULL; globs++) {
    GtkWidget *button = gtk_button_new_from_icon_name ("window-close-symbolic");
    gtk_widget_set_css_classes (button, (const char *[]){ "flat", "tiny", NULL });
    pl_widget_describe (button, "Let passes have it again");
    pl_widget_set_action (button, "win.release", g_variant_new_bytestring (*globs));
    add_line (self->kept, *globs, button);
  }
}

static void
set_target (PlPassesPanel *self, const char *option, const char *value)
{
  if (!self->is_showing)
    gtk_widget_activate_action (GTK_WIDGET (self), "win.set-target", "(ss)", option, value);
}

/* The first item keeps the opset, and the others count down from the newest. */
static void
on_opset_chosen (PlPassesPanel *self)
{
  guint item = gtk_drop_down_get_selected (self->opset);
  g_autofree char *opset = item > 0 ? g_strdup_printf ("%u", PL_NEWEST_OPSET + 1 - item) : g_strdup ("");
  set_target (self, "opset", opset);
}

static void
on_without_entered (PlPassesPanel *self, const char *names)
{
  set_target (self, "without", names);
}

static void
on_runtime_toggled (PlPassesPanel *self)
{
  set_target (self, "target", gtk_check_button_get_active (self->runtime) ? "onnxruntime" : "");
}

static void
list_opsets (PlPassesPanel *self, int loaded)
{
  g_autoptr (GtkStringList) items = gtk_string_list_new (NULL);

  gtk_string_list_take (items, g_strdup_printf ("As loaded: %d", loaded));
  for (int opset = PL_NEWEST_OPSET; opset >= OLDEST_OPSET; opset--)
    gtk_string_list_take (items, g_strdup_printf ("%d", opset));
  gtk_drop_down_set_model (self->opset, G_LIST_MODEL (items));
  self->loaded_opset = loaded;
}

static void
show_options (PlPassesPanel *self, const PlModel *loaded, const PlOptions *options)
{
  g_autofree char *without = options->without != NULL ? g_strjoinv (", ", options->without) : g_strdup ("");
  gboolean converts = options->opset >= OLDEST_OPSET && options->opset <= PL_NEWEST_OPSET;

  self->is_showing = TRUE;
  if (self->loaded_opset != loaded->graph->opset)
    list_opsets (self, loaded->graph->opset);
  gtk_drop_down_set_selected (self->opset, converts ? PL_NEWEST_OPSET + 1 - (guint) options->opset : 0);
  pl_setting_entry_set_value (self->without, without);
  gtk_check_button_set_active (self->runtime, options->target == PL_RUNTIME_ONNXRUNTIME);
  self->is_showing = FALSE;
  for (guint i = 0; i < self->sizes->len; i++)
    pl_setting_entry_set_value (self->sizes->pdata[i], pinned_size (options, axis_of (self->sizes->pdata[i])));
}

static void
pl_passes_panel_update (PlPanel *panel, PlDocument *document, PlChanged what)
{
  PlPassesPanel *self = PL_PASSES_PANEL (panel);

  if (what & PL_CHANGED_TIMELINE) {
    show_passes (self, document->timeline->passes, !document->hides_steps_ahead);
    list_axes (self, document->timeline->axes);
    show_kept (self, document->replica->options->keep);
  }
  if (document->replica != NULL && (what & (PL_CHANGED_TIMELINE | PL_CHANGED_STATUS)))
    show_options (self, document->replica->source->models->pdata[0], pl_document_options (document));
}

static void
pl_passes_panel_finalize (GObject *object)
{
  g_ptr_array_unref (PL_PASSES_PANEL (object)->sizes);
  G_OBJECT_CLASS (pl_passes_panel_parent_class)->finalize (object);
}

static void
pl_passes_panel_class_init (PlPassesPanelClass *class)
{
  G_OBJECT_CLASS (class)->finalize = pl_passes_panel_finalize;
  PL_PANEL_CLASS (class)->update = pl_passes_panel_update;
  g_type_ensure (PL_TYPE_SETTING_ENTRY);
  pl_widget_class_set_template (class, "passes-panel");
  pl_widget_class_bind (class, PlPassesPanel, passes);
  pl_widget_class_bind (class, PlPassesPanel, axes);
  pl_widget_class_bind (class, PlPassesPanel, kept);
  pl_widget_class_bind (class, PlPassesPanel, axes_group);
  pl_widget_class_bind (class, PlPassesPanel, kept_group);
  pl_widget_class_bind (class, PlPassesPanel, opset);
  pl_widget_class_bind (class, PlPassesPanel, without);
  pl_widget_class_bind (class, PlPassesPanel, runtime);
}

static void
pl_passes_panel_init (PlPassesPanel *self)
{
  self->sizes = g_ptr_array_new ();
  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect_swapped (self->opset, "notify::selected", G_CALLBACK (on_opset_chosen), self);
  g_signal_connect_swapped (self->without, "entered", G_CALLBACK (on_without_entered), self);
  g_signal_connect_swapped (self->runtime, "toggled", G_CALLBACK (on_runtime_toggled), self);
}
