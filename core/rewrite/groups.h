/* Rewrites in brief, for the clients that list them: what each does, where, and which of them do the same. The texts
 * hold names from the model. */
#pragma once

#include "core/rewrite/session.h"

/* What a rewrite does to operators, whatever their names: "Conv, Mul → Conv" or "Bypass Cast". Free it. */
char *pl_rewrite_sketch (const PlRewrite *rewrite);

/* Rewrites of one pass that have one sketch. */
typedef struct {
  char *sketch;
  GArray *steps; /* of guint, rising; at least one */
} PlRewriteGroup;

void pl_rewrite_group_free (PlRewriteGroup *group);

/* Of PlRewriteGroup, in the order of their first steps: the rewrites after step `from`, up to step `to`. The rewrite
 * `apart`, unless it is 0, is a group of its own. Needs the journal. Free the array. */
GPtrArray *pl_session_group_rewrites (const PlSession *session, guint from, guint to, guint apart);

/* Where these scopes (of char *) lie, as "layers 0–11" or "embeddings"; "" if they have nothing in common. Free it. */
char *pl_summarise_scopes (const GPtrArray *scopes);
