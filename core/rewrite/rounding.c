/* No rewrite may round differently where that is amplified: 30 * 3 * 0.7 is 63, but 30 * 2.1 is 62.999996, and a Cast
 * makes that 62.
 *
 * What does the harm is numbers that lie exactly on a step, as sizes, counts and pixel values do. They keep doing so
 * through elementwise arithmetic, moves and sums, so the search follows those. It ends at a trained layer or a
 * normalisation, whose results are scattered, and which each runtime rounds in its own way already. */
#include "core/rewrite/match-private.h"

#include <math.h>

enum { SAMPLED_WEIGHTS = 64 };

/* The values that one search finds, in which `feeders` lead back upstream. */
typedef struct {
  GHashTable *jumps;   /* value to the node where it jumps, or to NULL; it outlasts the search */
  GHashTable *feeders; /* value to an array of values */
  GPtrArray *unseen, *amplified;
} Search;

static gboolean
may_be_rounded (const PlValue *value)
{
  return value != NULL && !pl_elem_is_integer (value->facts.type.elem) && value->facts.type.elem != PL_BOOL;
}

/* Sums of pixels, one-hot selections and the like, as against weights that were learned. */
static gboolean
has_round_weights (const PlNode *layer)
{
  for (guint i = 0; i < MIN (layer->n_inputs, 2); i++) {
    const PlTensor *weight = pl_value_constant (layer->inputs[i]);
    gboolean is_round = weight != NULL && pl_elem_is_plain (weight->type.elem);
    for (gsize k = 0; is_round && k < MIN (weight->count, SAMPLED_WEIGHTS); k++) {
      double thousandths = 1000 * pl_tensor_get (weight, k * MAX (weight->count / SAMPLED_WEIGHTS, 1));
      is_round = fabs (8 * thousandths - rint (8 * thousandths)) <= 1e-7 * fabs (8 * thousandths);
    }
    if (is_round)
      return TRUE;
  }
  return FALSE;
}

static gboolean
passes_rounding_on (const PlNode *node, guint index)
{
  const PlOp *op = pl_node_op (node);

  if (op == NULL || pl_node_operand_role (node, index) == PL_ROLE_TYPE)
    return FALSE;
  if (op->family == PL_FAMILY_MATRIX || op->family == PL_FAMILY_CONVOLUTION)
    return has_round_weights (node);
  /* Only ONNX's own, such as Softmax, are known to mix their elements. */
  if (op->family == PL_FAMILY_ACTIVATION)
    return (op->traits & PL_OP_ELEMENTWISE) != 0 || op->domain != NULL;
  return op->family != PL_FAMILY_NORMALIZATION && op->family != PL_FAMILY_RECURRENT;
}

static void
note_jump (Search *search, const PlValue *value, gpointer jump)
{
  if (jump != NULL && g_hash_table_lookup (search->jumps, value) == NULL) {
    g_hash_table_insert (search->jumps, (gpointer) value, jump);
    g_ptr_array_add (search->amplified, (gpointer) value);
  }
}

static void
feed (Search *search, const PlValue *from, PlValue *to)
{
  if (!may_be_rounded (to))
    return;
  if (!g_hash_table_contains (search->jumps, to)) {
    g_hash_table_insert (search->jumps, to, NULL);
    g_ptr_array_add (search->unseen, to);
  }
  note_jump (search, from, g_hash_table_lookup (search->jumps, to));
  if (!g_hash_table_contains (search->feeders, to))
    g_hash_table_insert (search->feeders, to, g_ptr_array_new ());
  g_ptr_array_add (g_hash_table_lookup (search->feeders, to), (gpointer) from);
}

static void
feed_inputs (Search *search, const PlValue *from, const PlGraph *body)
{
  for (guint i = 0; body != NULL && i < body->inputs->len; i++)
    feed (search, from, ((const PlNode *) body->inputs->pdata[i])->outputs[0]);
}

