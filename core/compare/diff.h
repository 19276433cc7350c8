/* What differs between two models, by structure: names only break ties. It takes about linear time. */
#pragma once

#include "core/graph/model.h"

typedef enum {
  PL_CHANGE_OPERATOR = 1 << 0,
  PL_CHANGE_ATTRIBUTES = 1 << 1,
  PL_CHANGE_WEIGHTS = 1 << 2,  /* a constant that it reads, or an Input's default */
  PL_CHANGE_INPUTS = 1 << 3,   /* it reads other values, and not just because nodes before it came or went */
  PL_CHANGE_TYPE = 1 << 4,     /* of an Input */
  PL_CHANGE_ROUNDING = 1 << 5, /* such a weight, but only in the last bits */
} PlChangeKinds;

/* One way in which two nodes differ. */
typedef struct {
  PlChangeKinds kind;
  char *subject, *text;           /* "attribute axis" and "-1 → 1"; the text may be empty */
  int operand;                    /* of the second node, or -1 */
  const PlTensor *before, *after; /* either may be NULL: the weights */
} PlDifference;

typedef struct {
  const PlNode *before, *after;
  guint kinds;         /* of PlChangeKinds */
  char *what;          /* "attribute axis: -1 → 1"; several are joined by "; " */
  GArray *differences; /* of PlDifference */
} PlChange;

/* It points into both models, which must not change while it is in use. The lists are in the order of the graph, with
 * bodies, and hold no Const: a constant is a weight of its readers. */
typedef struct {
  GPtrArray *removed; /* of PlNode, in the first model */
  GPtrArray *added;   /* of PlNode, in the second */
  GArray *changed;    /* of PlChange */
  GPtrArray *notes;   /* of sentences: what differs outside the graph, such as the opset */

  /* By node id: the matching node of the other model, or NULL. Constants are matched through their readers. */
  const PlNode **in_after, **in_before;
  /* A set of ids in the second model: the constants and nodes that differ by rounding and nothing else, which for a
   * node includes its bodies. */
  GHashTable *rounded;
} PlDiff;

PL_API PlDiff *pl_models_diff (const PlModel *before, const PlModel *after);
PL_API void pl_diff_free (PlDiff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlDiff, pl_diff_free)

PL_API gboolean pl_diff_is_empty (const PlDiff *diff);

/* How many of the changes are rounding and nothing else. */
guint pl_diff_count_rounded (const PlDiff *diff);
/* The change of a node of the second model, or NULL. */
const PlChange *pl_diff_find_change (const PlDiff *diff, const PlNode *node);
/* The value of the other model that plays the part of `value`, which is of the second model if `is_after`. May be NULL.
 */
const PlValue *pl_diff_counterpart (const PlDiff *diff, const PlValue *value, gboolean is_after);
