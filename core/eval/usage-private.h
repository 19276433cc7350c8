/* What a model does with an input, as far as that limits the values that it may be given. */
#pragma once

#include "core/eval/relations-private.h"

enum { PL_MOST_HINTS = 8 };

typedef struct {
  guint count;
  PlDim items[PL_MOST_HINTS];
} PlHints;

typedef struct {
  gboolean is_mask;
  gboolean is_flag;          /* it is only compared with 0 or 1, as a mask may be */
  gboolean is_full;          /* a mask whose sum must be the whole length */
  gboolean is_size;          /* a size, a factor of one or a trip count: small and positive */
  gboolean is_divisor;       /* not zero */
  gboolean is_threshold;     /* a fraction */
  gboolean is_length;        /* positive */
  gboolean is_position;      /* it is compared with a range, whose end is among the bounds */
  int rank;                  /* if not 0, it holds distinct axes of a tensor of this rank */
  gint64 least;              /* as an index */
  PlHints bounds;            /* it stays below each */
  PlHints coordinates;       /* likewise, for each place on its last axis */
  PlHints exact;             /* what it must be */
  PlHints favourites;        /* the constants that it is compared with */
  const PlValue *shape_like; /* may be NULL: it is a shape with as many elements as this has */
} PlUsage;

PlUsage pl_usage_of (const PlNode *input, PlRelations *relations);
