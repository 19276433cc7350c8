#include "tests/ui/driver.h"

#include "core/graph/walk.h"
#include "ui/window/application.h"

#include <string.h>

enum { PATIENCE_SECONDS = 120 };

PlWindow *window;
PlDocument *document;

static GtkApplication *application;

/* With enough types, GLib outgrows its first table of quarks and leaves it behind on purpose. The table is
 * made too early for a suppression to name it, so this hook of the sanitizers keeps it in reach. */
enum { QUARK_TABLE_BYTES = 2048 * sizeof (char *) };
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__attribute__ ((visibility ("default"), no_sanitize ("address", "thread"))) void
__sanitizer_malloc_hook (const volatile void *memory, size_t size);

void
__sanitizer_malloc_hook (const volatile void *memory, size_t size)
{
  static const volatile void *volatile table;
  if (size == QUARK_TABLE_BYTES && table == NULL)
    table = memory;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

void
ui_start (void)
{
  pl_init ();
  gtk_disable_setlocale ();
  application = GTK_APPLICATION (pl_application_new (NULL, NULL, NULL));
  g_assert_true (g_application_register (G_APPLICATION (application), NULL, NULL));
  /* GTK 4.8 leaks a date whenever it drops recent files by age. */
  g_object_set (gtk_settings_get_default (), "gtk-enable-animations", FALSE, "gtk-recent-files-max-age", -1, NULL);
}

PlDocument *
ui_document_of (gpointer any_window)
{
  return pl_panel_document (gtk_widget_get_template_child (any_window, PL_TYPE_WINDOW, "stage"));
}

void
ui_launch (const char *argument, ...)
{
  g_autoptr (PlOptions) options = pl_options_new ();
  g_auto (GStrv) paths = NULL, args = NULL;
  va_list rest;

  va_start (rest, argument);
  for (; argument != NULL; argument = va_arg (rest, const char *))
    pl_options_append (args != NULL || g_str_has_prefix (argument, "--") ? &args : &paths, argument);
  va_end (rest);
  g_assert_true (args == NULL || pl_options_parse (options, (const char *const *) args, NULL));

  window = pl_window_new (application);
  g_set_weak_pointer (&document, ui_document_of (window));
  pl_window_open (window, (const char *const *) paths, options, NULL);
  gtk_window_present (GTK_WINDOW (window));
}

void
ui_close (void)
{
  gtk_window_destroy (GTK_WINDOW (g_steal_pointer (&window)));
  ui_wait_for (document == NULL);
  pl_jobs_wait ();
}

void
ui_turn (gint64 since, const char *condition, const char *place)
{
  if (g_get_monotonic_time () - since > PATIENCE_SECONDS * G_TIME_SPAN_SECOND)
    g_error ("%s: never came: %s", place, condition);
  if (!g_main_context_iteration (NULL, FALSE))
    g_usleep (500);
}

static gboolean
note_frame (GtkWidget *widget, GdkFrameClock *clock, gpointer left)
{
  return --*(int *) left > 0;
}

void
ui_settle (void)
{
  ui_wait_for (pl_document_is_idle (document));
  int frames = 2;
  gtk_widget_add_tick_callback (GTK_WIDGET (window), note_frame, &frames, NULL);
  ui_wait_for (frames == 0 && pl_document_is_idle (document));
}

gboolean
ui_can (const char *action)
{
  return g_action_group_get_action_enabled (G_ACTION_GROUP (window), action);
}

void
ui_send (const char *action, const char *parameter, ...)
{
  va_list values;

  if (!ui_can (action))
    g_error ("%s is disabled", action);
  va_start (values, parameter);
  g_action_group_activate_action (G_ACTION_GROUP (window), action,
                                  parameter != NULL ? g_variant_new_parsed_va (parameter, &values) : NULL);
  va_end (values);
}

/* The button or row that a label lies in, or NULL. */
static GtkWidget *
control_of (GtkWidget *widget)
{
  while (widget != NULL && !GTK_IS_BUTTON (widget) && !GTK_IS_CHECK_BUTTON (widget)
         && strcmp (gtk_widget_get_css_name (widget), "row") != 0)
    widget = gtk_widget_get_parent (widget);
  return widget;
}

static GtkWidget *
find (GtkWidget *widget, GType type, const char *text, gboolean in_control)
{
  if (!gtk_widget_get_mapped (widget))
    return NULL;
  if (g_type_is_a (G_OBJECT_TYPE (widget), type)
      && (text == NULL || strstr (gtk_label_get_text (GTK_LABEL (widget)), text) != NULL)
      && (!in_control || control_of (widget) != NULL))
    return widget;
  GtkWidget *found = NULL;
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL && found == NULL;
       child = gtk_widget_get_next_sibling (child))
    found = find (child, type, text, in_control);
  return found;
}

