#include "ui/panels/welcome.h"

#include "core/formats/file.h"
#include "core/places.h"
#include "ui/model/lesson.h"
#include "ui/parts.h"

enum { MOST_RECENT = 4 };

/* GTK's choosers also note each file as recent for Passlens, be it rules, a tensor or an export. Only models that did
 * open are in this group. Release 0.1 had no group, so an ONNX file counts without it. */
#define RECENT_GROUP "passlens-models"

struct _PlWelcome {
  AdwBin parent;
  GtkListBox *samples, *recent, *lessons;
};

G_DEFINE_FINAL_TYPE (PlWelcome, pl_welcome, ADW_TYPE_BIN)

static void
add_row (GtkListBox *list, const char *title, const char *subtitle, const char *path, gboolean is_finished)
{
  GtkWidget *texts = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "hexpand", TRUE, NULL);
  GtkWidget *line = g_object_new (GTK_TYPE_BOX, "spacing", 6, "css-classes", (const char *[]){ "choice", NULL }, NULL);
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", line, NULL);

  gtk_box_append (GTK_BOX (texts), pl_label_new (title, ""));
  gtk_box_append (GTK_BOX (texts), pl_label_new (subtitle, "caption dim-label"));
  gtk_box_append (GTK_BOX (line), texts);
  if (is_finished) {
    GtkWidget *tick = pl_label_new ("✓", "heading success");
    pl_widget_describe (tick, "Finished");
    gtk_box_append (GTK_BOX (line), tick);
  }
  pl_widget_set_action (row, "win.open-paths", g_variant_new_bytestring_array (&path, 1));
  gtk_list_box_append (list, row);
}

static void
list_samples (PlWelcome *self)
{
  static const struct {
    const char *file, *title, *subtitle;
  } samples[] = {
    { "resnet50.onnx", "ResNet-50", "Batch norms melt into the convolutions before them" },
    { "bert.onnx", "BERT", "Shape arithmetic goes while the axes stay symbolic" },
    { "shufflenet_v2.onnx", "ShuffleNet V2", "Splits, shuffles and the sizes behind them" },
    { "lstm.onnx", "LSTM", "A recurrent model whose slicing of weights folds away" },
  };
  g_autofree char *folder = pl_place_data ("samples");

  for (guint i = 0; i < G_N_ELEMENTS (samples); i++) {
    g_autofree char *path = g_build_filename (folder, samples[i].file, NULL);
    add_row (self->samples, samples[i].title, samples[i].subtitle, path, FALSE);
  }
}

static void
list_lessons (PlWelcome *self)
{
  g_autoptr (GPtrArray) lessons = pl_lessons_list ();

  pl_widget_clear (self->lessons);
  for (guint i = 0; i < lessons->len; i++) {
    const PlLesson *lesson = lessons->pdata[i];
    g_autofree char *title = g_strdup_printf ("%u. %s", i + 1, lesson->title);
    add_row (self->lessons, title, lesson->summary, lesson->path, pl_lesson_is_finished (lesson));
  }
}

void
pl_welcome_remember (char **paths)
{
  for (; paths != NULL && *paths != NULL; paths++) {
    g_autofree char *uri = g_filename_to_uri (*paths, NULL, NULL);
    GtkRecentData data = { .mime_type = "application/octet-stream",
                           .app_name = (char *) g_get_application_name (),
                           .app_exec = "passlens-gui %f",
                           .groups = (char *[]){ RECENT_GROUP, NULL } };
    if (uri != NULL)
      gtk_recent_manager_add_full (gtk_recent_manager_get_default (), uri, &data);
  }
}

static int
by_age (gconstpointer a, gconstpointer b)
{
  return g_date_time_compare (gtk_recent_info_get_modified ((GtkRecentInfo *) b),
                              gtk_recent_info_get_modified ((GtkRecentInfo *) a));
}

static gboolean
is_recent_model (GtkRecentInfo *item, const char *path)
{
  return gtk_recent_info_has_group (item, RECENT_GROUP)
         || (gtk_recent_info_has_application (item, g_get_application_name ())
             && pl_path_has_extension (path, ".onnx"));
}

static void
list_recent (PlWelcome *self)
{
  g_autolist (GtkRecentInfo) items =
      g_list_sort (gtk_recent_manager_get_items (gtk_recent_manager_get_default ()), by_age);
  guint count = 0;

  pl_widget_clear (self->recent);
  for (const GList *item = items; item != NULL && count < MOST_RECENT; item = item->next) {
    g_autofree char *path = g_filename_from_uri (gtk_recent_info_get_uri (item->data), NULL, NULL);
    if (path == NULL || !is_recent_model (item->data, path) || !gtk_recent_info_exists (item->data))
      continue;
    g_autofree char *name = g_path_get_basename (path), *folder = g_path_get_dirname (path);
    add_row (self->recent, name, folder, path, FALSE);
    count++;
  }
  gtk_widget_set_visible (GTK_WIDGET (self->recent), count > 0);
}

static void
pl_welcome_class_init (PlWelcomeClass *class)
{
  pl_widget_class_set_template (class, "welcome");
  pl_widget_class_bind (class, PlWelcome, samples);
  pl_widget_class_bind (class, PlWelcome, recent);
  pl_widget_class_bind (class, PlWelcome, lessons);
  pl_widget_class_callback (class, list_recent);
  pl_widget_class_callback (class, list_lessons);
}

static void
pl_welcome_init (PlWelcome *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  list_samples (self);
}
