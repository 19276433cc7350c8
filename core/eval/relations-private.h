/* The relations that a graph needs between the sizes of its inputs, such as total = past + new, and sizes that keep
 * them. They come from the shape rules, and from the limits on indices that are computed from sizes. */
#pragma once

#include "core/graph/error.h"
#include "core/graph/model.h"

/* A size that the model's inputs leave open. */
typedef struct {
  PlDim symbol;
  const char *name;    /* interned: its own, or INPUT:AXIS */
  const PlNode *input; /* the first that has it, */
  int place;           /* and where */
} PlAxis;

/* Of PlAxis, for a model that has its facts. Free the array. */
GArray *pl_model_open_axes (const PlModel *model);

typedef enum {
  PL_RELATION_RULE,  /* the node's shape rule accepts its operands */
  PL_RELATION_BELOW, /* a < b, unless `count` is 0 */
  PL_RELATION_EQUAL, /* a = b */
} PlRelationKind;

typedef struct {
  PlRelationKind kind;
  const PlNode *node;
  PlDim a, b, count;
  gboolean is_needed; /* else the model may run without it, though it was hardly meant to */
} PlRelation;

typedef struct {
  GArray *axes;      /* of PlAxis */
  GArray *relations; /* of PlRelation, in the graph's order, and none twice */
  GPtrArray *bodies; /* of PlGraph: those with relations, which hold only if the body runs */

  /*< private >*/
  const PlModel *model;
  PlModel *scratch;    /* holds what shape rules make, so that `model` is only read */
  GHashTable *numbers; /* one more than the index of each axis, by symbol */
  GHashTable *lasts;   /* by value */
} PlRelations;

/* `model` has its facts, and must not change while this lives. */
PlRelations *pl_relations_new (const PlModel *model);
void pl_relations_free (PlRelations *relations);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlRelations, pl_relations_free)

/* The index of the axis that `dim` is, or -1. */
int pl_relations_find_axis (const PlRelations *relations, PlDim dim);
/* The last element of an integer value as a size, or PL_DIM_UNKNOWN. Of a range, it is the greatest. */
PlDim pl_relations_last (PlRelations *relations, const PlValue *value);
/* What the shape rule of `node` makes of other facts, one for each operand. FALSE if it rejects them. */
gboolean pl_relations_infer (PlRelations *relations, const PlNode *node, const PlFacts *operands, guint port,
                             PlFacts *result);

/* In the functions below, `sizes` has a number for each axis, or PL_DIM_UNKNOWN for one that stays open. */

/* `dim` at these sizes. */
PlDim pl_relations_evaluate (PlRelations *relations, const PlDim *sizes, PlDim dim);
/* Moves the sizes that are not `fixed`, by little and never to 0, until the relations of the main graph and of `body`
 * hold, as far as it finds a way. `body` may be NULL. */
void pl_relations_fit (PlRelations *relations, const PlGraph *body, const gboolean *fixed, PlDim *sizes);
/* Fails, and names the sizes and the node, if they certainly keep the model from running. */
gboolean pl_relations_check (PlRelations *relations, const PlDim *sizes, GError **error);
