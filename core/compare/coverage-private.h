/* Which parts of a model a comparison has exercised.
 *
 * An operand is covered once some run has carried its elements on to a tensor that was compared. They are not carried
 * by a value that is empty or has nothing finite, by a branch that is not taken, or past a node that ignores them in
 * that run: a Where that picks the other side, a product with zero, a comparison that always comes out the same. */
#pragma once

#include "core/graph/model.h"

/* What the tensors of one value were like in one run, over all iterations. */
typedef enum {
  PL_HELD_ANYTHING = 1 << 0,
  PL_HELD_ELEMENTS = 1 << 1,
  PL_HELD_FINITE = 1 << 2,
  PL_HELD_VARIETY = 1 << 3, /* two elements that differ */
  PL_HELD_TRUE = 1 << 4,    /* an element other than zero */
  PL_HELD_FALSE = 1 << 5,   /* a zero; certain only for a bool */
  PL_HELD_FORCED = 1 << 6,  /* a tensor that its producer did not give */
} PlHeld;

/* The record of one run. */
typedef struct {
  const PlModel *model;
  guint8 *held;      /* of PlHeld, by value id */
  gboolean is_probe; /* some values were forced, so what follows them may be what no input gives */
} PlTrace;

PlTrace *pl_trace_new (const PlModel *model);
PlTrace *pl_trace_copy (const PlTrace *trace);
void pl_trace_free (PlTrace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlTrace, pl_trace_free)

/* The `start` and `watch` of PlRunSettings, with a trace as their data. */
void pl_trace_start (const PlTensor *const *inputs, gpointer trace);
PlTensor *pl_trace_watch (const PlValue *value, PlTensor *tensor, gpointer trace);

typedef struct PlCoverage PlCoverage;

/* Nothing is covered yet. `model` has its facts, and must not change meanwhile. */
PlCoverage *pl_coverage_new (const PlModel *model);
void pl_coverage_free (PlCoverage *coverage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlCoverage, pl_coverage_free)

/* Takes in a run in which all operands of the nodes in `compared`, usually Outputs, were found to agree. */
void pl_coverage_add (PlCoverage *coverage, const PlTrace *trace, const GPtrArray *compared);

/* Exporters test whether a rank or a size is 0, 1 or the like, and many such tests can go only one way in a model that
 * runs. From now on, a condition on sizes with no larger constant in it is taken to be what it has been in all runs. */
void pl_coverage_settle_sizes (PlCoverage *coverage);

/* Why a node has an operand that is not covered, though the facts allow that it matters. */
typedef enum {
  PL_COVERED,
  PL_NEVER_RAN,
  PL_ALWAYS_EMPTY,
  PL_NEVER_FINITE,
  PL_ONE_SIDED, /* a comparison that always came out the same */
  PL_IGNORES,   /* its result never depended on that operand */
  PL_UNHEARD,   /* its result never reached what was compared */
} PlCover;

gboolean pl_coverage_is_complete (const PlCoverage *coverage);
PlCover pl_coverage_of (const PlCoverage *coverage, const PlNode *node);
/* Whether the node is where coverage ends, so that comparing its operands would cover what lies before it. */
gboolean pl_coverage_ends_at (const PlCoverage *coverage, const PlNode *node);
/* Whether it gave only empty results, from operands that had elements. */
gboolean pl_coverage_empties_at (const PlCoverage *coverage, const PlNode *node);
/* Of an If that ran: the branch that was never taken though the facts allow it, or NULL. */
const PlGraph *pl_coverage_missed_branch (const PlCoverage *coverage, const PlNode *node);
/* Whether a value follows from constants and sizes alone. */
gboolean pl_coverage_is_derived (const PlCoverage *coverage, const PlValue *value);

/* The body that an If runs on this condition; NULL for any other node. */
const PlGraph *pl_node_branch (const PlNode *node, gboolean condition);
/* Whether it runs its body any number of times, as Loop and Scan do. */
gboolean pl_node_repeats (const PlNode *node);
/* Whether it is a comparison of two numbers. */
gboolean pl_node_compares (const PlNode *node);
