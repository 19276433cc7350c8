/* merge(Attention(split(q), split(k), split(v)))  =>  Attention(q, k, v) q_num_heads=… kv_num_heads=… */
#include "passes/attention/attention.h"
#include "passes/attention/block.h"
#include "passes/attention/layout.h"
#include "passes/attention/passes.h"
#include "passes/attention/reasons.h"

enum { LONGEST_MERGE = 8 };

static const int swap_middle[] = { 0, 2, 1, 3 };

static const PlNode *
sole_reader (const PlValue *value)
{
  const PlNode *reader = value->n_uses == 1 ? value->uses->node : NULL;
  return reader != NULL && reader->graph == value->producer->graph && !reader->keep ? reader : NULL;
}

/* The Where that zeroes the same queries in all heads of `result`, or NULL. */
static const PlNode *
find_zeroing (const PlValue *result)
{
  const PlNode *node = sole_reader (result);
  double zero;

  if (!pl_node_is (node, "Where") || pl_node_op (node) == NULL || node->inputs[2] != result)
    return NULL;
  const PlType *rows = &node->inputs[0]->facts.type;
  return rows->rank == result->facts.type.rank && rows->rank >= 3 && (rows->rank == 3 || rows->dims[1] == 1)
                 && rows->dims[rows->rank - 1] == 1 && pl_value_is_scalar (node->inputs[1], &zero) && zero == 0
                 && pl_type_same_shape (&node->outputs[0]->facts.type, &result->facts.type)
             ? node
             : NULL;
}

/* The last value downstream of `result` that has its heads side by side, or NULL. */
static PlValue *
find_merge (PlMatch *match, PlValue *result)
{
  PlType shape = pl_nonempty_type (result);
  PlLayout merged = pl_layout_transposed (&shape, shape.rank == 4 ? swap_middle : NULL);
  PlValue *value = result, *found = NULL;

  for (int i = 0; i <= LONGEST_MERGE && value != NULL; i++) {
    const PlNode *reader = sole_reader (value);
    found = pl_has_layout (match, value, result, &merged) ? value : found;
    value = reader != NULL && pl_node_rearranges (reader) && reader->inputs[0] == value ? reader->outputs[0] : NULL;
  }
  return found;
}

static gboolean
absorb_all (PlMatch *match, const PlNode *node, PlAttention *a)
{
  const PlNode *zeroing = find_zeroing (node->outputs[0]);
  PlValue *split = zeroing != NULL ? zeroing->outputs[0] : node->outputs[0];
  PlAttentionDraft draft;

  if (!pl_require (match, a->qkv[PL_Q]->facts.type.rank == 4, "not-split", node, "the operands are split into heads",
                   "!%N does that itself", node)
      || !pl_require_known_rank (match, split))
    return FALSE;

  PlValue *merge = find_merge (match, split);
  int n_absorbed = merge != NULL;
  for (guint i = PL_Q; i <= PL_V; i++)
    n_absorbed += pl_heads_were_merged (match, a->qkv[i]);
  if (!pl_require (match, n_absorbed >= 3, "not-split", node,
                   "a Transpose can be removed from at least three of the queries, keys, values and result", "%d have",
                   n_absorbed)
      || !pl_require (match, split->facts.type.elem != PL_F16, "misleads-runtime", node, "the elements are not f16",
                      "!ONNX Runtime 1.24 gives wrong numbers for an Attention on merged heads of f16"))
    return FALSE;

  PlRewriter *rewriter = pl_match_fire (match, "%N splits and merges its %d heads itself.", node, (int) a->heads[PL_Q]);
  PlBuilder builder = { match };
  for (guint i = PL_Q; i <= PL_V; i++)
    a->qkv[i] = pl_build_merged (&builder, a->qkv[i]);
  PlValue *fused = pl_build (&builder, "merged", pl_attention_draft (a, &draft));
  PlValue *result = zeroing != NULL ? pl_build_zeroed (&builder, fused, zeroing->inputs[0]) : fused;
  PlType shape = pl_nonempty_type (merge != NULL ? merge : split);
  result =
      merge != NULL ? pl_build_reshape (&builder, result, &shape) : pl_build_split (&builder, result, a->heads[PL_Q]);
  if (result == NULL)
    return FALSE;
  for (guint i = PL_K; i < draft.node.n_outputs; i++)
    pl_rewrite_bypass (rewriter, node->outputs[i], fused->producer->outputs[i]);
  pl_rewrite_bypass (rewriter, merge != NULL ? merge : split, result);
  return TRUE;
}

