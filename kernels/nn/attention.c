/* Attention and RotaryEmbedding. Both take [batch, heads, tokens, size], or packed [batch, tokens, heads * size]. */
#include "kernels/nn/attention.h"

#include "kernels/nn/families.h"
#include "kernels/nn/product.h"

#include <math.h>

enum { Q, K, V, MASK, PAST_K, PAST_V, LENGTHS };
enum { BATCH, HEADS, TOKENS, SIZE };
/* The stages at which the scores can be an output. */
enum { PRODUCT, MASKED, CAPPED, NORMALISED };
enum { MASKS_FIRST, CAPS_FIRST };
enum { QUERIES_AT_ONCE = 128 };

/* Reads the four sizes of an input. Those that are already known must agree. */
static gboolean
read_heads (PlCall *call, guint index, int rank, const char *attribute, PlDim *batch, PlDim *heads, PlDim *tokens,
            PlDim *size)
{
  PlDim packed = PL_DIM_UNKNOWN;

  if (rank != 3)
    return rank < 0 || pl_call_shaped (call, index, batch, heads, tokens, size);
  *heads = pl_call_count (call, attribute, 0, 1);
  return pl_call_shaped (call, index, batch, tokens, &packed)
         && pl_call_share_size (call, pl_call_divide (call, packed, *heads, "features"), size, "the sizes of a head")
         && call->error == NULL;
}

typedef struct {
  PlDim batch, heads, kv_heads, queries, keys, past, size, v_size;
  gboolean packed;

  const PlWork *work;
  const void *k, *v; /* [batch, kv_heads, past + keys, size or v_size] */
  double scale, softcap;
  gboolean causal, repeats_mask;
  int stage;
  PlStrided mask_rows;
} Attention;

static gboolean
read_attention (PlCall *call, Attention *a)
{
  const PlDim open = PL_DIM_UNKNOWN;
  int rank = MAX (pl_call_rank (call, Q), pl_call_rank (call, K));

  *a = (Attention){ open,      open,
                    open,      open,
                    open,      pl_call_type (call, PAST_K) != NULL ? open : 0,
                    open,      open,
                    rank == 3, .stage = (int) pl_call_count (call, "qk_matmul_output_mode", PRODUCT, PRODUCT) };
  if (a->stage > NORMALISED)
    return pl_call_invalid (call, "the attribute qk_matmul_output_mode cannot be %d", a->stage);
  if ((pl_call_type (call, PAST_K) == NULL) != (pl_call_type (call, PAST_V) == NULL))
    return pl_call_invalid (call, "past_key and past_value come together");
  if (!read_heads (call, Q, rank, "q_num_heads", &a->batch, &a->heads, &a->queries, &a->size)
      || !read_heads (call, K, rank, "kv_num_heads", &a->batch, &a->kv_heads, &a->keys, &a->size)
      || !read_heads (call, V, rank, "kv_num_heads", &a->batch, &a->kv_heads, &a->keys, &a->v_size))
    return FALSE;
  pl_call_divide (call, a->heads, a->kv_heads, "query heads");
  return pl_call_shaped (call, PAST_K, &a->batch, &a->kv_heads, &a->past, &a->size)
         && pl_call_shaped (call, PAST_V, &a->batch, &a->kv_heads, &a->past, &a->v_size)
         && pl_call_shaped (call, LENGTHS, &a->batch) && call->error == NULL;
}

static gboolean
infer_attention (PlCall *call)
{
  PlElem elem = pl_call_type (call, Q)->elem, v_elem = pl_call_type (call, V)->elem;
  Attention a;

  if (!pl_call_check_kind (call, Q, PL_FLOATS) || !pl_call_check_kind (call, V, PL_FLOATS)
      || !pl_call_check_kind (call, LENGTHS, PL_INTEGERS) || !pl_call_share_elem (call, K, &elem)
      || !pl_call_share_elem (call, PAST_K, &elem) || !pl_call_share_elem (call, PAST_V, &v_elem)
      || !read_attention (call, &a))
    return FALSE;

  PlDim total = pl_dim_add (a.past, a.keys), width = pl_call_size (call, MASK, -1);
  PlType y = { elem, MAX (pl_call_rank (call, Q), pl_call_rank (call, K)), { a.batch, a.heads, a.queries, a.v_size } };
  if (a.packed)
    y = (PlType){ elem, 3, { a.batch, a.queries, pl_dim_mul (a.heads, a.v_size) } };
  if (pl_dim_is_number (width) && width > 1 && pl_size_is_below (total, width))
    return pl_call_invalid (call, "the mask is longer than the keys");
  return pl_call_check_broadcast (call, MASK, &(PlType){ elem, 4, { a.batch, a.heads, a.queries, width } })
         && pl_call_give (call, 0, y)
         && pl_call_give (call, 1, (PlType){ elem, 4, { a.batch, a.kv_heads, total, a.size } })
         && pl_call_give (call, 2, (PlType){ v_elem, 4, { a.batch, a.kv_heads, total, a.v_size } })
         && pl_call_give (call, 3, (PlType){ elem, 4, { a.batch, a.heads, a.queries, total } });
}

