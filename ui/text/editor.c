#include "ui/text/editor.h"

#include "core/formats/file.h"
#include "core/graph/text.h"
#include "ui/model/jobs.h"
#include "ui/panel.h"
#include "ui/parts.h"

#include <glib/gstdio.h>
#include <gtksourceview/gtksource.h>
#include <string.h>

/* Typing that pauses for this long is read. */
enum { PAUSE_MS = 150 };

static const struct {
  const char *language, *suffix, *title;
} kinds[] = {
  [PL_TEXT_GRAPH] = { "passlens-graph", PL_NOTATION_SUFFIX, "Save the Graph" },
  [PL_TEXT_RULES] = { "passlens-rules", ".rules", "Save the Rules" },
};

struct _PlEditor {
  GtkBox parent;
  GtkTextView *view;
  GtkTextBuffer *buffer;
  GtkImage *icon;
  GtkLabel *status;

  PlTextKind kind;
  PlTextHealth health;
  char *path;    /* may be NULL */
  char *on_disk; /* may be NULL: what that file held when it was last read or written */
  PlJobs *jobs;
  GtkFileChooserNative *chooser; /* may be NULL */
};

G_DEFINE_FINAL_TYPE (PlEditor, pl_editor, GTK_TYPE_BOX)

/* What a job works on. */
typedef struct {
  PlTextKind kind;
  PlEditorCause cause;
  char *text, *path, *on_disk;
} Work;

static void
free_work (gpointer data)
{
  Work *work = data;
  g_free (work->text);
  g_free (work->path);
  g_free (work->on_disk);
  g_free (work);
}

static void
start_job (PlEditor *self, const PlJobType *type, Work work)
{
  work.kind = self->kind;
  pl_jobs_start (self->jobs, &(PlJob){ type, .input = g_memdup2 (&work, sizeof work) });
}

/* ---- Diagnosing ---- */

static void
clear_marks (PlEditor *self)
{
  GtkTextIter start, end;
  gtk_text_buffer_get_bounds (self->buffer, &start, &end);
  gtk_text_buffer_remove_tag_by_name (self->buffer, "error", &start, &end);
  gtk_text_buffer_remove_tag_by_name (self->buffer, "warning", &start, &end);
}

/* Where something is missing there is no word to mark, so the one before is. */
static void
mark (PlEditor *self, PlTextSpan span, const char *tag)
{
  GtkTextIter start, end;

  gtk_text_buffer_get_iter_at_line_offset (self->buffer, &start, (int) span.line - 1, (int) MAX (span.column, 1) - 1);
  end = start;
  if (span.column == 0 && !gtk_text_iter_ends_line (&end))
    gtk_text_iter_forward_to_line_end (&end);
  gtk_text_iter_forward_chars (&end, (int) span.length);
  if (gtk_text_iter_equal (&start, &end))
    gtk_text_iter_backward_word_start (&start);
  gtk_text_buffer_apply_tag_by_name (self->buffer, tag, &start, &end);
}

static gboolean
diagnose (PlJob *job, GError **error)
{
  const Work *work = job->input;

  job->output = pl_text_diagnose (work->kind, work->text);
  return TRUE;
}

static void
finish_diagnosing (PlJob *job, gpointer data)
{
  static const char *const tones[] = { "dim-label", "warning", "error" };
  static const char *const icons[] = { "emblem-ok-symbolic", "dialog-warning-symbolic", "dialog-error-symbolic" };
  PlEditor *self = data;
  const PlDiagnosis *diagnosis = job->output;

  self->health = diagnosis->health;
  clear_marks (self);
  if (diagnosis->span.line > 0)
    mark (self, diagnosis->span, tones[self->health]);
  pl_label_show (self->status, diagnosis->message);
  pl_widget_set_tone (self->status, tones[self->health]);
  pl_widget_set_tone (self->icon, tones[self->health]);
  gtk_image_set_from_icon_name (self->icon, icons[self->health]);
  g_signal_emit_by_name (self, "diagnosed", ((const Work *) job->input)->cause);
}

