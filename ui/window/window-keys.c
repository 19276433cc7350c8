/* The keys, in one table that both binds them and fills the shortcuts window. */
#include "ui/window/window-private.h"

#include "ui/parts.h"

/* Of the mouse. */
enum { BACK_BUTTON = 8, FORWARD_BUTTON = 9 };

typedef struct {
  const char *group; /* set where one starts */
  const char *keys;  /* the first is shown; the canvas handles those without an action */
  const char *title; /* NULL to share the line of the key before */
  const char *action, *target;
} Key;

static const Key keys[] = {
  { "Stepping", "Right|period", "Next or previous rewrite", "win.next-rewrite" },
  { NULL, "Left|comma", NULL, "win.previous-rewrite" },
  { NULL, "<Shift>Right|greater", "Next or previous pass", "win.next-pass" },
  { NULL, "<Shift>Left|less", NULL, "win.previous-pass" },
  { NULL, "End", "Run all passes, or go back to the start", "win.run-all" },
  { NULL, "Home", NULL, "win.rewind" },
  { NULL, "n", "Next or previous change", "win.next-change" },
  { NULL, "p", NULL, "win.previous-change" },
  { NULL, "bracketright", "Next or previous step that touches the selection", "win.next-touch" },
  { NULL, "bracketleft", NULL, "win.previous-touch" },
  { NULL, "<Control><Shift>f", "Filter the steps", "win.filter-steps" },
  { NULL, "k", "Keep the node from all passes", "win.keep" },
  { NULL, "<Control>z", "Undo or redo", "win.undo" },
  { NULL, "<Control><Shift>z|<Control>y", NULL, "win.redo" },

  { "Editing the model", "colon|<Control>l", "Type an edit", "win.type-edit" },
  { NULL, "Delete", "Bypass the node, or drop the output", "win.edit-node", "remove" },
  { NULL, "F2", "Rename the node, or replace it", "win.edit-node", "rename" },
  { NULL, "r", NULL, "win.edit-node", "replace" },
  { NULL, "o", "Make its result an output, or an input", "win.edit-node", "output" },
  { NULL, "i", NULL, "win.edit-node", "input" },

  { "The graph", "Up Down", "Select the node above or below" },
  { NULL, "Return", "Unfold the scope, or enter the body" },
  { NULL, "BackSpace|<Alt>Up", "Leave the body", "win.leave" },
  { NULL, "<Alt>Left|Back", "Back to where you were, or forward", "win.back" },
  { NULL, "<Alt>Right|Forward", NULL, "win.forward" },
  { NULL, "Escape", "Select nothing" },
  { NULL, "<Shift>F10", "The node’s menu" },
  { NULL, "<Control>Up <Control>Down", "Pan; sideways too" },
  { NULL, "<Control>f|slash", "Search", "win.search" },
  { NULL, "plus|equal|KP_Add|<Control>plus|<Control>equal", "Zoom in or out", "win.zoom-in" },
  { NULL, "minus|KP_Subtract|<Control>minus", NULL, "win.zoom-out" },
  { NULL, "0|<Control>0", "Actual size, or fit the whole graph", "win.zoom-reset" },
  { NULL, "f", NULL, "win.zoom-fit" },

  { "Views", "1", "Changes, side by side, or the result", "win.mode", "overlay" },
  { NULL, "2", NULL, "win.mode", "split" },
  { NULL, "3", NULL, "win.mode", "plain" },
  { NULL, "b", "Before or after, in place", "win.mode", "before" },
  { NULL, "a", NULL, "win.mode", "after" },
  { NULL, "c", "Only what changed", "win.focus", "changes" },
  { NULL, "s", "Only around the selection", "win.focus", "selection" },
  { NULL, "e", "Everything", "win.focus", "all" },
  { NULL, "u", "Unfold or fold all scopes", "win.unfold-all" },
  { NULL, "<Shift>u", NULL, "win.fold-all" },
  { NULL, "x", "Draw repeated layers once", "win.fold-repeats" },
  { NULL, "z", "Hide arithmetic on sizes", "win.fold-sizes" },
  { NULL, "m", "Minimap", "win.minimap" },
  { NULL, "t", "Tint by the next cost, or by error", "win.next-tint" },
  { NULL, "<Shift>t", "Table of costs", "win.cost-table" },

  { "The window", "<Control>o", "Open", "win.open" },
  { NULL, "<Control>r|F5", "Reload", "win.reload" },
  { NULL, "<Control>e|<Control>s", "Export the graph", "win.export", ".onnx" },
  { NULL, "<Control><Shift>e", "Extract the selection", "win.extract" },
  { NULL, "<Control><Shift>c", "Copy as command", "win.copy-command" },
  { NULL, "F9", "Steps and passes", "win.sidebar" },
  { NULL, "<Shift>F9", "Inspector", "win.inspector" },
  { NULL, "<Control>t", "New graph, typed as text", "win.new-graph" },
  { NULL, "<Control>n", "New window", "app.new-window" },
  { NULL, "<Control>question|F1", "These shortcuts", "win.shortcuts" },
  { NULL, "<Control>w|<Control>q", "Close", "window.close" },
};

