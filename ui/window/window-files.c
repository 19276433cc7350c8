/* Choosing files, and taking dropped ones. */
#include "ui/window/window-private.h"

#include "core/places.h"
#include "ui/model/file-kinds.h"
#include "ui/parts.h"

#include <string.h>

static GtkFileChooser *
new_chooser (PlWindow *self, const char *title, GtkFileChooserAction action, GCallback on_response)
{
  char **paths = self->document->replica != NULL ? self->document->replica->source->paths : NULL;
  GtkFileChooser *chooser = pl_chooser_renew (&self->chooser, self, title, action, on_response);

  if (paths != NULL) {
    g_autoptr (GFile) file = g_file_new_for_path (paths[0]);
    g_autoptr (GFile) folder = g_file_get_parent (file);
    g_autofree char *data = pl_place_data ("");
    if (!g_str_has_prefix (paths[0], data))
      gtk_file_chooser_set_current_folder (chooser, folder, NULL);
  }
  return chooser;
}

static void
add_filter (GtkFileChooser *chooser, const char *name, const char *suffixes)
{
  g_autoptr (GtkFileFilter) filter = gtk_file_filter_new ();
  g_auto (GStrv) list = g_strsplit (suffixes, " ", -1);

  gtk_file_filter_set_name (filter, name);
  for (guint i = 0; list[i] != NULL; i++)
    gtk_file_filter_add_suffix (filter, list[i]);
  if (list[0] == NULL)
    gtk_file_filter_add_pattern (filter, "*");
  gtk_file_chooser_add_filter (chooser, filter);
}

static gboolean
append_path (PlWindow *self, GPtrArray *paths, GFile *file)
{
  if (g_file_peek_path (file) != NULL)
    g_ptr_array_add (paths, g_file_get_path (file));
  else
    pl_document_set_problem (self->document, "Passlens reads and writes only files on this machine.");
  return g_file_peek_path (file) != NULL;
}

/* What the chooser holds, ending with NULL; empty if it was dismissed. */
static GPtrArray *
chosen_paths (PlWindow *self, int response)
{
  GPtrArray *paths = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  g_autoptr (GListModel) files =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_files (GTK_FILE_CHOOSER (self->chooser)) : NULL;

  for (guint i = 0; files != NULL && i < g_list_model_get_n_items (files); i++) {
    g_autoptr (GFile) file = g_list_model_get_item (files, i);
    append_path (self, paths, file);
  }
  return paths;
}

static void
open_in_order (PlWindow *self, GPtrArray *paths)
{
  pl_paths_sort (paths);
  if (paths->len > 0)
    pl_window_open (self, (const char *const *) paths->pdata, NULL, NULL);
}

static void
on_models_chosen (PlWindow *self, int response)
{
  g_autoptr (GPtrArray) paths = chosen_paths (self, response);
  open_in_order (self, paths);
}

void
pl_window_choose_models (PlWindow *self)
{
  GtkFileChooser *chooser =
      new_chooser (self, "Open Models or a Lesson", GTK_FILE_CHOOSER_ACTION_OPEN, G_CALLBACK (on_models_chosen));

  gtk_file_chooser_set_select_multiple (chooser, TRUE);
  add_filter (chooser, "Models, lessons and rules", "onnx json graph rules");
  add_filter (chooser, "All files", "");
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

static void
on_file_chosen (PlWindow *self, int response)
{
  g_autoptr (GPtrArray) paths = chosen_paths (self, response);
  if (paths->len > 0)
    self->take_path (self->document, paths->pdata[0]);
}

void
pl_window_choose_file (PlWindow *self, const char *title, const char *kind, const char *suffixes,
                       void (*read) (PlDocument *, const char *))
{
  GtkFileChooser *chooser = new_chooser (self, title, GTK_FILE_CHOOSER_ACTION_OPEN, G_CALLBACK (on_file_chosen));

  self->take_path = read;
  add_filter (chooser, kind, suffixes);
  add_filter (chooser, "All files", "");
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

void
pl_window_choose_rules (PlWindow *self)
{
  pl_window_choose_file (self, "Load Rules", "Rules", "rules json", pl_document_add_rules);
}

static void
on_inputs_chosen (PlWindow *self, int response)
{
  g_autoptr (GPtrArray) paths = chosen_paths (self, response);
  if (paths->len > 0)
    pl_document_use_inputs (self->document, (const char *const *) paths->pdata);
}

void
pl_window_choose_inputs (PlWindow *self)
{
  GtkFileChooser *chooser = new_chooser (self, "Choose .npz Files, or Tensors Named After Their Inputs",
                                         GTK_FILE_CHOOSER_ACTION_OPEN, G_CALLBACK (on_inputs_chosen));

  gtk_file_chooser_set_select_multiple (chooser, TRUE);
  add_filter (chooser, "Tensors", "npz npy pb");
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

void
pl_window_choose_input_folder (PlWindow *self)
{
  GtkFileChooser *chooser = new_chooser (self, "Choose a Folder of Tensors or of Samples",
                                         GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, G_CALLBACK (on_inputs_chosen));
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

static void
on_output_chosen (PlWindow *self, int response)
{
  g_autoptr (GPtrArray) paths = chosen_paths (self, response);

  if (paths->len == 0)
    return;
  if (pl_document_is_settled (self->document))
    self->take_path (self->document, paths->pdata[0]);
  else
    pl_document_set_problem (self->document,
                             "Nothing was written, because the passes were running again. Export once more.");
}

/* The chooser asks before it gives the name of a file that exists. */
void
pl_window_choose_output (PlWindow *self, const char *title, const char *tag, const char *extension,
                         void (*write) (PlDocument *, const char *))
{
  GtkFileChooser *chooser = new_chooser (self, title, GTK_FILE_CHOOSER_ACTION_SAVE, G_CALLBACK (on_output_chosen));
  const char *source = gtk_window_get_title (GTK_WINDOW (self)), *dot = strrchr (source, '.');
  g_autofree char *name = g_strdup_printf ("%.*s-%s%s", (int) (dot != NULL ? (gsize) (dot - source) : strlen (source)),
                                           source, tag, extension);

  self->take_path = write;
  gtk_file_chooser_set_current_name (chooser, g_strdelimit (name, "/", '-'));
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

static gboolean
on_drop (PlWindow *self, const GValue *value)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_null_terminated (1, g_free, TRUE);

  for (const GSList *file = g_value_get_boxed (value); file != NULL; file = file->next)
    if (!append_path (self, paths, file->data))
      return FALSE;
  open_in_order (self, paths);
  return TRUE;
}

void
pl_window_init_drop (PlWindow *self)
{
  GtkDropTarget *target = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);

  g_signal_connect_swapped (target, "drop", G_CALLBACK (on_drop), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (target));
}
