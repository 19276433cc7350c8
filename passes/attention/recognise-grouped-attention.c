/* MultiHeadAttention(q, repeat(k), repeat(v), causal mask)  =>  GroupQueryAttention(q, k, v) */
#include "passes/attention/attention.h"
#include "passes/attention/passes.h"
#include "passes/attention/reasons.h"
#include "passes/attention/triangle.h"

#include <math.h>

enum { PAST_K = 3, LAST_KEYS = 5, TOTAL, BIAS = 10, SIZE_MULTIPLE = 8 };

/* The operator always hides the keys after a query, even in a row that the mask hides whole. A finite mask gives such a
 * row equal weights for all keys, so it can stay beside the operator only if it is infinite. */
static gboolean
require_causal (PlMatch *match, const PlNode *node, PlAttention *a, PlDim past)
{
  PlDim queries = pl_tokens_of (a->qkv[PL_Q]);
  gboolean is_causal = a->is_causal ? a->mask == NULL : queries == 1;

  if (a->mask != NULL && !a->is_causal) {
    PlTriangle mask = pl_triangle_for (match, a->mask, queries, pl_dim_add (past, queries));
    gboolean is_alone = mask.below == 0 && pl_number_hides (a->mask->facts.type.elem, mask.above);
    if (pl_dim_equal (mask.offset, past) && (is_alone || mask.above == -INFINITY)) {
      is_causal = TRUE;
      a->mask = is_alone ? NULL : a->mask;
    }
  }
  return pl_require (match, is_causal, "not-causal", a->mask != NULL ? a->mask->producer : node,
                     "the keys after a query provably get no weight, whatever is padded", "!%N may give them some",
                     node);
}

static void
build_lengths (PlBuilder *builder, PlDim batch, PlDim total, PlValue **inputs)
{
  inputs[TOTAL] = pl_build_cast (builder, pl_build_sizes (builder, &total, 1), PL_I32);

  PlValue *one = pl_build_scalar (builder, "one", PL_I32, 1);
  PlValue *last = pl_build (builder, "last_key", &(PlNode){ .op = "Sub", PL_INPUTS (inputs[TOTAL], one) });
  inputs[LAST_KEYS] = pl_build_expand (builder, last, &PL_SIZES (PL_I32, batch));
}

/* `nodes` are the attention and the Concats of its cache, if it has one. */
static gboolean
fuse (PlMatch *match, const PlNode *const nodes[3], const PlAttention *a, PlValue *const grouped[3], gint64 groups)
{
  PlRewriter *rewriter =
      pl_match_fire (match, "%N becomes a causal attention on %d heads of keys and values.", nodes[0], (int) groups);
  PlValue *inputs[BIAS + 1] = { a->qkv[PL_Q], [BIAS] = a->mask };
  PlAttr attrs[] = { pl_attr_int ("num_heads", a->heads[PL_Q]), pl_attr_int ("kv_num_heads", groups),
                     pl_attr_float ("scale", a->scale) };
  PlNode draft = { .op = "GroupQueryAttention",
                   .domain = PL_RUNTIME_DOMAIN,
                   .n_inputs = a->mask != NULL ? BIAS + 1 : TOTAL + 1,
                   .n_outputs = 3,
                   .n_attrs = a->scale != 0 ? 3 : 2,
                   .inputs = inputs,
                   .attrs = attrs };
  PlBuilder builder = { match };

  pl_builder_offer (&builder, a->qkv[PL_Q]);
  for (guint i = PL_K; i <= PL_V; i++) {
    PlType shape = pl_nonempty_type (a->qkv[i]);
    shape.dims[1] = groups;
    inputs[PAST_K + i - PL_K] = nodes[i] != NULL ? nodes[i]->inputs[0] : NULL;
    pl_builder_offer (&builder, inputs[PAST_K + i - PL_K]);
    inputs[i] = pl_build_merged (&builder, nodes[i] != NULL ? nodes[i]->inputs[1]
                                                            : pl_build_reshape (&builder, grouped[i], &shape));
  }
  build_lengths (&builder, a->qkv[PL_Q]->facts.type.dims[0], pl_tokens_of (a->qkv[PL_K]), inputs);
  if (builder.failed)
    return FALSE;
  if (nodes[PL_K] == NULL) {
    pl_rewrite_bypass (rewriter, nodes[0]->outputs[0], pl_build (&builder, "grouped", &draft));
    return TRUE;
  }

  PlValue *outputs[] = { nodes[0]->outputs[0], grouped[PL_K], grouped[PL_V] };
  draft.outputs = outputs;
  pl_rewrite_merge (rewriter, nodes, 3, &draft);
  return TRUE;
}

