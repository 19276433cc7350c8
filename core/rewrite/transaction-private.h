/* The rewriter's inside: it records edits, finishes a rewrite, and takes it back or hands it over. */
#pragma once

#include "core/rewrite/journal.h"
#include "core/rewrite/names-private.h"
#include "core/rewrite/queue-private.h"
#include "core/rewrite/rewriter.h"

typedef enum {
  PL_REFUSED_NOTHING,
  PL_REFUSED_KEPT,
  PL_REFUSED_TYPE,
  PL_REFUSED_OUT_OF_SIGHT,
  PL_REFUSED_INVALID,
  PL_REFUSED_EXCLUDED
} PlRefusalKind;

/* The first reason why the rewrite cannot stand. */
typedef struct {
  PlRefusalKind kind;
  const PlNode *node;
  PlType was, would_be;
} PlRefusal;

struct PlRewriter {
  PlModel *model;
  PlNames *names;

  /* The target: what passes may write. */
  gboolean writes_runtime_ops;
  gboolean has_chosen_opset;
  char *const *without; /* may be NULL; borrowed from the options */
  /* Set while the model is being converted, which no guard against a needless rewrite may hinder: the bodies of the
   * functions that have to be inlined. */
  GHashTable *converting;

  /* The nodes that had a fault before any pass ran; see exposure.c. */
  GHashTable *contradictory, *misleading;
  gboolean is_surveyed;

  /* Of the open transaction. */
  const PlNode *root;
  guint names_mark;
  GArray *nodes, *values;             /* of PlNodeEdit and PlValueEdit, without their `after` so far */
  GArray *node_places, *value_places; /* by id: 1 + the index in those, or 0 */
  GPtrArray *heirs;                   /* they take the control edges of the nodes that go */
  GPtrArray *left;                    /* values whose producers stay though unread */
  PlQueue stale;                      /* nodes whose facts need another look */
  PlHeaderEdit *header;               /* may be NULL */
  PlRefusal refusal;
};

PlRewriter *pl_rewriter_new (PlModel *model);
void pl_rewriter_free (PlRewriter *rewriter);

/* `root` may be NULL where no node is added. */
void pl_rewriter_begin (PlRewriter *rewriter, const PlNode *root);
/* Removes what the edits left unread, and updates facts: those of the edited nodes, and with `downstream` all. FALSE if
 * the rewrite is refused. One of the next three ends the transaction either way. */
gboolean pl_rewriter_finish (PlRewriter *rewriter, gboolean downstream);
void pl_rewriter_roll_back (PlRewriter *rewriter);
/* The rewrite stands, and the caller gets its edits. */
PlRewrite *pl_rewriter_commit (PlRewriter *rewriter);
/* The edits so far, borrowed. */
PlRewrite pl_rewriter_peek (PlRewriter *rewriter);
/* The rewrite stands, with no record. */
void pl_rewriter_forget (PlRewriter *rewriter);

/* Recorded edits, with none of the rewriter's care. */
PlNodeEdit *pl_rewriter_edit (PlRewriter *rewriter, const PlNode *node, const PlNode *draft);
PlNode *pl_rewriter_insert (PlRewriter *rewriter, PlGraph *graph, const PlNode *draft);
/* Call it before changing the name, declared type or facts of `value`. */
void pl_rewriter_touch (PlRewriter *rewriter, PlValue *value);
/* Call it before changing the opsets, the IR version or the list of functions. */
void pl_rewriter_touch_header (PlRewriter *rewriter);
gboolean pl_rewriter_has_edited (const PlRewriter *rewriter, const PlNode *node);
void pl_rewriter_refuse (PlRewriter *rewriter, PlRefusal refusal);
void pl_rewriter_refuse_if_out_of_sight (PlRewriter *rewriter, const PlNode *reader, const PlValue *value);

/* Turns those attributes of `draft` that are inputs at the opset of `graph` into new constants. */
void pl_rewriter_spell (PlRewriter *rewriter, PlGraph *graph, PlNode *draft);

/* Takes `node` and its bodies out. Its followers then follow `stand_ins`, and the heirs follow what it followed. */
void pl_rewriter_retire (PlRewriter *rewriter, const PlNode *node, PlNode *const *stand_ins, guint count);

/* Infers the facts of a new node now, and marks the readers of `value` for later. */
void pl_rewriter_infer (PlRewriter *rewriter, const PlNode *node);
void pl_rewriter_mark_readers (PlRewriter *rewriter, const PlValue *value);
/* Infers the stale nodes, and with `downstream` all that this makes stale. */
void pl_rewriter_update_facts (PlRewriter *rewriter, gboolean downstream);
