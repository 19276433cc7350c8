/* How the values of a tensor, and of the one that it replaced, are spread. */
#pragma once

#include "core/graph/error.h"
#include "core/graph/tensor.h"

#define PL_N_BINS 48

typedef struct {
  double least, most, mean; /* of the finite values */
  gsize n_finite, n_others;
  gsize bins[PL_N_BINS]; /* over a range that both tensors share */
} PlSpread;

/* Fills a spread for each numeric tensor, which is in memory. Either may be NULL. */
gboolean pl_spread_measure (const PlTensor *const tensors[2], PlSpread spreads[2], const PlProgress *progress,
                            GError **error);
/* "−0.5 to 2, mean 0.1; 3 not finite". Free it. */
char *pl_spread_describe (const PlSpread *spread);
