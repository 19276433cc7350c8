/* The user's own inputs, as the readers of their files fill them in. */
#pragma once

#include "core/eval/feed.h"

typedef struct {
  char *name;
  GHashTable *tensors; /* by the name of the input */
} PlGivenSample;

struct PlGiven {
  GHashTable *common; /* the tensors that hold for every sample, in place of its own */
  GPtrArray *samples;
  GPtrArray *sources; /* of owned arguments for --input */
};

/* An empty table of tensors by name. Unref it. */
GHashTable *pl_given_tensors_new (void);
/* An empty array of PlGivenSample. Unref it. */
GPtrArray *pl_given_samples_new (void);

static inline GHashTable *
pl_given_tensors_of (const GPtrArray *samples, guint index)
{
  return ((const PlGivenSample *) samples->pdata[index])->tensors;
}
