/* The keyboard: where the focus goes, and where it stays. */
#include "tests/ui/driver.h"

#include <string.h>

#define BERT test_source ("data/samples/bert.onnx")

/* Whether the window's own keys take this one, so that nothing else sees it. GTK cannot fake events. */
static gboolean
takes (const char *key)
{
  g_autoptr (GListModel) controllers = gtk_widget_observe_controllers (GTK_WIDGET (window));

  for (guint c = 0; c < g_list_model_get_n_items (controllers); c++) {
    g_autoptr (GObject) controller = g_list_model_get_item (controllers, c);
    if (g_strcmp0 (gtk_event_controller_get_name (GTK_EVENT_CONTROLLER (controller)), "commands") != 0)
      continue;
    for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (controller)); i++) {
      g_autoptr (GtkShortcut) shortcut = g_list_model_get_item (G_LIST_MODEL (controller), i);
      g_autofree char *keys = gtk_shortcut_trigger_to_string (gtk_shortcut_get_trigger (shortcut));
      if (g_str_has_prefix (keys, key) && strchr ("|", keys[strlen (key)]) != NULL)
        return gtk_shortcut_action_activate (gtk_shortcut_get_action (shortcut), 0, GTK_WIDGET (window), NULL);
    }
  }
  g_assert_not_reached ();
}

static void
test_stepping_keys_never_fall_through (void)
{
  ui_launch (test_model_file ("dead.json", "x = Input f32[2]; dead = Exp(x); y = Output(x)"), NULL);
  ui_settle ();
  g_assert_true (takes ("Left") && takes ("<Shift>Left") && takes ("Home"));
  g_assert_cmpuint (document->range.to, ==, 0);
  g_assert_true (takes ("Right"));
  g_assert_false (ui_can ("next-rewrite"));
  g_assert_true (takes ("Right") && takes ("<Shift>Right") && takes ("End"));
  g_assert_cmpuint (document->range.to, ==, 1);

  /* There the arrows move between the samples. */
  ui_do ("welcome", NULL);
  g_assert_false (takes ("Right"));
  ui_close ();
}

static void
assert_tab_goes_round (GtkDirectionType direction)
{
  enum { MOST_STOPS = 500 };
  GtkWidget *canvas = ui_find (window, PL_TYPE_CANVAS), *focus = canvas;
  guint n_stops = 0, n_in_lists = 0;

  gtk_widget_grab_focus (canvas);
  do {
    GtkWidget *previous = focus;
    g_signal_emit_by_name (window, "move-focus", direction);
    focus = gtk_window_get_focus (GTK_WINDOW (window));
    g_assert_true (focus != previous);
    g_assert_cmpuint (++n_stops, <, MOST_STOPS);
    n_in_lists += focus != NULL && gtk_widget_get_ancestor (focus, GTK_TYPE_LIST_VIEW) != NULL;
  } while (focus != canvas);
  g_assert_cmpuint (n_in_lists, <=, 2);
}

static void
test_tab_goes_round (void)
{
  ui_launch (BERT, "--passes", "fold-constants", NULL);
  ui_settle ();
  assert_tab_goes_round (GTK_DIR_TAB_FORWARD);
  ui_do ("go-to-step", "uint32 50");
  ui_do ("select", "'/model/encoder/layer.1/attention/self/Softmax'");
  assert_tab_goes_round (GTK_DIR_TAB_FORWARD);
  assert_tab_goes_round (GTK_DIR_TAB_BACKWARD);
  for (const char *const *panel = (const char *[]){ "Costs", "Passes", "Missed", "Outline", NULL }; *panel != NULL;
       panel++) {
    ui_press (*panel);
    assert_tab_goes_round (GTK_DIR_TAB_FORWARD);
    assert_tab_goes_round (GTK_DIR_TAB_BACKWARD);
  }
  ui_close ();
}

static void
test_list_of_keys_fits_a_laptop (void)
{
  GListModel *windows = gtk_window_get_toplevels ();

  ui_launch (NULL);
  ui_do ("shortcuts", NULL);
  GtkWidget *list = g_list_model_get_item (windows, g_list_model_get_n_items (windows) - 1);
  g_object_unref (list);
  ui_wait_for (gtk_widget_get_height (list) > 0);
  g_assert_cmpint (gtk_widget_get_height (list), <=, 700);
  g_assert_cmpint (gtk_widget_get_width (list), <=, 1280);
  gtk_window_destroy (GTK_WINDOW (list));
  ui_close ();
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  ui_start ();
  g_test_add_func ("/window/keys/stepping-keys-never-fall-through", test_stepping_keys_never_fall_through);
  g_test_add_func ("/window/keys/tab-goes-round", test_tab_goes_round);
  g_test_add_func ("/window/keys/list-fits-a-laptop", test_list_of_keys_fits_a_laptop);
  return g_test_run ();
}
