/* Trying a pass at a node. */
#pragma once

#include "core/rewrite/match.h"
#include "core/rewrite/transaction-private.h"
#include "core/rewrite/verdict.h"

/* What all passes work with. */
typedef struct {
  PlRewriter *rewriter;
  gint64 loaded_bytes; /* of constants */
  gint64 fold_limit;
  gboolean hides_values; /* see hidden-values.h */
} PlPassContext;

/* One lasts for a run of a pass. It starts with its first three members set, and the rest zero. */
struct PlMatch {
  const PlPassContext *context;
  const PlPass *pass;
  gboolean wants_message;

  const PlNode *root;
  PlVerdict *asked;   /* NULL unless explaining */
  PlVerdict *verdict; /* that, while conditions are being recorded */
  gboolean fired;
  char *message;
  GError *error;
  gint64 bytes_wanted;   /* the fold limit that the last `too-large` would have needed */
  guint64 opsets_wanted; /* a bit for each opset that an `old-opset` has asked for */

  GArray *analyses;
  GHashTable *sources; /* value to the one upstream that keeps it from being constant */
  GHashTable *hiders;  /* node to the fault that it hides */
  GHashTable *jumps;   /* value to the node that amplifies its rounding, or to NULL */
};

void pl_match_clear (PlMatch *match);
void pl_match_free (PlMatch *match);

/* Whether the pass fires at `node`. If so its transaction is finished, and the caller ends it. If not, `match->error`
 * may be set. */
gboolean pl_match_apply (PlMatch *match, const PlNode *node);
/* The same, with the graph left as it was. */
gboolean pl_match_would_fire (PlMatch *match, const PlNode *node);
PlVerdict *pl_match_explain (PlMatch *match, const PlNode *node);

/* Declines `kept`. */
gboolean pl_require_not_kept (PlMatch *match, const PlNode *node);

/* Call the first before the edits. The second judges the finished transaction, and declines `exposes-fault` or
 * `misleads-runtime`. */
void pl_match_find_hidden_faults (PlMatch *match);
gboolean pl_require_nothing_exposed (PlMatch *match);

/* Judges a finished transaction. Declines `quantized-group`. */
gboolean pl_require_groups_kept (PlMatch *match);
/* Judges the finished transaction of a pass that rounds. Declines `amplifies-rounding`. */
gboolean pl_require_rounding_unamplified (PlMatch *match);

/* A verdict with no reason yet. */
PlVerdict *pl_verdict_new (const PlNode *node, const PlPass *pass);
void pl_verdict_blame (PlVerdict *verdict, const PlNode *node);

/* With the formats of match.h. Free it. */
char *pl_sentence (const char *format, ...);
/* `match` may be NULL, or says which numbers to hide. */
char *pl_sentence_valist (const PlMatch *match, const char *format, va_list args);

/* Where an uncertainty starts. */
typedef struct {
  const PlNode *node;
  char *because; /* a clause */
  char *cause;   /* a few words; NULL if it is just the model's data */
} PlRootCause;

/* Why `size`, derived from `value`, is no number; or, given PL_DIM_UNKNOWN, why the rank of `value` is not known. */
PlRootCause pl_trace_size (const PlValue *value, PlDim size);
/* Why `value` is no constant. */
PlRootCause pl_trace_constant (PlMatch *match, const PlValue *value);
