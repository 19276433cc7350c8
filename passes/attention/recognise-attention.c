/* Softmax(scale * q · kᵀ + bias) · v  =>  Attention(q, k, v, bias) */
#include "passes/attention/attention.h"
#include "passes/attention/block.h"
#include "passes/attention/layout.h"
#include "passes/attention/passes.h"
#include "passes/attention/triangle.h"
#include "passes/support/arguments.h"

#include <math.h>

enum { OPSET_WITH_ATTENTION = 23, OPSET_WITH_IS_INF = 10 };
enum { BATCH, HEADS, TOKENS, SIZE };

typedef struct {
  PlBuilder builder;
  const PlAttentionBlock *block;
  PlDim batch, heads; /* what the axes before the last two become */
  gboolean is_regrouped;
  double scale;
  PlAttention attention;
} Fusion;

static PlDim
count_leading (const PlType *type, int but)
{
  PlType leading = *type;
  leading.rank -= but;
  return pl_type_count (&leading);
}

/* With other axes than [batch, heads], or with Reshapes, only the product may broadcast its operands. */
static gboolean
require_regrouping (PlMatch *match, Fusion *f)
{
  const PlAttentionBlock *block = f->block;
  const PlValue *weights = block->mix.left.value;
  const PlType *type = &block->product.result.type, *shaped = &block->shaped;
  const PlNode *before = block->product.left.value->producer;
  PlDim count = count_leading (type, 2);

  for (guint i = 0; i < block->n_steps; i++) {
    const PlScoreStep *step = &block->steps[i];
    PlType wide = pl_nonempty_type (step->node->inputs[step->index]),
           narrow = step->operand != NULL ? pl_nonempty_type (step->operand) : wide;
    if (step->operand != NULL && !pl_type_broadcasts_to (&narrow, &wide)
        && !pl_require_broadcasts_to (match, step->operand, step->node->inputs[step->index]))
      return FALSE;
  }
  if (!pl_require (match, pl_dim_equal (count, count_leading (&block->mix.result.type, 2)), "widens-shape",
                   block->mix.node, "the values have no more heads than the weights", "!%V is %T, and %V is %T",
                   weights, &weights->facts.type, block->mix.right.value, &block->mix.right.type))
    return FALSE;

  PlType unfolded = pl_node_has_trait (before, PL_OP_RESHAPES) ? pl_nonempty_type (before->inputs[0]) : *shaped;
  shaped = shaped->rank == 4 ? shaped : &unfolded;
  if (type->rank == 4)
    f->heads = type->dims[HEADS];
  else if (type->rank > 4)
    f->heads = pl_dim_mul (type->dims[type->rank - 3], type->dims[type->rank - 4]);
  else
    f->heads = shaped->rank == 4 && pl_dim_equal (count_leading (shaped, 2), count) ? shaped->dims[HEADS] : 1;
  f->heads = pl_dim_is_number (f->heads) && f->heads > 0 ? f->heads : 1;
  f->batch = pl_dim_div (count, f->heads);
  return TRUE;
}

static gboolean
require_shapes (PlMatch *match, Fusion *f)
{
  const PlAttentionBlock *block = f->block;
  const PlTransposed *operands[] = { &block->product.left, &block->product.right, &block->mix.right };
  const PlType *scores = &block->product.result.type;
  const PlTransposed *result = &block->mix.result;
  const PlNode *product = block->product.node;
  gboolean is_empty = FALSE;

  for (guint i = PL_Q; i <= PL_V; i++) {
    const PlType *type = &operands[i]->type;
    if (!pl_require (match, type->rank >= 2 && scores->rank >= 3, "wrong-rank", product,
                     "the operands are batches of matrices", "%V is %T", operands[i]->value, type)
        || (i != PL_K && !pl_require_number (match, operands[i]->value, type->dims[type->rank - 1])))
      return FALSE;
    for (int axis = 0; axis < type->rank; axis++)
      is_empty |= type->dims[axis] == 0;
  }
  if (!pl_require (match, !is_empty, "empty-axis", product, "no operand is empty", "!an axis has the size 0"))
    return FALSE;

  f->is_regrouped = block->is_reshaped || scores->rank != 4 || result->type.rank != 4;
  if (f->is_regrouped)
    return require_regrouping (match, f);
  f->heads = result->type.dims[HEADS];
  return pl_require_number (match, result->value, f->heads);
}