static PlDim
count_multiply_adds (const Attention *a)
{
  PlType scores = { .rank = 4, .dims = { a->batch, a->heads, a->queries, pl_dim_add (a->past, a->keys) } };
  return pl_dim_mul (pl_type_count (&scores), pl_dim_add (a->size, a->v_size));
}

static PlDim
attention_cost (PlCall *call)
{
  Attention a;
  return read_attention (call, &a) ? count_multiply_adds (&a) : PL_DIM_UNKNOWN;
}

/* The keys or the values, unpacked and after those of the past. */
static const void *
join_past (PlWork *work, const Attention *a, guint index, gsize size)
{
  const void *past = work->in[index - K + PAST_K];
  const void *recent =
      a->packed ? pl_work_swap (work, NULL, work->in[index], a->batch, a->keys, a->kv_heads, size) : work->in[index];
  gsize heads = a->batch * a->kv_heads, before = a->past * size, after = a->keys * size;
  void *joined = work->out[index];

  if (recent == NULL || (past == NULL && joined == NULL))
    return recent;
  if (joined == NULL && (joined = pl_work_scratch (work, heads, before + after)) == NULL)
    return NULL;
  for (gsize i = 0; before + after > 0 && i < heads; i++) {
    if (past != NULL)
      memcpy (pl_work_at (work, joined, i * (before + after)), pl_work_at (work, past, i * before),
              before * work->size);
    memcpy (pl_work_at (work, joined, i * (before + after) + before), pl_work_at (work, recent, i * after),
            after * work->size);
  }
  return joined;
}

/* `row` counts over the batch, the heads and the queries. */
static void
mask_scores (const Attention *a, gsize row, void *scores)
{
  const PlWork *work = a->work;
  const PlTensor *mask = pl_call_tensor (work->call, MASK), *lengths = pl_call_tensor (work->call, LENGTHS);
  gint64 total = a->past + a->keys, visible = a->causal ? MIN (a->past + (gint64) row % a->queries + 1, total) : total;

  if (lengths != NULL)
    visible = CLAMP (pl_tensor_get_int (lengths, row / a->queries / a->heads), 0, visible);
  if (mask != NULL) {
    gint64 width = mask->type.rank > 0 ? mask->type.dims[mask->type.rank - 1] : 1;
    const void *line = pl_work_at (work, work->in[MASK], pl_strided_locate (&a->mask_rows, row) * width);

    visible = a->repeats_mask ? visible : MIN (visible, width);
    for (gint64 i = 0; i < visible; i++) {
      double bias = pl_work_get (work, line, a->repeats_mask ? 0 : i);
      pl_work_set (work, scores, i,
                   pl_work_get (work, scores, i)
                       + (mask->type.elem != PL_BOOL ? bias
                          : bias != 0                ? 0
                                                     : -INFINITY));
    }
  }
  work->rows->fill (pl_work_at (work, scores, visible), total - visible, -INFINITY);
}

