/* SequenceAt(SplitToSequence(x, 4), 0), SequenceAt(…, 1)  =>  Split(x, {4, 4}) */
#include "passes/builtin.h"
#include "passes/support/slices.h"

enum { MOST_PARTS = 1024 };

static gboolean
require_sizes (PlMatch *match, const PlNode *node, gint64 axis, GArray *sizes)
{
  const PlValue *data = node->inputs[0], *split = pl_node_input (node, 1);
  const PlTensor *given =
      split != NULL ? pl_require_constant (match, split, "the sizes of the parts are constants") : NULL;
  PlDim length = data->facts.type.dims[axis];

  if (split != NULL && given == NULL)
    return FALSE;
  if (given != NULL && given->type.rank > 0) {
    for (gsize i = 0; i < MIN (given->count, MOST_PARTS + 1); i++)
      g_array_append_vals (sizes, &(gint64){ pl_tensor_get_int (given, i) }, 1);
  } else {
    gint64 step = given != NULL ? pl_tensor_get_int (given, 0) : 1;
    if (!pl_require_number (match, data, length) || !pl_require_valid (match, node, step > 0))
      return FALSE;
    for (gint64 left = length; left > 0 && sizes->len <= MOST_PARTS; left -= step)
      g_array_append_vals (sizes, &(gint64){ MIN (step, left) }, 1);
  }
  /* Given one size, ONNX ignores keepdims and ONNX Runtime does not. */
  gboolean keeps_axis = (given != NULL && given->type.rank > 0) || pl_node_int (node, "keepdims", 1) != 0;
  return pl_require (match, sizes->len > 0 && sizes->len <= MOST_PARTS && keeps_axis, PL_NOT_A_CANDIDATE, node,
                     "there are 1 to 1024 parts, which keep their axis", "!%N gives other parts", node);
}

/* The part that `reader` takes, or -1. */
static gint64
part_taken (const PlUse *use, guint count)
{
  const PlNode *reader = use->node;
  const PlTensor *position =
      pl_node_is (reader, "SequenceAt") && use->index == 0 && reader->n_outputs == 1 && reader->outputs[0] != NULL
          ? pl_value_constant (pl_node_input (reader, 1))
          : NULL;
  gint64 index = position != NULL && position->count == 1 ? pl_tensor_get_int (position, 0) : G_MAXINT64;

  index += index < 0 ? count : 0;
  return index < count ? MAX (index, -1) : -1;
}

static gboolean
require_fixed_parts (PlMatch *match, const PlValue *sequence, guint count)
{
  const PlUse *stranger = NULL;

  PL_FOR_EACH_USE (use, sequence->uses)
    if (part_taken (use, count) < 0 && (stranger == NULL || pl_node_precedes (use->node, stranger->node)))
      stranger = use;
  return stranger == NULL
         || pl_require (match, FALSE, "used-as-sequence", stranger->node, "each reader takes one fixed part",
                        "%N (%s) uses the sequence in another way", stranger->node, stranger->node->op);
}

static gboolean
split (PlMatch *match, const PlNode *node)
{
  PlValue *data = pl_node_input (node, 0), *sequence = pl_node_output (node, 0);
  g_autoptr (GArray) sizes = g_array_new (FALSE, FALSE, sizeof (gint64));
  PlInts axis = { 1, { pl_node_int (node, "axis", 0) } };

  if (!pl_require_valid (match, node,
                         node->domain[0] == '\0' && data != NULL && sequence != NULL && node->n_outputs == 1)
      || !pl_require_known_rank (match, data)
      || !pl_require_valid (match, node, pl_axes_normalize (&axis, data->facts.type.rank))
      || !require_sizes (match, node, axis.at[0], sizes))
    return FALSE;
  if (!require_fixed_parts (match, sequence, sizes->len))
    return FALSE;

  PlRewriter *rewriter = pl_match_fire (match, "%N and its readers become one Split.", node);
  g_autofree PlValue **parts = g_new (PlValue *, sizes->len);
  for (guint i = 0; i < sizes->len; i++)
    parts[i] = pl_model_add_value (node->graph->model, pl_rewrite_name (rewriter, sequence->name, NULL));
  pl_rewrite_as_split (rewriter, &node, 1, data, axis.at[0], (gint64 *) sizes->data, parts, sizes->len);
  while (sequence->uses != NULL) {
    PlValue *taken = sequence->uses->node->outputs[0];
    pl_rewrite_bypass (rewriter, taken, parts[part_taken (sequence->uses, sizes->len)]);
  }
  return TRUE;
}

const PlPass pl_pass_split_sequences = {
  .name = "split-sequences",
  .summary = "Turns a sequence that is only taken apart again into a Split",
  .ops = "SplitToSequence",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = split,
  .identity = "SequenceAt(SplitToSequence(x, sizes), i) = output i of Split(x, sizes)",
  .description = "This is how PyTorch's newer exporter writes split. Few runtimes support sequences.",
  .reasons = (const PlReason[]){ { "not-constant", "The sizes of the parts are not constants." },
                                 { "unknown-shape", "The number of parts is unknown." },
                                 { "used-as-sequence",
                                   "A reader does something other than take one part at a constant index." },
                                 { NULL } },
  .fires = { "x = Input f32[batch,8]\nparts = SplitToSequence(x, 4) axis=1\nlow = SequenceAt(parts, 0)\nhigh = "
             "SequenceAt(parts, -1)\nproduct = Mul(low, high)\ny = Output(product)",
             "parts" },
  .declines = { "x = Input f32[batch,8]\ni = Input i64[]\nparts = SplitToSequence(x, 4) axis=1\npart = "
                "SequenceAt(parts, i)\ny = Output(part)",
                "parts", "used-as-sequence" },
};
