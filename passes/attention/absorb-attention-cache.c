/* Attention(q, Concat(past_k, k), Concat(past_v, v))  =>  Attention(q, k, v, _, past_k, past_v) */
#include "passes/attention/attention.h"
#include "passes/attention/passes.h"
#include "passes/attention/reasons.h"

static gboolean
absorb (PlMatch *match, const PlNode *node)
{
  const PlNode *nodes[3] = { node };
  PlAttentionDraft draft;
  PlAttention a;

  /* A past would move the diagonal of a causal attention. */
  if (!pl_require_attention (match, node, &a)
      || !pl_require (match, a.past[PL_K] == NULL && !a.is_causal, "no-cache", node,
                      "the attention has no cache yet, and is not causal", "!%N has a cache, or is causal", node)
      || !pl_require_cache (match, node, a.qkv, nodes))
    return FALSE;

  PlRewriter *rewriter =
      pl_match_fire (match, "%N now extends its own cache, which replaces %N and %N.", node, nodes[PL_K], nodes[PL_V]);
  PlValue *outputs[] = { node->outputs[0], a.qkv[PL_K], a.qkv[PL_V] };
  PlBuilder builder = { match };
  for (guint i = PL_K; i <= PL_V; i++) {
    a.past[i] = nodes[i]->inputs[0];
    a.qkv[i] = a.is_runtimes ? pl_build_merged (&builder, nodes[i]->inputs[1]) : nodes[i]->inputs[1];
  }
  if (builder.failed)
    return FALSE;
  pl_attention_draft (&a, &draft)->outputs = outputs;
  pl_rewrite_merge (rewriter, nodes, G_N_ELEMENTS (nodes), &draft.node);
  return TRUE;
}

#define CACHE                                                                                                          \
  PL_SPLIT_QUERIES "k = Input f32[batch,4,tokens,8]\nv = Input f32[batch,4,tokens,8]\n"                                \
                   "past_k = Input f32[batch,4,past,8]\npast_v = Input f32[batch,4,past,8]\n"                          \
                   "keys = Concat(past_k, k) axis=2\nvalues = Concat(past_v, v) axis=2\n"                              \
                   "attention = Attention(q, keys, values)\ny = Output(attention)\nOutput(keys)\n"

const PlPass pl_pass_absorb_attention_cache = {
  .name = "absorb-attention-cache",
  .summary = "Lets an attention append to its cache of keys and values",
  .ops = PL_ATTENTION_OPS,
  .reads_opaque = TRUE,
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = absorb,
  .identity = "Attention(q, Concat(past_k, k), Concat(past_v, v)) = Attention(q, k, v, _, past_k, past_v)",
  .description = "The Concats become the second and third output of the attention.",
  .reasons =
      (const PlReason[]){ PL_ATTENTION_REASONS,
                          { "no-cache",
                            "The keys and values do not consist of past ones followed by one new one for each query.",
                            TRUE },
                          { "shared", "Something other than an output of the model also reads the cache." },
                          { NULL } },
  .fires = { CACHE "Output(values)", "attention" },
  .declines = { CACHE "negated = Neg(values)\nOutput(negated)", "attention", "shared" },
};
