/* What the passes about Slice and Split share. */
#pragma once

#include "passes/support/arguments.h"

/* A Slice's arguments with their defaults: all have one length, and axes count from the front. */
typedef struct {
  PlInts starts, ends, axes, steps;
} PlCuts;

PL_API gboolean pl_require_cuts (PlMatch *match, const PlNode *slice, PlCuts *cuts);

/* Replaces `nodes` with a Split of `data` into `outputs`, which have `sizes` along `axis`. */
PL_API void pl_rewrite_as_split (PlRewriter *rewriter, const PlNode *const *nodes, guint n_nodes, PlValue *data,
                                 gint64 axis, const gint64 *sizes, PlValue *const *outputs, guint count);