static void
weigh_scores (const Attention *a, gsize row, void *scores)
{
  const PlWork *work = a->work;
  gsize total = a->past + a->keys;
  static const int orders[][4] = {
    [MASKS_FIRST] = { PRODUCT, MASKED, CAPPED, NORMALISED }, [CAPS_FIRST] = { PRODUCT, CAPPED, MASKED, NORMALISED }
  };

  for (guint i = 0; i < G_N_ELEMENTS (*orders); i++) {
    int stage = orders[pl_call_variant (work->call)][i];
    if (stage == MASKED) {
      mask_scores (a, row, scores);
    } else if (stage == CAPPED && a->softcap > 0) {
      work->rows->rescale (scores, scores, total, 0, 1 / a->softcap, 0);
      work->rows->tanh (scores, total);
      work->rows->rescale (scores, scores, total, 0, a->softcap, 0);
    } else if (stage == NORMALISED) {
      work->rows->softmax (scores, scores, total, FALSE);
    }
    if (stage == a->stage && work->out[3] != NULL)
      memcpy (pl_work_at (work, work->out[3], row * total), scores, total * work->size);
  }
}

static gsize
count_blocks (const Attention *a)
{
  return (a->queries + QUERIES_AT_ONCE - 1) / QUERIES_AT_ONCE;
}

static void
attend_range (gsize begin, gsize end, void *scores, gpointer data)
{
  const Attention *a = data;
  const PlWork *work = a->work;
  gsize total = a->past + a->keys, step = a->packed ? a->heads : 1;

  for (gsize item = begin; item < end; item++) {
    gsize head = item / count_blocks (a), first = item % count_blocks (a) * QUERIES_AT_ONCE,
          count = MIN (QUERIES_AT_ONCE, a->queries - first);
    gsize shared = head / (a->heads / a->kv_heads) * total, row = head * a->queries + first;
    gsize at = a->packed ? (head / a->heads * a->queries + first) * a->heads + head % a->heads : row;

    pl_work_multiply (work, &(PlProduct){ count,
                                          total,
                                          a->size,
                                          { pl_work_at (work, work->in[Q], at * a->size), step * a->size },
                                          { pl_work_at (work, a->k, shared * a->size), a->size, TRUE },
                                          scores,
                                          total,
                                          .alpha = a->scale });
    for (gsize i = 0; i < count; i++)
      weigh_scores (a, row + i, pl_work_at (work, scores, i * total));
    pl_work_multiply (work, &(PlProduct){ count,
                                          a->v_size,
                                          total,
                                          { scores, total },
                                          { pl_work_at (work, a->v, shared * a->v_size), a->v_size },
                                          pl_work_at (work, work->out[0], at * a->v_size),
                                          step * a->v_size,
                                          .alpha = 1 });
  }
}

static gboolean
attention (PlWork *work)
{
  PlCall *call = work->call;
  Attention a;

  if (!read_attention (call, &a))
    return FALSE;
  if (a.size == 0 || a.v_size == 0)
    return pl_call_invalid (call, "the heads are empty");
  a.work = work;
  a.k = join_past (work, &a, K, a.size);
  a.v = join_past (work, &a, V, a.v_size);
  a.scale = pl_call_attr (call, "scale", PL_ATTR_FLOAT) != NULL ? pl_call_float (call, "scale", 1) : 1 / sqrt (a.size);
  a.softcap = pl_call_float (call, "softcap", 0);
  a.causal = pl_call_int (call, "is_causal", 0) != 0;
  if (work->in[MASK] != NULL) {
    PlType rows = *pl_call_type (call, MASK);
    /* From opset 24 on, a short mask hides the keys past its end. */
    a.repeats_mask = rows.rank == 0 || (call->opset < 24 && rows.dims[rows.rank - 1] == 1);
    rows.rank = MAX (rows.rank - 1, 0);
    pl_strided_init_broadcast (&a.mask_rows, &rows, &(PlType){ work->elem, 3, { a.batch, a.heads, a.queries } });
  }

  gsize scores = MIN (a.queries, QUERIES_AT_ONCE) * (a.past + a.keys);
  return call->error == NULL && pl_work_expect_products (work, a.queries, count_multiply_adds (&a))
         && pl_work_parallel (work, a.batch * a.heads * count_blocks (&a), pl_parallel_grain (16 * scores),
                              scores * work->size, attend_range, &a);
}

enum { COSINES = 1, SINES, POSITIONS };

