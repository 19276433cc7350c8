#include "ui/model/file-kinds.h"

#include "core/formats/file.h"
#include "ui/model/lesson.h"

#include <gio/gio.h>
#include <string.h>

static int
by_name (gconstpointer a, gconstpointer b)
{
  return strverscmp (*(char *const *) a, *(char *const *) b);
}

void
pl_paths_sort (GPtrArray *paths)
{
  g_ptr_array_sort (paths, by_name);
}

GPtrArray *
pl_folder_list (const char *folder, const char *extension)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GDir) names = g_dir_open (folder, 0, NULL);

  for (const char *name; names != NULL && (name = g_dir_read_name (names)) != NULL;)
    if (pl_path_has_extension (name, extension))
      g_ptr_array_add (paths, g_build_filename (folder, name, NULL));
  pl_paths_sort (paths);
  return paths;
}

/* A graph may be large, so only the start is read. A profile is a list, and the other kinds are small. */
static PlFileKind
kind_of_json (const char *path)
{
  enum { MOST_READ = 256 * 1024 };
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileInputStream) stream =
      g_file_test (path, G_FILE_TEST_IS_REGULAR) ? g_file_read (file, NULL, NULL) : NULL;
  g_autofree char *text = g_malloc0 (MOST_READ + 1);

  if (stream != NULL)
    g_input_stream_read_all (G_INPUT_STREAM (stream), text, MOST_READ, NULL, NULL, NULL);
  if (g_regex_match_simple ("^\\s*\\[", text, G_REGEX_RAW, 0))
    return PL_FILE_PROFILE;
  if (g_regex_match_simple ("\"format\"\\s*:\\s*\"passlens-rules\"", text, G_REGEX_RAW, 0))
    return PL_FILE_RULES;
  return g_regex_match_simple ("\"format\"\\s*:\\s*\"passlens-lesson\"", text, G_REGEX_RAW, 0) ? PL_FILE_LESSON
                                                                                               : PL_FILE_MODEL;
}

static PlFileKind
kind_of (const char *path)
{
  static const struct {
    const char *extension;
    PlFileKind kind;
  } kinds[] = {
    { PL_LESSON_SUFFIX, PL_FILE_LESSON }, { ".rules", PL_FILE_RULES },
    { ".rules.json", PL_FILE_RULES },     { ".txt", PL_FILE_EDITS },
    { ".npy", PL_FILE_INPUTS },           { ".npz", PL_FILE_INPUTS },
    { ".data", PL_FILE_WEIGHTS },         { ".onnx_data", PL_FILE_WEIGHTS },
  };

  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (pl_path_has_extension (path, kinds[i].extension))
      return kinds[i].kind;
  return pl_path_has_extension (path, ".json") ? kind_of_json (path) : PL_FILE_MODEL;
}

static void
add (PlSortedFiles *files, PlFileKind kind, const char *path)
{
  pl_options_append (&files->paths[kind], path);
  files->count++;
}

static void
add_folder (PlSortedFiles *files, const char *folder)
{
  g_autoptr (GPtrArray) models = pl_folder_list (folder, ".onnx");

  for (guint i = 0; i < models->len; i++)
    add (files, PL_FILE_MODEL, models->pdata[i]);
  if (models->len == 0)
    add (files, PL_FILE_INPUTS, folder);
}

PlSortedFiles
pl_files_sort (const char *const *paths)
{
  PlSortedFiles files = { 0 };

  for (; *paths != NULL; paths++) {
    g_autofree char *path = g_canonicalize_filename (*paths, NULL);
    if (g_file_test (path, G_FILE_TEST_IS_DIR))
      add_folder (&files, path);
    else
      add (&files, kind_of (path), path);
  }
  return files;
}

void
pl_sorted_files_clear (PlSortedFiles *files)
{
  for (guint kind = 0; kind < PL_N_FILE_KINDS; kind++)
    g_clear_pointer (&files->paths[kind], g_strfreev);
}
