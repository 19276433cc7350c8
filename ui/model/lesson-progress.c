/* Which lessons the user has finished: a line for each in a file of theirs. Appending lets several windows share it. */
#include "ui/model/lesson.h"

#include "core/places.h"

#include <gio/gio.h>
#include <string.h>

static char *
progress_path (void)
{
  return g_build_filename (g_get_user_data_dir (), "passlens", "finished-lessons", NULL);
}

/* One that comes with Passlens goes by its name alone, so that it stays finished wherever Passlens is installed. */
static char *
identify (const PlLesson *lesson)
{
  g_autofree char *place = pl_place_data ("lessons"), *builtin = g_canonicalize_filename (place, NULL);
  g_autofree char *folder = g_path_get_dirname (lesson->path), *name = g_path_get_basename (lesson->path);
  return g_uri_escape_string (strcmp (folder, builtin) == 0 ? name : lesson->path, "/", FALSE);
}

gboolean
pl_lesson_is_finished (const PlLesson *lesson)
{
  g_autofree char *path = progress_path (), *name = identify (lesson), *text = NULL;
  g_auto (GStrv) lines = g_strsplit (g_file_get_contents (path, &text, NULL, NULL) ? text : "", "\n", -1);
  return g_strv_contains ((const char *const *) lines, name);
}

gboolean
pl_lesson_mark_finished (const PlLesson *lesson, GError **error)
{
  g_autofree char *path = progress_path (), *folder = g_path_get_dirname (path), *name = identify (lesson);
  g_autofree char *line = g_strconcat (name, "\n", NULL);
  g_autoptr (GFile) file = g_file_new_for_path (path);

  if (pl_lesson_is_finished (lesson))
    return TRUE;
  g_mkdir_with_parents (folder, 0700);
  g_autoptr (GFileOutputStream) stream = g_file_append_to (file, G_FILE_CREATE_NONE, NULL, error);
  return stream != NULL && g_output_stream_write_all (G_OUTPUT_STREAM (stream), line, strlen (line), NULL, NULL, error);
}
