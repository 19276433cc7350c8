/* What the inspector says of a node, or of the whole model, before and after. Texts are fit to show, except in
 * verdicts. */
#pragma once

#include "ui/model/fields.h"
#include "ui/model/replica.h"

typedef enum { PL_JUMP_NONE, PL_JUMP_NODE, PL_JUMP_STEP, PL_JUMP_GRAPH } PlJumpKind;

typedef struct {
  PlJumpKind kind;
  guint file;   /* of a node */
  guint target; /* a node's id, a step, or a graph's id */
} PlJump;

typedef struct {
  char *label;
  char *text;                       /* NULL if it is gone */
  char *before;                     /* NULL if it is the same; "" if it is new */
  char *note;                       /* may be NULL: a second line */
  PlTensor *tensor, *tensor_before; /* may be NULL: a constant's values */
  PlJump link;
  PlField *field;    /* may be NULL: how to edit it */
  gboolean is_unset; /* an attribute that the node could have */
} PlDetail;

typedef struct {
  const char *title;
  GArray *rows;      /* of PlDetail */
  guint n_hidden;    /* rows left out of a long list */
  gboolean is_tally; /* its texts are amounts, and one that is missing is none */
} PlSection;

/* What became of a node within the range. An absent one is there at neither end. */
typedef enum { PL_FATE_UNCHANGED, PL_FATE_ADDED, PL_FATE_CHANGED, PL_FATE_REMOVED, PL_FATE_ABSENT } PlFate;

/* The word to show; NULL for PL_FATE_UNCHANGED. */
const char *pl_fate_name (PlFate fate);

typedef struct {
  PlNodeRef node;
  char *title, *subtitle;
  char *name; /* of the node, as the model spells it; NULL for the whole model */
  PlFate fate;
  gboolean is_present, is_kept;
  GArray *sections;    /* of PlSection, none empty */
  GPtrArray *verdicts; /* of PlVerdict, at the later step */
  GHashTable *edits;   /* see pl_node_list_edits (); NULL unless the node can be edited */
} PlDetails;

/* Of the whole model if there is no such node. */
PlDetails *pl_details_new (PlReplica *replica, PlRange range, PlNodeRef node);
void pl_details_free (PlDetails *details);
