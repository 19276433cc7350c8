/* What the values of a model hold in each trial, computed when first asked for and kept while memory allows.
 *
 * Where a node cannot run, seeded tensors that fit its facts stand in for its results, so what follows it still can.
 * The model may change between calls, as long as the caller forgets the values that then mean something else. */
#pragma once

#include "core/compare/baseline-private.h"

typedef enum {
  PL_SAMPLE_ABSENT,  /* not computed yet */
  PL_SAMPLE_PENDING, /* being computed */
  PL_SAMPLE_MISSING, /* cannot be had */
  PL_SAMPLE_DEAD,    /* behind a Switch that went the other way */
  PL_SAMPLE_GUESSED, /* a tensor whose very type rests on a guess */
  PL_SAMPLE_KNOWN,
} PlSampleState;

typedef struct {
  PlTensor *tensor; /* NULL unless it is guessed or known */
  PlSampleState state;
} PlValueSample;

/* Singles out the nodes that are under test. Nothing stands in for them. */
typedef struct {
  gboolean (*holds) (const PlNode *node, gconstpointer data);
  gconstpointer data;
  guint32 jitter;  /* if not 0, seeds a jitter of their results */
  GError *problem; /* set to why the first of them could not run */
} PlUnderTest;

typedef struct PlSamples PlSamples;

/* `model` has the inputs of the baseline's model, which must outlive the samples. */
PlSamples *pl_samples_new (const PlModel *model, const PlBaseline *baseline, const PlProgress *progress);
void pl_samples_free (PlSamples *samples);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlSamples, pl_samples_free)

/* At least one: without inputs, seeded values stand in for them too. */
guint pl_samples_n_trials (const PlSamples *samples);

/* The caller gets a reference to the tensor. `under_test` may be NULL. */
PlValueSample pl_samples_get (PlSamples *samples, guint trial, const PlValue *value, PlUnderTest *under_test);

/* Forgets a value in all trials, or with `only_missing` in those where it could not be had. Accepts NULL. */
void pl_samples_forget (PlSamples *samples, const PlValue *value, gboolean only_missing);
void pl_samples_forget_all (PlSamples *samples);
