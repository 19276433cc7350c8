/* MultiHeadAttention(x · Wq + bq, x · Wk + bk, x · Wv + bv)  =>  com.microsoft.Attention(x, [Wq Wk Wv], [bq bk bv]) */
#include "passes/attention/attention.h"
#include "passes/attention/layout.h"
#include "passes/attention/passes.h"
#include "passes/attention/reasons.h"
#include "passes/support/arguments.h"

#include <string.h>

enum { LONGEST_CHAIN = 12 };

/* Some columns of MatMul(input, weights) + bias. */
typedef struct {
  PlColumns columns;
  PlValue *input, *weights, *bias; /* the bias may be NULL */
  gint64 width;                    /* of all its columns */
} Projection;

/* A reader, through moves, of `value` other than `node`; NULL if there is none. */
static const PlNode *
find_other_reader (const PlValue *value, const PlNode *node, int depth)
{
  PL_FOR_EACH_USE (use, value != NULL ? value->uses : NULL) {
    const PlNode *reader = use->node, *other = NULL;
    if (reader == node)
      continue;
    if (depth == 0 || !pl_node_rearranges (reader))
      return reader;
    for (guint i = 0; other == NULL && i < reader->n_outputs; i++)
      other = find_other_reader (reader->outputs[i], node, depth - 1);
    if (other != NULL)
      return other;
  }
  return NULL;
}

static gboolean
require_projection (PlMatch *match, const PlNode *node, const PlAttention *a, guint index, Projection *p)
{
  static const char need[] = "the queries, keys and values are each a MatMul with a matrix, plus a bias";
  const PlNode *sum = NULL, *product = a->qkv[index]->producer;

  *p = (Projection){ 0 };
  if (pl_find_columns (match, a->qkv[index], a->heads[index], a->sizes[index], &p->columns)) {
    product = p->columns.source->producer;
    p->width = p->columns.source->facts.type.dims[2];
  }
  if (pl_node_is (product, "Add") && pl_node_op (product) != NULL) {
    sum = product;
    p->bias = sum->inputs[pl_constant_side (sum)];
    product = sum->inputs[1 - pl_constant_side (sum)]->producer;
  }
  if (!pl_require (match,
                   p->width > 0 && pl_node_is (product, "MatMul") && pl_node_op (product) != NULL
                       && product->inputs[0]->facts.type.rank == 3 && product->inputs[1]->facts.type.rank == 2
                       && product->inputs[1]->facts.type.dims[1] == p->width
                       && (sum == NULL || pl_type_same_shape (&p->bias->facts.type, &PL_SIZES (0, p->width))),
                   "no-projection", product, need, "!%V comes from %N (%s)", a->qkv[index], product, product->op))
    return FALSE;
  p->input = product->inputs[0];
  p->weights = product->inputs[1];

  const PlNode *other = find_other_reader (p->columns.source, node, LONGEST_CHAIN);
  return pl_match_include (match, product)
         && pl_require_constant (match, p->weights, "the weights are constants") != NULL
         && (sum == NULL
             || (pl_match_include (match, sum) && pl_require_sole_reader (match, product, sum)
                 && pl_require_constant (match, p->bias, "the bias is a constant") != NULL))
         && pl_require (match, other == NULL, "shared", p->columns.source->producer,
                        "only the attention reads the projection", "!%V is also read by %N", p->columns.source,
                        other != NULL ? other : node);
}

static PlValue *
build_bias (PlBuilder *builder, const Projection *p)
{
  if (p->bias != NULL)
    return p->bias;

  g_autoptr (PlTensor) zeros = pl_tensor_new (&PL_SIZES (p->weights->facts.type.elem, p->width));
  memset (pl_tensor_fill (zeros), 0, zeros->size);
  return pl_rewrite_const (pl_match_rewriter (builder->match), "bias", zeros);
}

/* The `columns` of `parts` side by side. It is left to fold-constants to compute that. */
static PlValue *
build_packed (PlBuilder *builder, const char *role, PlValue **parts, guint n_parts, const GArray *columns, gint64 width)
{
  PlAttr last = pl_attr_int ("axis", parts[0]->facts.type.rank - 1);
  gboolean is_whole = columns->len == width;
  PlValue *all = parts[0];

  if (n_parts > 1)
    all = pl_build (builder, role, &(PlNode){ .op = "Concat", .inputs = parts, .n_inputs = n_parts, PL_ATTRS (last) });
  for (guint i = 0; i < columns->len; i++)
    is_whole &= g_array_index (columns, gint64, i) == i;
  if (is_whole)
    return all;

  PlValue *list = pl_rewrite_ints (pl_match_rewriter (builder->match), "columns", (const gint64 *) columns->data,
                                   (int) columns->len);
  return pl_build (builder, role, &(PlNode){ .op = "Gather", PL_INPUTS (all, list), PL_ATTRS (last) });
}

