/* The nodes in which two models differ, and which no comparison has covered so far. */
#pragma once

#include "core/compare/baseline-private.h"
#include "core/compare/diff.h"

enum { PL_FIRST, PL_SECOND, PL_N_SIDES };

typedef struct {
  const PlModel *models[PL_N_SIDES];
  PlCoverage *coverage[PL_N_SIDES];

  /*< private >*/
  PlDiff *diff; /* NULL until something is found not to be covered */
} PlUntested;

PlUntested *pl_untested_new (const PlModel *a, const PlModel *b);
void pl_untested_free (PlUntested *untested);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlUntested, pl_untested_free)

/* The node of the other model that matches this one, or NULL. */
const PlNode *pl_untested_partner (PlUntested *untested, const PlNode *node);
/* Those nodes, of both models, with the changed ones first. Free the array. */
GPtrArray *pl_untested_list (PlUntested *untested);
gboolean pl_untested_remains (PlUntested *untested);
/* Appends a sentence that names the first of `nodes`, which come from pl_untested_list (), and says why. */
void pl_untested_explain (const PlUntested *untested, const GPtrArray *nodes, GString *text);
/* "the then branch of x and 2 more branches", of the first model; NULL if all were taken. Free it. */
char *pl_untested_missed_branches (const PlUntested *untested);

/* explore.c: further trials, as PlTrialSettings. Free the arrays. */

/* Those that every comparison is worth: larger sizes, and thresholds that only one of the models has. */
GArray *pl_explore_always (PlUntested *untested);
/* Those that may cover more, likeliest first. */
GArray *pl_explore_further (PlUntested *untested);

/* probe.c */

/* Covers what no input reaches by stepping in, alike in both runs: it takes the branches that were missed, fills what
 * stayed empty, and compares the operands of the nodes where coverage ends. If the models are then seen to differ, it
 * returns a sentence that says how; free that. */
char *pl_probe (PlUntested *untested, const PlRun runs[PL_N_SIDES], const int *output_partners, double tolerance);
