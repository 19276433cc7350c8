/* A runtime turns DequantizeLinear -> MatMul, or DequantizeLinear -> operator -> QuantizeLinear, into one kernel on
 * integers. It knows these groups by the operator that the quantiser saw, so fusing that operator with its neighbours
 * would keep the numbers and lose the speed. */
#include "core/rewrite/quantized.h"

#include "core/rewrite/match-private.h"

static gboolean
is_read_by (const PlNode *node, PlTraits trait)
{
  const PlValue *result = pl_node_output (node, 0);

  PL_FOR_EACH_USE (use, result != NULL ? result->uses : NULL)
    if (use->index == 0 && pl_node_has_trait (use->node, trait))
      return TRUE;
  return FALSE;
}

gboolean
pl_node_opens_pair (const PlNode *node)
{
  return pl_node_has_trait (node, PL_OP_QUANTIZES) && is_read_by (node, PL_OP_DEQUANTIZES);
}

/* A DequantizeLinear that a runtime would fuse with the node, or NULL. */
static const PlNode *
group_of (const PlNode *node)
{
  const PlOp *op = pl_node_op (node);

  if (op == NULL || op->moves != 0 || (op->traits & PL_OP_RESHAPES))
    return NULL;
  for (guint i = 0; i < node->n_inputs; i++)
    if (node->inputs[i] != NULL && pl_node_has_trait (node->inputs[i]->producer, PL_OP_DEQUANTIZES))
      return op->family == PL_FAMILY_MATRIX || op->family == PL_FAMILY_CONVOLUTION || is_read_by (node, PL_OP_QUANTIZES)
                 ? node->inputs[i]->producer
                 : NULL;
  return NULL;
}

/* A rewrite that spells an operator out leaves more operators than it found, and is not judged. */
gboolean
pl_require_groups_kept (PlMatch *match)
{
  PlRewrite edits = pl_rewriter_peek (match->context->rewriter);
  const PlNode *fused = NULL, *source = NULL;
  int growth = 0;

  for (guint e = 0; e < edits.n_nodes; e++) {
    const PlNode *before = &edits.nodes[e].before, *node = edits.nodes[e].node;
    gboolean was = before->graph != NULL && before->kind == PL_NODE_OPERATOR;
    gboolean is = node->graph != NULL && node->kind == PL_NODE_OPERATOR;
    growth += is - was;
    if (is && source == NULL && (!was || before->op != node->op)) {
      fused = node;
      source = group_of (node);
    }
  }
  return source == NULL || growth >= 0
         || pl_require (match, FALSE, "quantized-group", source, "runtimes can still recognise the quantised layer",
                        "a %s would take the place of the operator that a runtime fuses with %N", fused->op, source);
}
