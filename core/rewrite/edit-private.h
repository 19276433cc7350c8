/* What the files that make a user's edits share. */
#pragma once

#include "core/formats/notation.h"
#include "core/graph/error.h"
#include "core/rewrite/edit.h"
#include "core/rewrite/transaction-private.h"

/* An axis of an input that was a number, and is now something else. */
typedef struct {
  int axis;
  PlDim was, is;
} PlResizedAxis;

/* One edit under way, within an open transaction. */
typedef struct {
  PlRewriter *rewriter;
  PlModel *model;
  GHashTable *faulty;   /* the nodes that were invalid before any edit, and may stay so */
  const char *at;       /* the rest of the edit's text */
  GArray *facts;        /* of PlFacts, by value id: as they were before it */
  GArray *resized;      /* of PlResizedAxis */
  const PlNode *merger; /* the first Reshape that was mended to merge a batch, which had been 1, into another axis */
  const char *root_name;
  GString *message;
} PlEditor;

/* Makes each of `texts`, which may be NULL, and returns their PlRewrite. The model must have its facts. If one is
 * refused, the model is fit only to be freed. */
GPtrArray *pl_edits_make (PlModel *model, char *const *texts, GError **error);

/* ---- edit.c ---- */

/* Whether the text has no more words. */
gboolean pl_editor_is_done (PlEditor *editor);
/* The next word, without its quotes, which lasts as long as the model. NULL, with an error that asks for `what`, if
 * there is none. */
const char *pl_editor_word (PlEditor *editor, const char *what, GError **error);
/* All the rest of the text. */
const char *pl_editor_rest (PlEditor *editor);
/* Makes `node` the root of the rewrite, unless it has one. */
void pl_editor_start_at (PlEditor *editor, const PlNode *node);
/* What the next word names. The rewrite starts there. */
PlNode *pl_editor_node (PlEditor *editor, GError **error);
PlValue *pl_editor_value (PlEditor *editor, GError **error);
/* Whether no node or value has this name. */
gboolean pl_editor_name_is_free (const PlEditor *editor, const char *name, GError **error);
/* Makes a node like `draft` the producer of `value`. The old one goes unless it gives something else that is read. */
void pl_editor_take_over (PlEditor *editor, PlValue *value, PlNode draft);

/* ---- edit-ports.c and edit-nodes.c: each reads the rest of its line ---- */

gboolean pl_editor_rename (PlEditor *editor, GError **error);
gboolean pl_editor_retype (PlEditor *editor, GError **error);
gboolean pl_editor_add_output (PlEditor *editor, GError **error);
gboolean pl_editor_drop (PlEditor *editor, GError **error);
gboolean pl_editor_make_input (PlEditor *editor, GError **error);
gboolean pl_editor_make_constant (PlEditor *editor, GError **error);
gboolean pl_editor_set (PlEditor *editor, GError **error);
gboolean pl_editor_bypass (PlEditor *editor, GError **error);
gboolean pl_editor_place (PlEditor *editor, GError **error);

/* ---- edit-file.c ---- */

/* The path, if `text` names a file that holds a tensor; else NULL. Free it. */
char *pl_edit_tensor_path (const char *text);

/* ---- edit-samples.c ---- */

/* Whether there is no `merger`, or runs of the model show that the samples stay apart behind it. */
gboolean pl_editor_keeps_samples_apart (const PlEditor *editor, GError **error);

/* ---- edit-shapes.c ---- */

/* `type` with each size that a file cannot name left open. */
PlType pl_type_for_file (const PlType *type);
/* Infers all facts anew, mends the nodes that hold a size which has changed, and renews the declared types. */
gboolean pl_editor_follow (PlEditor *editor, GError **error);
/* Enters the facts that changed in the transaction. It comes last, whether the edit stands or not. */
void pl_editor_record_facts (PlEditor *editor);

/* ---- edit-sizes.c ---- */

/* Where a changed size lies within the axes that it was merged into. */
typedef GHashTable PlMerges;
PlMerges *pl_merges_new (void);
/* If `node` holds sizes that its input no longer has, gives it the new ones. Its inputs have their new facts. */
gboolean pl_editor_mend (PlEditor *editor, const PlNode *node, PlMerges *merges, GError **error);

/* NULL for a value that the edit made. */
static inline const PlFacts *
pl_editor_old_facts (const PlEditor *editor, const PlValue *value)
{
  return value != NULL && value->id < editor->facts->len ? &g_array_index (editor->facts, PlFacts, value->id) : NULL;
}