static const PlJobType diagnosing = {
  PL_LANE_QUERIES, NULL, FALSE, diagnose, finish_diagnosing, free_work, (GDestroyNotify) pl_diagnosis_free, PAUSE_MS
};

static void
start_diagnosing (PlEditor *self, PlEditorCause cause)
{
  start_job (self, &diagnosing, (Work){ .cause = cause, .text = pl_editor_text (self) });
}

static void
on_text_changed (PlEditor *self)
{
  start_diagnosing (self, PL_EDITOR_CHANGED);
}

/* ---- Files ---- */

static void
retitle (PlEditor *self)
{
  g_signal_emit_by_name (self, "retitled");
}

/* `text` is NULL to close. */
static void
replace_text (PlEditor *self, const char *text, const char *path)
{
  g_autofree char *old = pl_editor_text (self);
  GtkTextIter start;

  if (g_strcmp0 (old, text) != 0) {
    gtk_text_buffer_begin_irreversible_action (self->buffer);
    gtk_text_buffer_set_text (self->buffer, text != NULL ? text : "", -1);
    gtk_text_buffer_end_irreversible_action (self->buffer);
    gtk_text_buffer_get_start_iter (self->buffer, &start);
    gtk_text_buffer_place_cursor (self->buffer, &start);
  }
  gtk_text_buffer_set_modified (self->buffer, FALSE);
  pl_jobs_drop (self->jobs, &diagnosing);
  g_free (self->path);
  g_free (self->on_disk);
  self->path = g_strdup (path);
  self->on_disk = path != NULL ? g_strdup (text) : NULL;
  gtk_widget_set_visible (GTK_WIDGET (self), text != NULL);
  retitle (self);
}

static char *
read_text (const char *path, GError **error)
{
  g_autofree char *bytes = NULL;
  gsize size;
  GStatBuf status;

  if (g_stat (path, &status) == 0 && status.st_size > PL_MAX_TYPED_BYTES) {
    pl_fail (error, PL_ERROR_UNSUPPORTED, "the text exceeds the text pane's limit of %d KiB", PL_MAX_TYPED_BYTES >> 10);
    return NULL;
  }
  return g_file_get_contents (path, &bytes, &size, error) ? pl_notation_decode (bytes, size, error) : NULL;
}

static gboolean
load (PlJob *job, GError **error)
{
  const char *path = ((const Work *) job->input)->path;
  job->output = read_text (path, error);
  g_prefix_error (error, "%s: ", path);
  return job->output != NULL;
}

/* Whatever has been typed meanwhile stays. */
static void
finish_loading (PlJob *job, gpointer self)
{
  if (job->error != NULL) {
    g_signal_emit_by_name (self, "failed", job->error->message);
  } else if (!pl_editor_is_modified (self)) {
    replace_text (self, job->output, ((const Work *) job->input)->path);
    start_diagnosing (self, PL_EDITOR_LOADED);
  }
}

static const PlJobType loading = { PL_LANE_VIEW, NULL, FALSE, load, finish_loading, free_work, g_free };

void
pl_editor_load (PlEditor *self, const char *path)
{
  start_job (self, &loading, (Work){ .path = g_strdup (path) });
}

void
pl_editor_close (PlEditor *self)
{
  pl_jobs_drop (self->jobs, &loading);
  replace_text (self, NULL, NULL);
}

void
pl_editor_start (PlEditor *self, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  pl_jobs_drop (self->jobs, &loading);
  replace_text (self, valid, NULL);
  start_diagnosing (self, PL_EDITOR_LOADED);
}

void
pl_editor_append (PlEditor *self, const char *text)
{
  GtkTextIter end;

  gtk_text_buffer_get_end_iter (self->buffer, &end);
  gtk_text_buffer_insert (self->buffer, &end, text, -1);
  gtk_text_buffer_place_cursor (self->buffer, &end);
  /* A view that has no size yet would scroll even a short text. */
  if (gtk_widget_get_height (GTK_WIDGET (self->view)) > 0)
    gtk_text_view_scroll_mark_onscreen (self->view, gtk_text_buffer_get_insert (self->buffer));
}

