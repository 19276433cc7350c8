#include "passes/attention/block.h"

#include "passes/attention/triangle.h"
#include "passes/support/arguments.h"

#include <math.h>

enum { SEARCHED_NODES = 48, FAR = 1000 };

/* Any score that is added to this vanishes in the rounding. */
#define SWAMPING (-1e30)

gboolean
pl_value_is_scalar (const PlValue *value, double *number)
{
  const PlTensor *tensor = pl_value_content (value);

  if (tensor == NULL || tensor->count != 1 || !pl_elem_is_float (tensor->type.elem))
    return FALSE;
  *number = pl_tensor_get (tensor, 0);
  return TRUE;
}

gboolean
pl_node_scales (const PlNode *node, guint index, double *factor)
{
  gboolean divides = pl_node_is (node, "Div") && index == 0;

  if (!(divides || pl_node_is (node, "Mul")) || pl_node_op (node) == NULL
      || !pl_value_is_scalar (node->inputs[1 - index], factor))
    return FALSE;
  *factor = divides ? 1 / *factor : *factor;
  return *factor > 1e-12 && *factor < 1e12 && node->inputs[index]->facts.type.rank == node->outputs[0]->facts.type.rank;
}

static gboolean
is_operator (const PlNode *node, const char *op)
{
  return pl_node_is (node, op) && pl_node_op (node) != NULL;
}

static gboolean
keeps_places (const PlNode *node)
{
  return pl_node_has_trait (node, PL_OP_ELEMENTWISE) || pl_node_has_trait (node, PL_OP_RESHAPES);
}

/* Whether a product of two computed values lies downstream. Other Softmaxes are no near misses. */
static gboolean
weighs_values (const PlNode *node, int *budget)
{
  PL_FOR_EACH_USE (use, pl_node_output (node, 0) != NULL ? node->outputs[0]->uses : NULL) {
    const PlNode *reader = use->node;
    if (--*budget < 0)
      return FALSE;
    if (pl_node_multiplies (reader) || (keeps_places (reader) && weighs_values (reader, budget)))
      return TRUE;
  }
  return FALSE;
}

/* How many nodes lie between `value` and a product. */
static int
distance_to_product (const PlValue *value, int depth, int *budget)
{
  const PlNode *node = value->producer;
  int least = FAR;

  if (pl_node_multiplies (node))
    return 0;
  for (guint i = 0; depth > 0 && keeps_places (node) && i < node->n_inputs && --*budget > 0; i++) {
    if (node->inputs[i] != NULL && pl_elem_is_float (node->inputs[i]->facts.type.elem)) {
      int distance = 1 + distance_to_product (node->inputs[i], depth - 1, budget);
      least = MIN (least, distance);
    }
  }
  return least;
}

/* The input that is likeliest to hold the scores: not a mask, which is mostly constant, smaller or shared. */
static guint
find_scores (const PlNode *node)
{
  guint best = 0;

  for (guint i = pl_node_is (node, "Where"), least = G_MAXUINT; i < MIN (node->n_inputs, 3); i++) {
    const PlValue *input = node->inputs[i];
    int budget = SEARCHED_NODES;
    guint cost = (guint) distance_to_product (input, PL_MOST_SCORE_STEPS, &budget) + (input->n_uses > 1 ? 2 : 0)
                 + (pl_type_same_shape (&input->facts.type, &node->outputs[0]->facts.type) ? 0 : FAR / 4)
                 + (pl_value_content (input) != NULL ? FAR : 0);
    best = cost < least ? i : best;
    least = MIN (least, cost);
  }
  return best;
}

static gboolean
decline_operator (PlMatch *match, const PlNode *node, const char *need)
{
  return pl_require (match, FALSE, "other-operator", node, need, "%N (%s) stands in the way", node, node->op);
}

static void
widen (PlAttentionBlock *block, PlElem elem)
{
  block->elem = elem == block->elem ? elem : elem == PL_F64 || block->elem == PL_F64 ? PL_F64 : PL_F32;
}

