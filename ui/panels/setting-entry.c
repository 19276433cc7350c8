#include "ui/panels/setting-entry.h"

struct _PlSettingEntry {
  GtkEntry parent;
  char *value;
  GtkEventController *clicks; /* the window's, while this is on show in it */
};

G_DEFINE_FINAL_TYPE (PlSettingEntry, pl_setting_entry, GTK_TYPE_ENTRY)

static gboolean
is_being_edited (PlSettingEntry *self)
{
  return !g_str_equal (gtk_editable_get_text (GTK_EDITABLE (self)), self->value);
}

void
pl_setting_entry_set_value (PlSettingEntry *self, const char *value)
{
  if (g_str_equal (self->value, value))
    return;
  if (!is_being_edited (self))
    gtk_editable_set_text (GTK_EDITABLE (self), value);
  g_free (self->value);
  self->value = g_strdup (value);
}

static void
revert (PlSettingEntry *self)
{
  if (is_being_edited (self))
    gtk_editable_set_text (GTK_EDITABLE (self), self->value);
}

static void
commit (PlSettingEntry *self)
{
  g_autofree char *text = g_strstrip (g_strdup (gtk_editable_get_text (GTK_EDITABLE (self))));

  revert (self);
  if (!g_str_equal (text, self->value))
    g_signal_emit_by_name (self, "entered", text);
}

/* A popover keeps the keys for as long as it is open. */
static gboolean
give_keys_back (PlSettingEntry *self)
{
  return GTK_IS_WINDOW (gtk_widget_get_native (GTK_WIDGET (self)))
         && gtk_widget_activate_action (GTK_WIDGET (self), "win.focus-graph", NULL);
}

static void
on_activate (PlSettingEntry *self)
{
  g_autoptr (PlSettingEntry) held = g_object_ref (self);

  commit (held);
  give_keys_back (held);
}

static gboolean
on_escape (GtkWidget *widget, GVariant *arguments, gpointer data)
{
  revert (PL_SETTING_ENTRY (widget));
  return give_keys_back (PL_SETTING_ENTRY (widget));
}

/* A click on something that takes no focus, such as the chart, would leave the focus here. */
static void
on_window_clicked (PlSettingEntry *self, int n_presses, double x, double y, GtkEventController *clicks)
{
  GtkWidget *widget = GTK_WIDGET (self), *window = gtk_event_controller_get_widget (clicks);
  GtkWidget *focus = gtk_root_get_focus (GTK_ROOT (window));

  if (focus == NULL || gtk_widget_get_parent (focus) != widget
      || gdk_event_get_surface (gtk_event_controller_get_current_event (clicks))
             != gtk_native_get_surface (GTK_NATIVE (window)))
    return;
  GtkWidget *clicked = gtk_widget_pick (window, x, y, GTK_PICK_DEFAULT);
  if (clicked != NULL && gtk_widget_get_ancestor (clicked, PL_TYPE_SETTING_ENTRY) == NULL)
    give_keys_back (self);
}

static void
pl_setting_entry_map (GtkWidget *widget)
{
  PlSettingEntry *self = PL_SETTING_ENTRY (widget);

  GTK_WIDGET_CLASS (pl_setting_entry_parent_class)->map (widget);
  self->clicks = GTK_EVENT_CONTROLLER (gtk_gesture_click_new ());
  gtk_event_controller_set_propagation_phase (self->clicks, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped (self->clicks, "pressed", G_CALLBACK (on_window_clicked), self);
  gtk_widget_add_controller (GTK_WIDGET (gtk_widget_get_root (widget)), self->clicks);
}

static void
pl_setting_entry_unmap (GtkWidget *widget)
{
  PlSettingEntry *self = PL_SETTING_ENTRY (widget);

  gtk_widget_remove_controller (gtk_event_controller_get_widget (self->clicks), self->clicks);
  self->clicks = NULL;
  GTK_WIDGET_CLASS (pl_setting_entry_parent_class)->unmap (widget);
}

static void
pl_setting_entry_finalize (GObject *object)
{
  g_free (PL_SETTING_ENTRY (object)->value);
  G_OBJECT_CLASS (pl_setting_entry_parent_class)->finalize (object);
}

static void
pl_setting_entry_class_init (PlSettingEntryClass *class)
{
  G_OBJECT_CLASS (class)->finalize = pl_setting_entry_finalize;
  GTK_WIDGET_CLASS (class)->map = pl_setting_entry_map;
  GTK_WIDGET_CLASS (class)->unmap = pl_setting_entry_unmap;
  gtk_widget_class_add_binding (GTK_WIDGET_CLASS (class), GDK_KEY_Escape, 0, on_escape, NULL);
  g_signal_new ("entered", PL_TYPE_SETTING_ENTRY, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_STRING);
}

static void
pl_setting_entry_init (PlSettingEntry *self)
{
  GtkEventController *focus = gtk_event_controller_focus_new ();

  self->value = g_strdup ("");
  g_signal_connect (self, "activate", G_CALLBACK (on_activate), NULL);
  g_signal_connect_swapped (focus, "leave", G_CALLBACK (commit), self);
  gtk_widget_add_controller (GTK_WIDGET (self), focus);
}
