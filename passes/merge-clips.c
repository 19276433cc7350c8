/* Clip(Relu(x), -1, 6)  =>  Clip(x, 0, 6) */
#include "passes/builtin.h"
#include "passes/support/arguments.h"

#include <math.h>

enum { OPSET_WITH_CLIP_INPUTS = 11 };

static const char *const bound_names[] = { "min", "max" };

static gboolean
require_bounds (PlMatch *match, const PlNode *node, double *bounds)
{
  for (guint i = 0; i < 2; i++) {
    const PlValue *value = pl_node_input (node, 1 + i);
    const PlTensor *tensor = value != NULL ? pl_require_constant (match, value, "the bounds are constants") : NULL;
    if (value != NULL && (tensor == NULL || !pl_require_valid (match, node, tensor->count == 1)))
      return FALSE;
    bounds[i] = tensor != NULL ? pl_tensor_get (tensor, 0)
                               : pl_node_float (node, bound_names[i],
                                                i == 1                      ? INFINITY
                                                : pl_node_is (node, "Relu") ? 0
                                                                            : -INFINITY);
  }
  return pl_require_valid (match, node, bounds[0] <= bounds[1]);
}

static void
change_to_clip (PlRewriter *rewriter, const PlNode *node, PlValue *data, const double *bounds)
{
  pl_rewrite_change (rewriter, node, &(PlNode){ .op = "Clip", PL_INPUTS (data) });
  for (guint i = 0; i < 2; i++) {
    if (bounds[i] == (i == 0 ? -INFINITY : INFINITY))
      continue;
    if (node->graph->opset < OPSET_WITH_CLIP_INPUTS) {
      pl_rewrite_set_attr (rewriter, node, pl_attr_float (bound_names[i], (float) bounds[i]));
    } else {
      g_autoptr (PlTensor) bound = pl_tensor_new (&(PlType){ node->outputs[0]->facts.type.elem });
      pl_tensor_set (bound, 0, bounds[i]);
      pl_rewrite_set_input (rewriter, node, 1 + i, pl_rewrite_const (rewriter, bound_names[i], bound));
    }
  }
}

static gboolean
merge (PlMatch *match, const PlNode *node)
{
  const PlNode *inner = pl_match_producer (match, node->inputs[0], "Relu Clip");
  double first[2], second[2];

  if (inner == NULL || !pl_require_float (match, node->outputs[0]) || !require_bounds (match, inner, first)
      || !require_bounds (match, node, second))
    return FALSE;

  double both[] = { CLAMP (first[0], second[0], second[1]), CLAMP (first[1], second[0], second[1]) };
  if (both[0] == first[0] && both[1] == first[1]) {
    pl_rewrite_bypass (pl_match_fire (match, "%N is within the bounds of %N already.", inner, node), node->outputs[0],
                       node->inputs[0]);
    return TRUE;
  }
  PlRewriter *rewriter = pl_match_fire (match, "%N and %N clip to between %g and %g.", inner, node, both[0], both[1]);
  if (both[0] == second[0] && both[1] == second[1])
    pl_rewrite_set_input (rewriter, node, 0, inner->inputs[0]);
  else
    change_to_clip (rewriter, node, inner->inputs[0], both);
  return TRUE;
}

const PlPass pl_pass_merge_clips = {
  .name = "merge-clips",
  .summary = "Merges chains of Relu and Clip",
  .ops = "Relu Clip",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = merge,
  .identity = "Clip(Clip(x, a, b), c, d) = Clip(x, Clip(a, c, d), Clip(b, c, d))\nRelu(x) = Clip(x, 0, ∞)",
  .description =
      "The bounds of the first pass through the second, which is right even where the two ranges do not meet.",
  .reasons = (const PlReason[]){ { "not-constant", "A bound is computed." },
                                 { "wrong-type", "The elements are not floats." },
                                 { NULL } },
  .fires = { "x = Input f32[8]\nrelu = Relu(x)\nclip = Clip(relu, -1.0, 6.0)\ny = Output(clip)", "clip" },
  .declines = { "x = Input f32[8]\nlimit = Input f32[]\nrelu = Relu(x)\nclip = Clip(relu, _, limit)\ny = Output(clip)",
                "clip", "not-constant" },
};