/* Merged heads that were split only to be rotated: gives the rotation's result, or NULL. */
static PlValue *
find_rotation (PlMatch *match, PlValue *merged, gint64 heads, gint64 size)
{
  const PlType *type = &merged->facts.type;
  PlType shape = PL_SIZES (type->elem, type->dims[0], heads, type->dims[1], size);
  PlLayout layout = pl_layout_transposed (&shape, swap_middle);
  PlValue *split = pl_find_source (match, merged, &layout, &shape);

  return split != NULL && pl_type_same_shape (&split->facts.type, &shape) && pl_heads_were_rotated (match, split)
             ? split
             : NULL;
}

/* MultiHeadAttention takes its keys and values in either form. Its result may have been split only to be merged. */
static gboolean
absorb_each (PlMatch *match, const PlNode *node, const PlAttention *a)
{
  gboolean merges_both = a->qkv[PL_K]->facts.type.rank == 4 && pl_heads_were_merged (match, a->qkv[PL_K])
                         && pl_heads_were_merged (match, a->qkv[PL_V]);
  const PlNode *zeroing = find_zeroing (node->outputs[0]);
  PlValue *result = zeroing != NULL ? zeroing->outputs[0] : node->outputs[0], *merge = find_merge (match, result);
  gboolean has_detour = merge != NULL && merge != result && merge->producer->inputs[0] != result;
  PlValue *split[3];

  for (guint i = PL_Q; i <= PL_V; i++)
    split[i] = a->qkv[i]->facts.type.rank == 3 ? find_rotation (match, a->qkv[i], a->heads[i], a->sizes[i])
               : merges_both                   ? a->qkv[i]
                                               : NULL;
  if (!pl_require (match, split[PL_Q] != NULL || split[PL_K] != NULL || split[PL_V] != NULL || has_detour, "not-split",
                   node,
                   "a Transpose can be removed from the keys and values, from a rotary embedding, or from the result",
                   "!none can be removed around %N", node))
    return FALSE;

  PlRewriter *rewriter = pl_match_fire (match, "%N splits its %d heads itself.", node, (int) a->heads[PL_Q]);
  PlBuilder builder = { match };
  for (guint i = PL_Q; i <= PL_V; i++) {
    PlValue *merged = split[i] != NULL ? pl_build_merged (&builder, split[i]) : NULL;
    if (merged != NULL)
      pl_rewrite_set_input (rewriter, node, i, merged);
  }
  if (has_detour) {
    PlType shape = pl_nonempty_type (merge);
    result = pl_build_reshape (&builder, result, &shape);
    if (result != NULL)
      pl_rewrite_bypass (rewriter, merge, result);
  }
  return !builder.failed;
}

static gboolean
absorb (PlMatch *match, const PlNode *node)
{
  PlAttention a;
  return pl_require_attention (match, node, &a)
         && (a.is_runtimes ? absorb_each (match, node, &a) : absorb_all (match, node, &a));
}

const PlPass pl_pass_absorb_attention_heads = {
  .name = "absorb-attention-heads",
  .summary = "Lets an attention split its operands into heads and merge the heads of its result itself",
  .ops = PL_ATTENTION_OPS,
  .reads_opaque = TRUE,
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = absorb,
  .identity = "merge(Attention(split(q), split(k), split(v))) = Attention(q, k, v, q_num_heads, kv_num_heads)",
  .description = "It follows the axes through any chain of Reshape, Transpose, Split, Slice and Gather. A "
                 "RotaryEmbedding in that chain is changed to work on unsplit heads too. An Attention in f16 is left "
                 "alone, because ONNX Runtime 1.24 computes it wrongly if it has to split the heads itself.",
  .reasons =
      (const PlReason[]){ PL_ATTENTION_REASONS,
                          { "not-split",
                            "The attention already splits the heads itself, or doing so would not remove a Transpose.",
                            TRUE },
                          { NULL } },
  .fires = { "opset 23\nx = Input f32[batch,tokens,32]\nparts = Reshape(x, {0, 0, 4, 8})\n"
             "heads = Transpose(parts) perm=[0,2,1,3]\nattention = Attention(heads, heads, heads)\n"
             "swapped = Transpose(attention) perm=[0,2,1,3]\nmerged = Reshape(swapped, {0, 0, 32})\ny = Output(merged)",
             "attention" },
  .declines = { PL_SPLIT_QUERIES "attention = Attention(q, q, q)\ny = Output(attention)", "attention", "not-split" },
};