static gboolean
save (PlJob *job, GError **error)
{
  const Work *work = job->input;
  g_autofree char *now = work->on_disk != NULL ? read_text (work->path, NULL) : NULL;

  if (now != NULL && strcmp (now, work->on_disk) != 0 && strcmp (now, work->text) != 0)
    return pl_fail (error, PL_ERROR_INVALID, "%s has changed on disk, so it was not replaced. Use Save As.",
                    work->path);
  return pl_file_write (work->path, work->text, strlen (work->text), error);
}

static void
finish_saving (PlJob *job, gpointer data)
{
  PlEditor *self = data;
  Work *work = job->input;
  g_autofree char *text = pl_editor_text (self);

  if (job->error != NULL) {
    g_signal_emit_by_name (self, "failed", job->error->message);
  } else if (pl_editor_is_open (self)) {
    g_free (self->path);
    g_free (self->on_disk);
    self->path = g_steal_pointer (&work->path);
    self->on_disk = g_steal_pointer (&work->text);
    gtk_text_buffer_set_modified (self->buffer, strcmp (text, self->on_disk) != 0);
    retitle (self);
    start_diagnosing (self, PL_EDITOR_CHANGED);
  }
  g_signal_emit_by_name (self, "saved", job->error == NULL);
}

static const PlJobType saving = { PL_LANE_VIEW, NULL, TRUE, save, finish_saving, free_work };

/* The chooser has asked about replacing only the name that it gave. */
void
pl_editor_save (PlEditor *self, const char *path)
{
  const char *suffix = kinds[self->kind].suffix;

  if (path == NULL && self->path == NULL) {
    pl_editor_save_as (self);
    return;
  }
  gboolean lacks_suffix = path != NULL && !pl_path_has_extension (path, suffix);
  g_autofree char *whole = g_strconcat (path != NULL ? path : self->path, lacks_suffix ? suffix : NULL, NULL);
  if (lacks_suffix && g_file_test (whole, G_FILE_TEST_EXISTS)) {
    g_autofree char *message = g_strdup_printf ("%s exists. To replace it, give its whole name.", whole);
    g_signal_emit_by_name (self, "failed", message);
    g_signal_emit_by_name (self, "saved", FALSE);
    return;
  }
  start_job (self, &saving,
             (Work){ .text = pl_editor_text (self),
                     .path = g_steal_pointer (&whole),
                     .on_disk = path == NULL ? g_strdup (self->on_disk) : NULL });
}

static void
on_chosen (PlEditor *self, int response)
{
  g_autoptr (GFile) file =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file (GTK_FILE_CHOOSER (self->chooser)) : NULL;

  if (file != NULL && g_file_peek_path (file) != NULL) {
    pl_editor_save (self, g_file_peek_path (file));
    return;
  }
  if (file != NULL)
    g_signal_emit_by_name (self, "failed", "Passlens reads and writes only files on this machine.");
  g_signal_emit_by_name (self, "saved", FALSE);
}

void
pl_editor_save_as (PlEditor *self)
{
  g_autofree char *name = pl_editor_name (self);
  g_autoptr (GFile) file = self->path != NULL ? g_file_new_for_path (self->path) : NULL;

  GtkFileChooser *chooser = pl_chooser_renew (&self->chooser, self, kinds[self->kind].title,
                                              GTK_FILE_CHOOSER_ACTION_SAVE, G_CALLBACK (on_chosen));
  if (file != NULL)
    gtk_file_chooser_set_file (chooser, file, NULL);
  else
    gtk_file_chooser_set_current_name (chooser, name);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (self->chooser));
}

char *
pl_editor_text (PlEditor *self)
{
  GtkTextIter start, end;
  gtk_text_buffer_get_bounds (self->buffer, &start, &end);
  return gtk_text_buffer_get_text (self->buffer, &start, &end, TRUE);
}

char *
pl_editor_name (PlEditor *self)
{
  g_autofree char *name =
      self->path != NULL ? g_path_get_basename (self->path) : g_strconcat ("untitled", kinds[self->kind].suffix, NULL);
  return pl_text_display (name);
}

