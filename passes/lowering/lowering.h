/* Converting opsets, and spelling out operators. */
#pragma once

#include "core/rewrite/conversion.h"
#include "passes/builtin.h"

enum { PL_MOST_CHANGED_INPUTS = 8, PL_MOST_CHANGED_ATTRS = 32 };

/* A node on its way to another opset. The draft starts as a copy of the node, and each change edits it. */
typedef struct {
  PlMatch *match;
  PlRewriter *rewriter;
  const PlNode *node;
  int from, to;
  PlNode draft; /* its inputs and attributes are the next two, once it has been edited */
  PlValue *inputs[PL_MOST_CHANGED_INPUTS];
  PlAttr attrs[PL_MOST_CHANGED_ATTRS];
} PlRespelling;

/* A difference between two versions of some operators that their signatures do not show. */
typedef struct {
  int opset;       /* that brought it */
  const char *ops; /* with spaces between; NULL for all */
  /* Whether it matters to the node, going up or down. NULL if it always does. */
  gboolean (*matters) (const PlNode *node, gboolean up);
  /* Edits the draft, or declines. NULL if no node that it matters to can be converted. */
  gboolean (*apply) (PlRespelling *respelling);
  const char *what; /* a clause for the user */
} PlOpsetChange;

/* In the order of their opsets. */
const PlOpsetChange *pl_opset_changes (guint *count);

void pl_respelling_set_input (PlRespelling *respelling, guint index, PlValue *value);
/* These take the name of an attribute, or of an operand that stands for one. */
void pl_respelling_drop (PlRespelling *respelling, const char *name);
/* It copies what `attr` points to. */
void pl_respelling_set (PlRespelling *respelling, PlAttr attr);
