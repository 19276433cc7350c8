#include "core/formats/file.h"

#include "core/formats/foreign-private.h"
#include "core/formats/json-private.h"
#include "core/formats/limits-private.h"
#include "core/formats/notation.h"
#include "core/formats/npy-private.h"
#include "core/formats/onnx-private.h"

#include <string.h>
#include <sys/stat.h>

gboolean
pl_path_has_extension (const char *path, const char *extension)
{
  gsize length = strlen (path), tail = strlen (extension);
  return length >= tail && g_ascii_strcasecmp (path + length - tail, extension) == 0;
}

gboolean
pl_path_is_same_file (const char *a, const char *b)
{
  struct stat first, second;
  return a != NULL && b != NULL && stat (a, &first) == 0 && stat (b, &second) == 0 && first.st_dev == second.st_dev
         && first.st_ino == second.st_ino;
}

/* Names the file in the error, if there is one. */
static gboolean
finish (gboolean ok, const char *path, GError **error)
{
  if (!ok)
    g_prefix_error (error, "%s: ", path);
  return ok;
}

/* A large model is only skimmed, and its `file` stays open. */
static GBytes *
read_source (const char *path, PlReadMode mode, PlDataFile **file, const PlProgress *progress, GError **error)
{
  gboolean is_copied = (mode & PL_READ_OWNED) || pl_path_has_extension (path, PL_NOTATION_SUFFIX);
  GBytes *source = pl_source_read_small (path, is_copied ? G_MAXUINT64 : pl_copy_limit (), file, progress, error);
  if (*file != NULL)
    source = pl_onnx_skim (*file, pl_path_has_extension (path, ".json"), progress, error);
  if (source != NULL && g_bytes_get_size (source) == 0) {
    pl_fail (error, PL_ERROR_INVALID, "the file is empty");
    g_clear_pointer (&source, g_bytes_unref);
  }
  return source;
}

/* Where a file that could not be read is of another kind, that is the better message. */
static void
explain_foreign (GBytes *source, const char *wanted, GError **error)
{
  const char *kind = pl_foreign_kind (pl_slice_of_bytes (source));
  if (kind != NULL) {
    g_clear_error (error);
    pl_fail (error, PL_ERROR_INVALID, "this is not %s: it is %s", wanted, kind);
  }
}

static PlModel *
parse_notation (GBytes *source, GError **error)
{
  g_autofree char *text = pl_notation_decode (g_bytes_get_data (source, NULL), g_bytes_get_size (source), error);
  PlModel *model = text != NULL ? pl_notation_read (text, NULL, NULL, error) : NULL;

  if (text == NULL || (model == NULL && g_str_has_prefix (text, "version https:")))
    explain_foreign (source, "a graph in the short notation", error);
  return model;
}

static PlModel *
parse_model (GBytes *source, PlDataFile *file, const char *path, PlReadMode mode, const PlProgress *progress,
             GError **error)
{
  PlSlice bytes = pl_slice_of_bytes (source);
  if (pl_path_has_extension (path, PL_NOTATION_SUFFIX) && !pl_json_is_likely (bytes))
    return parse_notation (source, error);
  if (pl_json_is_likely (bytes) || (pl_path_has_extension (path, ".json") && !pl_onnx_is_likely (bytes))) {
    PlModel *model = pl_json_read_model (bytes, progress, error);
    if (model == NULL && memmem (bytes.data, bytes.len, PL_GRAPH_FORMAT, strlen (PL_GRAPH_FORMAT)) == NULL)
      explain_foreign (source, "graph JSON", error);
    return model;
  }
  PlModel *model = pl_onnx_read (source, file, path, mode, progress, error);
  if (model == NULL && !pl_onnx_is_likely (bytes))
    explain_foreign (source, "an ONNX model", error);
  return model;
}

PlModel *
pl_model_read (const char *path, PlReadMode mode, const PlProgress *progress, GError **error)
{
  g_autoptr (PlDataFile) file = NULL;
  g_autoptr (GBytes) source = read_source (path, mode, &file, progress, error);
  g_autoptr (PlModel) model = source != NULL ? parse_model (source, file, path, mode, progress, error) : NULL;

  if (!finish (model != NULL && pl_model_check_limits (model, error), path, error) || model == NULL)
    return NULL;
  pl_onnx_keep_mentioned (model);
  model->path = pl_model_copy_string (model, path);
  return g_steal_pointer (&model);
}

