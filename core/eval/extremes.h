/* The range of a tensor, and where in a run the numbers first stop being finite. */
#pragma once

#include "core/eval/executor.h"

/* A mask stands in for minus infinity with -10000 or less, and stays below this when scores are added to it. */
#define PL_MASKED_BELOW (-5e3)

typedef struct {
  double min, max;                /* of the finite elements; min > max if there are none */
  double next_min;                /* the least finite element above `min`, or infinity */
  gint64 n_nan, n_above, n_below; /* NaN, plus infinity and minus infinity */
} PlExtremes;

PlExtremes pl_tensor_extremes (const PlTensor *tensor);

static inline gint64
pl_extremes_n_non_finite (const PlExtremes *extremes)
{
  return extremes->n_nan + extremes->n_above + extremes->n_below;
}

/* Tells the infinities that a model uses on purpose, to mask elements, from those that are accidents.
 *
 * A mask begins as a constant or an input that holds an infinity, or little else than a huge negative number. A result
 * carries the mask on if an operand does, unless it is a product of matrices or the like. */
typedef struct PlMasks PlMasks;

PlMasks *pl_masks_new (const PlModel *model);
void pl_masks_free (PlMasks *masks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlMasks, pl_masks_free)

/* Call it on every float result of a run, in order. Returns whether all that is not finite in it is a mask's doing. */
gboolean pl_masks_follow (PlMasks *masks, const PlNodeRun *run, guint port, const PlExtremes *result);
/* The same for an input of the model. */
gboolean pl_masks_explain_input (const PlExtremes *input);
/* Whether an input of the model holds minus infinity or its stand-in, as a mask does. */
gboolean pl_extremes_look_masked (const PlExtremes *input);
/* Whether the elements of `value` below PL_MASKED_BELOW were masked ones, when it was last followed. */
gboolean pl_masks_cover (const PlMasks *masks, const PlValue *value);
