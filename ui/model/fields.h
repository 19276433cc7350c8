/* What can be edited in the inspector, and how edits of the selected node begin. */
#pragma once

#include "core/rewrite/session.h"

/* The edit is `start`, followed by a new `text`. */
typedef struct {
  char *start, *text;
  GStrv choices; /* may be NULL: all that the text may be */
} PlEditField;

/* Each is NULL if the notation cannot say it in a line. */
PlEditField *pl_field_of_attr (const PlNode *node, const char *name);
PlEditField *pl_field_of_constant (const PlValue *value);
PlEditField *pl_field_of_type (const PlValue *input);
PlEditField *pl_field_copy (const PlEditField *field);
/* Accepts NULL. */
void pl_field_free (PlEditField *field);

/* Edits come before the passes, so they can be based only on a node that no pass has made or changed. */
gboolean pl_node_is_editable (const PlSession *session, const PlNode *node);

/* From a verb, or "replace", to the text of such an edit of `node`, or its start. Those that do not suit the node are
 * left out. Unref it. */
GHashTable *pl_node_list_edits (const PlNode *node);
/* The same for a value, which may be NULL. */
GHashTable *pl_value_list_edits (const PlValue *value);