/* Gives the four sizes, and the number of pairs that turn in a head. */
static gboolean
read_rotary (PlCall *call, PlDim *sizes, PlDim *pairs)
{
  PlDim turned = pl_call_count (call, "rotary_embedding_dim", 0, 0), known = PL_DIM_UNKNOWN;

  for (int i = BATCH; i <= SIZE; i++)
    sizes[i] = PL_DIM_UNKNOWN;
  if (!read_heads (call, 0, pl_call_rank (call, 0), "num_heads", &sizes[BATCH], &sizes[HEADS], &sizes[TOKENS],
                   &sizes[SIZE]))
    return FALSE;
  if (pl_size_is_below (sizes[SIZE], turned))
    return pl_call_invalid (call, "the rotary_embedding_dim is larger than a head");
  *pairs = pl_call_divide (call, turned > 0 ? turned : sizes[SIZE], 2, "turned features");

  /* One row of angles or of positions may serve the whole batch. */
  gboolean indexed = pl_call_type (call, POSITIONS) != NULL;
  PlDim batch = pl_call_size (call, indexed ? POSITIONS : COSINES, 0);
  if (batch != 1 && !pl_call_share_size (call, batch, PL_SIZE (sizes[BATCH]), "the batch sizes"))
    return FALSE;
  for (guint i = COSINES; i <= SINES; i++)
    if (!(indexed ? pl_call_shaped (call, i, &known, pairs) : pl_call_shaped (call, i, &batch, &sizes[TOKENS], pairs)))
      return FALSE;
  return pl_call_shaped (call, POSITIONS, &batch, &sizes[TOKENS]) && call->error == NULL;
}

static gboolean
infer_rotary (PlCall *call)
{
  PlDim sizes[4], pairs;
  return pl_call_same_elems (call, 0, POSITIONS, PL_FLOATS) && pl_call_check_kind (call, POSITIONS, PL_INTEGERS)
         && read_rotary (call, sizes, &pairs) && pl_call_give (call, 0, *pl_call_type (call, 0));
}

static gboolean
rotary (PlWork *work)
{
  PlCall *call = work->call;
  const PlTensor *positions = pl_call_tensor (call, POSITIONS);
  PlDim sizes[4], pairs;

  if (!read_rotary (call, sizes, &pairs))
    return FALSE;

  gint64 step = pl_call_int (call, "interleaved", 0) != 0 ? 2 : 1, partner = step == 2 ? 1 : pairs;
  gint64 tokens = pl_call_size (call, positions != NULL ? POSITIONS : COSINES, 0) * sizes[TOKENS],
         known = positions != NULL ? pl_call_size (call, COSINES, 0) : tokens;
  memcpy (work->out[0], work->in[0], call->results[0]->size);
  for (gint64 head = 0; head < sizes[BATCH] * sizes[HEADS] * sizes[TOKENS]; head++) {
    gint64 token =
        (pl_call_rank (call, 0) == 3 ? head / sizes[HEADS]
                                     : head / sizes[TOKENS] / sizes[HEADS] * sizes[TOKENS] + head % sizes[TOKENS])
        % tokens;
    gint64 position = positions != NULL ? pl_tensor_get_int (positions, token) : token;
    void *y = pl_work_at (work, work->out[0], head * sizes[SIZE]);

    if (position < 0 || position >= known)
      return pl_call_invalid (call, "the position %" G_GINT64_FORMAT " is out of range", position);
    for (gint64 i = 0; i < pairs; i++) {
      double cosine = pl_work_get (work, work->in[COSINES], position * pairs + i),
             sine = pl_work_get (work, work->in[SINES], position * pairs + i);
      double first = pl_work_get (work, y, i * step), second = pl_work_get (work, y, i * step + partner);
      pl_work_set (work, y, i * step, cosine * first - sine * second);
      pl_work_set (work, y, i * step + partner, sine * first + cosine * second);
    }
  }
  return TRUE;
}

const PlOp pl_attention_capping_first = { "Attention", .infer = infer_attention, .cost = attention_cost,
                                          PL_IN_OWN_TYPE (attention, .variant = CAPS_FIRST) };

static const PlOp ops[] = {
  { "Attention", NULL, PL_FAMILY_MATRIX, 0,
    .roles = "attn_mask:condition(K.-2+past_key.2) nonpad_kv_seqlen:length(K.-2)", .infer = infer_attention,
    .cost = attention_cost, PL_IN_OWN_TYPE (attention) },
  { "RotaryEmbedding", NULL, PL_FAMILY_MATRIX, 0, .roles = "position_ids:index(cos_cache.0)", .infer = infer_rotary,
    PL_IN_OWN_TYPE (rotary) },
};

void
pl_nn_register_attention (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
