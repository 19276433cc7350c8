/* Inputs for a model: the user's, and seeded ones that suit what the model does with them. */
#pragma once

#include "core/eval/executor.h"

/* Trials differ in the sizes of symbolic axes and in the range of their floats. */
#define PL_N_TRIALS 5

/* The user's own inputs: any number of samples, each with tensors for some of a model's inputs. */
typedef struct PlGiven PlGiven;

PL_API PlGiven *pl_given_new (void);
PL_API void pl_given_free (PlGiven *given);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlGiven, pl_given_free)

/* Takes `tensor`, which holds for every sample. */
PL_API void pl_given_set (PlGiven *given, const char *input, PlTensor *tensor);
/* Reads "NAME=FILE", which holds for every sample, or a path alone where that leaves no doubt. */
PL_API gboolean pl_given_read (PlGiven *given, const PlModel *model, const char *argument, GError **error);
/* Reads a .npz file, a folder, or a tensor file that is named after its input unless the model needs only one. */
gboolean pl_given_read_file (PlGiven *given, const PlModel *model, const char *path, GError **error);
/* Reads a folder of NAME.npy, or of input_0.pb and its successors, or a folder of such samples and .npz files. */
PL_API gboolean pl_given_read_folder (PlGiven *given, const PlModel *model, const char *folder, GError **error);
/* Of char *: what those three were asked to read, in order, each as pl_given_read () would take it. */
const GPtrArray *pl_given_sources (const PlGiven *given);

/* These three accept NULL, which has no samples. A lone sample has no name, and an input that is not given no tensor.
 */
guint pl_given_n_samples (const PlGiven *given);
const char *pl_given_sample_name (const PlGiven *given, guint sample);
const PlTensor *pl_given_lookup (const PlGiven *given, guint sample, const char *input);

typedef struct PlFeeder PlFeeder;

/* Studies how `model`, which has its facts, uses its inputs. `given` may be NULL, and must outlive the feeder. */
PlFeeder *pl_feeder_new (const PlModel *model, const PlGiven *given, guint32 seed);
void pl_feeder_free (PlFeeder *feeder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlFeeder, pl_feeder_free)

/* Never overrides the default of this Input. */
void pl_feeder_keep_default (PlFeeder *feeder, guint index);
/* Whether any input is left to seed. If not, further trials would only repeat the user's samples. */
gboolean pl_feeder_seeds (const PlFeeder *feeder);
/* How many trials are worth making: one per sample of the user's, which may be more than PL_N_TRIALS, and at least
 * PL_N_TRIALS if any input is left to seed. */
guint pl_feeder_n_trials (const PlFeeder *feeder);

/* What a trial asks for. Sizes that the graph ties to others follow from these. */
typedef struct {
  gint64 batch, length;
  double scale;       /* of normal floats; 0 for uniform ones between 0.05 and 1, which suit Log and Sqrt */
  double offset;      /* added to the floats, and to the integers that may take any value */
  gboolean alike;     /* all lengths are `length`, rather than differ by name */
  gboolean no_search; /* where the model rejects these sizes, no others are tried */
} PlTrialSettings;

/* Adds a trial after the feeder's own and those added so far, and returns its number. */
guint pl_feeder_add_trial (PlFeeder *feeder, const PlTrialSettings *settings);

typedef struct {
  GPtrArray *inputs;  /* a PlTensor per Input; NULL where the default stands */
  GPtrArray *outputs; /* as pl_executor_run () gave them */
  char *sizes;        /* "batch=2, sequence=7"; may be empty */
} PlTrial;

/* Runs the executor of the feeder's model on the inputs of one trial. Where the model rejects them, it tries other
 * sizes and tamer integers. The error is that of the first attempt. */
PlTrial *pl_feeder_run (PlFeeder *feeder, guint trial, PlExecutor *executor, const PlProgress *progress,
                        GError **error);
/* The inputs of that first attempt, with no outputs. */
PlTrial *pl_feeder_make (const PlFeeder *feeder, guint trial, GError **error);
void pl_trial_free (PlTrial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlTrial, pl_trial_free)

/* Seeded elements for a value that no kernel can give: floats as in that trial, and otherwise 0 or 1. NULL where
 * pl_tensor_new () gives that. */
PlTensor *pl_tensor_new_seeded (const PlType *type, guint trial, guint32 seed);
