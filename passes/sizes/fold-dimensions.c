/* Shape(x: [2,3])  =>  {2, 3}        Gather(Shape(x: [batch,3]), 1)  =>  3 */
#include "passes/builtin.h"
#include "passes/support/branches.h"

static gboolean
require_known (PlMatch *match, const PlNode *node, const PlValue *data)
{
  PlDim sizes[PL_MAX_TRACKED];
  int count = pl_value_sizes (node->outputs[0], sizes, PL_MAX_TRACKED);

  if (node->outputs[0]->facts.tensor != NULL)
    return pl_require (match, TRUE, NULL, NULL, "the sizes are known numbers", "%V is %T", data, &data->facts.type);
  for (guint i = 1; i < node->n_inputs; i++)
    if (node->inputs[i] != NULL && pl_value_content (node->inputs[i]) == NULL
        && pl_require_constant (match, node->inputs[i], "the indices that select part of the shape are constants")
               == NULL)
      return FALSE;
  if (!pl_require_known_rank (match, data))
    return FALSE;
  for (int i = 0; i < count; i++)
    if (!pl_require_number (match, data, sizes[i]))
      return FALSE;
  return pl_require_number (match, data, PL_DIM_UNKNOWN);
}

/* A control edge cannot name a port, so an Identity reads the port and the edge names that. */
static const PlNode *
guard_of (PlRewriter *rewriter, PlValue *data)
{
  if (!pl_node_is (data->producer, "Switch"))
    return data->producer;
  return pl_rewrite_add (rewriter, "ctrl_identity_0", &(PlNode){ .op = "Identity", PL_INPUTS (data) })->producer;
}

static gboolean
fold (PlMatch *match, const PlNode *node)
{
  gboolean is_part = pl_node_is (node, "Gather") || pl_node_is (node, "Slice");
  const PlNode *shape = is_part ? pl_match_producer (match, node->inputs[0], "Shape") : node;

  if (shape == NULL || !require_known (match, node, shape->inputs[0]))
    return FALSE;

  PlValue *data = shape->inputs[0];
  PlTensor *sizes = (PlTensor *) node->outputs[0]->facts.tensor;
  PlRewriter *rewriter =
      pl_match_fire (match, "%V is %T, so %N is the constant %C.", data, &data->facts.type, node, sizes);
  if (data->producer->graph == node->graph && pl_is_on_branch (match, data->producer))
    pl_rewrite_follow (rewriter, node, guard_of (rewriter, data));
  /* Work that was done only for its shape is dead now, which is for prune to show. */
  pl_rewrite_leave (rewriter, data);
  pl_rewrite_fold (rewriter, node, &sizes);
  return TRUE;
}

const PlPass pl_pass_fold_dimensions = {
  .name = "fold-dimensions",
  .summary = "Replaces sizes that are known with constants, even if the data is not constant",
  .ops = "Shape Size Gather Slice",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = fold,
  .identity = "Shape(x) = {2, 3}, where x is [2,3]\nGather(Shape(x), 1) = 3, where x is [batch,3]",
  .description = "A Shape, a Size, or a part that is taken from a shape becomes a constant. If the node was on one "
                 "branch of a Switch, a control edge keeps the constant on that branch. A control edge cannot start at "
                 "one particular result of the Switch, so it starts at a new Identity that reads that result.",
  .reasons = (const PlReason[]){ { "unknown-shape", "A size is symbolic or unknown." },
                                 { "not-constant", "The indices that select part of the shape are not constants." },
                                 { NULL } },
  .fires = { "x = Input f32[batch,3]\nshape = Shape(x)\nwidth = Gather(shape, 1)\ny = Output(width)", "width" },
  .declines = { "x = Input f32[batch,3]\nshape = Shape(x)\ny = Output(shape)", "shape", "unknown-shape" },
};
