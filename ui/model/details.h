/* What the inspector says of a node, a value or the whole model, before and after. Texts are fit to show, except in
 * verdicts. */
#pragma once

#include "ui/model/fields.h"
#include "ui/model/values.h"

typedef enum {
  PL_JUMP_NONE,
  PL_JUMP_NODE,
  PL_JUMP_VALUE, /* an output of the node */
  PL_JUMP_STEP,
  PL_JUMP_GRAPH,
  PL_JUMP_OPERATOR, /* the nodes of the operator that the row's label names */
} PlJumpKind;

typedef struct {
  PlJumpKind kind;
  guint file;   /* of a node */
  guint target; /* a node's id, a step, or a graph's id */
  guint port;
} PlJump;

typedef struct {
  char *label;
  char *text;                       /* NULL if it is gone */
  char *before;                     /* NULL if it is the same; "" if it is new */
  char *lead;                       /* may be NULL: a line above */
  char *note;                       /* may be NULL: a second line */
  PlTensor *tensor, *tensor_before; /* may be NULL: a constant's values */
  PlJump link;
  PlEditField *field; /* may be NULL: how to edit it */
  gboolean is_unset;  /* it counts for little, as an attribute does that the node could have */
  gboolean is_block;  /* the text may be long, and have many lines */
  PlJump value;       /* the value that the row is about */
  char *address;      /* may be NULL: the web page to which the text leads */
} PlDetail;

typedef struct {
  const char *title;
  GArray *rows;         /* of PlDetail */
  guint n_hidden;       /* rows left out of a long list */
  gboolean is_tally;    /* its texts are amounts, and one that is missing is none */
  gboolean comes_first; /* before the verdicts */
  const char *rest;     /* may be NULL: what to call the rows after the leading ones, which are then shown on request */
  guint n_leading;
} PlSection;

/* What became of a node within the range. An absent one is there at neither end. A rounded one differs
 * between two files, but only by the rounding of its weights. */
typedef enum {
  PL_FATE_UNCHANGED,
  PL_FATE_ADDED,
  PL_FATE_CHANGED,
  PL_FATE_REMOVED,
  PL_FATE_REPLACED, /* by a new node of its name, which counts as changed, as in the picture */
  PL_FATE_ABSENT,
  PL_FATE_ROUNDED
} PlFate;

/* The word to show; NULL for PL_FATE_UNCHANGED. */
const char *pl_fate_name (PlFate fate);

typedef struct {
  PlNodeRef node; /* of a value: its producer */
  PlValueRef value;
  char *title, *subtitle;
  char *name;       /* of the node, as the model spells it; NULL for the whole model */
  char *value_name; /* likewise; NULL unless it is about a value */
  PlJump ends[2];   /* the value before and after */
  PlFate fate;
  gboolean is_present, is_kept;
  gboolean has_differences; /* between two files, and beyond rounding */
  GArray *sections;         /* of PlSection, none empty */
  GPtrArray *verdicts;      /* of PlVerdict, at the later step */
  GHashTable *edits;        /* see pl_node_list_edits (); NULL unless the node can be edited */
} PlDetails;

/* Of the value if there is one, else of the node, and of the whole model if there is no such node. */
PlDetails *pl_details_new (PlReplica *replica, PlRange range, PlNodeRef node, PlValueRef value);
void pl_details_free (PlDetails *details);
