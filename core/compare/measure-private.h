/* How far two tensors are apart, and how much of that rounding explains. */
#pragma once

#include "core/compare/verify.h"

typedef struct {
  double error; /* as PlComparison defines it */
  gsize index;  /* of the worst element */
  double mean;  /* of the errors of floats */
  double gain;  /* by what share they are larger or smaller throughout */
  gsize count;  /* of those floats */
} PlGap;

PlGap pl_measure (const PlTensor *a, const PlTensor *b);

/* Appends "is 1.5 at [0,2], and was 2", or how the types differ. */
void pl_gap_print (const PlGap *gap, const PlTensor *a, const PlTensor *b, GString *text);
/* Appends a number in three digits, whatever the locale. */
void pl_number_print (double number, GString *text);

/* Whether it has elements and none of them is finite, so that agreeing with it proves nothing. */
gboolean pl_tensor_is_blank (const PlTensor *tensor);

/* The tolerance for a tensor of `elem` that was computed with floats as coarse as `coarsest`. */
double pl_tolerance_for (const PlVerifyOptions *options, PlElem elem, PlElem coarsest);
/* The float type with fewer digits; any other type counts as exact. */
PlElem pl_elem_coarser (PlElem a, PlElem b);

/* Takes `tensor`, and returns it as another order of operations might have rounded it. */
PlTensor *pl_tensor_jitter (PlTensor *tensor, guint32 seed);

/* How many jittered runs estimate a computation's own rounding error. */
enum { PL_N_JITTERS = 3 };

/* Keeps in `noise` the larger of each error. */
void pl_gap_widen (PlGap *noise, PlGap gap);

/* Whether the gap must be held against the rounding of the computation itself. A 16-bit float's tolerance is so wide
 * that a fault fits in it, so there this begins below it. */
gboolean pl_gap_needs_noise (const PlGap *gap, double tolerance, const PlVerifyOptions *options);
/* What to make of such a gap, given the one that jitter alone causes. `*tolerance` becomes what rounding allows. */
PlAgreement pl_judge_against_noise (const PlGap *gap, const PlGap *noise, double *tolerance);
