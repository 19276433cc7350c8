/* What each run of a pass does to the cost of a model. It is worked out from shapes, so it is the same each time, and
 * nothing is run. The command line, the window and the report all show this one result:
 *
 *   g_autoptr (PlEffects) effects = pl_session_effects (session, NULL, NULL, &error);
 *   for each PlEffect in effects->runs, or in effects->passes:
 *     pl_change_text (effect, PL_TALLY_BYTES).text     "−1.2 MB"
 *
 * The result owns all that it points to, so it may cross threads. */
#pragma once

#include "core/eval/feed.h"
#include "core/graph/amount.h"
#include "core/rewrite/session.h"

/* Each node counts once, in whichever branch or loop it lies. */
typedef enum {
  PL_TALLY_OPERATORS, /* as pl_graph_count_operators () counts them */
  PL_TALLY_MULTIPLY_ADDS,
  PL_TALLY_BYTES,   /* of the operators' results; those within a Subgraph are never stored whole, and do not count */
  PL_TALLY_WEIGHTS, /* bytes in constants, and in the default values of inputs */
  PL_N_TALLIES,
} PlTally;

/* "Multiply-adds" */
const char *pl_tally_title (PlTally tally);

typedef struct {
  const char *pass; /* its name; NULL for the whole pipeline */
  guint from, to;   /* the steps before its first rewrite and after its last */
  guint n_rewrites;
  /* After less before. A node that stays, and whose cost is unknown on either side, has not changed: a pass that only
   * reveals a shape costs nothing. */
  double change[PL_N_TALLIES];
  gboolean is_partial[PL_N_TALLIES]; /* a node came or went whose cost is unknown, and is left out */
} PlEffect;

typedef struct {
  GArray *runs;   /* of PlEffect, in order: the rewrites that one pass made in a row */
  GArray *passes; /* of PlEffect: the sum of each pass's runs, in the order of their first */
  PlEffect whole;
  double before[PL_N_TALLIES]; /* at step 0, of the nodes whose cost is known */
  const char *sizes;           /* "batch=2, sequence=7": those that the symbolic axes were given; may be empty */

  /*< private >*/
  GStringChunk *texts;
} PlEffects;

/* Of a session that has its journal and has run, which it leaves at the step where it was. Symbolic axes have the sizes
 * of the first sample of `given`, which may be NULL, or else those of the first seeded one. It takes a walk over the
 * model for each run, and fails only on a cancel. */
PlEffects *pl_session_effects (PlSession *session, const PlGiven *given, const PlProgress *progress, GError **error);
void pl_effects_free (PlEffects *effects);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlEffects, pl_effects_free)

/* "−12", "+1.2 MB" or "0". A partial one has a question mark after it. */
PlAmountText pl_change_text (const PlEffect *effect, PlTally tally);
/* "−12 operators, −1.2 MB of results, +4 B of weights". In brief it has only the operators and the
 * multiply-adds. NULL if none changed. Free it. */
char *pl_effect_describe (const PlEffect *effect, gboolean is_brief);
/* A sentence or two to stand under a table of them: the sizes, and what a question mark means. Free it. */
char *pl_effects_explain (const PlEffects *effects);
