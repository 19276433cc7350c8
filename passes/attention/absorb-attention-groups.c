/* Attention(q, repeat(k), repeat(v))  =>  Attention(q, k, v) */
#include "passes/attention/attention.h"
#include "passes/attention/passes.h"
#include "passes/attention/reasons.h"

static PlValue *
build_repeated (PlBuilder *builder, PlValue *grouped, gint64 groups, gint64 heads)
{
  g_autofree gint64 *indices = g_new (gint64, heads);

  for (gint64 i = 0; i < heads; i++)
    indices[i] = i / (heads / groups);
  PlValue *list = pl_rewrite_ints (pl_match_rewriter (builder->match), "groups", indices, (int) heads);
  return pl_build (builder, "repeated",
                   &(PlNode){ .op = "Gather", PL_INPUTS (grouped, list), PL_ATTRS (pl_attr_int ("axis", 1)) });
}

static gboolean
absorb (PlMatch *match, const PlNode *node)
{
  PlAttention a;
  PlValue *grouped[3] = { NULL };
  gint64 groups = 1;

  if (!pl_require_attention (match, node, &a)
      || !pl_require (match, a.past[PL_K] == NULL && pl_find_groups (match, &a, grouped, &groups), "not-repeated",
                      a.qkv[PL_K]->producer,
                      "each key head and each value head is repeated, with the copies next to each other",
                      "!that is not so for %V and %V", a.qkv[PL_K], a.qkv[PL_V])
      || !pl_require (match, pl_attention_takes_groups (&a) || !pl_node_is (a.qkv[PL_K]->producer, "Gather"),
                      "not-repeated", node, "the heads are repeated by more than a Gather", "!%N needs them all", node))
    return FALSE;

  PlRewriter *rewriter =
      pl_match_fire (match,
                     !pl_attention_takes_groups (&a) ? "%N gets its keys and values from %d heads, by a Gather each."
                                                     : "%N shares %d key and value heads among its queries.",
                     node, (int) groups);
  PlBuilder builder = { match };
  pl_builder_offer (&builder, a.qkv[PL_Q]);
  for (guint i = PL_K; i <= PL_V; i++) {
    PlType shape = pl_nonempty_type (a.qkv[i]);
    shape.dims[1] = groups;
    pl_builder_offer (&builder, grouped[i]);
    PlValue *value = pl_build_reshape (&builder, grouped[i], &shape);
    value = pl_attention_takes_groups (&a) ? value : build_repeated (&builder, value, groups, a.heads[i]);
    if (value == NULL)
      return FALSE;
    pl_rewrite_set_input (rewriter, node, i, value);
  }
  if (pl_node_attr (node, "kv_num_heads") != NULL)
    pl_rewrite_drop_attr (rewriter, node, "kv_num_heads");
  return TRUE;
}

const PlPass pl_pass_absorb_attention_groups = {
  .name = "absorb-attention-groups",
  .summary = "Lets an attention share its key and value heads, instead of repeating them",
  .ops = PL_ATTENTION_OPS,
  .reads_opaque = TRUE,
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = absorb,
  .identity = "Attention(q, repeat(k), repeat(v)) = Attention(q, k, v)",
  .description = "MultiHeadAttention cannot share heads, and neither can ONNX Runtime 1.24 if each head has its own "
                 "mask. In those cases the pass replaces the nodes that repeat the heads with one Gather.",
  .reasons =
      (const PlReason[]){
          PL_ATTENTION_REASONS,
          { "not-repeated", "The heads are not repeated, or the copies of a head are not next to each other.", TRUE },
          { NULL } },
  .fires = { PL_SPLIT_QUERIES "k = Input f32[batch,2,tokens,8]\nlifted = Unsqueeze(k, {2})\n"
                              "twice = Expand(lifted, {2, 1, 1})\nrepeated = Reshape(twice, {0, 4, -1, 8})\n"
                              "attention = Attention(q, repeated, repeated)\ny = Output(attention)",
             "attention" },
  .declines = { PL_SPLIT_QUERIES "k = Input f32[batch,2,tokens,8]\ntiled = Tile(k, {1, 2, 1, 1})\n"
                                 "attention = Attention(q, tiled, tiled)\ny = Output(attention)",
                "attention", "not-repeated" },
};
