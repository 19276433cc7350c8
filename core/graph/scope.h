/* Name scopes, as paths such as "encoder/layer.3". That of the top level is "". */
#pragma once

#include "core/graph/node.h"

/* The exporter's own record, else the node's name up to its last slash, without empty levels. It is fit to show. Free
 * it. */
char *pl_node_scope (const PlNode *node);
/* The same as the model spells it, in place of what `scratch` holds. */
const char *pl_node_print_scope (const PlNode *node, GString *scratch);

/* The length of the path of the innermost scope that holds both. */
gsize pl_scope_path_shared (const char *a, const char *b);
/* Whether `path` is `outer` or lies within it. */
gboolean pl_scope_path_within (const char *path, const char *outer);
/* The length of the path that is one level longer than the first `length` bytes of `path`, which are whole levels and
 * not all of it. */
gsize pl_scope_path_next (const char *path, gsize length);
