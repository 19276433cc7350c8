/* Where does a second model, such as a quantised one, lose the accuracy of the first?
 *
 * The result owns all that it points to, so it may cross threads; its texts hold names from the models. */
#pragma once

#include "core/eval/feed.h"

/* One side of a layer. */
typedef struct {
  const char *value, *node, *op;
  /* The product or convolution that leads to `node` with no paired value in between, as to the Relu after it; else
   * `node` itself. */
  const char *main_node;
  guint node_id, main_node_id;
} PlLayerEnd;

/* A value that both models compute. Noise is the power of the difference over that of the first model's value: 0 if
 * they are equal, and infinite if only one is finite somewhere. */
typedef struct {
  PlLayerEnd first, second;
  double noise; /* as the models run, so with all that earlier layers have lost */
  /* What this layer adds when the second model is given the first one's numbers at every paired value before it. NAN
   * if it cannot hold those numbers. */
  double own_noise;
} PlLayerComparison;

typedef struct {
  GArray *layers;    /* of PlLayerComparison, in the order of the first model */
  GPtrArray *ranked; /* those of them that add noise, the worst first */
  guint n_samples;
  gboolean is_seeded;   /* some input was made up */
  const char *sizes;    /* "batch=2, sequence=7" of the first sample; may be empty */
  const char *obstacle; /* may be NULL: why a part of a model could not run */

  /*< private >*/
  GStringChunk *texts;
} PlLayers;

/* Runs both models, which have their facts, on each sample of `given`, which may be NULL; other inputs are seeded. It
 * holds all of the first model's paired values for one sample at a time. */
PlLayers *pl_models_compare_layers (const PlModel *first, const PlModel *second, const PlGiven *given, guint32 seed,
                                    const PlProgress *progress, GError **error);
void pl_layers_free (PlLayers *layers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlLayers, pl_layers_free)

/* The signal-to-noise ratio in decibels, within ±300 so that it is finite. NAN stays NAN. */
double pl_noise_to_decibels (double noise);
