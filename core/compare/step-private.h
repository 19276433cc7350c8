/* Checks the rewrites of a journal one by one, each on the values at its own boundary. */
#pragma once

#include "core/compare/baseline-private.h"

typedef struct PlStepChecker PlStepChecker;

/* The session is at step 0, of which `baseline` is. */
PlStepChecker *pl_step_checker_new (PlSession *session, const PlBaseline *baseline, const PlProgress *progress);
void pl_step_checker_free (PlStepChecker *checker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlStepChecker, pl_step_checker_free)

/* Checks the rewrite that follows the session's step, and moves past it. The caller owns the message. */
PlStepCheck pl_step_checker_next (PlStepChecker *checker);