/* A Cast or Reshape of the scores or of the weights. */
static gboolean
require_harmless (PlMatch *match, const PlNode *node, PlAttentionBlock *block)
{
  const PlType before = pl_nonempty_type (node->inputs[0]), after = pl_nonempty_type (node->outputs[0]);
  const PlType *from = &before, *to = &after;

  if (pl_node_is (node, "Cast")) {
    PlElem result = block->mix.result.type.elem;
    return pl_require (match, pl_elem_is_float (to->elem) && (to->elem == result || pl_elem_bits (to->elem) > 16),
                       "wrong-type", node, "no Cast rounds more than the result is rounded", "!%N casts to %s", node,
                       pl_elem_name (to->elem));
  }
  if (!pl_require_known_rank (match, node->inputs[0]) || !pl_require_known_rank (match, node->outputs[0]))
    return FALSE;

  gboolean keeps = from->rank >= 2 && to->rank >= 2;
  for (int i = 1; keeps && i <= 2; i++)
    keeps = pl_dim_equal (from->dims[from->rank - i], to->dims[to->rank - i]);
  block->is_reshaped = TRUE;
  if (to->rank == 4 && pl_dim_is_number (to->dims[1]))
    block->shaped = after;
  return pl_require (match, keeps, "other-operator", node, "a Reshape keeps the axes of the queries and the keys",
                     "!%N makes %T of %T", node, to, from);
}

/* Where(IsNaN(weights), 0, weights), which PyTorch adds for rows that are masked whole. Else NULL. */
static const PlNode *
find_guard (const PlValue *weights)
{
  double zero;

  PL_FOR_EACH_USE (use, weights->n_uses == 2 ? weights->uses : NULL) {
    const PlNode *node = use->node;
    if (is_operator (node, "Where") && use->index == 2 && node->graph == weights->producer->graph
        && is_operator (node->inputs[0]->producer, "IsNaN") && node->inputs[0]->producer->inputs[0] == weights
        && node->inputs[0]->n_uses == 1 && pl_value_is_scalar (node->inputs[1], &zero) && zero == 0
        && node->outputs[0]->facts.type.rank == weights->facts.type.rank)
      return node;
  }
  return NULL;
}

static const PlNode *
main_reader (const PlValue *value)
{
  const PlNode *first = pl_value_first_reader (value, NULL);

  PL_FOR_EACH_USE (use, value->uses)
    if (pl_node_multiplies (use->node))
      return use->node;
  return first != NULL && pl_node_measures (first) && value->n_uses > 1 ? pl_value_first_reader (value, first) : first;
}

/* Besides `reader`, which is NULL where the readers have been seen to, only Shapes read `node`. */
static gboolean
require_inside (PlMatch *match, const PlNode *node, const PlNode *reader, PlAttentionBlock *block)
{
  const PlValue *value = node->outputs[0];
  guint n_shapes = 0;

  PL_FOR_EACH_USE (use, reader != NULL && value->n_uses <= PL_WIDE ? value->uses : NULL) {
    if (is_operator (use->node, "Shape") && use->node->graph == node->graph
        && block->n_measures < PL_MOST_SCORE_STEPS) {
      block->measures[block->n_measures++] = use->node;
      n_shapes++;
    }
  }
  gboolean is_only_measured =
      n_shapes > 0 && value->n_uses == n_shapes + 1 && node->followers == NULL && node->graph == reader->graph;
  return pl_match_include (match, node)
         && (reader == NULL || is_only_measured || pl_require_sole_reader (match, node, reader));
}

