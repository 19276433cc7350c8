/* The numeric verdict on each step. One thread fills it in while the main thread reads it. */
#pragma once

#include "core/compare/verify.h"
#include "ui/model/replica.h"

typedef struct PlOutcome PlOutcome;

struct PlOutcome {
  PlAgreement status;
  double max_error, tolerance;
  char *message;  /* fit to show; may be NULL */
  guint step;     /* of the whole: the first step at fault, or 0 */
  PlNodeRef node; /* in a series: where the results first part */

  /*< private >*/
  PlOutcome *replaced;
};

/* What the numbers are checked on. */
typedef struct {
  GStrv inputs; /* may be NULL: files, folders and NAME=FILE */
  guint32 seed; /* of the other inputs */
  gboolean has_tolerance;
  double tolerance;
} PlCheckSetup;

/* Free its `inputs`. */
PlCheckSetup pl_check_setup_copy (const PlCheckSetup *setup);
/* The user's inputs, of which there may be none. Free them. */
PlGiven *pl_check_setup_read (const PlCheckSetup *setup, const PlModel *model, GError **error);

typedef struct PlChecks PlChecks;

PlChecks *pl_checks_new (guint last_step, const PlCheckSetup *setup);
PlChecks *pl_checks_ref (PlChecks *checks);
void pl_checks_unref (PlChecks *checks);

gboolean pl_checks_run (PlChecks *checks, PlReplica *replica, const PlProgress *progress, GError **error);
/* Checks a pipeline with the same setup, and keeps nothing of it. */
PlVerification *pl_checks_repeat (const PlChecks *checks, PlSession *session, const PlProgress *progress,
                                  GError **error);

/* NULL until that step has been checked. */
const PlOutcome *pl_checks_step (const PlChecks *checks, guint step);
/* NULL until all have. */
const PlOutcome *pl_checks_whole (const PlChecks *checks);
/* The worst outcome in a range: one that differs, else NULL if one is missing, else one that is unknown, else that with
 * the largest error. */
const PlOutcome *pl_checks_worst (const PlChecks *checks, PlRange range);
