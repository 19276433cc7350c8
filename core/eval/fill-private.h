/* The elements of one seeded input. */
#pragma once

#include "core/eval/feed.h"
#include "core/eval/usage-private.h"

typedef struct {
  const PlTrialSettings *settings;
  guint32 seed;
  guint trial, index; /* of the input */
  gboolean tame;      /* the model rejected bolder values: integers are 0 or 1, and masks are full */
  PlRelations *relations;
  const PlDim *sizes; /* of its axes */
} PlFilling;

/* `usual` may be NULL: the input's default. */
void pl_fill_input (PlTensor *tensor, const PlUsage *usage, const PlTensor *usual, const PlFilling *filling);
void pl_fill_floats (PlTensor *tensor, guint trial, const PlTrialSettings *settings, GRand *random);
