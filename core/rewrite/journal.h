/* The journal: every rewrite, as the edits that make and unmake it. Steps, diffs, history and blame are read from it.
 */
#pragma once

#include "core/rewrite/pass.h"

typedef struct PlInputEdit PlInputEdit;

/* One input of a node before and after a rewrite. */
struct PlInputEdit {
  guint index;
  PlValue *before, *after; /* NULL where omitted */

  /*< private >*/
  PlInputEdit *earlier, *later;
};

/* A node before and after a rewrite. A side whose `graph` is NULL did not exist: the node was added, or removed. The
 * records answer the pl_node_* getters and hold their own tensors, but the values that they point to are the live ones,
 * which describe the current step. So may the list of inputs of a node with more than PL_WIDE: pl_edit_next_input ()
 * tells what changed in it. */
typedef struct {
  PlNode *node;
  PlNode before, after;
  gboolean substantial; /* see pl_edit_is_substantial () */

  /*< private >*/
  PlInputEdit *first_move, *last_move; /* what was changed within `before.inputs` */
} PlNodeEdit;

/* A value whose name, declared type or facts changed. */
typedef struct {
  PlValue *value;
  PlValue before, after;
} PlValueEdit;

/* A change to the opsets, the IR version, the local functions, or the lists of inputs and outputs. */
typedef struct PlHeaderEdit PlHeaderEdit;

typedef struct {
  guint index; /* from 1: the step that it leads to */
  guint run;   /* shared by the rewrites of one run of a pass, and rising */
  const PlPass *pass;
  PlNode *root;
  const char *root_name; /* as it was */
  char *message;         /* a sentence; holds names from the model */
  guint n_nodes, n_values;
  PlNodeEdit *nodes; /* each node at most once */
  PlValueEdit *values;
  PlHeaderEdit *header; /* may be NULL */
} PlRewrite;

/* Whether the edit did more than point the node at values that stand for its old inputs. */
PL_API gboolean pl_edit_is_substantial (const PlNodeEdit *edit);

/* Goes through the inputs that the edit may have changed; others may come too. Start with `input` zeroed. */
PL_API gboolean pl_edit_next_input (const PlNodeEdit *edit, PlInputEdit *input);

void pl_rewrite_undo (const PlRewrite *rewrite);
void pl_rewrite_redo (const PlRewrite *rewrite);
void pl_rewrite_free (PlRewrite *rewrite);
