/* Adds nodes that bring a value to a shape with symbolic sizes.
 *
 * A size that must be known at run time is measured on an input of the model where one has it, so that all layers come
 * to share the nodes. If it is nowhere to be had, the match declines `unknown-shape`. The result is then NULL, and so
 * is that of every later call. */
#pragma once

#include "core/rewrite/match.h"

#define PL_SIZES(elem_, ...)                                                                                           \
  ((PlType){ (elem_), (int) (sizeof ((PlDim[]){ __VA_ARGS__ }) / sizeof (PlDim)), { __VA_ARGS__ } })

typedef struct {
  PlMatch *match; /* which has fired */
  PlValue *measured[16];
  guint n_measured;
  gboolean failed;
} PlBuilder;

/* Lets sizes be measured on `value` too, which may be NULL. */
void pl_builder_offer (PlBuilder *builder, PlValue *value);

/* As pl_rewrite_add (). */
PlValue *pl_build (PlBuilder *builder, const char *role, const PlNode *draft);
PlValue *pl_build_scalar (PlBuilder *builder, const char *role, PlElem elem, double number);
/* A vector of i64. */
PlValue *pl_build_sizes (PlBuilder *builder, const PlDim *sizes, int count);

/* These add nothing where `value` is as wanted already. */
PlValue *pl_build_cast (PlBuilder *builder, PlValue *value, PlElem elem);
PlValue *pl_build_reshape (PlBuilder *builder, PlValue *value, const PlType *shape);
/* Broadcasts `value` with `shape`, which has at most its rank. */
PlValue *pl_build_expand (PlBuilder *builder, PlValue *value, const PlType *shape);
/* Puts axes of size 1 in front. */
PlValue *pl_build_rank (PlBuilder *builder, PlValue *value, int rank);
