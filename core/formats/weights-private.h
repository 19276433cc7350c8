/* Finding the external weights that a model names. */
#pragma once

#include "core/formats/source-private.h"

/* Where a model's tensors get their bytes. */
typedef struct {
  GBytes *source;   /* the file that holds the tensors */
  const char *path; /* of that file; NULL if it may have no external weights */
  PlReadMode mode;
  const PlProgress *progress;
  GPtrArray *paths;      /* may be NULL: gets the real path of each weights file */
  GPtrArray *open_files; /* may be NULL if `mode` is PL_READ_OWNED: gets each weights file that stays open */
  PlDataFile *file;      /* NULL unless `source` is its image, with holes for large weights */
  guint64 taken_in;      /* the bytes that pl_onnx_carry () has copied from those files */
  char *missing;         /* the first location that was not found, where `mode` allows that */

  /*< private >*/
  GHashTable *files, *parts;
  guint64 copied;
} PlWeights;

void pl_weights_clear (PlWeights *weights);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlWeights, pl_weights_clear)

/* One of the two is NULL. */
typedef struct {
  GBytes *copy;
  PlDataFile *open;
  guint64 size;
} PlWeightsFile;

/* The file that `location` names, which must lie in the model's folder or in that of the file the model links to. It
 * lasts until `weights` is cleared. NULL with no error if it is missing and may be. */
const PlWeightsFile *pl_weights_file (PlWeights *weights, const char *location, GError **error);

/* A copy of some of the file's bytes, which lie within it. */
GBytes *pl_weights_read (const PlWeightsFile *file, guint64 offset, gsize size, GError **error);
/* The numeric tensor at `offset`, which is deferred if it is large and the file is open. Tensors that lie in one place
 * share their elements. */
PlTensor *pl_weights_tensor (PlWeights *weights, const PlWeightsFile *file, guint64 offset, const PlType *type,
                             GError **error);

/* Reads in the holes among `bytes`, if those are a part of the source. */
gboolean pl_weights_fill_holes (PlWeights *weights, PlSlice bytes, GError **error);