gboolean
pl_model_can_write (const char *path, GError **error)
{
  return pl_path_has_extension (path, ".onnx") || pl_path_has_extension (path, ".json")
         || pl_path_has_extension (path, PL_NOTATION_SUFFIX)
         || pl_fail (error, PL_ERROR_INVALID, "%s: the name of a model must end in .graph, .onnx or .json", path);
}

static gboolean
spares_weights (const PlModel *model, const char *path, GError **error)
{
  for (guint i = 0; i < model->weight_files->len; i++)
    if (pl_path_is_same_file (path, model->weight_files->pdata[i]))
      return pl_fail (error, PL_ERROR_INVALID, "%s: this would overwrite the weights of %s", path, model->path);
  return TRUE;
}

gboolean
pl_model_is_spared (const PlModel *model, const char *path, GError **error)
{
  if (pl_path_is_same_file (path, model->path))
    return pl_fail (error, PL_ERROR_INVALID, "%s: this would overwrite the model that it is made from", path);
  return spares_weights (model, path, error);
}

gboolean
pl_model_write (const PlModel *model, const char *path, const PlProgress *progress, GError **error)
{
  if (!pl_model_can_write (path, error) || !spares_weights (model, path, error)
      || !finish (pl_model_has_weights (model, error), path, error))
    return FALSE;
  if (pl_path_has_extension (path, PL_NOTATION_SUFFIX)) {
    g_autofree char *text = pl_notation_print (model, error);
    return text != NULL ? pl_file_write (path, text, strlen (text), error) : finish (FALSE, path, error);
  }
  if (pl_path_has_extension (path, ".json"))
    return finish (pl_json_save (model, path, progress, error), path, error);
  return finish (pl_onnx_save (model, path, progress, error), path, error);
}

PlTensor *
pl_tensor_read (const char *path, GError **error)
{
  g_autoptr (PlDataFile) file = NULL;
  g_autoptr (GBytes) source = read_source (path, PL_READ_OWNED, &file, NULL, error);
  g_auto (PlWeights) weights = { source, path, PL_READ_OWNED };
  PlTensor *tensor = NULL;

  if (source != NULL && pl_npy_is_likely (pl_slice_of_bytes (source))) {
    tensor = pl_npy_read (source, error);
  } else if (source != NULL) {
    if (pl_path_has_extension (path, ".pb"))
      tensor = pl_onnx_read_tensor (pl_slice_of_bytes (source), &weights, FALSE, error);
    else
      pl_fail (error, PL_ERROR_INVALID, "this is neither a NumPy .npy file nor an ONNX .pb tensor");
    if (tensor == NULL)
      explain_foreign (source, "a tensor", error);
  }
  finish (tensor != NULL, path, error);
  return tensor;
}

gboolean
pl_tensor_write (const PlTensor *tensor, const char *name, const char *path, GError **error)
{
  g_autoptr (PlEncoder) encoder = pl_encoder_new ();
  gboolean ok;

  if (pl_path_has_extension (path, ".npy")) {
    ok = pl_npy_put (encoder, tensor, error);
  } else if (pl_path_has_extension (path, ".pb")) {
    pl_onnx_put_tensor (encoder, tensor, name, NULL);
    ok = encoder->size <= PL_MAX_MESSAGE_BYTES
         || pl_fail (error, PL_ERROR_UNSUPPORTED, "the tensor exceeds the 2 GB limit of a .pb file");
  } else {
    ok = pl_fail (error, PL_ERROR_INVALID, "the name of a tensor must end in .npy or .pb");
  }
  g_autoptr (PlOutput) output = ok ? pl_encoder_stage (encoder, path, PL_LINK_FOLLOW, NULL, error) : NULL;
  return finish (output != NULL && pl_output_commit (output, error), path, error);
}

gboolean
pl_file_write (const char *path, gconstpointer contents, gsize size, GError **error)
{
  g_autoptr (PlOutput) output = pl_output_new (path, PL_LINK_FOLLOW, NULL, error);
  return finish (output != NULL && pl_output_write (output, contents, size, error) && pl_output_commit (output, error),
                 path, error);
}
