/* x[0:4], x[4:8]  =>  Split(x, {4, 4}) */
#include "passes/builtin.h"
#include "passes/support/arguments.h"
#include "passes/support/blocks.h"
#include "passes/support/slices.h"

enum { MOST_READERS = 64 };

typedef struct {
  const PlNode *node;
  gint64 axis, start, end;
} Part;

/* Whether `node` takes one run of one axis whose size is a number. */
static gboolean
require_part (PlMatch *match, const PlNode *node, Part *part)
{
  PlCuts cuts;

  if (!pl_require_cuts (match, node, &cuts)
      || !pl_require (match, cuts.axes.count == 1 && cuts.steps.at[0] == 1, PL_NOT_A_CANDIDATE, node,
                      "the Slice takes consecutive elements of one axis", "!%N takes something else", node))
    return FALSE;

  PlDim size = node->inputs[0]->facts.type.dims[cuts.axes.at[0]];
  if (!pl_require_number (match, node->inputs[0], size))
    return FALSE;
  *part = (Part){ node, cuts.axes.at[0], CLAMP (cuts.starts.at[0] + (cuts.starts.at[0] < 0 ? size : 0), 0, size),
                  CLAMP (cuts.ends.at[0] + (cuts.ends.at[0] < 0 ? size : 0), 0, size) };
  return TRUE;
}

/* The part of the same data that starts at `start`; the shortest, if there are several. */
static gboolean
find_part (PlMatch *match, const Part *beside, gint64 start, Part *found)
{
  const PlValue *data = beside->node->inputs[0];
  gboolean was_aloud = pl_match_set_aloud (match, FALSE);

  found->node = NULL;
  PL_FOR_EACH_USE (use, data->n_uses <= MOST_READERS ? data->uses : NULL) {
    const PlNode *node = use->node;
    Part part;
    if (use->index == 0 && pl_node_is (node, "Slice") && pl_node_op (node) != NULL && node->graph == beside->node->graph
        && node->n_after == 0 && node->followers == NULL && require_part (match, node, &part)
        && part.axis == beside->axis && part.start == start && part.end > start
        && (found->node == NULL || part.end < found->end
            || (part.end == found->end && pl_node_precedes (node, found->node))))
      *found = part;
  }
  pl_match_set_aloud (match, was_aloud);
  return found->node != NULL;
}

static gboolean
split (PlMatch *match, const PlNode *node)
{
  const PlNode *nodes[MOST_READERS];
  PlValue *outputs[MOST_READERS], *data = node->inputs[0];
  gint64 sizes[MOST_READERS];
  gboolean has_root = FALSE;
  Part root, part = { NULL };
  guint count = 0;

  if (!require_part (match, node, &root))
    return FALSE;
  for (gint64 at = 0; find_part (match, &root, at, &part); at = part.end) {
    has_root |= part.node == node;
    sizes[count] = part.end - part.start;
    outputs[count] = part.node->outputs[0];
    nodes[count++] = part.node;
  }
  if (!pl_require (match, has_root && count > 1 && part.end == data->facts.type.dims[root.axis], "no-partition", node,
                   "other Slices take the rest of the axis, each element once",
                   "!the Slices of this value leave a gap or overlap"))
    return FALSE;
  for (guint i = 0; i < count; i++)
    if (!pl_match_include (match, nodes[i]) || !pl_require_outside (match, nodes[i], "rotary-slice"))
      return FALSE;

  PlRewriter *rewriter = pl_match_fire (match, "The %d Slices of %V become one Split.", (int) count, data);
  pl_rewrite_as_split (rewriter, nodes, count, data, root.axis, sizes, outputs, count);
  return TRUE;
}

const PlPass pl_pass_split_slices = {
  .name = "split-slices",
  .summary = "Turns Slices that together cover an axis into one Split",
  .ops = "Slice",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = split,
  .identity = "x[0:a], x[a:n] = Split(x, {a, n − a})",
  .description = "This is how exporters write chunk and roll.",
  .reasons =
      (const PlReason[]){ { "not-constant", "A bound is not a constant." },
                          { "unknown-shape", "The size of the axis is not a number." },
                          { "no-partition", "The Slices leave a gap, or overlap.", TRUE },
                          { "runtime-pattern",
                            "The Slices are part of a rotary embedding, which other optimisers fuse only in this form.",
                            TRUE },
                          { NULL } },
  .fires = { "x = Input f32[batch,8]\nlow = Slice(x, {0}, {4}, {1})\nhigh = Slice(x, {4}, {8}, {1})\nproduct = "
             "Mul(low, high)\ny = Output(product)",
             "low" },
  .declines = { "x = Input f32[batch,8]\nlow = Slice(x, {0}, {4}, {1})\nhigh = Slice(x, {2}, {6}, {1})\nproduct = "
                "Mul(low, high)\ny = Output(product)",
                "low", "no-partition" },
};