static PlValue *
build_transpose (Fusion *f, PlValue *value, const PlInts *perm)
{
  if (perm->count < 0 || pl_perm_is_identity (perm))
    return value;
  return pl_build (
      &f->builder, "transposed",
      &(PlNode){ .op = "Transpose", PL_INPUTS (value), PL_ATTRS (pl_attr_ints ("perm", perm->at, perm->count)) });
}

static PlValue *
without_scale (PlValue *value, double *scale)
{
  const PlNode *node = value->producer;
  double factor;

  for (guint i = 0; i < 2 && !node->keep; i++) {
    if (pl_node_scales (node, i, &factor)) {
      *scale *= factor;
      return node->inputs[i];
    }
  }
  return value;
}

static PlValue *
build_keys (Fusion *f)
{
  const PlTransposed *right = &f->block->product.right;
  PlValue *transposed = build_transpose (f, without_scale (right->value, &f->scale), &right->perm);
  PlType own = pl_nonempty_type (transposed), shape = own;
  int perm[PL_MAX_RANK], last = shape.rank - 1;
  PlInts swap = { shape.rank };

  for (int i = 0; i <= last; i++) {
    swap.at[i] = perm[i] = i < last - 1 ? i : 2 * last - 1 - i;
    shape.dims[i] = own.dims[perm[i]];
  }
  PlLayout layout = pl_layout_transposed (&shape, perm);
  PlValue *keys = pl_find_source (f->builder.match, transposed, &layout, &shape);
  if (keys != NULL)
    return pl_build_reshape (&f->builder, without_scale (keys, &f->scale), &shape);
  return build_transpose (f, transposed, &swap);
}

/* Gives four axes, and the type of the attention, to a value that is broadcast to `wide`. */
static PlValue *
build_operand (Fusion *f, PlValue *value, const PlType *wide)
{
  PlBuilder *builder = &f->builder;
  PlType leading = *wide;

  value = pl_build_rank (builder, value, leading.rank);
  if (value != NULL && value->facts.type.elem != PL_BOOL)
    value = pl_build_cast (builder, value, f->block->elem);
  if (value == NULL || !f->is_regrouped)
    return pl_build_rank (builder, value, 4);

  const PlType own = pl_nonempty_type (value), *type = &own;
  PlType shape = PL_SIZES (type->elem, 1, 1, type->dims[type->rank - 2], type->dims[type->rank - 1]);
  if (count_leading (type, 2) != 1) {
    leading.dims[leading.rank - 2] = leading.dims[leading.rank - 1] = 1;
    shape.dims[BATCH] = f->batch;
    shape.dims[HEADS] = f->heads;
    if (leading.rank == 4 && leading.dims[HEADS] == f->heads)
      return value;
    if (leading.dims[0] == f->batch && type->dims[0] == f->batch && count_leading (type, 2) == f->batch)
      shape.dims[HEADS] = 1;
    else
      value = pl_build_expand (builder, value, &leading);
  }
  return pl_build_reshape (builder, value, &shape);
}

static PlValue *
build_binary (Fusion *f, const char *op, const char *role, PlValue *a, PlValue *b)
{
  return pl_build (&f->builder, role, &(PlNode){ .op = op, PL_INPUTS (a, b) });
}

static PlValue *
build_number (Fusion *f, double number)
{
  return pl_build_scalar (&f->builder, "number", f->block->elem, number);
}

/* The rows for which the Softmax gives NaN. IsInf took no 16-bit types at first. */
static PlValue *
build_hidden_rows (Fusion *f)
{
  PlValue *most = pl_build (&f->builder, "most",
                            &(PlNode){ .op = "ReduceMax",
                                       PL_INPUTS (f->attention.mask),
                                       PL_ATTRS (pl_attr_ints ("axes", (const gint64[]){ 3 }, 1)) });
  most = pl_build_cast (&f->builder, most, PL_F32);
  return pl_build (&f->builder, "hidden_rows", &(PlNode){ .op = "IsInf", PL_INPUTS (most) });
}

