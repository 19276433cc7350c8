#include "core/formats/weights-private.h"

#include "core/graph/deferred.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

void
pl_weights_clear (PlWeights *weights)
{
  g_clear_pointer (&weights->files, g_hash_table_unref);
  g_clear_pointer (&weights->parts, g_hash_table_unref);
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

static void
clear_file (gpointer data)
{
  PlWeightsFile *file = data;
  g_bytes_unref (file->copy);
  pl_data_file_unref (file->open);
}

static void
release_file (gpointer file)
{
  g_rc_box_release_full (file, clear_file);
}

/* The files of a model share one limit on what is copied. A file too small for a deferred tensor need not stay open. */
static PlWeightsFile *
read_file (PlWeights *weights, const char *path, GError **error)
{
  guint64 limit = pl_copy_limit (), most = MAX (limit - MIN (weights->copied, limit), pl_smallest_deferred () - 1);
  PlWeightsFile file;

  file.copy = pl_source_read_small (path, weights->mode & PL_READ_OWNED ? G_MAXUINT64 : most, &file.open,
                                    weights->progress, error);
  if (file.copy == NULL && file.open == NULL)
    return NULL;
  file.size = file.open != NULL ? pl_data_file_size (file.open) : g_bytes_get_size (file.copy);
  if (file.open != NULL)
    g_ptr_array_add (weights->open_files, pl_data_file_ref (file.open));
  else
    weights->copied += file.size;
  return g_rc_box_dup (sizeof file, &file);
}

/* Files are kept under their real paths too, so that no spelling of a name has one read twice. */
static PlWeightsFile *
open_file (PlWeights *weights, const char *location, GError **error)
{
  g_autofree char *real = locate (weights->path, location, error);
  PlWeightsFile *file = real != NULL ? g_hash_table_lookup (weights->files, real) : NULL;

  if (real != NULL && file == NULL) {
    file = read_file (weights, real, error);
    if (file != NULL && weights->paths != NULL)
      g_ptr_array_add (weights->paths, g_strdup (real));
    if (file != NULL)
      g_hash_table_insert (weights->files, g_steal_pointer (&real), file);
  }
  if (file != NULL)
    g_hash_table_insert (weights->files, g_strdup (location), g_rc_box_acquire (file));
  return file;
}

const PlWeightsFile *
pl_weights_file (PlWeights *weights, const char *location, GError **error)
{
  if (weights->path == NULL) {
    pl_fail (error, PL_ERROR_INVALID, "external weights cannot be used here");
    return NULL;
  }
  if (weights->files == NULL)
    weights->files = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, release_file);

  const PlWeightsFile *file = g_path_is_absolute (location) ? NULL : g_hash_table_lookup (weights->files, location);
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

GBytes *
pl_weights_read (const PlWeightsFile *file, guint64 offset, gsize size, GError **error)
{
  if (file->copy != NULL)
    return g_bytes_new_from_bytes (file->copy, offset, size);

  g_autofree char *bytes = g_malloc (size);
  return pl_data_file_read (file->open, offset, size, bytes, error) ? g_bytes_new_take (g_steal_pointer (&bytes), size)
                                                                    : NULL;
}

PlTensor *
pl_weights_tensor (PlWeights *weights, const PlWeightsFile *file, guint64 offset, const PlType *type, GError **error)
{
  gsize size = pl_type_bytes (type);
  g_autofree char *place = g_strdup_printf ("%p %" G_GUINT64_FORMAT " %zu", (gconstpointer) file, offset, size);

  if (weights->parts == NULL)
    weights->parts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) pl_tensor_unref);
  PlTensor *part = g_hash_table_lookup (weights->parts, place);
  if (part != NULL)
    return pl_tensor_view (part, type);

  if (file->open != NULL && size >= pl_smallest_deferred ()) {
    part = pl_tensor_new_in_file (type, file->open, offset);
  } else {
    g_autoptr (GBytes) bytes = pl_weights_read (file, offset, size, error);
    if (bytes == NULL)
      return NULL;
    part = pl_tensor_new_from_bytes (type, bytes);
  }
  g_hash_table_insert (weights->parts, g_steal_pointer (&place), part);
  return pl_tensor_ref (part);
}

gboolean
pl_weights_fill_holes (PlWeights *weights, PlSlice bytes, GError **error)
{
  PlSlice image = pl_slice_of_bytes (weights->source);
  return weights->file == NULL || bytes.len < pl_smallest_deferred ()
         || (guintptr) bytes.data - (guintptr) image.data >= image.len
         || pl_source_fill (weights->file, weights->source, bytes, weights->progress, error);
}