/* The keys work wherever the focus is, but text entries and menus come first. */
static void
on_focus_moved (GtkWindow *window, GParamSpec *property, GtkEventController *controller)
{
  GtkWidget *focus = gtk_window_get_focus (window);
  gboolean yields = focus != NULL
                    && (GTK_IS_EDITABLE (focus) || GTK_IS_TEXT_VIEW (focus)
                        || gtk_widget_get_ancestor (focus, GTK_TYPE_POPOVER) != NULL);
  gtk_event_controller_set_propagation_phase (controller, yields ? GTK_PHASE_BUBBLE : GTK_PHASE_CAPTURE);
}

/* Left to GTK, the key of a disabled action would move the focus, or the selection of a list. That is wanted only on
 * the welcome page. */
static gboolean
on_key (GtkWidget *window, GVariant *arguments, gpointer data)
{
  const Key *key = data;

  if (g_str_has_prefix (key->action, "win.")
      && !g_action_group_get_action_enabled (G_ACTION_GROUP (window), key->action + strlen ("win.")))
    return gtk_widget_get_mapped (GTK_WIDGET (PL_WINDOW (window)->stage));
  return gtk_widget_activate_action (window, key->action, key->target != NULL ? "s" : NULL, key->target);
}

/* GTK 4.8 takes Tab through every row of a list, which may have thousands. The arrow keys do that. */
static void
on_move_focus (GtkWindow *window, GtkDirectionType direction)
{
  GtkWidget *focus = gtk_window_get_focus (window);
  GtkWidget *list = focus != NULL ? gtk_widget_get_ancestor (focus, GTK_TYPE_LIST_BASE) : NULL;

  if (list == NULL || (direction != GTK_DIR_TAB_FORWARD && direction != GTK_DIR_TAB_BACKWARD))
    return;
  gtk_widget_set_can_focus (list, FALSE);
  GTK_WIDGET_GET_CLASS (window)->move_focus (GTK_WIDGET (window), direction);
  gtk_widget_set_can_focus (list, TRUE);
  g_signal_stop_emission_by_name (window, "move-focus");
}

/* A gesture on the window would upset GTK 4.8's account of which widgets are pressed. */
static gboolean
on_event (GtkWidget *window, GdkEvent *event)
{
  guint button = gdk_event_get_event_type (event) == GDK_BUTTON_RELEASE ? gdk_button_event_get_button (event) : 0;

  if (button == BACK_BUTTON || button == FORWARD_BUTTON)
    gtk_widget_activate_action (window, button == BACK_BUTTON ? "win.back" : "win.forward", NULL);
  return GDK_EVENT_PROPAGATE;
}

void
pl_window_init_keys (PlWindow *self)
{
  GtkEventController *controller = gtk_shortcut_controller_new ();

  for (const Key *key = keys; key < keys + G_N_ELEMENTS (keys); key++)
    if (key->action != NULL)
      gtk_shortcut_controller_add_shortcut (GTK_SHORTCUT_CONTROLLER (controller),
                                            gtk_shortcut_new (gtk_shortcut_trigger_parse_string (key->keys),
                                                              gtk_callback_action_new (on_key, (gpointer) key, NULL)));
  gtk_event_controller_set_propagation_phase (controller, GTK_PHASE_CAPTURE);
  gtk_event_controller_set_name (controller, "commands");
  gtk_widget_add_controller (GTK_WIDGET (self), controller);
  g_signal_connect_object (self, "notify::focus-widget", G_CALLBACK (on_focus_moved), controller, 0);
  g_signal_connect (self, "move-focus", G_CALLBACK (on_move_focus), NULL);

  GtkEventController *buttons = gtk_event_controller_legacy_new ();
  gtk_event_controller_set_propagation_phase (buttons, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped (buttons, "event", G_CALLBACK (on_event), self);
  gtk_widget_add_controller (GTK_WIDGET (self), buttons);
}

/* The keys that share a line, from its first. */
static char *
list_line (const Key *key)
{
  GString *line = g_string_new (NULL);

  do
    g_string_append_printf (line, "%s%.*s", line->len > 0 ? " " : "", (int) strcspn (key->keys, "|"), key->keys);
  while (++key < keys + G_N_ELEMENTS (keys) && key->title == NULL);
  return g_string_free (line, FALSE);
}

static GtkWidget *
make_line (const Key *key)
{
  g_autofree char *accelerators = list_line (key);
  GtkWidget *line = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12), *title = pl_label_new (key->title, "");

  gtk_widget_set_hexpand (title, TRUE);
  gtk_box_append (GTK_BOX (line), title);
  gtk_box_append (GTK_BOX (line), gtk_shortcut_label_new (accelerators));
  return line;
}

/* It scrolls, where a GtkShortcutsWindow would outgrow a laptop's screen. */
void
pl_window_show_keys (PlWindow *self)
{
  g_autoptr (GtkBuilder) builder = gtk_builder_new_from_resource ("/org/passlens/Passlens/keys.ui");
  GtkWindow *window = GTK_WINDOW (gtk_builder_get_object (builder, "window"));
  GtkBox *column = NULL;

  for (const Key *key = keys; key < keys + G_N_ELEMENTS (keys); key++) {
    if (key->group != NULL) {
      column = GTK_BOX (gtk_builder_get_object (builder, key < keys + G_N_ELEMENTS (keys) / 2 ? "left" : "right"));
      gtk_box_append (column, pl_label_new (key->group, "column-title"));
    }
    if (key->title != NULL)
      gtk_box_append (column, make_line (key));
  }
  gtk_window_set_transient_for (window, GTK_WINDOW (self));
  gtk_window_present (window);
}
