#pragma once

#include "core/rewrite/explain.h"
#include "core/rewrite/session-private.h"

/* A match for each pass that is asked, which keeps its analysis while the graph stays as it is. Free the table. */
GHashTable *pl_matches_new (void);
PlMatch *pl_matches_get (GHashTable *matches, const PlSession *session, const PlPass *pass);

/* The node that pl_session_find_node () gives for each node name. Free the table. */
GHashTable *pl_session_nodes_by_name (const PlSession *session);

/* The last rewrite so far that removed `node`; given a pass, the last of that pass that removed it or started from it.
 */
const PlRewrite *pl_session_last_fired (const PlSession *session, const PlNode *node, const PlPass *pass);
