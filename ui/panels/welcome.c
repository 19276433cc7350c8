#include "ui/panels/welcome.h"

#include "core/places.h"
#include "ui/model/lesson.h"
#include "ui/parts.h"

enum { MOST_RECENT = 4 };

struct _PlWelcome {
  AdwBin parent;
  GtkListBox *samples, *recent, *lessons;
};

G_DEFINE_FINAL_TYPE (PlWelcome, pl_welcome, ADW_TYPE_BIN)

static void
add_row (GtkListBox *list, const char *title, const char *subtitle, const char *path)
{
  GtkWidget *texts = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "css-classes",
                                   (const char *[]){ "choice", NULL }, NULL);
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", texts, NULL);

  gtk_box_append (GTK_BOX (texts), pl_label_new (title, ""));
  gtk_box_append (GTK_BOX (texts), pl_label_new (subtitle, "caption dim-label"));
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
    add_row (self->samples, samples[i].title, samples[i].subtitle, path);
  }
}

static void
list_lessons (PlWelcome *self)
{
  g_autoptr (GPtrArray) lessons = pl_lessons_list ();

  for (guint i = 0; i < lessons->len; i++) {
    const PlLesson *lesson = lessons->pdata[i];
    g_autofree char *title = g_strdup_printf ("%u. %s", i + 1, lesson->title);
    add_row (self->lessons, title, lesson->summary, lesson->path);
  }
}

static int
by_age (gconstpointer a, gconstpointer b)
{
  return g_date_time_compare (gtk_recent_info_get_modified ((GtkRecentInfo *) b),
                              gtk_recent_info_get_modified ((GtkRecentInfo *) a));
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
    if (path == NULL || !gtk_recent_info_has_application (item->data, g_get_application_name ())
        || !gtk_recent_info_exists (item->data))
      continue;
    g_autofree char *name = g_path_get_basename (path), *folder = g_path_get_dirname (path);
    add_row (self->recent, name, folder, path);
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
}

static void
pl_welcome_init (PlWelcome *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  list_samples (self);
  list_lessons (self);
}
