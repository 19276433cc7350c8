/* A fused attention, whichever operator says it, and its heads.
 *
 * Queries, keys and values are either split, as [batch, heads, tokens, size], or merged, as [batch, tokens, heads *
 * size]. ONNX's Attention has all of them and its result in one form. ONNX Runtime's MultiHeadAttention has merged
 * queries and results, and as many heads of keys as of queries. */
#pragma once

#include "core/rewrite/target.h"
#include "passes/attention/builder.h"
#include "passes/attention/nonempty.h"

#define PL_RUNTIME_DOMAIN "com.microsoft"
#define PL_ATTENTION_OPS "Attention MultiHeadAttention"

enum { PL_Q, PL_K, PL_V };

typedef struct {
  gboolean is_runtimes; /* MultiHeadAttention rather than Attention */
  PlValue *qkv[3];
  PlValue *mask;    /* may be NULL */
  PlValue *past[3]; /* of the keys and the values; may be NULL */
  gint64 heads[3], sizes[3];
  float scale; /* 0 leaves it to the size of a head */
  gboolean is_causal;
  gint64 softmax_precision; /* may be 0 */
} PlAttention;

/* A node as it is filled in by pl_attention_draft (). */
typedef struct {
  PlNode node;
  PlValue *inputs[8];
  PlAttr attrs[5];
} PlAttentionDraft;

/* The model has an attention that is fused for the opset or the target. Declines `runtime-pattern`. */
gboolean pl_require_fused_attention (PlMatch *match);

/* Reads a node that uses no more than PlAttention holds. Declines `other-form` and `unknown-shape`. */
gboolean pl_require_attention (PlMatch *match, const PlNode *node, PlAttention *attention);
/* Returns `draft->node`, which has three outputs if there is a past. */
PlNode *pl_attention_draft (const PlAttention *attention, PlAttentionDraft *draft);

/* Of a value in either form. */
static inline PlDim
pl_tokens_of (const PlValue *value)
{
  return pl_nonempty_type (value).dims[value->facts.type.rank - 2];
}

/* Whether the attention can take fewer heads of keys than of queries. ONNX Runtime 1.24 refuses that beside a mask for
 * each head. */
gboolean pl_attention_takes_groups (const PlAttention *attention);
/* The keys and values before their heads were repeated, and how many heads they have. FALSE if none is repeated. */
gboolean pl_find_groups (PlMatch *match, const PlAttention *attention, PlValue *grouped[3], gint64 *groups);
/* The Concats that put split keys and values after those of the past. Declines `no-cache` and `shared`. */
gboolean pl_require_cache (PlMatch *match, const PlNode *node, PlValue *const qkv[3], const PlNode *joins[3]);

/* Whether split heads were split from a merged value, with at most a rotation since. */
gboolean pl_heads_were_merged (PlMatch *match, PlValue *split);
/* Whether that is so, and there is a rotation. */
gboolean pl_heads_were_rotated (PlMatch *match, const PlValue *split);
/* Undoes that where it can, and else adds a Transpose and a Reshape. */
PlValue *pl_build_merged (PlBuilder *builder, PlValue *split);
PlValue *pl_build_split (PlBuilder *builder, PlValue *merged, gint64 heads);
/* `result` with zeros for the queries where `rows`, of [batch, heads, queries, 1], holds. With a merged result, `rows`
 * has one head. */
PlValue *pl_build_zeroed (PlBuilder *builder, PlValue *result, PlValue *rows);