/* Whether each row of the mask provably has a finite element. */
static gboolean
shows_every_row (Fusion *f)
{
  if (f->builder.failed || f->attention.mask == NULL)
    return TRUE;

  const PlNode *choice = f->attention.mask->producer;
  double one, other;
  if (pl_node_is (choice, "Where") && pl_node_op (choice) != NULL && pl_value_is_scalar (choice->inputs[1], &one)
      && pl_value_is_scalar (choice->inputs[2], &other) && isfinite (one) && isfinite (other))
    return TRUE;

  PlTriangle mask = pl_triangle_of (f->builder.match, f->attention.mask);
  return mask.below == 0 && (mask.above == 0 || pl_dim_at_most (0, mask.offset));
}

static void
take_step (Fusion *f, const PlScoreStep *step)
{
  PlValue **q = &f->attention.qkv[PL_Q], **mask = &f->attention.mask;
  PlType wide = pl_nonempty_type (step->node->outputs[0]);
  PlValue *operand = step->operand != NULL ? build_operand (f, step->operand, &wide) : NULL;

  if (step->kind == PL_SCORES_SCALE) {
    f->scale *= step->number;
    *mask = *mask != NULL ? build_binary (f, "Mul", "mask", *mask, build_number (f, step->number)) : NULL;
  } else if (step->kind == PL_SCORES_FACTOR) {
    *q = build_binary (f, step->node->op, "queries", *q, operand);
  } else if (step->kind == PL_SCORES_AT_LEAST) {
    *mask = *mask != NULL ? build_binary (f, "Max", "mask", *mask, build_number (f, step->number)) : NULL;
  } else if (step->kind == PL_SCORES_BIAS && *mask != NULL) {
    *mask = build_binary (f, step->node->op, "mask", *mask, operand);
  } else if (step->kind == PL_SCORES_BIAS) {
    *mask = pl_node_is (step->node, "Add")
                ? operand
                : pl_build (&f->builder, "mask", &(PlNode){ .op = "Neg", PL_INPUTS (operand) });
  } else {
    PlValue *inputs[] = { operand, NULL, NULL };
    inputs[step->index] = *mask != NULL ? *mask : build_number (f, 0);
    inputs[3 - step->index] = build_number (f, step->number);
    *mask = pl_build (&f->builder, "mask", &(PlNode){ .op = "Where", .inputs = inputs, .n_inputs = 3 });
  }
}

/* A MatMul broadcasts all its operands, and the fused operators only the batch and the heads of the mask. */
static void
expand_operands (Fusion *f)
{
  PlBuilder *builder = &f->builder;
  PlValue **qkv = f->attention.qkv, **mask = &f->attention.mask;

  if (*mask != NULL && !builder->failed) {
    PlType bias = pl_nonempty_type (*mask);
    qkv[PL_Q] = pl_build_expand (builder, qkv[PL_Q], &PL_SIZES (0, bias.dims[BATCH], 1, bias.dims[TOKENS], 1));
  }
  for (guint i = PL_K; i <= PL_V && !builder->failed; i++)
    qkv[PL_Q] =
        pl_build_expand (builder, qkv[PL_Q], &PL_SIZES (0, pl_nonempty_type (qkv[i]).dims[BATCH], f->heads, 1, 1));
  if (builder->failed)
    return;

  PlType queries = pl_nonempty_type (qkv[PL_Q]);
  pl_builder_offer (builder, qkv[PL_Q]);
  if (*mask != NULL) {
    PlDim keys = pl_tokens_of (qkv[PL_V]);
    /* The products see to it that there are as many keys as values, unless the mask widens a single key. */
    if (!pl_dim_equal (pl_dim_broadcast (pl_tokens_of (qkv[PL_K]), pl_nonempty_type (*mask).dims[3]),
                       pl_tokens_of (qkv[PL_K])))
      qkv[PL_K] = pl_build_expand (builder, qkv[PL_K], &PL_SIZES (0, keys, 1));
    *mask = pl_build_expand (builder, *mask, &PL_SIZES (0, queries.dims[TOKENS], keys));
  }
  for (guint i = PL_K; i <= PL_V; i++)
    qkv[i] = pl_build_expand (builder, qkv[i], &PL_SIZES (0, queries.dims[BATCH], f->heads, 1, 1));
}

