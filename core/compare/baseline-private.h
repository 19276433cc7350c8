/* The first model of a comparison, with the inputs that it ran on and what it gave. */
#pragma once

#include "core/compare/coverage-private.h"
#include "core/compare/measure-private.h"

/* Seeded inputs must not keep a Loop going for long. */
#define PL_VERIFY_BODY_RUNS 1000000

typedef struct {
  PlTrace *trace;
  PlTrialSettings settings; /* all zero for a trial of the feeder's own */
} PlTrialNote;

typedef struct {
  const PlModel *model;
  PlVerifyOptions options;
  GPtrArray *trials; /* of PlTrial. If none ran, these are the inputs that were first tried, with no outputs */
  char *obstacle;    /* may be NULL: why outputs are missing */
  PlElem coarsest;   /* of the floats that it computes with */
  guint n_usual;     /* the first trials are the feeder's own, and the others were added for a comparison */
  GArray *notes;     /* of PlTrialNote, one for each trial that ran */

  /*< private >*/
  PlFeeder *feeder;
  PlExecutor *executor;
  PlTrace *trace;
} PlBaseline;

/* Defaults of inputs that `other` lacks are not overridden. Fails only on a cancel. */
PlBaseline *pl_baseline_new (const PlModel *model, const PlModel *other, const PlVerifyOptions *options,
                             const PlProgress *progress, GError **error);
void pl_baseline_free (PlBaseline *baseline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlBaseline, pl_baseline_free)

/* The source of such a baseline's inputs. */
PlFeeder *pl_baseline_new_feeder (const PlModel *model, const PlModel *other, const PlVerifyOptions *options);
/* Runs one more trial. FALSE if there is nothing to seed, it has been run, or the model rejects it. */
gboolean pl_baseline_add (PlBaseline *baseline, const PlTrialSettings *settings, const PlProgress *progress);
gboolean pl_trial_settings_equal (const PlTrialSettings *a, const PlTrialSettings *b);
/* Whether the floats of a trial are so large or small that one of two equal formulas may overflow. */
gboolean pl_baseline_is_extreme (const PlBaseline *baseline, guint trial);
/* "batch = 1, 2, 5; length = 7, 33" for these PlTrial, or NULL. Free it. */
char *pl_baseline_sizes (const PlBaseline *baseline, const GPtrArray *trials);
/* The float type with the fewest digits that the model rounds to. */
PlElem pl_model_coarsest (const PlModel *model);

typedef enum {
  PL_COMPARE_LOCATE = 1 << 0, /* seek the first difference */
  PL_COMPARE_COVER = 1 << 1,  /* add trials to the baseline, and heed what stays untested */
} PlCompareFlags;

/* With all flags, as pl_models_compare (). */
PlComparison *pl_baseline_compare (PlBaseline *baseline, const PlModel *other, PlCompareFlags flags,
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
/* The same with `observe`, and without the outputs. */
gboolean pl_run_observed (const PlRun *run, void (*observe) (const PlNodeRun *, gpointer), gpointer data,
                          GError **error);

/* The last tensor that each of `values` held in a run, or NULL for one that held none. Free the array. */
GPtrArray *pl_run_capture (const PlRun *run, const GPtrArray *values);

/* Traces the difference between two values back to where it begins, and fills in first_difference. If `in_a`
 * is NULL, `in_b` is what the second model failed to compute. */
void pl_locate (const PlRun *a, const PlValue *in_a, const PlRun *b, const PlValue *in_b, double tolerance,
                PlComparison *comparison);
/* If the second model overflows a 16-bit float where the first has the room, fills in first_difference with that place
 * and appends a sentence. */
gboolean pl_locate_overflow (const PlRun *a, const PlRun *b, PlComparison *comparison, GString *text);
void pl_comparison_set_first_difference (PlComparison *comparison, const PlValue *value, const PlValue *other,
                                         double error);
