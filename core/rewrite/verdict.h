/* Why a pass does or does not fire at a node. A verdict owns all that it points to, so it may cross threads. Its texts
 * hold names from the model. */
#pragma once

#include "core/api.h"

#include <glib.h>

#define PL_NO_NODE G_MAXUINT

typedef struct {
  char *text;  /* what is needed */
  char *found; /* what was found; may be empty where the condition holds */
  gboolean ok;
} PlCheck;

/* Something that was tried, and made the pass fire. */
typedef struct {
  GStrv args; /* options to add to the command line; pl_options_parse () takes them */
  char *message;
} PlRemedy;

typedef struct {
  guint node_id;
  char *node, *op, *pass;
  gboolean fires;
  gboolean near_miss; /* it does not fire, and that is not just the ordinary state of such a node */
  char *code;         /* why not; NULL if it fires. "removed" means that the node is gone */
  guint blame_id;     /* the node at fault, traced to the root; PL_NO_NODE if it fires */
  char *blame;
  char *reason;        /* may be NULL: what the pass's documentation says of that code */
  char *cause;         /* may be NULL: the root cause in a few words, such as "axis batch" */
  char *message;       /* a sentence: the reason, or what the rewrite would do */
  GArray *checks;      /* of PlCheck, in the order tested; only the last can have failed */
  GArray *matched;     /* of guint: ids of the nodes that the match got through */
  GPtrArray *remedies; /* of PlRemedy */
} PlVerdict;

/* How much a verdict has to say. Clients list verdicts in this order, and abridge the later ranks. */
typedef enum {
  PL_VERDICT_FIRES,
  PL_VERDICT_NEAR_MISS, /* or any other verdict that has a remedy */
  PL_VERDICT_PLAIN,
  PL_VERDICT_NO_CANDIDATE,
  PL_N_VERDICT_RANKS,
} PlVerdictRank;

PL_API PlVerdictRank pl_verdict_rank (const PlVerdict *verdict);

PL_API void pl_verdict_free (PlVerdict *verdict);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlVerdict, pl_verdict_free)
