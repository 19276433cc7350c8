/* Questions about the current step of a session, which needs its journal and is left as it was. */
#pragma once

#include "core/rewrite/session.h"
#include "core/rewrite/verdict.h"

/* Verdicts, of PlVerdict, in the order of the graph. Without `node`, on every candidate; without `pass`, of every pass
 * that concerns the node. Asked about both, there is exactly one. A node that is gone is answered with the rewrite that
 * removed it. Free the array. */
PL_API GPtrArray *pl_session_why (PlSession *session, const PlNode *node, const PlPass *pass);

/* Tries remedies for the near misses among `verdicts`, and adds those that worked. It takes about as long as a run of
 * the pipeline, however many verdicts there are. */
PL_API gboolean pl_session_find_remedies (PlSession *session, GPtrArray *verdicts, const PlProgress *progress,
                                          GError **error);

/* As pl_model_find_node (), but also finds a node that an earlier step removed. */
PL_API PlNode *pl_session_find_node (const PlSession *session, const char *name, GError **error);

/* Near misses with one pass, reason and root cause. */
typedef struct {
  char *message;            /* "61 Shape nodes stay because of axis batch" */
  GPtrArray *verdicts;      /* borrowed */
  const PlVerdict *example; /* the first that has a remedy, or else the first */
} PlNearMissGroup;

/* Of PlNearMissGroup, largest first. Verdicts that fire, and plain non-candidates, are left out. Find the remedies
 * first, since they decide each example. Free the array. */
PL_API GPtrArray *pl_verdicts_group (const GPtrArray *verdicts);

typedef struct {
  GPtrArray *rewrites; /* of PlRewrite, oldest first: those up to the current step that made, changed or removed it */
  GPtrArray *origins;  /* of PlNode: the nodes of the loaded model that it stands for */
} PlHistory;

PL_API PlHistory *pl_session_history (const PlSession *session, const PlNode *node);
PL_API void pl_history_free (PlHistory *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlHistory, pl_history_free)