static gboolean
require_mix (PlMatch *match, PlAttentionBlock *block)
{
  static const char need[] = "the weights go straight into a product with the values";
  const PlNode *node = block->softmax, *passed[PL_MOST_SCORE_STEPS];
  guint n_passed = 0;

  for (int i = 0; block->mix.node == NULL; i++) {
    const PlValue *weights = node->outputs[0];
    const PlNode *guard = find_guard (weights), *reader = guard != NULL ? guard : main_reader (weights);

    if (reader == NULL || i == PL_MOST_SCORE_STEPS)
      return decline_operator (match, node, need);
    if (!require_inside (match, node, guard != NULL ? NULL : reader, block)
        || (guard != NULL && !pl_match_include (match, guard->inputs[0]->producer)))
      return FALSE;
    if (guard != NULL)
      block->is_guarded = TRUE;
    else if (is_operator (reader, "Cast") || pl_node_has_trait (reader, PL_OP_RESHAPES))
      passed[n_passed++] = reader;
    else if (!pl_node_multiplies (reader))
      return decline_operator (match, reader, need);
    else if (!pl_require_product (match, reader, weights, &block->mix))
      return FALSE;
    node = reader;
  }
  for (guint i = 0; i < n_passed; i++)
    if (!require_harmless (match, passed[i], block))
      return FALSE;
  return pl_match_include (match, block->mix.node)
         && pl_require (match, TRUE, "other-operator", NULL, need, "%N applies them to %V", block->mix.node,
                        block->mix.right.value);
}

static gboolean
require_step (PlMatch *match, const PlNode *node, PlScoreStep *step)
{
  static const char need[] = "only scales, biases and masks lie between the product and the Softmax";
  gboolean is_where = is_operator (node, "Where"), is_max = is_operator (node, "Max") && node->n_inputs == 2;
  gboolean is_ordered = is_operator (node, "Div") || is_operator (node, "Sub");

  if (!is_where && !is_max && !is_ordered && !is_operator (node, "Add") && !is_operator (node, "Mul"))
    return decline_operator (match, node, need);
  *step = (PlScoreStep){ .node = node, .index = is_ordered ? 0 : find_scores (node) };
  if (pl_node_scales (node, step->index, &step->number))
    return TRUE;

  PlValue *other = node->inputs[(is_where ? 3 : 1) - step->index];
  step->operand = is_where ? node->inputs[0] : is_max ? NULL : other;
  if (!pl_require_known_rank (match, other) || (is_where && !pl_require_known_rank (match, step->operand)))
    return FALSE;
  if (is_where || is_max) {
    step->kind = is_where ? PL_SCORES_FILL : PL_SCORES_AT_LEAST;
    gboolean is_scalar = pl_value_is_scalar (other, &step->number);
    return pl_require (match, is_scalar && pl_number_hides (other->facts.type.elem, step->number), "weak-mask", node,
                       "the mask replaces a score with a constant low enough to hide the key",
                       "!%N replaces scores with %V", node, other);
  }
  step->kind = pl_node_is (node, "Add") || pl_node_is (node, "Sub") ? PL_SCORES_BIAS : PL_SCORES_FACTOR;
  const PlType *type = &other->facts.type;
  return step->kind == PL_SCORES_BIAS
         || pl_require (match, type->rank == 0 || type->dims[type->rank - 1] == 1, "other-operator", node,
                        "a factor is the same for all keys", "!%N has the factor %V, which is %T", node, other, type);
}

/* A mask replaces scores, and a bias adds to them. That is the same where the number swamps them. A number that only
 * hides them can be lowered until it does, if the mask stands alone. */
static gboolean
require_order (PlMatch *match, PlAttentionBlock *block)
{
  guint n_terms = 0;
  double scale = 1;

  for (guint i = 0; i < block->n_steps; i++)
    n_terms += block->steps[i].kind >= PL_SCORES_BIAS;
  for (guint i = 0, left = n_terms; i < block->n_steps; i++) {
    PlScoreStep *step = &block->steps[i];
    left -= step->kind >= PL_SCORES_BIAS;
    scale *= step->kind == PL_SCORES_SCALE ? step->number : 1;
    if (step->kind == PL_SCORES_FACTOR && left > 0)
      return decline_operator (match, step->node, "only a constant multiplies the scores once they are masked");
    if (step->kind == PL_SCORES_FILL && n_terms == 1 && step->number > SWAMPING && scale >= 1. / 32 && scale <= 32) {
      step->number = 64 * SWAMPING;
      block->elem = block->elem == PL_F16 ? PL_F32 : block->elem;
    }
    if (step->kind >= PL_SCORES_FILL
        && !pl_require (match, step->number * scale <= SWAMPING, "weak-mask", step->node,
                        "the mask is the only one, or its number is far below any score", "!%N replaces scores with %g",
                        step->node, step->number))
      return FALSE;
  }
  return TRUE;
}

