/* Attention(q, k, v, mask)  =>  Softmax(q * scale · kᵀ + mask) · v
 * RotaryEmbedding(x, cos, sin)  =>  (a * cos − b * sin, a * sin + b * cos), where a and b are the halves of a head */
#include "core/eval/op.h"
#include "passes/lowering/spelling.h"
#include "passes/support/arguments.h"

#include <float.h>
#include <math.h>

enum { Q, K, V, MASK, PAST_KEY, PAST_VALUE, LENGTHS };
enum { MOST_HEADS = 1 << 16 };

/* The number of heads of an operand, and their size. Either may be symbolic. */
typedef struct {
  PlDim count, size;
} Heads;

static gboolean
require_heads (PlMatch *match, const PlNode *node, guint input, const char *attr, Heads *heads)
{
  const PlType *type = &node->inputs[input]->facts.type;

  if (!pl_require_known_rank (match, node->inputs[input]) || !pl_require_float (match, node->inputs[input])
      || !pl_require_valid (match, node, type->rank == 4 || (type->rank == 3 && pl_node_int (node, attr, 0) > 0)))
    return FALSE;
  heads->count = type->rank == 4 ? type->dims[1] : pl_node_int (node, attr, 0);
  heads->size = type->rank == 4 ? type->dims[3] : pl_dim_div (type->dims[2], heads->count);
  return TRUE;
}

static gint64
number_or_rest (PlDim size)
{
  return pl_dim_is_number (size) ? size : -1;
}

static PlValue *
swap_heads_and_tokens (PlRewriter *r, PlValue *x)
{
  return PL_SPELL (r, "Transpose", PL_INPUTS (x), PL_ATTRS (PL_INTS ("perm", 0, 2, 1, 3)));
}

/* [batch, tokens, heads, size] */
static PlValue *
split_heads (PlRewriter *r, PlValue *x, const Heads *heads)
{
  return pl_spell_reshape (r, x, (const gint64[]){ 0, 0, heads->count, number_or_rest (heads->size) }, 4);
}

static PlValue *
join_heads (PlRewriter *r, PlValue *x, PlDim count, PlDim size)
{
  return pl_spell_reshape (r, x, (const gint64[]){ 0, 0, number_or_rest (pl_dim_mul (count, size)) }, 3);
}

static PlValue *
join (PlRewriter *r, PlValue *a, PlValue *b, int axis)
{
  return PL_SPELL (r, "Concat", PL_INPUTS (a, b), PL_ATTRS (pl_attr_int ("axis", axis)));
}

static PlValue *
unsqueeze (PlRewriter *r, PlValue *x, int axis)
{
  return PL_SPELL (r, "Unsqueeze", PL_INPUTS (x), PL_ATTRS (PL_INTS ("axes", axis)));
}

static PlValue *
integer (PlRewriter *r, gint64 number)
{
  return pl_rewrite_ints (r, "integer", &number, -1);
}

static PlValue *
size_of (PlRewriter *r, PlValue *x, int axis)
{
  return PL_SPELL (r, "Gather", PL_INPUTS (PL_SPELL (r, "Shape", PL_INPUTS (x)), integer (r, axis)));
}

static PlValue *
places (PlRewriter *r, PlValue *x, int axis)
{
  return PL_SPELL (r, "Range", PL_INPUTS (integer (r, 0), size_of (r, x, axis), integer (r, 1)));
}

/* [batch, heads, past and new tokens, size] */
static PlValue *
with_past (PlRewriter *r, PlValue *x, const Heads *heads, PlValue *past)
{
  x = x->facts.type.rank == 3 ? swap_heads_and_tokens (r, split_heads (r, x, heads)) : x;
  return past != NULL ? join (r, past, x, 2) : x;
}

/* Neighbouring query heads share one of these. */
static PlValue *
repeat_heads (PlRewriter *r, PlValue *x, PlDim count, PlDim wanted)
{
  if (count == wanted)
    return x;

  g_autofree gint64 *shared = g_new (gint64, wanted);
  for (gint64 i = 0; i < wanted; i++)
    shared[i] = i / (wanted / count);
  return PL_SPELL (r, "Gather", PL_INPUTS (x, pl_rewrite_ints (r, "heads", shared, (int) wanted)),
                   PL_ATTRS (pl_attr_int ("axis", 1)));
}

/* From opset 24 on, a mask hides the keys past its end. */
static PlValue *
lengthen_mask (PlRewriter *r, PlValue *bias, PlValue *keys, PlValue *hidden)
{
  static const gint64 zeros[2 * PL_MAX_RANK];
  int rank = bias->facts.type.rank;

  if (rank < 1
      || (keys->facts.type.rank == 4 && pl_dim_equal (bias->facts.type.dims[rank - 1], keys->facts.type.dims[2])))
    return bias;
  PlValue *missing = PL_SPELL (r, "Sub", PL_INPUTS (size_of (r, keys, 2), size_of (r, bias, rank - 1)));
  PlValue *pads = join (r, pl_rewrite_ints (r, "pads", zeros, 2 * rank - 1), unsqueeze (r, missing, 0), 0);
  return PL_SPELL (r, "Pad", PL_INPUTS (bias, pads, hidden));
}