static gboolean
is_split (const PlValue *grouped, const PlValue *repeated, gint64 groups)
{
  PlType shape = pl_nonempty_type (repeated);

  shape.dims[1] = groups;
  return pl_nonempty_shape_is (grouped, &shape);
}

static gboolean
recognise (PlMatch *match, const PlNode *node)
{
  const PlNode *nodes[3] = { node };
  PlValue *grouped[3] = { NULL };
  gint64 groups = 1;
  PlAttention a;

  if (!pl_require_attention (match, node, &a)
      || !pl_require (match, a.past[PL_K] == NULL && pl_find_groups (match, &a, grouped, &groups), "not-repeated",
                      a.qkv[PL_K]->producer,
                      "each key head and each value head is repeated, with the copies next to each other",
                      "!that is not so for %V and %V", a.qkv[PL_K], a.qkv[PL_V]))
    return FALSE;

  PlDim queries = pl_tokens_of (a.qkv[PL_Q]);
  gboolean has_past = !pl_dim_equal (queries, pl_tokens_of (a.qkv[PL_K]));
  return (!has_past
          || (pl_require (match,
                          !a.is_causal && is_split (grouped[PL_K], a.qkv[PL_K], groups)
                              && is_split (grouped[PL_V], a.qkv[PL_V], groups),
                          "no-cache", node, "there are as many keys as queries, or a cache of split heads",
                          "!%N has other keys", node)
              && pl_require_cache (match, node, grouped, nodes)))
         && require_causal (match, node, &a, has_past ? pl_tokens_of (nodes[PL_K]->inputs[0]) : 0)
         && pl_require (match, a.sizes[PL_Q] % SIZE_MULTIPLE == 0 && a.sizes[PL_Q] == a.sizes[PL_V], "runtime-limit",
                        node, "all heads have one size, which is a multiple of 8", "they have %D and %D", a.sizes[PL_Q],
                        a.sizes[PL_V])
         && pl_require (match, !has_past || queries == 1 || a.qkv[PL_Q]->facts.type.dims[0] == 1, "runtime-limit", node,
                        "with a cache, the batch or the number of new tokens is 1", "%V is %T", a.qkv[PL_Q],
                        &a.qkv[PL_Q]->facts.type)
         && fuse (match, nodes, &a, grouped, groups);
}

#define GROUPED                                                                                                        \
  "q = Input f32[batch,tokens,32]\nk = Input f32[batch,2,tokens,8]\nrepeated = Gather(k, {0, 0, 1, 1}) axis=1\n"       \
  "attention = com.microsoft.MultiHeadAttention(q, repeated, repeated) num_heads=4"

const PlPass pl_pass_recognise_grouped_attention = {
  .name = "recognise-grouped-attention",
  .summary = "Turns a causal attention with repeated heads into ONNX Runtime's GroupQueryAttention",
  .ops = "MultiHeadAttention",
  .reads_opaque = TRUE,
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = recognise,
  .identity = "MultiHeadAttention(q, repeat(k), repeat(v), causal mask) = GroupQueryAttention(q, k, v)",
  .description = "It absorbs the cache too. The sequence lengths that it gives the operator are those of the whole "
                 "tensors. Padding is still masked by a bias, so it may be on either side.",
  .rounds = TRUE,
  .reasons =
      (const PlReason[]){
          PL_ATTENTION_REASONS,
          { "not-repeated", "The heads are not repeated, or the copies of a head are not next to each other.", TRUE },
          { "no-cache", "The keys do not consist of past keys followed by one new key for each query.", TRUE },
          { "shared", "Something other than an output of the model also reads the cache." },
          { "not-causal", "A query might attend to a later key, even if only at a padded position.", TRUE },
          { "runtime-limit", "ONNX Runtime refuses the operator at these sizes." },
          { NULL } },
  .fires = { GROUPED " unidirectional=1\ny = Output(attention)", "attention", .options = PL_FOR_RUNTIME },
  .declines = { GROUPED "\ny = Output(attention)", "attention", "not-causal", PL_FOR_RUNTIME },
};
