#include "core/formats/weights-private.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

void
pl_weights_clear (PlWeights *weights)
{
  g_clear_pointer (&weights->files, g_hash_table_unref);
  g_clear_pointer (&weights->missing, g_free);
}

static gboolean
lies_within (const char *path, const char *folder)
{
  gsize length = strlen (folder);
  return g_str_has_prefix (path, folder) && (path[length] == '/' || length == 1);
}

/* The real path of the file; NULL with no error if there is none. */
static char *
locate (const char *model_path, const char *location, GError **error)
{
  g_autofree char *given = g_path_get_dirname (model_path), *model = realpath (model_path, NULL);
  g_autofree char *own = realpath (given, NULL), *linked = model != NULL ? g_path_get_dirname (model) : NULL;
  const char *const folders[] = { own, linked };
  const char *problem = NULL, *outside = "it lies outside the model's folder";

  for (guint i = 0; i < G_N_ELEMENTS (folders) && own != NULL && linked != NULL; i++) {
    g_autofree char *named = g_canonicalize_filename (location, folders[i]), *real = realpath (named, NULL);
    if (g_path_is_absolute (location) || !lies_within (named, folders[i])
        || (real != NULL && !lies_within (real, own) && !lies_within (real, linked)))
      problem = outside;
    else if (real != NULL && !g_file_test (real, G_FILE_TEST_IS_REGULAR))
      problem = "it is not a regular file";
    else if (real != NULL)
      return g_steal_pointer (&real);
  }
  if (problem != NULL)
    pl_fail (error, PL_ERROR_INVALID, "%s", problem);
  return NULL;
}

/* Files are kept under their real paths too, so that no spelling of a name has one read twice. */
static GBytes *
open_file (PlWeights *weights, const char *location, GError **error)
{
  g_autofree char *real = locate (weights->path, location, error);
  GBytes *file = real != NULL ? g_hash_table_lookup (weights->files, real) : NULL;

  if (real != NULL && file == NULL) {
    file = pl_source_read (real, weights->mode, weights->progress, error);
    if (file != NULL && weights->paths != NULL)
      g_ptr_array_add (weights->paths, g_strdup (real));
    if (file != NULL)
      g_hash_table_insert (weights->files, g_steal_pointer (&real), file);
  }
  if (file != NULL)
    g_hash_table_insert (weights->files, g_strdup (location), g_bytes_ref (file));
  return file;
}

GBytes *
pl_weights_file (PlWeights *weights, const char *location, GError **error)
{
  if (weights->path == NULL) {
    pl_fail (error, PL_ERROR_INVALID, "external weights cannot be used here");
    return NULL;
  }
  if (weights->files == NULL)
    weights->files = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_bytes_unref);

  GBytes *file = g_path_is_absolute (location) ? NULL : g_hash_table_lookup (weights->files, location);
  GError *problem = NULL;
  if (file == NULL)
    file = open_file (weights, location, &problem);
  if (file == NULL && problem == NULL && !(weights->mode & PL_READ_EVEN_WITHOUT_WEIGHTS))
    pl_fail (&problem, PL_ERROR_INVALID, "%s", g_strerror (ENOENT));
  if (problem != NULL)
    g_propagate_prefixed_error (error, problem, "the weights file %s cannot be read: ", location);
  else if (file == NULL && weights->missing == NULL)
    weights->missing = g_strdup (location);
  return file;
}
