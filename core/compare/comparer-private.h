/* The state of one comparison of two models. */
#pragma once

#include "core/compare/untested-private.h"

/* So many times the tolerance, no reordering of arithmetic explains an error. */
enum { PL_GROSS = 50 };

/* What the trials so far have shown of one output of the first model. */
typedef enum { PL_NOT_RUN, PL_BLANK, PL_NOISY, PL_EMPTY, PL_SATURATED, PL_PROVEN } PlEvidence;

typedef struct {
  PlBaseline *baseline;
  const PlModel *other;
  PlCompareFlags flags;
  const PlProgress *progress;
  int *input_partners, *output_partners;
  PlEvidence *evidence;
  gboolean excused; /* some error above the tolerance was put down to rounding */
  char *obstacle;   /* may be NULL: why the second model did not run */
  GString *message;
  PlComparison *result;
  const PlTrial *worst_trial; /* these two gave the result's max_error */
  guint worst_output;
  PlElem coarsest;      /* of both models */
  PlUntested *untested; /* NULL without PL_COMPARE_COVER */
  GPtrArray *compared;  /* the trials on which both ran */
  gboolean stepped_in;  /* parts were compared that no input reached */
} PlComparer;

static inline const PlNode *
pl_model_output (const PlModel *model, int index)
{
  return model->graph->outputs->pdata[index];
}

/* trial.c */

/* The borrowed inputs of a trial, in the order of the second model. */
GPtrArray *pl_comparer_other_inputs (const PlComparer *comparer, const PlTrial *trial);
gboolean pl_comparer_second_is_coarser (const PlComparer *comparer);
/* For the values inside the model. */
double pl_comparer_inner_tolerance (const PlComparer *comparer);
void pl_comparer_say_differs (PlComparer *comparer, const PlTrial *trial);
void pl_comparison_note_error (PlComparison *result, double error, double tolerance);
/* For each output, how far a model's own rounding can move it from `plain`. */
PlGap *pl_run_measure_noise (const PlRun *run, const GPtrArray *plain);
void pl_comparer_run_trial (PlComparer *comparer, guint index);

/* masked.c: faults that the outputs hide */

void pl_comparer_look_behind_tail (PlComparer *comparer, guint o);
void pl_comparer_look_for_damped_fault (PlComparer *comparer);
