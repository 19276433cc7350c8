/* Do two models compute the same, and if a pipeline changed the numbers, which rewrite did?
 *
 * Failing to run is a result, PL_UNKNOWN. The functions here fail only on a cancel, or if pl_model_is_intact () does.
 * Results own all that they point to, so they may cross threads; their texts hold names from the model. */
#pragma once

#include "core/eval/feed.h"
#include "core/rewrite/session.h"

typedef enum { PL_UNKNOWN, PL_SAME, PL_DIFFERS } PlAgreement;

/* "unknown", "same" or "differs". */
PL_API const char *pl_agreement_name (PlAgreement agreement);

/* All zero is the default, and so is NULL. */
typedef struct {
  const PlGiven *given; /* may be NULL: the user's inputs; the others are seeded */
  guint32 seed;
  gboolean has_tolerance; /* else it follows from the element type, and the first model's own rounding is allowed for */
  double tolerance;
} PlVerifyOptions;

/* The arguments that make `optimize` check in this way, from --verify on. Free them. */
GStrv pl_verify_options_to_args (const PlVerifyOptions *options);

/* The error of an element is |a - b| / (|a| + the typical magnitude in its tensor). That of an integer or bool tensor
 * is the share of its elements that differ. Another shape, or NaN on one side only, is an infinite error. */
typedef struct {
  PlAgreement status;
  double max_error; /* the largest seen, over all outputs and trials */
  double tolerance; /* what it was held against */
  guint n_trials;   /* sets of inputs on which both models ran */
  char *message;    /* one or more sentences: what was compared, what differs or why nothing is known */
  char *sizes;      /* "batch = 1, 2, 5; length = 7, 33", those of the trials; NULL if no axis is symbolic */
  char *never_ran;  /* "the else branch of x"; NULL if inputs led into all branches, or they were run on their own */
  GStrv untested;   /* may be NULL: the names of the nodes that differ, and that no input put to the test */

  /* Where they first part; `value` is NULL unless that is known. */
  struct {
    char *value, *node;             /* as the first model names them */
    char *other_value, *other_node; /* as the second does */
    guint node_id, other_node_id;
    double max_error;
  } first_difference;
} PlComparison;

/* Runs both models, which have their facts, on the same inputs. Inputs and outputs are paired by name, or else by
 * place. */
PL_API PlComparison *pl_models_compare (const PlModel *a, const PlModel *b, const PlVerifyOptions *options,
                                        const PlProgress *progress, GError **error);
PL_API void pl_comparison_free (PlComparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlComparison, pl_comparison_free)

/* One rewrite, checked alone on the values at its own boundary. */
typedef struct {
  guint index; /* of the rewrite, from 1 */
  PlAgreement status;
  double max_error, tolerance;
  char *message; /* NULL if it is PL_SAME; else what differs, or why it could not be checked */
} PlStepCheck;

typedef struct {
  PlAgreement status;
  char *message;
  guint n_checked, n_unchecked; /* rewrites; those that differ count as checked */
  double max_error, tolerance;  /* the largest error of any one rewrite, and what it was held against */
  GArray *steps;                /* of PlStepCheck: that of rewrite N at N - 1 */
  guint culprit;                /* the first rewrite at fault, from 1; 0 unless the status is PL_DIFFERS */
  PlComparison *end_to_end;     /* the last step against step 0 */
  GStrv args;                   /* those that make `optimize` repeat this check, but for tensors from pl_given_set () */
} PlVerification;

/* Called on the working thread as each rewrite is checked, in order. It is called once more, with PL_DIFFERS, for a
 * rewrite that only the end-to-end comparison shows to be at fault. */
typedef void (*PlStepFunc) (const PlStepCheck *step, gpointer data);

/* Checks each rewrite of a session that has its journal and has run, and then the whole. It seeks through the session,
 * and leaves it at the step where it was. `report` may be NULL. */
PL_API PlVerification *pl_session_verify (PlSession *session, const PlVerifyOptions *options, PlStepFunc report,
                                          gpointer data, const PlProgress *progress, GError **error);
PL_API void pl_verification_free (PlVerification *verification);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlVerification, pl_verification_free)

/* A model on which the pass of the faulty rewrite `index` goes wrong again: the smallest piece around that rewrite
 * which is seen to, or else the whole model at the step before. It leaves the session at the step where it was. */
PL_API PlModel *pl_session_reproduce (PlSession *session, guint index, GError **error);