/* Returns the result, split into heads, with zeros in `rows` unless that is NULL. */
static PlValue *
build_attention (Fusion *f, PlValue *rows)
{
  PlBuilder *builder = &f->builder;
  PlAttention *a = &f->attention;
  PlAttentionDraft draft;
  PlValue *grouped[3];
  gint64 groups;

  a->heads[PL_Q] = a->heads[PL_K] = a->heads[PL_V] = f->heads;
  a->scale = (float) f->scale;
  /* ONNX's operator takes grouped keys as they are, and ONNX Runtime runs it too. */
  if (pl_match_may_write (builder->match, "Attention") && pl_attention_takes_groups (&(PlAttention){ .mask = a->mask })
      && pl_find_groups (builder->match, a, grouped, &groups))
    a->is_runtimes = FALSE;
  if (a->is_runtimes) {
    gboolean sizes_differ = a->qkv[PL_Q]->facts.type.dims[SIZE] != a->qkv[PL_V]->facts.type.dims[SIZE];
    for (guint i = PL_Q; i <= (sizes_differ ? PL_V : PL_Q); i++)
      a->qkv[i] = pl_build_merged (builder, a->qkv[i]);
  }

  PlValue *result = pl_build (builder, "attention", pl_attention_draft (a, &draft));
  if (a->is_runtimes && rows != NULL && rows->facts.type.dims[HEADS] == 1)
    result = pl_build_zeroed (builder, result, g_steal_pointer (&rows));
  if (a->is_runtimes)
    result = pl_build_split (builder, result, f->heads);
  return rows != NULL ? pl_build_zeroed (builder, result, rows) : result;
}

/* Measures elsewhere what `shape` measured inside the block. */
static void
move_measure (Fusion *f, const PlNode *shape)
{
  PlType type = pl_nonempty_type (shape->inputs[0]);
  gint64 start = pl_node_int (shape, "start", 0), end = pl_node_int (shape, "end", type.rank);

  start = CLAMP (start < 0 ? start + type.rank : start, 0, type.rank);
  end = CLAMP (end < 0 ? end + type.rank : end, start, type.rank);
  PlValue *sizes = pl_build_sizes (&f->builder, &type.dims[start], (int) (end - start));
  if (sizes != NULL)
    pl_rewrite_bypass (pl_match_rewriter (f->builder.match), shape->outputs[0], sizes);
}

static gboolean
fuse (Fusion *f)
{
  const PlAttentionBlock *block = f->block;
  PlBuilder *builder = &f->builder;
  PlValue **qkv = f->attention.qkv, *rows = NULL;
  PlValue *queries =
      build_transpose (f, without_scale (block->product.left.value, &f->scale), &block->product.left.perm);
  const PlTransposed *old = &block->mix.result;

  pl_builder_offer (builder, queries);
  pl_builder_offer (builder, block->mix.right.value);
  for (guint i = 0; i < block->n_measures; i++)
    move_measure (f, block->measures[i]);
  for (guint i = 0; i < block->n_steps; i++)
    pl_builder_offer (builder, block->steps[i].operand);
  qkv[PL_Q] = build_operand (f, queries, &block->product.result.type);
  qkv[PL_K] = build_operand (f, build_keys (f), &block->product.result.type);
  qkv[PL_V] = build_operand (f, build_transpose (f, block->mix.right.value, &block->mix.right.perm), &old->type);
  pl_builder_offer (builder, qkv[PL_K]);
  for (guint i = block->n_steps; i > 0; i--)
    take_step (f, &block->steps[i - 1]);
  pl_builder_offer (builder, f->attention.mask);
  if (block->is_guarded && !shows_every_row (f))
    rows = build_hidden_rows (f);
  expand_operands (f);
  if (builder->failed
      || !pl_require (builder->match, isnormal ((float) f->scale), "wrong-type", block->product.node,
                      "the scale fits an f32", "it is %g", f->scale))
    return FALSE;

  PlValue *result = pl_build_cast (builder, build_attention (f, rows), old->type.elem);
  result = f->is_regrouped ? pl_build_reshape (builder, result, &old->type) : result;
  PlInts back = { old->perm.count };
  for (int i = 0; i < back.count; i++)
    back.at[old->perm.at[i]] = i;
  result = build_transpose (f, result, &back);
  if (result != NULL)
    pl_rewrite_bypass (pl_match_rewriter (builder->match), old->value, result);
  return result != NULL;
}

