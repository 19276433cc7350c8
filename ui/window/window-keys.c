/* The keys, in one table that both binds them and fills the shortcuts window. */
#include "ui/window/window-private.h"

typedef struct {
  const char *group; /* set where one starts */
  const char *keys;  /* the first is shown; the canvas handles those without an action */
  const char *title, *action, *target;
} Key;

static const Key keys[] = {
  { "Stepping", "Right|period", "Next rewrite", "win.next-rewrite" },
  { NULL, "Left|comma", "Previous rewrite", "win.previous-rewrite" },
  { NULL, "<Shift>Right|greater", "Next pass", "win.next-pass" },
  { NULL, "<Shift>Left|less", "Previous pass", "win.previous-pass" },
  { NULL, "End", "Run all passes", "win.run-all" },
  { NULL, "Home", "Back to the start", "win.rewind" },
  { NULL, "n", "Next change", "win.next-change" },
  { NULL, "p", "Previous change", "win.previous-change" },
  { NULL, "k", "Keep the node from all passes", "win.keep" },
  { NULL, "<Control>z", "Undo an edit of the pipeline", "win.undo" },

  { "The graph", "Up Down", "Select the node above or below" },
  { NULL, "Return", "Unfold the scope, or enter the body" },
  { NULL, "BackSpace|<Alt>Up", "Leave the body", "win.leave" },
  { NULL, "Escape", "Select nothing" },
  { NULL, "<Shift>F10", "The node’s menu" },
  { NULL, "<Control>Up <Control>Down", "Pan; sideways too" },
  { NULL, "<Control>f|slash", "Search", "win.search" },
  { NULL, "plus|equal|KP_Add|<Control>plus|<Control>equal", "Zoom in", "win.zoom-in" },
  { NULL, "minus|KP_Subtract|<Control>minus", "Zoom out", "win.zoom-out" },
  { NULL, "0|<Control>0", "Actual size", "win.zoom-reset" },
  { NULL, "f", "Fit the whole graph", "win.zoom-fit" },

  { "Views", "1", "Changes", "win.mode", "overlay" },
  { NULL, "2", "Side by side", "win.mode", "split" },
  { NULL, "3", "Result", "win.mode", "plain" },
  { NULL, "b", "Before, in place", "win.mode", "before" },
  { NULL, "a", "After, in place", "win.mode", "after" },
  { NULL, "c", "Only what changed", "win.focus", "changes" },
  { NULL, "s", "Only around the selection", "win.focus", "selection" },
  { NULL, "e", "Everything", "win.focus", "all" },
  { NULL, "u", "Unfold all scopes", "win.unfold-all" },
  { NULL, "<Shift>u", "Fold scopes", "win.fold-all" },
  { NULL, "m", "Minimap", "win.minimap" },

  { "The window", "<Control>o", "Open", "win.open" },
  { NULL, "<Control>r|F5", "Reload", "win.reload" },
  { NULL, "<Control>e|<Control>s", "Export the graph", "win.export", ".onnx" },
  { NULL, "<Control><Shift>e", "Extract the selection", "win.extract" },
  { NULL, "<Control><Shift>c", "Copy as command", "win.copy-command" },
  { NULL, "F9", "Steps and passes", "win.sidebar" },
  { NULL, "<Shift>F9", "Inspector", "win.inspector" },
  { NULL, "<Control>n", "New window", "app.new-window" },
  { NULL, "<Control>question|F1", "These shortcuts", "win.shortcuts" },
  { NULL, "<Control>w|<Control>q", "Close", "window.close" },
};

/* The keys work wherever the focus is, but text entries and menus come first. */
static void
on_focus_moved (GtkWindow *window, GParamSpec *property, GtkEventController *controller)
{
  GtkWidget *focus = gtk_window_get_focus (window);
  gboolean yields =
      focus != NULL && (GTK_IS_EDITABLE (focus) || gtk_widget_get_ancestor (focus, GTK_TYPE_POPOVER) != NULL);
  gtk_event_controller_set_propagation_phase (controller, yields ? GTK_PHASE_BUBBLE : GTK_PHASE_CAPTURE);
}

void
pl_window_init_keys (PlWindow *self)
{
  GtkEventController *controller = gtk_shortcut_controller_new ();

  for (const Key *key = keys; key < keys + G_N_ELEMENTS (keys); key++) {
    if (key->action == NULL)
      continue;
    GtkShortcut *shortcut =
        gtk_shortcut_new (gtk_shortcut_trigger_parse_string (key->keys), gtk_named_action_new (key->action));
    gtk_shortcut_set_arguments (shortcut, key->target != NULL ? g_variant_new_string (key->target) : NULL);
    gtk_shortcut_controller_add_shortcut (GTK_SHORTCUT_CONTROLLER (controller), shortcut);
  }
  gtk_event_controller_set_propagation_phase (controller, GTK_PHASE_CAPTURE);
  gtk_widget_add_controller (GTK_WIDGET (self), controller);
  g_signal_connect_object (self, "notify::focus-widget", G_CALLBACK (on_focus_moved), controller, 0);
}

/* GTK 4.8 builds this window only from XML. */
void
pl_window_show_keys (PlWindow *self)
{
  g_autoptr (GString) xml = g_string_new ("<interface><object class='GtkShortcutsWindow' id='window'><child><object "
                                          "class='GtkShortcutsSection'><property name='max-height'>24</property>");

  for (const Key *key = keys; key < keys + G_N_ELEMENTS (keys); key++) {
    g_autofree char *first = g_strndup (key->keys, strcspn (key->keys, "|"));
    g_autofree char *row = g_markup_printf_escaped (
        "<child><object class='GtkShortcutsShortcut'><property name='title'>%s</property><property "
        "name='accelerator'>%s</property></object></child>",
        key->title, first);
    if (key->group != NULL)
      g_string_append_printf (xml, "%s<child><object class='GtkShortcutsGroup'><property name='title'>%s</property>",
                              key > keys ? "</object></child>" : "", key->group);
    g_string_append (xml, row);
  }
  g_string_append (xml, "</object></child></object></child></object></interface>");

  g_autoptr (GtkBuilder) builder = gtk_builder_new_from_string (xml->str, -1);
  GObject *window = gtk_builder_get_object (builder, "window");
  g_object_set (window, "transient-for", self, "modal", TRUE, "destroy-with-parent", TRUE, NULL);
  gtk_window_present (GTK_WINDOW (window));
}
