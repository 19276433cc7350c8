/* A user's edits: one line of text each, as in PlOptions, and one step each at the start of a session.
 *
 * Unlike a pass, an edit changes what the model computes or how it is called. It is refused if it would leave a node
 * invalid that was valid. docs/editing.md lists them. */
#pragma once

#include "core/rewrite/pass.h"

/* What the steps of edits give as their pass. It is not registered, and cannot be run. */
const PlPass *pl_edit_pass (void);

typedef enum {
  PL_EDIT_NAMES_INPUT = 1 << 0,
  PL_EDIT_NAMES_OUTPUT = 1 << 1,
  PL_EDIT_NAMES_VALUE = 1 << 2, /* a constant, or the result of an operator */
  PL_EDIT_NAMES_OPERATOR = 1 << 3,
} PlEditNames;

/* The first word of an edit that is not a statement. */
typedef struct {
  const char *name, *arguments, *summary;
  PlEditNames names; /* what its first argument may be */
} PlEditVerb;

/* NULL past the last. */
const PlEditVerb *pl_edit_verb (guint index);

/* Appends the edits of a file to `edits`: each line but those that are blank or start with #. The file of a `constant`
 * is found beside it. */
gboolean pl_edits_read (const char *path, GStrv *edits, GError **error);
/* Writes a file that pl_edits_read () reads as `edits`. */
gboolean pl_edits_write (const char *path, char *const *edits, GError **error);

/* "VERB NAME REST", with the name quoted if need be. `rest` may be NULL. Free it. */
char *pl_edit_compose (const char *verb, const char *name, const char *rest);
