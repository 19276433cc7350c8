/* An attention that is spelled out, as it is found around its Softmax. Both targets start from this. */
#pragma once

#include "passes/attention/products.h"

enum { PL_MOST_SCORE_STEPS = 12 };

typedef enum {
  PL_SCORES_SCALE,    /* by `number`, which is positive */
  PL_SCORES_FACTOR,   /* Mul or Div by `operand`, which is the same for all keys */
  PL_SCORES_BIAS,     /* Add or Sub of `operand` */
  PL_SCORES_FILL,     /* Where on the condition `operand`, with `number` in place of the scores */
  PL_SCORES_AT_LEAST, /* Max with `number` */
} PlScoreStepKind;

typedef struct {
  PlScoreStepKind kind;
  const PlNode *node;
  guint index;      /* of the input that holds the scores */
  PlValue *operand; /* may be NULL */
  double number;
} PlScoreStep;

typedef struct {
  const PlNode *softmax;
  PlBatchProduct product, mix;            /* q · kᵀ, and the weights · v */
  PlScoreStep steps[PL_MOST_SCORE_STEPS]; /* from the Softmax back to the product */
  guint n_steps;
  const PlNode *measures[PL_MOST_SCORE_STEPS]; /* the Shapes of scores and weights */
  guint n_measures;
  PlElem elem;   /* the widest in which more than the Softmax is computed */
  PlType shaped; /* of scores that a Reshape gave four axes; else of rank 0 */
  gboolean is_reshaped, is_guarded;
} PlAttentionBlock;

gboolean pl_require_attention_block (PlMatch *match, const PlNode *softmax, PlAttentionBlock *block);

/* Whether `value` is a constant of one element, and which. */
gboolean pl_value_is_scalar (const PlValue *value, double *number);
/* Whether `node` multiplies or divides its input `index` by a positive constant, and the factor. */
gboolean pl_node_scales (const PlNode *node, guint index, double *factor);