/* Whether `node` takes from each row its greatest score, which a Softmax does anyway. */
static gboolean
is_centring (PlMatch *match, const PlNode *node)
{
  const PlNode *most = is_operator (node, "Sub") ? node->inputs[1]->producer : NULL;
  PlInts axes;

  if (most == NULL || !is_operator (most, "ReduceMax") || most->inputs[0] != node->inputs[0]
      || most->outputs[0]->n_uses != 1 || node->inputs[0]->n_uses != 2 || node->outputs[0]->n_uses != 1
      || pl_node_int (most, "keepdims", 1) == 0)
    return FALSE;

  gboolean was_aloud = pl_match_set_aloud (match, FALSE), has_axes = pl_require_axes (match, most, &axes);
  pl_match_set_aloud (match, was_aloud);
  return has_axes && axes.count == 1 && axes.at[0] == node->inputs[0]->facts.type.rank - 1;
}

static gboolean
require_scores (PlMatch *match, PlAttentionBlock *block)
{
  const PlNode *reader = block->softmax, *node = reader->inputs[0]->producer;

  if (is_centring (match, node)) {
    if (!pl_match_include (match, node) || !pl_match_include (match, node->inputs[1]->producer))
      return FALSE;
    reader = NULL;
    node = node->inputs[0]->producer;
  }
  for (int i = 0; !pl_node_multiplies (node); i++) {
    PlScoreStep *step = &block->steps[block->n_steps];
    guint index = 0;

    if (i == PL_MOST_SCORE_STEPS)
      return decline_operator (match, node, "the scores come from a product nearby");
    if (is_operator (node, "Cast") || pl_node_has_trait (node, PL_OP_RESHAPES)) {
      if (!require_harmless (match, node, block))
        return FALSE;
    } else {
      if (!require_step (match, node, step))
        return FALSE;
      if (step->kind != PL_SCORES_SCALE)
        widen (block, node->outputs[0]->facts.type.elem);
      index = step->index;
      block->n_steps++;
    }
    if (!require_inside (match, node, reader, block))
      return FALSE;
    reader = node;
    node = node->inputs[index]->producer;
  }
  widen (block, node->outputs[0]->facts.type.elem);
  return require_inside (match, node, reader, block)
         && pl_require_product (match, node, node->outputs[0], &block->product)
         && pl_require (match, TRUE, "other-operator", NULL, "the scores are a product of queries and keys",
                        "%N multiplies %V and %V", node, node->inputs[0], node->inputs[1])
         && require_order (match, block);
}

gboolean
pl_require_attention_block (PlMatch *match, const PlNode *softmax, PlAttentionBlock *block)
{
  int budget = SEARCHED_NODES;
  PlInts axis;

  *block = (PlAttentionBlock){ .softmax = softmax };
  if (!pl_require (match, weighs_values (softmax, &budget), PL_NOT_A_CANDIDATE, softmax,
                   "the result of the Softmax is multiplied with values", "!no product follows %N", softmax)
      || !pl_require_known_rank (match, softmax->inputs[0]) || !pl_require_axes (match, softmax, &axis)
      || !pl_require (match, axis.at[0] == softmax->inputs[0]->facts.type.rank - 1, "wrong-axis", softmax,
                      "the Softmax runs over the keys, which are the last axis", "it runs over axis %d",
                      (int) axis.at[0])
      || !require_mix (match, block))
    return FALSE;
  block->elem = block->mix.result.type.elem;
  return require_scores (match, block) && pl_require_float (match, block->product.result.value)
         && pl_require_float (match, block->mix.result.value);
}
