/* Slice(Slice(x, on some axes), on others)  =>  Slice(x, on both) */
#include "passes/builtin.h"
#include "passes/support/slices.h"

static gboolean
is_plain_range (const PlCuts *cuts, int i)
{
  return cuts->steps.at[i] == 1 && cuts->starts.at[i] >= 0 && cuts->starts.at[i] <= G_MAXINT32 && cuts->ends.at[i] >= 0;
}

/* Adds cut `i` of `second` to `cuts`. On one axis, x[a:b][c:d] = x[a+c : min(b, a+d)] for bounds from the front. */
static gboolean
add_cut (PlCuts *cuts, const PlCuts *second, int i)
{
  int at = 0;

  while (at < cuts->axes.count && cuts->axes.at[at] != second->axes.at[i])
    at++;
  if (at < cuts->axes.count) {
    if (!is_plain_range (cuts, at) || !is_plain_range (second, i))
      return FALSE;
    if (second->ends.at[i] < cuts->ends.at[at] - cuts->starts.at[at])
      cuts->ends.at[at] = cuts->starts.at[at] + second->ends.at[i];
    cuts->starts.at[at] += second->starts.at[i];
    return TRUE;
  }
  cuts->starts.at[at] = second->starts.at[i];
  cuts->ends.at[at] = second->ends.at[i];
  cuts->axes.at[at] = second->axes.at[i];
  cuts->steps.at[at] = second->steps.at[i];
  cuts->axes.count++;
  return TRUE;
}

static gboolean
merge (PlMatch *match, const PlNode *node)
{
  const PlNode *inner = pl_match_producer (match, node->inputs[0], "Slice");
  PlCuts cuts, second;

  if (inner == NULL || !pl_require_readers_alike (match, inner, node, "Slice") || !pl_require_cuts (match, inner, &cuts)
      || !pl_require_cuts (match, node, &second))
    return FALSE;
  for (int i = 0; i < second.axes.count; i++)
    if (!pl_require (match, add_cut (&cuts, &second, i), "same-axis", inner,
                     "on an axis that both slice, both count from the front in steps of 1",
                     "!both slice axis %D, and not in that way", second.axes.at[i]))
      return FALSE;

  PlRewriter *rewriter = pl_match_fire (match, "%N also does the work of %N.", node, inner);
  int count = cuts.axes.count;
  PlNode draft = { .op = "Slice",
                   PL_INPUTS (inner->inputs[0]),
                   PL_ATTRS (pl_attr_ints ("starts", cuts.starts.at, count), pl_attr_ints ("ends", cuts.ends.at, count),
                             pl_attr_ints ("axes", cuts.axes.at, count),
                             pl_attr_ints ("steps", cuts.steps.at, count)) };
  /* In an opset that has no steps, all are 1. */
  draft.n_attrs -= pl_node_find_operand (node, "steps") < 0;
  pl_rewrite_change (rewriter, node, &draft);
  return TRUE;
}

const PlPass pl_pass_merge_slices = {
  .name = "merge-slices",
  .summary = "Merges two Slices into one",
  .ops = "Slice",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = merge,
  .identity = "x[a:b, :][:, c:d] = x[a:b, c:d]\nx[a:b][c:d] = x[a+c : min(b, a+d)]",
  .description = "Slices of different axes do not affect each other. Two Slices of the same axis can be combined, "
                 "whatever its size, if both count from the front in steps of 1.",
  .reasons =
      (const PlReason[]){
          { "shared", "A node other than a Slice also reads the first Slice." },
          { "not-constant", "A bound is not a constant." },
          { "unknown-shape", "The rank is unknown." },
          { "same-axis", "Both slice the same axis, and one counts from the back or has a step other than 1." },
          { NULL } },
  .fires = { "x = Input f32[8,8]\nrows = Slice(x, {0}, {4}, {0})\ncorner = Slice(rows, {2}, {6}, {1})\ny = "
             "Output(corner)",
             "corner" },
  .declines = { "x = Input f32[n]\ntail = Slice(x, {-4}, {100})\npart = Slice(tail, {1}, {3})\ny = Output(part)",
                "part", "same-axis" },
};