static gboolean
recognise (PlMatch *match, const PlNode *softmax)
{
  PlAttentionBlock block;
  Fusion f = { { match }, &block, .scale = 1 };

  if (!pl_require_attention_block (match, softmax, &block) || !require_shapes (match, &f)
      || !pl_require (match, block.elem != PL_F64, "wrong-type", block.product.node,
                      "the elements have at most 32 bits", "they are %s", pl_elem_name (block.elem)))
    return FALSE;
  f.attention.is_runtimes = pl_match_may_write (match, PL_RUNTIME_DOMAIN ".MultiHeadAttention") && block.elem != PL_BF16
                            && softmax->graph->opset >= OPSET_WITH_IS_INF;
  if (!f.attention.is_runtimes && !pl_require_opset (match, OPSET_WITH_ATTENTION, "Attention"))
    return FALSE;
  if (softmax->outputs[0]->facts.type.elem == PL_F32 && block.elem != PL_F32)
    f.attention.softmax_precision = PL_F32;

  pl_match_fire (match, "One operator computes the attention from %N to %N.", block.product.node, block.mix.node);
  return fuse (&f);
}

#define BLOCK                                                                                                          \
  "q = Input f32[batch,2,tokens,4]\nk = Input f32[batch,2,tokens,4]\nv = Input f32[batch,2,tokens,4]\n"                \
  "mask = Input f32[batch,1,tokens,tokens]\nkt = Transpose(k) perm=[0,1,3,2]\nscores = MatMul(q, kt)\n"                \
  "scaled = Mul(scores, 0.5)\nmasked = Add(scaled, mask)\nweights = Softmax(masked)\n"                                 \
  "mixed = MatMul(weights, v)\ny = Output(mixed)"

const PlPass pl_pass_recognise_attention = {
  .name = "recognise-attention",
  .summary = "Fuses the core of an attention block into one operator",
  .ops = "Softmax",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = recognise,
  .identity = "Softmax(scale * q · kᵀ + bias) · v = Attention(q, k, v, bias)",
  .description = "The scale may be applied to the queries, the keys or their product, and the bias may be anything "
                 "that broadcasts. The pass also handles masks that are applied with Where, the Casts of a 16-bit "
                 "model, PyTorch's replacement of NaN by zero, products that are written with Einsum, and heads that "
                 "are merged into the batch axis. With --target onnxruntime it creates a MultiHeadAttention. Later "
                 "passes absorb the nodes around the block; see [Attention](attention.md).",
  .rounds = TRUE,
  .reasons =
      (const PlReason[]){
          { "wrong-axis", "The Softmax does not run over the last axis." },
          { "other-operator", "A node in the block is not a scale, a bias, a mask, a Cast or a replacement of NaN." },
          { "shared", "The scores or the weights have another reader." },
          { "weak-mask", "A mask replaces scores with a number that adding a bias cannot imitate." },
          { "wrong-type", "The elements are f64, or a Cast rounds the scores or the weights." },
          { "wrong-rank", "The operands are not batches of matrices." },
          { "widens-shape", "A mask or the values broadcast the scores to a larger shape." },
          { "unknown-shape", "The number or the size of the heads is unknown." },
          { "empty-axis", "An operand is empty, which runtimes refuse.", TRUE },
          { "old-opset", "Attention came with opset 23." },
          { NULL } },
  .fires = { "opset 23\n" BLOCK, "weights" },
  .declines = { BLOCK, "weights", "old-opset" },
};
