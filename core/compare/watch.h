/* What a value holds on the inputs that a comparison tries. */
#pragma once

#include "core/compare/verify.h"

/* The inputs of one trial. They owe their model nothing, never change, and may cross threads. */
typedef struct {
  guint trial, n_trials;
  char *sizes; /* "sample cat, batch=2"; may be empty */

  /*< private >*/
  GPtrArray *nodes, *tensors;
  GError *problem;
} PlInputSet;

/* Those of pl_models_compare (model, other), where `other` may be `model`. `trial` is cut down to the last there is.
 * Finding sizes that the model accepts takes whole runs; without `searches` the first guess stands and nothing runs.
 * It fails only on a cancel. */
PlInputSet *pl_input_set_new (const PlModel *model, const PlModel *other, const PlVerifyOptions *options, guint trial,
                              gboolean searches, const PlProgress *progress, GError **error);
PlInputSet *pl_input_set_ref (PlInputSet *inputs);
/* Accepts NULL. */
void pl_input_set_unref (PlInputSet *inputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlInputSet, pl_input_set_unref)

/* Runs as much of the value's model as it needs, with the inputs paired as in a comparison. In a body that runs many
 * times the result is that of the last, and `n_times` says how many there were. Where there is no result, the error is
 * a clause that says why. */
PlTensor *pl_value_watch (const PlValue *value, const PlInputSet *inputs, guint *n_times, const PlProgress *progress,
                          GError **error);
