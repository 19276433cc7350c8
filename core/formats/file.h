/* Models and tensors in files. Errors name the file and the cause. Extensions ignore case. */
#pragma once

#include "core/graph/error.h"
#include "core/graph/model.h"

typedef enum {
  /* Weights are slices of the mapped file, read when first touched and given back when their last tensor goes. */
  PL_READ_MAPPED,
  /* The model has bytes of its own, and outlives any change to its files. */
  PL_READ_OWNED,
} PlReadMode;

/* Reads ONNX or graph JSON. The model passes pl_model_check (); its facts are left to pl_infer (). */
PlModel *pl_model_read (const char *path, PlReadMode mode, const PlProgress *progress, GError **error);

/* Whether `path` ends as a model file that can be written; if not, the error says what would do. */
gboolean pl_model_can_write (const char *path, GError **error);

/* Writes ONNX or graph JSON, by extension, whole or not at all. The same state gives the same bytes. */
gboolean pl_model_write (const PlModel *model, const char *path, const PlProgress *progress, GError **error);

/* NumPy's .npy or ONNX's TensorProto .pb, by extension. `name` may be NULL. */
PlTensor *pl_tensor_read (const char *path, GError **error);
gboolean pl_tensor_write (const PlTensor *tensor, const char *name, const char *path, GError **error);

/* Writes any other output whole or not at all. */
gboolean pl_file_write (const char *path, gconstpointer contents, gsize size, GError **error);

/* Whether `path` ends with `extension`, such as ".svg". */
gboolean pl_path_has_extension (const char *path, const char *extension);
/* Whether both paths lead to one file that exists. Accepts NULL. */
gboolean pl_path_is_same_file (const char *a, const char *b);