static double
largest (PlElem elem)
{
  return elem == PL_F16 ? 65504 : elem == PL_BF16 ? 0x1.FEp127 : elem == PL_F32 ? FLT_MAX : DBL_MAX;
}

/* A hidden key gets the lowest number, as in ONNX Runtime. With -inf, a padding token that sees no key would give NaN,
 * and the next layer would spread that to all the others. */
static PlValue *
apply_masks (PlRewriter *r, const PlNode *node, PlValue *scores, PlValue *queries, PlValue *keys)
{
  PlElem elem = node->inputs[Q]->facts.type.elem;
  PlValue *mask = pl_node_input (node, MASK), *hidden = pl_spell_number (r, elem, -largest (elem));

  if (mask != NULL) {
    PlValue *bias = mask->facts.type.elem == PL_BOOL
                        ? PL_SPELL (r, "Where", PL_INPUTS (mask, pl_spell_number (r, elem, 0), hidden))
                        : pl_spell_cast (r, mask, elem);
    bias = pl_node_opset (node) >= 24 ? lengthen_mask (r, bias, keys, hidden) : bias;
    scores = PL_SPELL (r, "Add", PL_INPUTS (scores, bias));
  }
  if (pl_node_int (node, "is_causal", 0) != 0) {
    PlValue *own = unsqueeze (r, places (r, queries, 2), 1);
    if (pl_node_input (node, PAST_KEY) != NULL)
      own = PL_SPELL (r, "Add", PL_INPUTS (own, size_of (r, node->inputs[PAST_KEY], 2)));
    scores = PL_SPELL (r, "Where",
                       PL_INPUTS (PL_SPELL (r, "Greater", PL_INPUTS (places (r, keys, 2), own)), hidden, scores));
  }
  if (pl_node_input (node, LENGTHS) != NULL) {
    PlValue *lengths = pl_spell_reshape (r, node->inputs[LENGTHS], (const gint64[]){ 0, 1, 1, 1 }, 4);
    scores = PL_SPELL (r, "Where",
                       PL_INPUTS (PL_SPELL (r, "Less", PL_INPUTS (places (r, keys, 2), lengths)), scores, hidden));
  }
  return scores;
}

static PlValue *
cap_scores (PlRewriter *r, PlValue *scores, PlElem elem, float cap)
{
  if (cap <= 0)
    return scores;
  PlValue *limit = pl_spell_number (r, elem, cap);
  return PL_SPELL (r, "Mul",
                   PL_INPUTS (PL_SPELL (r, "Tanh", PL_INPUTS (PL_SPELL (r, "Div", PL_INPUTS (scores, limit)))), limit));
}

static gboolean
require_attention (PlMatch *match, const PlNode *node, Heads *heads)
{
  const PlValue *mask = pl_node_input (node, MASK);
  gint64 stage = pl_node_int (node, "qk_matmul_output_mode", 0);

  for (guint i = Q; i <= V; i++)
    if (!require_heads (match, node, i, i == Q ? "q_num_heads" : "kv_num_heads", &heads[i]))
      return FALSE;
  if (!pl_require_valid (match, node, stage >= 0 && stage <= 3)
      || (pl_node_attr (node, "scale") == NULL && !pl_require_number (match, node->inputs[Q], heads[Q].size))
      || (mask != NULL && pl_node_opset (node) >= 24 && !pl_require_known_rank (match, mask))
      || !pl_require (match, mask == NULL || mask->facts.type.elem != PL_ELEM_UNKNOWN, "wrong-type", NULL,
                      "the type of the mask is known", "!it is not"))
    return FALSE;
  return pl_dim_equal (heads[Q].count, heads[K].count)
         || (pl_require_number (match, node->inputs[Q], heads[Q].count)
             && pl_require_number (match, node->inputs[K], heads[K].count)
             && pl_require_valid (match, node,
                                  heads[K].count > 0 && heads[Q].count > 0 && heads[Q].count <= MOST_HEADS
                                      && heads[Q].count % heads[K].count == 0));
}

