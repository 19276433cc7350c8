/* Conv(Pad(x, p))  =>  Conv(x) with p added to its pads */
#include "passes/builtin.h"
#include "passes/support/arguments.h"

#include <string.h>

enum { SPATIAL = 2 };

static gboolean
require_zeros (PlMatch *match, const PlNode *pad)
{
  const char *mode = pl_node_string (pad, "mode", "constant");
  const PlValue *fill = pl_node_input (pad, 2);
  const PlTensor *tensor = fill != NULL ? pl_require_constant (match, fill, "the fill value is a constant") : NULL;

  return (fill == NULL || tensor != NULL)
         && pl_require (match,
                        strcmp (mode, "constant") == 0 && pl_node_float (pad, "value", 0) == 0
                            && (fill == NULL || pl_tensor_is_all (tensor, 0)),
                        "not-zeros", pad, "the Pad fills with zeros", "!%N fills with something else, in mode %s", pad,
                        mode);
}

/* The Pad's amounts, as the layer would write them: all beginnings of the spatial axes, then all ends. */
static gboolean
require_spatial_pads (PlMatch *match, const PlNode *pad, PlInts *spatial)
{
  int rank = pad->inputs[0]->facts.type.rank;
  gboolean fits = TRUE;
  PlInts pads, axes;

  if (!pl_require_ints (match, pad, "pads", &pads) || !pl_require_ints (match, pad, "axes", &axes)
      || !pl_require_known_rank (match, pad->inputs[0]))
    return FALSE;
  int count = axes.count >= 0 ? axes.count : rank;
  if (!pl_require_valid (match, pad, rank > SPATIAL && pads.count == 2 * count && pl_axes_normalize (&axes, rank)))
    return FALSE;

  *spatial = (PlInts){ 2 * (rank - SPATIAL) };
  for (int i = 0; i < pads.count; i++) {
    gint64 axis = axes.count >= 0 ? axes.at[i % count] : i % count;
    fits &= pads.at[i] == 0 || (axis >= SPATIAL && pads.at[i] > 0 && pads.at[i] <= G_MAXINT32);
    if (axis >= SPATIAL)
      spatial->at[i / count * (rank - SPATIAL) + axis - SPATIAL] = pads.at[i];
  }
  return pl_require (match, fits, "not-spatial", pad, "the Pad only adds, and only to spatial axes",
                     "!%N crops, or pads the batch or channels", pad);
}

/* Runtimes refuse a pool whose padding reaches a whole window. */
static gboolean
require_poolable (PlMatch *match, const PlNode *node, const PlInts *pads, gboolean was_padded)
{
  gboolean fits =
      pl_node_int (node, "ceil_mode", 0) == 0 && (!was_padded || pl_node_int (node, "count_include_pad", 0) != 0);
  PlInts window;

  if (!pl_require_ints (match, node, "kernel_shape", &window)
      || !pl_require_valid (match, node, 2 * window.count == pads->count && window.count > 0))
    return FALSE;
  for (int i = 0; i < pads->count; i++)
    fits &= pads->at[i] < window.at[i % window.count];
  return pl_require (match, fits, "own-padding", node,
                     "the pooling can count its own padding in the average, as it counts the zeros now",
                     "!%N does not count its padding, uses ceil_mode, or would pad by a whole window", node);
}

/* They also refuse to pool an empty image, which the Pad may have made large enough for a window. */
static gboolean
require_image (PlMatch *match, const PlValue *image, const PlInts *pads)
{
  const PlType *type = &image->facts.type;

  for (int i = 0, count = pads->count / 2; i < count; i++) {
    PlDim size = type->dims[SPATIAL + i];
    if (pads->at[i] + pads->at[count + i] > 0 && !pl_dim_at_most (1, size))
      return pl_require_number (match, image, size)
             && pl_require (match, FALSE, "empty-axis", image->producer, "the image is not empty", "%V is %T", image,
                            type);
  }
  return TRUE;
}

static gboolean
fuse (PlMatch *match, const PlNode *node)
{
  const PlNode *pad = pl_match_producer (match, node->inputs[0], "Pad");
  const char *automatic = pl_node_string (node, "auto_pad", "NOTSET");
  gboolean was_padded = FALSE, is_pool = pl_node_is (node, "AveragePool");
  PlInts pads, own;

  if (pad == NULL || !require_zeros (match, pad) || !require_spatial_pads (match, pad, &pads)
      || !pl_require_ints (match, node, "pads", &own)
      || !pl_require_valid (match, node, own.count < 0 || own.count == pads.count)
      || !pl_require (match, !g_str_has_prefix (automatic, "SAME"), "own-padding", node,
                      "the layer's padding does not depend on its input's size", "its auto_pad is %s", automatic))
    return FALSE;
  for (int i = 0; i < own.count && strcmp (automatic, "VALID") != 0; i++) {
    if (!pl_require_valid (match, node, own.at[i] >= 0 && own.at[i] <= G_MAXINT32))
      return FALSE;
    pads.at[i] += own.at[i];
    was_padded |= own.at[i] != 0;
  }
  if (is_pool && !(require_poolable (match, node, &pads, was_padded) && require_image (match, pad->inputs[0], &pads)))
    return FALSE;

  PlRewriter *rewriter = pl_match_fire (match, "%N now does its own padding, which replaces %N.", node, pad);
  pl_rewrite_set_input (rewriter, node, 0, pad->inputs[0]);
  pl_rewrite_drop_attr (rewriter, node, "auto_pad");
  pl_rewrite_set_attr (rewriter, node, pl_attr_ints ("pads", pads.at, pads.count));
  if (is_pool)
    pl_rewrite_set_attr (rewriter, node, pl_attr_int ("count_include_pad", 1));
  return TRUE;
}

const PlPass pl_pass_fuse_pad = {
  .name = "fuse-pad",
  .summary = "Lets a Conv or AveragePool do its own zero padding",
  .ops = "Conv AveragePool",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = fuse,
  .identity = "Conv(Pad(x, p), pads=q) = Conv(x, pads=p+q)",
  .description = "A MaxPool is left alone: it pads with minus infinity, not with zeros.",
  .rounds = TRUE,
  .reasons =
      (const PlReason[]){ { "not-constant", "The amounts of padding or the fill value are not constants." },
                          { "unknown-shape", "The rank is unknown, or the input of an AveragePool may be empty." },
                          { "empty-axis", "The input of an AveragePool is empty, which runtimes refuse.", TRUE },
                          { "not-zeros", "The Pad reflects, repeats, or fills with another number." },
                          { "not-spatial", "The Pad crops, or pads the batch or the channels." },
                          { "own-padding", "The layer treats its own padding in another way." },
                          { NULL } },
  .fires = { "x = Input f32[1,2,5,5]\npadded = Pad(x, {0, 0, 1, 1, 0, 0, 1, 1})\nconv = Conv(padded, f32[3,2,3,3])\ny "
             "= Output(conv)",
             "conv" },
  .declines = { "x = Input f32[1,2,5,5]\npadded = Pad(x, {0, 0, 1, 1, 0, 0, 1, 1}) mode=\"reflect\"\nconv = "
                "Conv(padded, f32[3,2,3,3])\ny = Output(conv)",
                "conv", "not-zeros" },
};
