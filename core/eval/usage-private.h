/* What a model does with an input, as far as that limits the values that it may be given. */
#pragma once

#include "core/graph/model.h"

enum { PL_MOST_HINTS = 4 };

typedef struct {
  gboolean is_mask;
  gboolean is_size;    /* a size, count or trip count: small and positive */
  gboolean is_divisor; /* not zero */
  guint n_bounds, n_favourites;
  PlDim bounds[PL_MOST_HINTS];      /* the lengths of the axes that it indexes */
  gint64 favourites[PL_MOST_HINTS]; /* the constants that it is compared with */
} PlUsage;

PlUsage pl_usage_of (const PlNode *input);
