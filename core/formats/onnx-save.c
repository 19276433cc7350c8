/* Saving a model with its external weights so that, whenever the work stops, every model on the disk has its own. */
#include "core/formats/onnx-private.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
  PlEncoder *model, *weights;
} Pair;

static void
clear_pair (Pair *pair)
{
  g_clear_pointer (&pair->model, pl_encoder_free);
  g_clear_pointer (&pair->weights, pl_encoder_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pair, clear_pair)

static gboolean
exists (const char *path)
{
  struct stat status;
  return lstat (path, &status) == 0;
}

static gboolean
has_weights_in (const PlModel *model, const char *weights)
{
  for (guint i = 0; model != NULL && i < model->weight_files->len; i++)
    if (pl_path_is_same_file (model->weight_files->pdata[i], weights))
      return TRUE;
  return FALSE;
}

static gboolean
needs (const char *path, const char *weights)
{
  g_autoptr (PlModel) model = g_file_test (path, G_FILE_TEST_IS_REGULAR)
                                  ? pl_model_read (path, PL_READ_MAPPED | PL_READ_EVEN_WITHOUT_WEIGHTS, NULL, NULL)
                                  : NULL;
  return has_weights_in (model, weights);
}

/* Whether `weights` serves only the model at `path`, and so may go with it. A copy of that model names the same file.
 */
static gboolean
is_replaceable (const PlModel *model, const char *path, const char *weights)
{
  if (!needs (path, weights) || (has_weights_in (model, weights) && !pl_path_is_same_file (model->path, path)))
    return FALSE;

  g_autofree char *folder = g_path_get_dirname (path), *own = g_path_get_basename (path);
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
  for (const char *name; listing != NULL && (name = g_dir_read_name (listing)) != NULL;) {
    g_autofree char *other = g_build_filename (folder, name, NULL), *lower = g_ascii_strdown (name, -1);
    if (!g_str_equal (name, own) && strstr (lower, ".onnx") != NULL && !g_str_has_suffix (lower, "data")
        && needs (other, weights))
      return FALSE;
  }
  return listing != NULL;
}

/* OUT.data, else OUT.1.data and so on: the first that is free or, given the model, replaceable. */
static char *
choose_weights_path (const PlModel *model, const char *path)
{
  for (guint number = 0;; number++) {
    g_autofree char *weights =
        number == 0 ? g_strconcat (path, ".data", NULL) : g_strdup_printf ("%s.%u.data", path, number);
    if (!exists (weights) || (model != NULL && is_replaceable (model, path, weights)))
      return g_steal_pointer (&weights);
  }
}

static gboolean
encode_pair (const PlModel *model, const char *weights, Pair *pair, GError **error)
{
  g_autofree char *location = g_path_get_basename (weights);
  g_autoptr (GHashTable) placed = g_hash_table_new_full (NULL, NULL, NULL, g_free);

  pair->weights = pl_encoder_new ();
  pair->model = pl_onnx_encode (model, &(PlExternal){ location, pair->weights, placed }, error);
  return pair->model != NULL
         && (pair->model->size <= PL_MAX_MESSAGE_BYTES
             || pl_fail (error, PL_ERROR_INVALID, "even without its weights, the model exceeds ONNX's limit of 2 GB"));
}

static gboolean
save (const PlEncoder *encoder, const char *path, const PlProgress *progress, GError **error)
{
  g_autoptr (PlOutput) output = pl_encoder_stage (encoder, path, PL_LINK_FOLLOW, progress, error);
  return output != NULL && pl_output_commit (output, error);
}

/* The new weights are as private as the model that they replace. A link is not followed, since the file that it leads
 * to would look for the weights in another folder. */
static gboolean
save_pair (const Pair *pair, const char *path, const char *weights, const PlProgress *progress, GError **error)
{
  struct stat old;
  gboolean replaces = stat (path, &old) == 0;
  g_autoptr (PlOutput) model = pl_encoder_stage (pair->model, path, PL_LINK_REPLACE, progress, error);
  g_autoptr (PlOutput) data =
      model != NULL ? pl_encoder_stage (pair->weights, weights, PL_LINK_REPLACE, progress, error) : NULL;

  if (data == NULL || (replaces && !pl_output_sync (data, error)) || !pl_output_commit (data, error))
    return FALSE;
  if (replaces)
    chmod (weights, old.st_mode & 0777);
  if (pl_output_commit (model, error))
    return TRUE;
  unlink (weights);
  return FALSE;
}

/* Two files cannot be replaced at once. So the new model first names its weights by a spare name; only then do they
 * take the old weights' name, and the model is written again. The model on the disk is whole after each step, and where
 * one fails, as on a file system with no hard links, the spare name stays. */
static void
take_over_name (const PlModel *model, const char *path, const char *spare, const char *weights)
{
  g_auto (Pair) pair = { NULL, NULL };
  if (unlink (weights) != 0 || link (spare, weights) != 0)
    return;
  gboolean renamed = encode_pair (model, weights, &pair, NULL) && save (pair.model, path, NULL, NULL);
  unlink (renamed ? spare : weights);
}

static gboolean
save_with_weights (const PlModel *model, const char *path, const PlProgress *progress, GError **error)
{
  g_autofree char *weights = choose_weights_path (model, path), *spare = choose_weights_path (NULL, path);
  g_auto (Pair) pair = { NULL, NULL };

  if (!encode_pair (model, spare, &pair, error))
    return FALSE;
  if (pair.weights->size == 0)
    return save (pair.model, path, progress, error);
  if (!save_pair (&pair, path, spare, progress, error))
    return FALSE;
  if (!g_str_equal (spare, weights))
    take_over_name (model, path, spare, weights);
  return TRUE;
}

gboolean
pl_onnx_save (const PlModel *model, const char *path, const PlProgress *progress, GError **error)
{
  if (model->weight_files->len == 0) {
    g_autoptr (PlEncoder) whole = pl_onnx_encode (model, NULL, error);
    if (whole == NULL || whole->size <= PL_MAX_MESSAGE_BYTES)
      return whole != NULL && save (whole, path, progress, error);
  }
  return save_with_weights (model, path, progress, error);
}
