/* Layers whose weights can take in a scale or a bias, and the way to them from a Mul or Add. */
#pragma once

#include "core/rewrite/match.h"

enum { PL_ALL_CHANNELS = -1, PL_MOST_MOVES = 4 };

typedef struct {
  const PlNode *node;      /* Conv, ConvTranspose, Gemm, MatMul or a normalisation, with a constant weight as input 1 */
  const PlNode *bias_node; /* `node`, or the Add after a MatMul; NULL where a bias has no place */
  guint bias_index;        /* the input of `bias_node`, which may be omitted so far */
  const PlNode *moves[PL_MOST_MOVES]; /* the Reshapes and Transposes on the way, in the order of the data */
  guint n_moves;
} PlLayer;

/* The layer that produces the input `data` of `reader`, for something that varies along `axis` of `data` only, or
 * along none with PL_ALL_CHANNELS. With `needs_bias`, one that has a place for a bias. */
PL_API gboolean pl_require_layer_before (PlMatch *match, const PlNode *reader, const PlValue *data, int axis,
                                         gboolean needs_bias, PlLayer *layer);
/* The same for the layer that reads the result of `node`. */
PL_API gboolean pl_require_layer_after (PlMatch *match, const PlNode *node, int axis, gboolean needs_bias,
                                        PlLayer *layer);

/* Whether a layer lies in that direction, conditions aside. */
PL_API gboolean pl_has_layer_before (const PlValue *data);
PL_API gboolean pl_has_layer_after (const PlNode *node);

PL_API const PlTensor *pl_layer_weight (const PlLayer *layer);
/* NULL if there is none yet. */
PL_API PlValue *pl_layer_bias (const PlLayer *layer);
PL_API gint64 pl_layer_channels (const PlLayer *layer, gboolean of_input);

/* `numbers`, one or one per channel, in a shape that broadcasts along the weight's input or output channels. */
PL_API PlTensor *pl_layer_spread (const PlLayer *layer, const PlTensor *numbers, gboolean of_input);