gpointer
ui_find (gpointer root, GType type)
{
  return find (root, type, NULL, FALSE);
}

GtkWidget *
ui_find_label (gpointer root, const char *text)
{
  return find (root, GTK_TYPE_LABEL, text, FALSE);
}

void
ui_press (const char *text)
{
  GtkWidget *widget;

  for (gint64 since = g_get_monotonic_time ();
       (widget = find (GTK_WIDGET (window), GTK_TYPE_LABEL, text, TRUE)) == NULL;)
    ui_turn (since, text, G_STRLOC);
  widget = control_of (widget);
  g_assert_true (gtk_widget_is_sensitive (widget));
  if (GTK_IS_BUTTON (widget))
    g_signal_emit_by_name (widget, "clicked");
  else if (GTK_IS_LIST_VIEW (gtk_widget_get_parent (widget)))
    gtk_widget_activate_action (widget, "listitem.select", "(bb)", FALSE, FALSE);
  else
    gtk_widget_activate (widget);
  ui_settle ();
}

gpointer
ui_other_window (GType type)
{
  g_autoptr (GList) all = gtk_window_list_toplevels ();

  for (const GList *link = all; link != NULL; link = link->next)
    if (G_OBJECT_TYPE (link->data) == type && link->data != window && gtk_widget_get_visible (link->data))
      return link->data;
  return NULL;
}

void
ui_answer (const char *response)
{
  GtkWindow *dialog = ui_other_window (ADW_TYPE_MESSAGE_DIALOG);

  g_assert_nonnull (dialog);
  adw_message_dialog_response (ADW_MESSAGE_DIALOG (dialog), response);
  gtk_window_destroy (dialog);
}

guint
ui_count_operators (void)
{
  g_autoptr (PlReplica) replica = pl_replica_fork (document->replica);

  g_assert_true (pl_replica_prepare (replica, NULL, NULL));
  return pl_graph_count_operators (pl_session_model (pl_replica_seek (replica, document->picture->range.to))->graph);
}

const PlBox *
ui_box (const char *name)
{
  const PlScene *scene = document->picture->scene;

  for (const PlBox *box = scene->boxes; box < scene->boxes + scene->n_boxes; box++)
    if (box->kind != PL_BOX_STUB
        && g_strcmp0 (box->kind == PL_BOX_SCOPE ? box->scope : pl_box_face (box, PL_SIDE_BOTH)->name, name) == 0)
      return box;
  return NULL;
}

PlPoint
ui_place (const PlBox *box)
{
  PlCanvas *canvas = ui_find (window, PL_TYPE_CANVAS);
  PlRect viewport = pl_canvas_viewport (canvas);
  return (PlPoint){ (box->rect.x + box->rect.width / 2 - viewport.x) * pl_canvas_zoom (canvas),
                    (box->rect.y - viewport.y) * pl_canvas_zoom (canvas) };
}

gpointer
ui_controller (gpointer widget, GType type)
{
  g_autoptr (GListModel) controllers = gtk_widget_observe_controllers (widget);

  for (guint i = 0; i < g_list_model_get_n_items (controllers); i++) {
    g_autoptr (GObject) controller = g_list_model_get_item (controllers, i);
    if (G_OBJECT_TYPE (controller) == type)
      return controller;
  }
  g_assert_not_reached ();
}

/* GTK cannot fake events, so the gesture is made to report one. */
void
ui_click (const PlBox *box, int n_presses)
{
  GtkGesture *gesture = ui_controller (ui_find (window, PL_TYPE_CANVAS), GTK_TYPE_GESTURE_CLICK);
  PlPoint place = ui_place (box);

  for (int press = 1; press <= n_presses; press++)
    g_signal_emit_by_name (gesture, "released", press, place.x, place.y + 5);
  ui_settle ();
}

const char *
ui_export (const char *name)
{
  ui_do ("export-to", "%s", test_scratch (name));
  return test_contents (test_scratch (name));
}