/* Whatever enters or leaves a body is taken to reach all its inputs, and all results of its owner. */
static void
follow (Search *search, const PlValue *from, const PlNode *reader, guint index)
{
  const PlNode *node = reader->kind == PL_NODE_OUTPUT ? reader->graph->owner : reader;
  const PlFunction *function = node != NULL ? pl_node_function (node) : NULL;

  if (node == reader && pl_node_jumps (node, index)) {
    note_jump (search, from, (gpointer) node);
    return;
  }
  if (node == NULL || (node == reader && function == NULL && !passes_rounding_on (node, index)))
    return;
  for (guint i = 0; i < node->n_outputs; i++)
    feed (search, from, node->outputs[i]);
  feed_inputs (search, from, function != NULL ? function->body : NULL);
  PL_FOR_EACH_BODY (body, node)
    feed_inputs (search, from, body);
}

/* The node at which `value` jumps by way of one input of `reader`, or NULL. A run of a pass sees each value once. */
static const PlNode *
find_jump (PlMatch *match, const PlNode *reader, guint index)
{
  static const PlValue start; /* stands for the operand, whose other readers do not matter */
  g_autoptr (GHashTable) feeders = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);
  g_autoptr (GPtrArray) unseen = g_ptr_array_new (), amplified = g_ptr_array_new ();

  if (match->jumps == NULL)
    match->jumps = g_hash_table_new (NULL, NULL);
  Search search = { match->jumps, feeders, unseen, amplified };
  g_hash_table_insert (search.jumps, (gpointer) &start, NULL);
  follow (&search, &start, reader, index);
  while (unseen->len > 0) {
    const PlValue *value = g_ptr_array_steal_index (unseen, unseen->len - 1);
    PL_FOR_EACH_USE (use, value->uses)
      follow (&search, value, use->node, use->index);
  }
  for (guint i = 0; i < amplified->len; i++) {
    const GPtrArray *upstream = g_hash_table_lookup (feeders, amplified->pdata[i]);
    for (guint k = 0; upstream != NULL && k < upstream->len; k++)
      note_jump (&search, upstream->pdata[k], g_hash_table_lookup (search.jumps, amplified->pdata[i]));
  }
  return g_hash_table_lookup (search.jumps, &start);
}

static gboolean
require_smooth_operand (PlMatch *match, const PlNode *reader, guint index)
{
  const PlNode *jump = may_be_rounded (reader->inputs[index]) ? find_jump (match, reader, index) : NULL;

  return jump == NULL
         || pl_require (match, FALSE, "amplifies-rounding", jump,
                        "a difference in rounding cannot grow into a large one",
                        "%V would be rounded differently, and it reaches %N (%s), where a difference in the last bit "
                        "can change the result by a lot",
                        reader->inputs[index], jump, jump->op);
}

gboolean
pl_require_smooth_readers (PlMatch *match, const PlValue *value)
{
  PL_FOR_EACH_USE (use, value != NULL ? value->uses : NULL)
    if (!require_smooth_operand (match, use->node, use->index))
      return FALSE;
  return TRUE;
}

/* What is rounded differently leaves a rewrite through the results of the nodes that it changed, and through the
 * readers that it moved to another value. */
gboolean
pl_require_rounding_unamplified (PlMatch *match)
{
  PlRewriter *rewriter = match->context->rewriter;
  PlRewrite edits = pl_rewriter_peek (rewriter);

  for (guint e = 0; e < edits.n_nodes; e++) {
    const PlNodeEdit *edit = &edits.nodes[e];
    const PlNode *node = edit->node;
    gboolean is_moved = edit->before.graph != NULL && !edit->substantial;
    if (node->graph == NULL || node->kind == PL_NODE_CONST)
      continue;
    for (guint i = 0; is_moved && i < node->n_inputs; i++)
      if (node->inputs[i] != pl_node_input (&edit->before, i) && !require_smooth_operand (match, node, i))
        return FALSE;
    for (guint i = 0; !is_moved && i < node->n_outputs; i++)
      PL_FOR_EACH_USE (use, node->outputs[i] != NULL ? node->outputs[i]->uses : NULL)
        if (!pl_rewriter_has_edited (rewriter, use->node) && !require_smooth_operand (match, use->node, use->index))
          return FALSE;
  }
  return TRUE;
}