gboolean
pl_spell_attention (PlMatch *match, const PlNode *node)
{
  Heads heads[3];

  if (!require_attention (match, node, heads))
    return FALSE;

  PlRewriter *r = pl_match_fire (match, "");
  PlElem elem = node->inputs[Q]->facts.type.elem;
  PlValue *q = with_past (r, node->inputs[Q], &heads[Q], NULL);
  PlValue *k = with_past (r, node->inputs[K], &heads[K], pl_node_input (node, PAST_KEY));
  PlValue *v = with_past (r, node->inputs[V], &heads[V], pl_node_input (node, PAST_VALUE));
  double scale =
      pl_node_attr (node, "scale") != NULL ? pl_node_float (node, "scale", 1) : 1 / sqrt ((double) heads[Q].size);

  /* The scale goes first, since the bare product can overflow in 16 bits. */
  PlValue *scaled = PL_SPELL (r, "Mul", PL_INPUTS (q, pl_spell_number (r, elem, scale)));
  PlValue *turned = PL_SPELL (r, "Transpose", PL_INPUTS (repeat_heads (r, k, heads[K].count, heads[Q].count)),
                              PL_ATTRS (PL_INTS ("perm", 0, 1, 3, 2)));
  PlValue *stages[4] = { PL_SPELL (r, "MatMul", PL_INPUTS (scaled, turned)) };
  stages[1] = apply_masks (r, node, stages[0], q, k);
  stages[2] = cap_scores (r, stages[1], elem, pl_node_float (node, "softcap", 0));
  PlValue *scores = pl_spell_cast (r, stages[2], (PlElem) pl_node_int (node, "softmax_precision", elem));
  stages[3] = pl_spell_cast (r, PL_SPELL (r, "Softmax", PL_INPUTS (scores), PL_ATTRS (pl_attr_int ("axis", 3))), elem);

  PlValue *values = pl_spell_cast (r, repeat_heads (r, v, heads[K].count, heads[Q].count), elem);
  PlValue *y = PL_SPELL (r, "MatMul", PL_INPUTS (stages[3], values));
  if (node->inputs[Q]->facts.type.rank == 3)
    y = join_heads (r, swap_heads_and_tokens (r, y), heads[Q].count, heads[V].size);
  return pl_spell_finish (match, node,
                          (PlValue *[]){ y, k, v, stages[pl_node_int (node, "qk_matmul_output_mode", 0)] });
}

static PlValue *
features (PlRewriter *r, PlValue *x, gint64 start, gint64 end, gint64 step)
{
  return PL_SPELL (r, "Slice", PL_INPUTS (x), .n_attrs = step == 1 ? 3 : 4,
                   .attrs = (PlAttr[]){ PL_INTS ("starts", start), PL_INTS ("ends", end), PL_INTS ("axes", 3),
                                        PL_INTS ("steps", step) });
}

/* a * p + b * q, or their difference. */
static PlValue *
combine (PlRewriter *r, const char *op, PlValue *a, PlValue *p, PlValue *b, PlValue *q)
{
  PlValue *first = PL_SPELL (r, "Mul", PL_INPUTS (a, p));
  return PL_SPELL (r, op, PL_INPUTS (first, PL_SPELL (r, "Mul", PL_INPUTS (b, q))));
}

gboolean
pl_spell_rotary_embedding (PlMatch *match, const PlNode *node)
{
  PlValue *x = node->inputs[0], *positions = pl_node_input (node, 3), *angles[2];
  gboolean is_joined = x->facts.type.rank == 3, interleaves = pl_node_int (node, "interleaved", 0) != 0;
  Heads heads;

  if (!require_heads (match, node, 0, "num_heads", &heads) || !pl_require_number (match, x, heads.size))
    return FALSE;
  gint64 turned = pl_node_int (node, "rotary_embedding_dim", 0);
  turned = turned != 0 ? turned : heads.size;
  if (!pl_require_valid (match, node, turned > 0 && turned <= heads.size && turned % 2 == 0))
    return FALSE;

  PlRewriter *r = pl_match_fire (match, "");
  x = is_joined ? split_heads (r, x, &heads) : x;
  for (guint i = 0; i < 2; i++) {
    PlValue *table = node->inputs[1 + i];
    angles[i] = unsqueeze (r, positions != NULL ? PL_SPELL (r, "Gather", PL_INPUTS (table, positions)) : table,
                           is_joined ? 2 : 1);
  }
  PlValue *a = interleaves ? features (r, x, 0, turned, 2) : features (r, x, 0, turned / 2, 1);
  PlValue *b = interleaves ? features (r, x, 1, turned, 2) : features (r, x, turned / 2, turned, 1);
  PlValue *first = combine (r, "Sub", a, angles[0], b, angles[1]);
  PlValue *second = combine (r, "Add", a, angles[1], b, angles[0]), *y;
  if (interleaves) {
    first = unsqueeze (r, first, 4);
    y = pl_spell_reshape (r, join (r, first, unsqueeze (r, second, 4), 4), (const gint64[]){ 0, 0, 0, turned }, 4);
  } else {
    y = join (r, first, second, 3);
  }
  y = turned < heads.size ? join (r, y, features (r, x, turned, heads.size, 1), 3) : y;
  y = is_joined ? join_heads (r, y, heads.count, heads.size) : y;
  return pl_spell_finish (match, node, &y);
}
