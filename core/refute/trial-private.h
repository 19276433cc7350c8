/* One rule on one generated graph. */
#pragma once

#include "core/refute/elements-private.h"
#include "core/refute/instance-private.h"
#include "core/refute/refute.h"

typedef enum { PL_TRIAL_DECLINED, PL_TRIAL_NOT_COMPARED, PL_TRIAL_AGREED, PL_TRIAL_REFUTED } PlTrialOutcome;

typedef struct {
  const PlPass *pass;

  PlElementKind n_kinds; /* of inputs to try */
  guint n_rounds;        /* through those kinds */
  guint seed;
  gboolean wants_reason;

  /* Set by a trial. */
  char *reason;       /* to be freed, may be NULL: if that was wanted, why nothing was compared */
  PlElementKind kind; /* of the inputs that refuted it */
} PlRuleTrial;

/* With PL_TRIAL_REFUTED it sets the counterexample, options, arguments and message of `test`, in place of any. */
PlTrialOutcome pl_rule_trial_run (PlRuleTrial *trial, const PlInstance *instance, PlRuleTest *test);
