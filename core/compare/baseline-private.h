/* The first model of a comparison, with the inputs that it ran on and what it gave. */
#pragma once

#include "core/compare/measure-private.h"

/* Seeded inputs must not keep a Loop going for long. */
#define PL_VERIFY_BODY_RUNS 1000000

typedef struct {
  const PlModel *model;
  PlVerifyOptions options;
  GPtrArray *trials; /* of PlTrial. If none ran, these are the inputs that were first tried, with no outputs */
  char *obstacle;    /* may be NULL: why outputs are missing */
  PlElem coarsest;   /* of the floats that it computes with */
} PlBaseline;

/* Defaults of inputs that `other` lacks are not overridden. Fails only on a cancel. */
PlBaseline *pl_baseline_new (const PlModel *model, const PlModel *other, const PlVerifyOptions *options,
                             const PlProgress *progress, GError **error);
void pl_baseline_free (PlBaseline *baseline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlBaseline, pl_baseline_free)

/* As pl_models_compare (); it seeks the first difference only if asked to `locate`. */
PlComparison *pl_baseline_compare (const PlBaseline *baseline, const PlModel *other, gboolean locate,
                                   const PlProgress *progress, GError **error);

/* A model and a tensor for each of its inputs. */
typedef struct {
  const PlModel *model;
  const GPtrArray *inputs;
  const PlProgress *progress;
  const PlNode **failed; /* as in PlRunSettings */
} PlRun;

/* Runs as much of it as can be run. `watch` and `data` are those of PlRunSettings. */
GPtrArray *pl_run_watched (const PlRun *run, PlTensor *(*watch) (const PlValue *, PlTensor *, gpointer), gpointer data,
                           GError **error);

/* The last tensor that each of `values` held in a run, or NULL for one that held none. Free the array. */
GPtrArray *pl_run_capture (const PlRun *run, const GPtrArray *values);

/* Traces the difference between two values back to where it begins, and fills in first_difference. If `in_a`
 * is NULL, `in_b` is what the second model failed to compute. */
void pl_locate (const PlRun *a, const PlValue *in_a, const PlRun *b, const PlValue *in_b, double tolerance,
                PlComparison *comparison);
