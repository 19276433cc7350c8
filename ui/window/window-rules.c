/* What testing the rules found, and the way to each counterexample. */
#include "ui/window/window-private.h"

#include "core/refute/refute.h"
#include "ui/parts.h"

#include <glib/gstdio.h>

static void
open_counterexample (GtkWidget *button, const PlRuleTest *test)
{
  GtkWindow *dialog = GTK_WINDOW (gtk_widget_get_root (button));
  PlWindow *window = pl_window_new (gtk_window_get_application (gtk_window_get_transient_for (dialog)));

  pl_document_open (window->document,
                    &(PlOpening){ (const char *[]){ test->path, NULL }, .options = test->options,
                                  .range = pl_range_of_step (1), .setup.has_tolerance = test->is_strict });
  gtk_window_present (GTK_WINDOW (window));
}

static GtkWidget *
new_row (const PlRuleTest *test)
{
  GtkBox *lines = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 4, "css-classes",
                                (const char *[]){ "padded", NULL }, NULL);
  g_autofree char *title = g_strdup_printf ("%s: %s", test->rule, pl_rule_test_outcome (test));

  gtk_box_append (lines, pl_label_new (title, test->path != NULL     ? "heading error"
                                              : test->n_compared > 0 ? "heading"
                                                                     : "heading warning"));
  gtk_box_append (lines, pl_label_new (test->message, ""));
  if (test->path != NULL) {
    GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "label", "Open the Counterexample", "halign", GTK_ALIGN_START,
                                      "margin-top", 4, NULL);
    g_signal_connect (button, "clicked", G_CALLBACK (open_counterexample), (gpointer) test);
    gtk_box_append (lines, button);
  }
  return g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", lines, "activatable", FALSE, "focusable", FALSE, NULL);
}

static void
free_path (gpointer path, GClosure *closure)
{
  g_free (path);
}

/* The last file of a temporary folder takes the folder with it. */
static void
remove_counterexample (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);

  g_remove (path);
  g_rmdir (folder);
}

void
pl_window_show_rule_tests (PlWindow *self, GPtrArray *tests)
{
  GtkListBox *list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, "valign", GTK_ALIGN_START,
                                   "css-classes", (const char *[]){ "boxed-list", NULL }, NULL);
  GtkBox *content = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, NULL);
  GtkWidget *page = g_object_new (ADW_TYPE_BIN, "child", list, "css-classes", (const char *[]){ "page", NULL }, NULL);
  GtkEventController *keys = gtk_shortcut_controller_new ();

  /* The wrong ones come first. */
  for (guint i = 0, n_wrong = 0; i < tests->len; i++) {
    const PlRuleTest *test = tests->pdata[i];
    gtk_list_box_insert (list, new_row (test), test->path != NULL ? (int) n_wrong++ : -1);
    /* Other windows may open it, so it stays as long as any of them. */
    if (test->path != NULL)
      g_signal_connect_data (gtk_window_get_application (GTK_WINDOW (self)), "shutdown",
                             G_CALLBACK (remove_counterexample), g_strdup (test->path), free_path, G_CONNECT_SWAPPED);
  }
  gtk_list_box_set_placeholder (list, pl_label_new ("There is no rule to test.", "padded"));
  gtk_box_append (content, adw_header_bar_new ());
  gtk_box_append (content, g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", page, "vexpand", TRUE, "hscrollbar-policy",
                                         GTK_POLICY_NEVER, NULL));

  GtkWidget *dialog =
      g_object_new (ADW_TYPE_WINDOW, "title", "Tests of the Rules", "transient-for", self, "destroy-with-parent", TRUE,
                    "default-width", 560, "default-height", 420, "content", content, NULL);
  g_object_set_data_full (G_OBJECT (dialog), "tests", g_ptr_array_ref (tests), (GDestroyNotify) g_ptr_array_unref);
  gtk_shortcut_controller_add_shortcut (
      GTK_SHORTCUT_CONTROLLER (keys),
      gtk_shortcut_new (gtk_keyval_trigger_new (GDK_KEY_Escape, 0), gtk_named_action_new ("window.close")));
  gtk_widget_add_controller (dialog, keys);
  gtk_window_present (GTK_WINDOW (dialog));
}