const char *
pl_editor_path (PlEditor *self)
{
  return self->path;
}

gboolean
pl_editor_is_open (PlEditor *self)
{
  return gtk_widget_get_visible (GTK_WIDGET (self));
}

gboolean
pl_editor_is_modified (PlEditor *self)
{
  return gtk_text_buffer_get_modified (self->buffer);
}

gboolean
pl_editor_is_broken (PlEditor *self)
{
  return self->health == PL_TEXT_BROKEN;
}

/* ---- The widget ---- */

static void
follow_style (PlEditor *self)
{
  gtk_source_buffer_set_style_scheme (
      GTK_SOURCE_BUFFER (self->buffer),
      gtk_source_style_scheme_manager_get_scheme (gtk_source_style_scheme_manager_get_default (),
                                                  pl_is_dark () ? "Adwaita-dark" : "Adwaita"));
}

static void
add_tag (PlEditor *self, const char *name, guint32 colour)
{
  GdkRGBA line = pl_rgba (colour, 1), wash = pl_rgba (colour, 0.18F);
  gtk_text_buffer_create_tag (self->buffer, name, "underline", PANGO_UNDERLINE_ERROR, "underline-rgba", &line,
                              "background-rgba", &wash, NULL);
}

static gboolean
pl_editor_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (PL_EDITOR (widget)->view));
}

static void
pl_editor_dispose (GObject *object)
{
  PlEditor *self = PL_EDITOR (object);

  if (self->jobs != NULL)
    g_signal_handlers_disconnect_by_data (self->buffer, self);
  if (self->chooser != NULL)
    gtk_native_dialog_hide (GTK_NATIVE_DIALOG (self->chooser));
  g_clear_object (&self->chooser);
  g_clear_pointer (&self->jobs, pl_jobs_free);
  g_clear_pointer (&self->path, g_free);
  g_clear_pointer (&self->on_disk, g_free);
  G_OBJECT_CLASS (pl_editor_parent_class)->dispose (object);
}

static void
pl_editor_class_init (PlEditorClass *class)
{
  gtk_source_init ();
  gtk_source_language_manager_append_search_path (gtk_source_language_manager_get_default (),
                                                  "resource:///org/passlens/Passlens/languages");
  g_type_ensure (GTK_SOURCE_TYPE_VIEW);
  G_OBJECT_CLASS (class)->dispose = pl_editor_dispose;
  GTK_WIDGET_CLASS (class)->grab_focus = pl_editor_grab_focus;
  g_signal_new ("diagnosed", PL_TYPE_EDITOR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
  g_signal_new ("saved", PL_TYPE_EDITOR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_BOOLEAN);
  g_signal_new ("failed", PL_TYPE_EDITOR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
  g_signal_new ("retitled", PL_TYPE_EDITOR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  pl_widget_class_set_template (class, "editor");
  pl_widget_class_bind (class, PlEditor, view);
  pl_widget_class_bind (class, PlEditor, icon);
  pl_widget_class_bind (class, PlEditor, status);
}

static void
pl_editor_init (PlEditor *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->jobs = pl_jobs_new (self, NULL);
  self->buffer = gtk_text_view_get_buffer (self->view);
  add_tag (self, "error", 0xe01b24);
  add_tag (self, "warning", 0xe5a50a);
  follow_style (self);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", G_CALLBACK (follow_style), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_swapped (self->buffer, "changed", G_CALLBACK (on_text_changed), self);
  g_signal_connect_swapped (self->buffer, "modified-changed", G_CALLBACK (retitle), self);
}

PlEditor *
pl_editor_new (PlTextKind kind)
{
  PlEditor *self = g_object_new (PL_TYPE_EDITOR, NULL);

  self->kind = kind;
  gtk_source_buffer_set_language (
      GTK_SOURCE_BUFFER (self->buffer),
      gtk_source_language_manager_get_language (gtk_source_language_manager_get_default (), kinds[kind].language));
  return self;
}
