/* Elements for the inputs and constants of a generated graph. */
#pragma once

#include "core/graph/tensor.h"

/* The plainest come first. */
typedef enum {
  PL_ELEMENTS_WHOLE,    /* from -2 to 3, so that many are equal */
  PL_ELEMENTS_BITS,     /* 0 and 1, which any index or mask may be */
  PL_ELEMENTS_HALVES,   /* where rounding to an integer has to choose */
  PL_ELEMENTS_NEAR,     /* at and beside the landmarks */
  PL_ELEMENTS_POSITIVE, /* within the domain of a root or a logarithm */
  PL_ELEMENTS_SCATTERED,
  PL_ELEMENTS_TINY,
  PL_ELEMENTS_LARGE,
  PL_ELEMENTS_LIMITS,     /* where a narrower type would end */
  PL_ELEMENTS_NON_FINITE, /* among whole numbers */
  PL_N_ELEMENT_KINDS,
} PlElementKind;

/* `landmarks` may be NULL; it holds doubles that the graph mentions. NULL where pl_tensor_new () gives that. */
PlTensor *pl_elements_make (const PlType *type, PlElementKind kind, guint seed, const GArray *landmarks);
