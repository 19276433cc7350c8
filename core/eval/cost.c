#include "core/eval/cost.h"

#include "core/eval/call-private.h"

static PlDim
own_cost (const PlNode *node)
{
  PlCallSpace space;

  pl_call_space_open (&space, node, NULL);
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL)
      space.call.outputs[i] = node->outputs[i]->facts;
  PlDim cost = space.call.op->cost (&space.call);
  pl_call_space_clear (&space);
  return cost;
}

/* The facts in a function's body are those of only one call, so its work cannot be counted from them. */
static gboolean
may_work (const PlGraph *graph, gboolean follows_calls)
{
  PL_FOR_EACH_NODE (node, graph) {
    const PlOp *op = pl_node_op (node);
    const PlFunction *function = op != NULL ? pl_node_function (node) : NULL;

    if (node->kind == PL_NODE_OPERATOR && (op == NULL || op->cost != NULL))
      return TRUE;
    if (function != NULL && (!follows_calls || may_work (function->body, FALSE)))
      return TRUE;
    PL_FOR_EACH_BODY (body, node)
      if (may_work (body, follows_calls))
        return TRUE;
  }
  return FALSE;
}

PlDim
pl_node_cost (const PlNode *node)
{
  const PlOp *op = pl_node_op (node);

  if (op == NULL)
    return node->kind == PL_NODE_OPERATOR ? PL_DIM_UNKNOWN : 0;
  if (pl_node_function (node) != NULL)
    return may_work (pl_node_function (node)->body, TRUE) ? PL_DIM_UNKNOWN : 0;
  return op->cost != NULL ? own_cost (node) : 0;
}

static PlDim
cost_with_bodies (const PlNode *node, gboolean *complete)
{
  const PlGraph *body = pl_node_body (node, 0), *other = pl_node_body (node, 1);

  if (body == NULL || pl_node_op (node) == NULL || pl_node_function (node) != NULL)
    return pl_node_cost (node);

  PlDim cost = pl_graph_cost (body, complete), other_cost = other != NULL ? pl_graph_cost (other, complete) : 0;
  *complete = *complete && cost == other_cost;
  return other != NULL ? pl_dim_min (cost, other_cost) : cost;
}

PlDim
pl_graph_cost (const PlGraph *graph, gboolean *complete)
{
  PlDim total = 0;

  PL_FOR_EACH_NODE (node, graph) {
    PlDim sum = pl_dim_add (total, cost_with_bodies (node, complete));
    if (pl_dim_vagueness (sum) <= 1)
      total = sum;
    else
      *complete = FALSE;
  }
  return total;
}
