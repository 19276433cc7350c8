/* Attention(q, k, v, causal mask)  =>  Attention(q, k, v) is_causal=1 */
#include "passes/attention/attention.h"
#include "passes/attention/passes.h"
#include "passes/attention/reasons.h"
#include "passes/attention/triangle.h"

static gboolean
absorb (PlMatch *match, const PlNode *node)
{
  PlAttentionDraft draft;
  PlAttention a;

  if (!pl_require_attention (match, node, &a))
    return FALSE;
  if (a.mask == NULL)
    return pl_require (match, FALSE, PL_NOT_A_CANDIDATE, node, "the attention has a mask", "%N has none", node);

  PlDim past = a.past[PL_K] != NULL ? pl_tokens_of (a.past[PL_K]) : 0, queries = pl_tokens_of (a.qkv[PL_Q]);
  PlTriangle mask = pl_triangle_for (match, a.mask, queries, pl_dim_add (past, pl_tokens_of (a.qkv[PL_K])));
  gboolean shows_all = mask.below == 0 && mask.above == 0;
  if (!pl_require (match,
                   shows_all
                       || (mask.below == 0 && pl_number_hides (a.mask->facts.type.elem, mask.above)
                           && pl_dim_equal (mask.offset, past) && pl_dim_equal (queries, pl_tokens_of (a.qkv[PL_K]))),
                   "not-causal", a.mask->producer, "the mask provably hides the keys after each query, and no others",
                   "!%V may hold something else", a.mask))
    return FALSE;

  PlRewriter *rewriter = pl_match_fire (match,
                                        shows_all ? "%N does not need the mask %V, which hides nothing."
                                                  : "%N is now causal, and no longer needs %V.",
                                        node, a.mask);
  a.mask = NULL;
  a.is_causal |= !shows_all;
  pl_rewrite_change (rewriter, node, pl_attention_draft (&a, &draft));
  return TRUE;
}

#define CAUSAL                                                                                                         \
  PL_SPLIT_QUERIES "sizes = Shape(q)\ncount = Gather(sizes, 2)\nplaces = Range(0, count, 1)\n"                         \
                   "rows = Unsqueeze(places, {1})\nearlier = LessOrEqual(places, rows)\n"

const PlPass pl_pass_absorb_attention_mask = {
  .name = "absorb-attention-mask",
  .summary = "Removes a mask that is provably causal, and marks the attention as causal instead",
  .ops = PL_ATTENTION_OPS,
  .reads_opaque = TRUE,
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = absorb,
  .identity = "Attention(q, k, v, mask) = Attention(q, k, v, is_causal=1), where mask[i, j] hides just j > i + past",
  .description =
      "The proof follows constants, Trilu and comparisons of ranges through the nodes that build the mask. A mask that "
      "depends on an input, as a padding mask does, is kept. A mask that hides nothing is removed.",
  .rounds = TRUE,
  .reasons = (const PlReason[]){ PL_ATTENTION_REASONS,
                                 { "not-causal", "The mask may hide other keys, such as padding.", TRUE },
                                 { NULL } },
  .fires = { CAUSAL
             "mask = Where(earlier, 0.0, f32[]{-inf})\nattention = Attention(q, q, q, mask)\ny = Output(attention)",
             "attention" },
  .declines = { CAUSAL
                "real = Input bool[batch,1,1,tokens]\nboth = And(earlier, real)\n"
                "mask = Where(both, 0.0, f32[]{-inf})\nattention = Attention(q, q, q, mask)\ny = Output(attention)",
                "attention", "not-causal" },
};
