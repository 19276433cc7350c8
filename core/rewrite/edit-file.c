/* Edits as text, and files of them. */
#include "core/rewrite/edit-private.h"

#include "core/formats/file.h"
#include "core/formats/source-private.h"
#include "core/rewrite/options.h"

#include <string.h>

/* Each edit checks the whole model again. */
enum { MOST_EDITS = 10000 };

char *
pl_edit_compose (const char *verb, const char *name, const char *rest)
{
  GString *text = g_string_append_c (g_string_new (verb), ' ');

  pl_notation_print_name (name, text);
  if (rest != NULL)
    g_string_append_printf (text, " %s", rest);
  return g_string_free (text, FALSE);
}

char *
pl_edit_tensor_path (const char *text)
{
  g_autofree char *path = text[0] == '"' ? pl_notation_read_name (&text, NULL) : g_strdup (text);
  return path != NULL && (pl_path_has_extension (path, ".npy") || pl_path_has_extension (path, ".pb"))
             ? g_steal_pointer (&path)
             : NULL;
}

/* `edit`, with the file that it names found from `folder`, or from the working one if that is NULL. */
static char *
anchor (const char *edit, const char *folder)
{
  const char *at = edit;
  g_autofree char *verb = pl_notation_read_name (&at, NULL);
  g_autofree char *name = g_strcmp0 (verb, "constant") == 0 ? pl_notation_read_name (&at, NULL) : NULL;
  g_autofree char *path = name != NULL ? pl_edit_tensor_path (at) : NULL;

  if (path == NULL || g_path_is_absolute (path))
    return g_strdup (edit);
  g_autofree char *whole = g_canonicalize_filename (path, folder);
  g_autoptr (GString) quoted = g_string_new (NULL);
  pl_notation_print_name (whole, quoted);
  return pl_edit_compose (verb, name, quoted->str);
}

gboolean
pl_edits_read (const char *path, GStrv *edits, GError **error)
{
  g_autofree char *whole = g_canonicalize_filename (path, NULL), *folder = g_path_get_dirname (whole);
  g_autoptr (GBytes) bytes = pl_source_read (path, NULL, error);
  PlSlice slice = bytes != NULL ? pl_slice_of_bytes (bytes) : (PlSlice){ 0 };
  g_autofree char *text =
      bytes != NULL ? pl_notation_decode (slice.len > 0 ? (const char *) slice.data : "", slice.len, error) : NULL;
  guint count = 0;

  if (text == NULL) {
    g_prefix_error (error, "%s: ", path);
    return FALSE;
  }

  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  for (char **line = lines; *line != NULL; line++) {
    g_autofree char *edit = anchor (g_strstrip (*line), folder);
    if (edit[0] == '\0' || edit[0] == '#')
      continue;
    if (++count > MOST_EDITS)
      return pl_fail (error, PL_ERROR_INVALID, "%s: the file exceeds the limit of %d edits", path, MOST_EDITS);
    pl_options_append (edits, edit);
  }
  return TRUE;
}

gboolean
pl_edits_write (const char *path, char *const *edits, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (; edits != NULL && *edits != NULL; edits++) {
    g_autofree char *edit = anchor (*edits, NULL);
    g_string_append_printf (text, "%s\n", edit);
  }
  return pl_file_write (path, text->str, text->len, error);
}