static void
pack (PlBuilder *builder, const PlAttention *a, const Projection *projections, PlValue **weights, PlValue **bias)
{
  g_autoptr (GArray) columns = g_array_new (FALSE, FALSE, sizeof (gint64));
  PlValue *all_weights[3], *biases[3];
  gint64 starts[3], width = 0;
  guint n_parts = 0;

  for (guint i = PL_Q; i <= PL_V; i++) {
    const Projection *p = &projections[i];
    guint first = PL_Q;
    while (projections[first].columns.source != p->columns.source)
      first++;
    starts[i] = first < i ? starts[first] : width;
    if (first == i) {
      all_weights[n_parts] = p->weights;
      biases[n_parts++] = build_bias (builder, p);
      width += p->width;
    }
    for (gint64 k = 0; k < a->heads[i] * a->sizes[i]; k++) {
      gint64 column = starts[i] + p->columns.first + k / a->sizes[i] * p->columns.step + k % a->sizes[i];
      g_array_append_val (columns, column);
    }
  }
  *weights = build_packed (builder, "weights", all_weights, n_parts, columns, width);
  *bias = build_packed (builder, "bias", biases, n_parts, columns, width);
}

static gboolean
absorb (PlMatch *match, const PlNode *node)
{
  Projection projections[3];
  PlAttention a;

  if (!pl_require_attention (match, node, &a)
      || !pl_require (match, a.past[PL_K] == NULL, "other-form", node, "the attention has no cache", "!%N has one",
                      node))
    return FALSE;
  for (guint i = PL_Q; i <= PL_V; i++)
    if (!require_projection (match, node, &a, i, &projections[i])
        || !pl_require (match, projections[i].input == projections[PL_Q].input, "no-projection", node,
                        "all three are projections of the same value", "!they are made of %V and of %V",
                        projections[PL_Q].input, projections[i].input))
      return FALSE;

  PlRewriter *rewriter =
      pl_match_fire (match, "%N projects %V itself, with one matrix of weights.", node, projections[PL_Q].input);
  PlValue *inputs[6] = { projections[PL_Q].input, [5] = a.mask };
  gint64 widths[3];
  PlAttr attrs[4] = { pl_attr_int ("num_heads", a.heads[PL_Q]) };
  PlNode draft = { .op = "Attention",
                   .domain = PL_RUNTIME_DOMAIN,
                   .n_inputs = a.mask != NULL ? 6 : 3,
                   .n_attrs = 1,
                   .inputs = inputs,
                   .attrs = attrs };

  pack (&(PlBuilder){ match }, &a, projections, &inputs[1], &inputs[2]);
  for (guint i = PL_Q; i <= PL_V; i++)
    widths[i] = a.heads[i] * a.sizes[i];
  if (widths[PL_V] != widths[PL_Q])
    attrs[draft.n_attrs++] = pl_attr_ints ("qkv_hidden_sizes", widths, 3);
  if (a.scale != 0)
    attrs[draft.n_attrs++] = pl_attr_float ("scale", a.scale);
  if (a.is_causal)
    attrs[draft.n_attrs++] = pl_attr_int ("unidirectional", 1);
  pl_rewrite_change (rewriter, node, &draft);
  return TRUE;
}

#define PROJECTIONS(source)                                                                                            \
  "x = Input f32[batch,tokens,8]\nmemory = Input f32[batch,tokens,8]\nq = MatMul(x, f32[8,8])\n"                       \
  "k = MatMul(" source ", f32[8,8])\nproduct = MatMul(" source ", f32[8,8])\nv = Add(product, f32[8])\n"               \
  "attention = com.microsoft.MultiHeadAttention(q, k, v) num_heads=2\ny = Output(attention)"

const PlPass pl_pass_absorb_attention_projection = {
  .name = "absorb-attention-projection",
  .summary = "Packs the projections of a self-attention into ONNX Runtime's Attention",
  .ops = "MultiHeadAttention",
  .reads_opaque = TRUE,
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = absorb,
  .identity = "MultiHeadAttention(x·Wq + bq, x·Wk + bk, x·Wv + bv) = Attention(x, [Wq Wk Wv], [bq bk bv])",
  .description = "The queries, keys and values may come from three separate products or from parts of one, and the "
                 "heads may be in any order.",
  .rounds = TRUE,
  .reasons = (const PlReason[]){ PL_ATTENTION_REASONS,
                                 { "no-projection",
                                   "The queries, keys and values are not plain projections of the same value.", TRUE },
                                 { "not-constant", "A weight or a bias is not a constant." },
                                 { "shared", "A projection has another reader." },
                                 { NULL } },
  .fires = { PROJECTIONS ("x"), "attention", .options = PL_FOR_RUNTIME },
  .declines = { PROJECTIONS ("memory"), "attention", "no-projection", PL_FOR_RUNTIME },
};
