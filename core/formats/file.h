/* Models and tensors in files. Errors name the file and the cause. Extensions ignore case. */
#pragma once

#include "core/graph/error.h"
#include "core/graph/model.h"

typedef enum {
  /* A small model is copied. The large weights of any other stay in their files until they are needed; see
   * pl_tensor_load () and pl_model_is_intact (). */
  PL_READ_MAPPED = 0,
  /* The model has bytes of its own, and outlives any change to its files. */
  PL_READ_OWNED = 1 << 0,
  /* Added to either: a weights file that does not exist is no error, but see pl_model_has_weights (). */
  PL_READ_EVEN_WITHOUT_WEIGHTS = 1 << 1,
} PlReadMode;

/* Reads ONNX or graph JSON. The model passes pl_model_check (); its facts are left to pl_infer (). */
PL_API PlModel *pl_model_read (const char *path, PlReadMode mode, const PlProgress *progress, GError **error);

/* Whether `path` ends as a model file that can be written; if not, the error says what would do. */
gboolean pl_model_can_write (const char *path, GError **error);

/* Whether writing `path` would leave alone the file that `model` was read from and its weights. If not, the error says
 * which it would replace. Ask before writing anything that is derived from a model, unless it is the model itself. */
gboolean pl_model_is_spared (const PlModel *model, const char *path, GError **error);

/* Writes ONNX or graph JSON, by extension, whole or not at all. The same state gives the same bytes. It may replace the
 * file that the model was read from, but not its weights. */
PL_API gboolean pl_model_write (const PlModel *model, const char *path, const PlProgress *progress, GError **error);

/* NumPy's .npy or ONNX's TensorProto .pb, by extension. `name` may be NULL. */
PL_API PlTensor *pl_tensor_read (const char *path, GError **error);
PL_API gboolean pl_tensor_write (const PlTensor *tensor, const char *name, const char *path, GError **error);
/* The type as which .npy holds the elements of a numeric one. It is wider where NumPy lacks that, and loses nothing. */
PlElem pl_npy_elem (PlElem elem);

/* Writes any other output whole or not at all. */
gboolean pl_file_write (const char *path, gconstpointer contents, gsize size, GError **error);

/* Whether `path` ends with `extension`, such as ".svg". */
gboolean pl_path_has_extension (const char *path, const char *extension);
/* Whether both paths lead to one file that exists. Accepts NULL. */
gboolean pl_path_is_same_file (const char *a, const char *b);
