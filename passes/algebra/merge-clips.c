/* Clip(Relu(x), -1, 6)  =>  Clip(x, 0, 6)        Max(Min(x, 6), 0)  =>  Clip(x, 0, 6) */
#include "passes/builtin.h"
#include "passes/support/arguments.h"

#include <float.h>
#include <math.h>

#define CLIPPING "Relu Clip Min Max"

enum { OPSET_WITH_CLIP_INPUTS = 11, OPSET_WITH_F64_CLIP = 12 };

static const char *const bound_names[] = { "min", "max" };

static gboolean
is_min_or_max (const PlNode *node)
{
  return pl_node_is (node, "Min") || pl_node_is (node, "Max");
}

static guint
data_index (const PlNode *node)
{
  return is_min_or_max (node) && node->n_inputs == 2 ? 1 - pl_constant_side (node) : 0;
}

/* A bound that a Clip leaves out is the last finite number, not infinity. Runtimes clip f16 as f32. */
static double
omitted_bound (const PlNode *node, guint which)
{
  gboolean is_wide = node->outputs[0]->facts.type.elem == PL_F64 && node->graph->opset >= OPSET_WITH_CLIP_INPUTS;
  return (which == 0 ? -1 : 1) * (is_wide ? DBL_MAX : FLT_MAX);
}

/* Leaves `bound` as it is where `value` is omitted. */
static gboolean
require_bound (PlMatch *match, const PlNode *node, const PlValue *value, double *bound)
{
  const PlTensor *tensor = value != NULL ? pl_require_constant (match, value, "the bounds are constants") : NULL;

  if (tensor == NULL)
    return value == NULL;
  if (!pl_require (match, tensor->count == 1, PL_NOT_A_CANDIDATE, node, "each bound is one number", "!%V is %T", value,
                   &tensor->type))
    return FALSE;
  *bound = pl_tensor_get (tensor, 0);
  return !is_min_or_max (node) || pl_require_broadcasts_to (match, value, node->inputs[data_index (node)]);
}

static gboolean
require_bounds (PlMatch *match, const PlNode *node, double *bounds)
{
  bounds[0] = pl_node_is (node, "Relu") ? 0 : -INFINITY;
  bounds[1] = INFINITY;
  if (is_min_or_max (node)
      && (!pl_require (match, node->n_inputs == 2, PL_NOT_A_CANDIDATE, node, "there is one bound",
                       "!%N has %d operands", node, (int) node->n_inputs)
          || !require_bound (match, node, node->inputs[1 - data_index (node)], &bounds[pl_node_is (node, "Min")])))
    return FALSE;
  for (guint i = 0; i < 2 && pl_node_is (node, "Clip"); i++) {
    bounds[i] =
        pl_node_attr (node, bound_names[i]) != NULL ? pl_node_float (node, bound_names[i], 0) : omitted_bound (node, i);
    if (!require_bound (match, node, pl_node_input (node, 1 + i), &bounds[i]))
      return FALSE;
  }
  return pl_require_valid (match, node, bounds[0] <= bounds[1]);
}

static void
change_to_clip (PlRewriter *rewriter, const PlNode *node, PlValue *data, const double *bounds)
{
  pl_rewrite_change (rewriter, node, &(PlNode){ .op = "Clip", PL_INPUTS (data) });
  for (guint i = 0; i < 2; i++) {
    if (bounds[i] == omitted_bound (node, i))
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
  const PlNode *inner = pl_match_producer (match, node->inputs[data_index (node)], CLIPPING);
  double first[2], second[2];

  if (inner == NULL || !pl_require_float (match, node->outputs[0]) || !require_bounds (match, inner, first)
      || !require_bounds (match, node, second))
    return FALSE;

  double both[] = { CLAMP (first[0], second[0], second[1]), CLAMP (first[1], second[0], second[1]) };
  if (both[0] == first[0] && both[1] == first[1]) {
    pl_rewrite_bypass (pl_match_fire (match, "%N is within the bounds of %N already.", inner, node), node->outputs[0],
                       inner->outputs[0]);
    return TRUE;
  }
  gboolean stays = both[0] == second[0] && both[1] == second[1];
  if (!stays && node->outputs[0]->facts.type.elem == PL_F64
      && !pl_require_opset (match, OPSET_WITH_F64_CLIP, "a Clip that runtimes have for f64"))
    return FALSE;

  PlValue *data = inner->inputs[data_index (inner)];
  PlRewriter *rewriter = pl_match_fire (match, "%N and %N clip to between %g and %g.", inner, node, both[0], both[1]);
  if (stays)
    pl_rewrite_set_input (rewriter, node, data_index (node), data);
  else
    change_to_clip (rewriter, node, data, both);
  return TRUE;
}

const PlPass pl_pass_merge_clips = {
  .name = "merge-clips",
  .summary = "Merges chains of Relu, Clip, Min and Max",
  .ops = CLIPPING,
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = merge,
  .identity = "Clip(Clip(x, a, b), c, d) = Clip(x, Clip(a, c, d), Clip(b, c, d))\nRelu(x) = Clip(x, 0, ∞)\nMin(x, b) = "
              "Clip(x, −∞, b)",
  .description =
      "The new bounds are those of the first node, clipped by the second. That is correct even if the two ranges do "
      "not overlap. A bound that a Clip omits is the largest or smallest finite number, so it still clips infinities.",
  .reasons =
      (const PlReason[]){ { "not-constant", "A bound is not a constant." },
                          { "wrong-type", "The elements are not floats." },
                          { "widens-shape", "The bound of a Min or Max broadcasts the result to a higher rank." },
                          { "old-opset", "Runtimes have a Clip for f64 only from opset 12." },
                          { NULL } },
  .fires = { "x = Input f32[8]\nrelu = Relu(x)\nclip = Clip(relu, -1.0, 6.0)\ny = Output(clip)", "clip" },
  .declines = { "x = Input f32[8]\nlimit = Input f32[]\nrelu = Relu(x)\nclip = Clip(relu, _, limit)\ny = Output(clip)",
                "clip", "not-constant" },
};
