#include "passes/support/slices.h"

gboolean
pl_require_cuts (PlMatch *match, const PlNode *slice, PlCuts *cuts)
{
  const PlValue *data = slice->inputs[0];

  if (!pl_require_ints (match, slice, "starts", &cuts->starts) || !pl_require_ints (match, slice, "ends", &cuts->ends)
      || !pl_require_ints (match, slice, "axes", &cuts->axes) || !pl_require_ints (match, slice, "steps", &cuts->steps)
      || !pl_require_known_rank (match, data))
    return FALSE;

  int count = cuts->starts.count;
  for (int i = 0; i < count; i++) {
    cuts->axes.at[i] = cuts->axes.count < 0 ? i : cuts->axes.at[i];
    cuts->steps.at[i] = cuts->steps.count < 0 ? 1 : cuts->steps.at[i];
  }
  cuts->axes.count = cuts->axes.count < 0 ? count : cuts->axes.count;
  cuts->steps.count = cuts->steps.count < 0 ? count : cuts->steps.count;
  return pl_require_valid (match, slice,
                           count >= 0 && cuts->ends.count == count && cuts->axes.count == count
                               && cuts->steps.count == count && pl_axes_normalize (&cuts->axes, data->facts.type.rank));
}

void
pl_rewrite_as_split (PlRewriter *rewriter, const PlNode *const *nodes, guint n_nodes, PlValue *data, gint64 axis,
                     const gint64 *sizes, PlValue *const *outputs, guint count)
{
  PlNode draft = { .op = "Split",
                   PL_INPUTS (data),
                   .n_outputs = count,
                   .outputs = outputs,
                   PL_ATTRS (pl_attr_int ("axis", axis), pl_attr_ints ("split", sizes, count)) };
  pl_rewrite_merge (rewriter, nodes, n_nodes, &draft);
}
