/* Finding the external weights that a model names. */
#pragma once

#include "core/formats/source-private.h"

/* Where a model's tensors get their bytes. */
typedef struct {
  GBytes *source;   /* the file that holds the tensors */
  const char *path; /* of that file; NULL if it may have no external weights */
  PlReadMode mode;
  const PlProgress *progress;
  GPtrArray *paths; /* may be NULL: gets the real path of each weights file */
  guint64 taken_in; /* the bytes that pl_onnx_carry () has copied from those files */
  char *missing;    /* the first location that was not found, where `mode` allows that */

  /*< private >*/
  GHashTable *files;
} PlWeights;

void pl_weights_clear (PlWeights *weights);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlWeights, pl_weights_clear)

/* The file that `location` names, which must lie in the model's folder or in that of the file the model links to. It
 * lasts until `weights` is cleared. NULL with no error if it is missing and may be. */
GBytes *pl_weights_file (PlWeights *weights, const char *location, GError **error);
