/* ONNX Runtime's kinds of attention. Each splits its operands into heads, turns its masks into one bias, and leaves the
 * rest to ONNX's Attention and RotaryEmbedding. */
#include "kernels/nn/attention.h"

#include "kernels/onnxruntime/families.h"
#include "kernels/onnxruntime/quantized-products.h"

#include <math.h>

enum { BATCH, HEADS, TOKENS, SIZE };
enum { Q, K, V, NONE = G_MAXINT };

static const gint64 swap_middle[] = { 0, 2, 1, 3 };

/* From [batch, tokens, heads * size], which `x` may not be known to be, to [batch, heads, tokens, size]. */
static const PlFacts *
split_heads (PlSteps *s, const PlFacts *x, PlDim heads)
{
  PlType type = x->type.rank == 3 ? x->type : PL_SHAPE (PL_DIM_UNKNOWN, PL_DIM_UNKNOWN, PL_DIM_UNKNOWN);
  PlDim size = pl_call_divide (s->call, type.dims[2], heads, "features");
  return pl_step_transpose (s, pl_step_reshape (s, x, PL_SHAPE (type.dims[0], type.dims[1], heads, size)), swap_middle);
}

static PlDim
size_of (const PlFacts *x, int axis)
{
  return x == NULL ? 0 : axis < x->type.rank ? x->type.dims[axis] : PL_DIM_UNKNOWN;
}

static const PlFacts *
merge_heads (PlSteps *s, const PlFacts *x)
{
  return pl_step_reshape (
      s, pl_step_transpose (s, x, swap_middle),
      PL_SHAPE (size_of (x, BATCH), size_of (x, TOKENS), pl_dim_mul (size_of (x, HEADS), size_of (x, SIZE))));
}

/* Cuts an axis of `x` into `count` parts of these widths. */
static const PlFacts *
cut (PlSteps *s, const PlFacts *x, int axis, const PlDim *widths, guint count)
{
  void *elements;
  const PlFacts *list = pl_step_new (s, (PlType){ PL_I64, 1, { count } }, &elements);

  if (elements != NULL)
    memcpy (elements, widths, count * sizeof (PlDim));

  PlFacts *parts = (PlFacts *) pl_step_results (s, "Split", PL_ATTRS (pl_attr_int ("axis", axis)), count, x, list);
  for (guint i = 0; i < count && axis < parts[i].type.rank; i++)
    parts[i].type.dims[axis] = widths[i];
  return parts;
}

/* No attribute where the node leaves the scale to the size of a head. It must come last. */
static PlAttr
scale_of (PlCall *call)
{
  float scale = pl_call_float (call, "scale", 0);
  return scale != 0 ? pl_attr_float ("scale", scale) : (PlAttr){ NULL };
}

static void
lack_attribute (PlCall *call, const char *name)
{
  if (pl_call_int (call, name, 0) != 0)
    pl_call_lack (call, "the attribute %s is not supported", name);
}

static void
lack_input (PlCall *call, guint index)
{
  if (pl_call_type (call, index) != NULL)
    pl_call_lack (call, "the input %s is not supported", pl_node_operand_name (call->node, index));
}

/* A mask of keys is [batch] ends, [2 * batch] ends and then starts, or flags of [batch, keys] or [batch, queries,
 * keys]. Gives what it adds to the scores, or NULL if that is nothing or is not needed. */
static const PlFacts *
mask_to_bias (PlSteps *s, guint index, PlDim batch, PlDim queries, PlDim keys)
{
  PlCall *call = s->call;
  int rank = pl_call_rank (call, index);
  PlDim first = pl_call_size (call, index, 0);
  float penalty = pl_call_float (call, "mask_filter_value", -10000);

  if (rank < 0 || !pl_call_check_rank (call, index, 1, 4))
    return NULL;
  /* One flag for all keys moves all scores alike. */
  if (rank == 2 && pl_call_size (call, index, 1) == 1)
    return NULL;
  if (rank == 4)
    pl_call_lack (call, "a mask of four axes is not supported");
  else if (rank == 3)
    pl_call_shaped (call, index, &batch, &queries, &keys);
  else if (rank == 2)
    pl_call_shaped (call, index, &batch, &keys);
  else if (first == pl_dim_add (pl_dim_mul (batch, 3), 2) && first != PL_DIM_UNKNOWN)
    pl_call_lack (call, "a mask of cumulative lengths is not supported");
  else if (pl_dim_differs (first, batch) && pl_dim_differs (first, pl_dim_mul (batch, 2)))
    pl_call_invalid (call, "a mask of one axis needs one or two elements for each sequence");

  void *elements;
  const PlFacts *bias = pl_step_new (s, (PlType){ PL_F32, 4, { batch, 1, rank == 3 ? queries : 1, keys } }, &elements);
  if (elements == NULL)
    return NULL;

  const gint32 *mask = pl_tensor_data (pl_call_tensor (call, index));
  for (gint64 i = 0; i < (gint64) bias->tensor->count; i++) {
    gint64 row = i / keys, key = i % keys;
    gboolean shows = rank > 1 ? mask[i] > 0 : key < mask[row] && (first == batch || key >= mask[batch + row]);
    ((float *) elements)[i] = shows ? 0 : penalty;
  }
  return bias;
}

/* Adds the input `index`, of [batch or 1, heads or 1, queries, keys], to `bias`. Either may be absent. */
static const PlFacts *
add_attention_bias (PlSteps *s, const PlFacts *bias, guint index, const PlFacts *q, PlDim keys)
{
  PlDim queries = size_of (q, TOKENS);

  pl_call_shaped (s->call, index, PL_ANY_SIZE, PL_ANY_SIZE, &queries, &keys);
  pl_call_check_broadcast (s->call, index, &PL_SHAPE (size_of (q, BATCH), size_of (q, HEADS), queries, keys));
  return bias != NULL ? pl_step_add (s, bias, pl_steps_input (s, index)) : pl_steps_input (s, index);
}

/* Gives the result with its heads merged as output 0, and returns all `n_results` of ONNX's Attention. `qkv` and `past`
 * are split into heads; `mask` and `attention_bias` are inputs of the call. */
static const PlFacts *
attend (PlSteps *s, const PlFacts *const qkv[3], const PlFacts *const past[3], guint mask, guint attention_bias,
        guint n_results, PlElem elem)
{
  enum { MASKED_SCORES = 1 };
  PlDim queries = size_of (qkv[Q], TOKENS), keys = pl_dim_add (size_of (past[K], TOKENS), size_of (qkv[K], TOKENS));
  const PlFacts *bias = mask_to_bias (s, mask, size_of (qkv[Q], BATCH), queries, keys);
  gboolean causal = pl_call_int (s->call, "unidirectional", 0) == 1 && queries != 1;

  /* ONNX Runtime then hides nothing from the last query. */
  if (causal && pl_dim_is_number (queries) && pl_dim_differs (queries, size_of (qkv[K], TOKENS)))
    pl_call_lack (s->call, "unidirectional is not supported with another number of keys than of queries");
  bias = add_attention_bias (s, bias, attention_bias, qkv[Q], keys);
  const PlFacts *results =
      pl_step_results (s, "Attention",
                       PL_ATTRS (pl_attr_int ("is_causal", causal),
                                 pl_attr_int ("qk_matmul_output_mode", MASKED_SCORES), scale_of (s->call)),
                       n_results, qkv[Q], qkv[K], qkv[V], bias, past[K], past[V]);
  pl_steps_give_as (s, 0, merge_heads (s, results), elem);
  return results;
}

static void
multi_head (PlSteps *s)
{
  enum { BIAS = 3, MASK, ATTENTION_BIAS, PAST_K, PAST_V, PAST_LENGTH, INDIRECTION };
  PlCall *call = s->call;
  PlDim heads = pl_call_count (call, "num_heads", 0, 1), width = pl_call_size (call, Q, 2);
  const PlFacts *qkv[3], *past[] = { NULL, pl_steps_input (s, PAST_K), pl_steps_input (s, PAST_V) };
  int rank = pl_call_rank (call, K);

  if (pl_call_type (call, K) == NULL || pl_call_type (call, V) == NULL) {
    pl_call_lack (call, "a key or value that is packed into another input is not supported");
    return;
  }
  if (pl_call_type (call, PAST_LENGTH) != NULL || pl_call_type (call, INDIRECTION) != NULL) {
    lack_input (call, PAST_LENGTH);
    lack_input (call, INDIRECTION);
    return;
  }
  /* ONNX Runtime then ignores the past. */
  if (past[K] != NULL && !(pl_call_wants (call, 1) && pl_call_wants (call, 2)))
    pl_call_lack (call, "a past without a present is not supported");
  if (rank == 4 && past[K] != NULL)
    pl_call_lack (call, "a past beside keys that are split into heads is not supported");
  pl_call_check_rank (call, Q, 3, 3);
  pl_call_check_rank (call, K, 3, 4);
  pl_call_check_rank (call, V, rank < 0 ? 3 : rank, rank < 0 ? 4 : rank);

  const PlFacts *biases = pl_steps_input (s, BIAS);
  if (biases != NULL && pl_call_check_rank (call, BIAS, 1, 1))
    biases = cut (s, biases, 0, (PlDim[]){ width, width, pl_dim_sub (size_of (biases, 0), pl_dim_mul (width, 2)) }, 3);
  for (guint i = Q; i <= V; i++) {
    qkv[i] = pl_steps_input (s, i);
    /* Keys and values that come in heads have had their bias. */
    if (i == Q || pl_call_rank (call, i) != 4) {
      const PlFacts *sum = pl_step_add (s, qkv[i], biases != NULL ? &biases[i] : NULL);
      qkv[i] = split_heads (s, pl_step_reshape (s, sum, qkv[i]->type), heads);
    }
    pl_call_share_size (call, size_of (qkv[i], HEADS), &heads, "the numbers of heads");
  }

  /* It has only some of the masks that Attention has. */
  if (pl_call_rank (call, MASK) == 1
      && pl_call_size (call, MASK, 0) != pl_dim_add (pl_dim_mul (size_of (qkv[Q], BATCH), 3), 2))
    pl_call_shaped (call, MASK, PL_SIZE (size_of (qkv[Q], BATCH)));
  if (pl_call_rank (call, MASK) == 2)
    pl_call_shaped (call, MASK, PL_ANY_SIZE,
                    PL_SIZE (pl_dim_add (size_of (past[K], TOKENS), size_of (qkv[K], TOKENS))));

  const PlFacts *results = attend (s, qkv, past, MASK, ATTENTION_BIAS, 0, pl_call_type (call, Q)->elem);
  for (guint i = 1; i < call->n_outputs; i++)
    pl_steps_give (s, i, &results[i]);
}

/* What follows the projection to [batch, tokens, queries + keys + values]. The past and the present each hold the keys
 * and then the values along their first axis. */
static void
attend_projected (PlSteps *s, const PlFacts *projected, guint mask, guint past_index, guint attention_bias, PlElem elem)
{
  PlCall *call = s->call;
  const PlAttr *given = pl_call_attr (call, "qkv_hidden_sizes", PL_ATTR_INTS);
  PlDim heads = pl_call_count (call, "num_heads", 0, 1), widths[3];
  const PlFacts *qkv[3], *past[3] = { NULL }, *both = pl_steps_input (s, past_index);

  lack_attribute (call, "do_rotary");
  lack_attribute (call, "past_present_share_buffer");
  if (pl_call_int (call, "past_present_share_buffer", 0) != 0)
    return;
  given = given != NULL && given->count > 0 ? given : NULL;
  for (guint i = Q; i <= V; i++) {
    if (given != NULL && (given->count != 3 || given->ints[i] < 1 || given->ints[i] > G_MAXINT32)) {
      pl_call_invalid (call, "the attribute qkv_hidden_sizes needs three sizes");
      return;
    }
    widths[i] =
        given != NULL ? given->ints[i] : pl_call_divide (call, pl_call_size (call, 1, 1), 3, "columns of weights");
  }

  const PlFacts *parts = cut (s, projected, 2, widths, 3);
  for (guint i = Q; i <= V; i++)
    qkv[i] = split_heads (s, &parts[i], heads);
  if (both != NULL
      && pl_call_shaped (call, past_index, PL_SIZE (2), PL_ANY_SIZE, PL_ANY_SIZE, PL_ANY_SIZE, PL_ANY_SIZE)) {
    parts = cut (s, both, 0, (PlDim[]){ 1, 1 }, 2);
    for (guint i = K; i <= V; i++)
      past[i] = pl_step_reshape (s, &parts[i - K],
                                 PL_SHAPE (size_of (both, 1), size_of (both, 2), size_of (both, 3), size_of (both, 4)));
  }

  const PlFacts *results = attend (s, qkv, past, mask, attention_bias, pl_call_wants (call, 1) ? 3 : 1, elem);
  if (pl_call_wants (call, 1)) {
    const PlFacts *k = &results[K];
    const PlFacts *present = pl_step (s, "Concat", PL_ATTRS (pl_attr_int ("axis", 0)), k, &results[V]);
    PlType shape = PL_SHAPE (2, size_of (k, BATCH), heads, size_of (k, TOKENS), size_of (k, SIZE));
    pl_steps_give_as (s, 1, pl_step_reshape (s, present, shape), elem);
  }
}

/* The first three inputs are the input, the weights and the bias. */
static gboolean
check_projection (PlCall *call)
{
  return pl_call_check_rank (call, 0, 3, 3) && pl_call_check_rank (call, 1, 2, 2)
         && pl_call_shaped (call, 2, PL_SIZE (pl_call_size (call, 1, 1)));
}

static void
attention (PlSteps *s)
{
  enum { INPUT, WEIGHTS, BIAS, MASK, PAST, ATTENTION_BIAS };

  check_projection (s->call);
  const PlFacts *product = pl_step (s, "MatMul", NULL, pl_steps_input (s, INPUT), pl_steps_input (s, WEIGHTS));
  attend_projected (s, pl_step_add (s, product, pl_steps_input (s, BIAS)), MASK, PAST, ATTENTION_BIAS,
                    pl_call_type (s->call, INPUT)->elem);
}

static void
quantized_attention (PlSteps *s)
{
  enum { INPUT, WEIGHTS, BIAS, INPUT_SCALE, WEIGHT_SCALE, MASK, INPUT_ZERO, WEIGHT_ZERO, PAST };

  check_projection (s->call);
  const PlFacts *product = pl_step_quantized_product (s, pl_steps_quantized (s, INPUT, INPUT_SCALE, INPUT_ZERO),
                                                      pl_steps_quantized (s, WEIGHTS, WEIGHT_SCALE, WEIGHT_ZERO), NULL);
  attend_projected (s, pl_step_add (s, product, pl_steps_input (s, BIAS)), MASK, PAST, NONE,
                    pl_call_type (s->call, BIAS)->elem);
}

/* [rows, tokens] positions, which count up from the start of each row. `starts` is read only where the steps compute.
 */
static const PlFacts *
count_positions (PlSteps *s, const gint64 *starts, PlDim rows, PlDim tokens)
{
  void *elements;
  const PlFacts *positions = pl_step_new (s, (PlType){ PL_I64, 2, { rows, tokens } }, &elements);

  for (gsize i = 0; elements != NULL && starts != NULL && i < positions->tensor->count; i++)
    ((gint64 *) elements)[i] = MIN (starts[i / tokens], G_MAXINT32) + (gint64) (i % tokens);
  return positions;
}

/* The sines are the input after the cosines. */
static const PlFacts *
rotate (PlSteps *s, const PlFacts *x, guint cosines, const PlFacts *positions, gint64 heads, gint64 turned,
        gboolean interleaved)
{
  return pl_step (s, "RotaryEmbedding",
                  PL_ATTRS (pl_attr_int ("num_heads", heads), pl_attr_int ("rotary_embedding_dim", turned),
                            pl_attr_int ("interleaved", interleaved)),
                  x, pl_steps_input (s, cosines), pl_steps_input (s, cosines + 1), positions);
}

static void
rotary (PlSteps *s)
{
  enum { INPUT, POSITIONS, COSINES };
  PlCall *call = s->call;
  const PlFacts *x = pl_steps_input (s, INPUT), *positions = pl_steps_input (s, POSITIONS);
  PlDim turned = pl_call_count (call, "rotary_embedding_dim", 0, 0), heads = pl_call_count (call, "num_heads", 0, 0);

  lack_attribute (call, "is_packed_batching");
  if (pl_call_float (call, "scale", 1) != 1)
    pl_call_lack (call, "a scale other than 1 is not supported");
  if (turned > 0 && heads == 0)
    pl_call_invalid (call, "the attribute rotary_embedding_dim needs num_heads");
  if (x->type.rank == 3 && heads == 0)
    heads = pl_call_divide (call, size_of (x, 2), pl_dim_mul (pl_call_size (call, COSINES, 1), 2), "features");
  /* A single position is that of the first token. */
  if (pl_call_check_rank (call, INPUT, 3, 4) && (positions->type.rank == 0 || positions->type.rank == 1)
      && pl_call_check_single (call, POSITIONS))
    positions = count_positions (s, pl_steps_compute (s) ? pl_tensor_data (positions->tensor) : NULL, 1,
                                 pl_call_size (call, INPUT, -2));
  if (pl_dim_is_number (heads))
    x = rotate (s, x, COSINES, positions, heads, turned, pl_call_int (call, "interleaved", 0) != 0);
  pl_steps_give (s, 0, x);
}

/* GroupQueryAttention keeps its keys and values in a cache with room for `room` tokens, of which each sequence fills
 * its own part. A prompt starts the cache anew, and may end in padding. */
enum { PAST_K = 3, PAST_V, LAST_KEYS, TOTAL, COSINES, SINES, POSITIONS, ATTENTION_BIAS, SINKS };

typedef struct {
  PlDim batch, queries, total, room;
  gboolean is_prompt;
  const gint32 *last_keys; /* for each sequence; these two are set only where the steps compute */
  gint64 *starts;          /* the place of its first new token */
} Cache;

static void
read_cache (PlSteps *s, const PlFacts *q, Cache *cache)
{
  PlCall *call = s->call;
  PlDim past = pl_call_type (call, PAST_K) != NULL ? pl_call_size (call, PAST_K, TOKENS) : 0;
  void *starts;

  *cache = (Cache){ size_of (q, BATCH), size_of (q, TOKENS), pl_call_scalar (call, TOTAL, 0) };
  cache->room = pl_dim_max (cache->total, past);
  cache->is_prompt = cache->total == cache->queries;
  if ((pl_call_type (call, PAST_K) == NULL) != (pl_call_type (call, PAST_V) == NULL))
    pl_call_invalid (call, "past_key and past_value come together");
  if (pl_dim_is_number (cache->queries) && pl_size_is_below (cache->total, cache->queries))
    pl_call_invalid (call, "the total_sequence_length is less than the number of queries");
  if (pl_dim_is_number (cache->total) && pl_size_is_below (pl_dim_add (past, cache->queries), cache->total))
    pl_call_lack (call, "a total_sequence_length beyond the past and the queries is not supported");
  pl_call_share_size (call, pl_type_count (pl_call_type (call, LAST_KEYS)), PL_SIZE (cache->batch),
                      "the sizes of the batch and of seqlens_k");
  pl_step_new (s, (PlType){ PL_I64, 1, { cache->batch } }, &starts);
  if (starts == NULL)
    return;

  cache->starts = starts;
  cache->last_keys = pl_tensor_data (pl_call_tensor (call, LAST_KEYS));
  for (gint64 b = 0; b < cache->batch; b++) {
    gint64 last = cache->last_keys[b], start = cache->is_prompt ? 0 : last + 1 - cache->queries;
    if (last < 0 || last >= cache->total || start < 0 || start > past)
      pl_call_invalid (call,
                       "seqlens_k cannot be %" G_GINT64_FORMAT " with %" G_GINT64_FORMAT
                       " queries, a past of %" G_GINT64_FORMAT " and a total_sequence_length of %" G_GINT64_FORMAT,
                       last, cache->queries, past, cache->total);
    cache->starts[b] = start;
  }
}

/* Each sequence's part of the past, then its new tokens, then zeros. */
static const PlFacts *
append (PlSteps *s, const Cache *cache, guint past_index, const PlFacts *recent)
{
  const PlFacts *past = pl_steps_input (s, past_index);
  PlDim batch = cache->batch, heads = size_of (recent, HEADS), size = size_of (recent, SIZE);
  void *elements;

  pl_call_shaped (s->call, past_index, &batch, &heads, PL_SIZE (pl_call_size (s->call, PAST_K, TOKENS)), &size);
  const PlFacts *present = pl_step_new (s, (PlType){ PL_F32, 4, { batch, heads, cache->room, size } }, &elements);
  if (elements == NULL || cache->starts == NULL || present->tensor->count == 0)
    return present;

  gsize token = size * sizeof (float), added = cache->queries * token;
  memset (elements, 0, present->tensor->size);
  for (gint64 head = 0; head < batch * heads; head++) {
    char *target = (char *) elements + head * cache->room * token;
    gsize kept = cache->starts[head / heads] * token;
    if (past != NULL && kept > 0)
      memcpy (target, (const char *) past->tensor->raw + head * size_of (past, TOKENS) * token, kept);
    if (added > 0)
      memcpy (target + kept, (const char *) recent->tensor->raw + head * added, added);
  }
  return present;
}

/* What hides from each query the keys after it, those before its window, and the padding. */
static const PlFacts *
causal_bias (PlSteps *s, const Cache *cache)
{
  gint64 window = pl_call_int (s->call, "local_window_size", -1);
  void *elements;
  const PlFacts *bias =
      pl_step_new (s, (PlType){ PL_F32, 4, { cache->batch, 1, cache->queries, cache->total } }, &elements);

  for (gint64 i = 0; elements != NULL && cache->starts != NULL && i < (gint64) bias->tensor->count; i++) {
    gint64 row = i / cache->total, key = i % cache->total, b = row / cache->queries;
    gint64 last = MIN (cache->starts[b] + row % cache->queries, cache->last_keys[b]);
    ((float *) elements)[i] = key <= last && (window < 0 || last - key < window) ? 0 : -INFINITY;
  }
  return bias;
}

static const PlFacts *
join (PlSteps *s, int axis, const PlFacts *a, const PlFacts *b)
{
  return pl_step (s, "Concat", PL_ATTRS (pl_attr_int ("axis", axis)), a, b);
}

/* A sink is one more key, whose value is zero and whose score is the same for all queries of a head. */
static const PlFacts *
add_sink (PlSteps *s, const PlFacts *qkv[3], const PlFacts *bias)
{
  PlDim heads = size_of (qkv[Q], HEADS);
  const PlFacts *scores = pl_steps_input (s, SINKS);
  const PlFacts *zeros =
      pl_step_filled (s, (PlType){ PL_F32, 4, { size_of (qkv[Q], BATCH), heads, size_of (qkv[Q], TOKENS), 1 } }, 0);

  for (guint i = K; i <= V; i++) {
    PlType token = qkv[i]->type;
    token.dims[TOKENS] = 1;
    qkv[i] = join (s, TOKENS, qkv[i], pl_step_filled (s, token, 0));
  }
  scores = pl_step_add (s, zeros, scores != NULL ? pl_step_reshape (s, scores, PL_SHAPE (heads, 1, 1)) : NULL);
  return join (s, -1, pl_step_add (s, bias, zeros), scores);
}

static void
rotate_queries_and_keys (PlSteps *s, const Cache *cache, const PlFacts *qkv[3])
{
  const PlFacts *given = pl_steps_input (s, POSITIONS), *positions;
  PlDim turned = pl_dim_mul (pl_call_size (s->call, COSINES, 1), 2);

  if (pl_call_type (s->call, COSINES) == NULL || pl_call_type (s->call, SINES) == NULL) {
    pl_call_invalid (s->call, "do_rotary needs cos_cache and sin_cache");
    return;
  }
  if (given == NULL || !pl_steps_compute (s))
    positions = count_positions (s, cache->starts, cache->batch, cache->queries);
  else if (cache->is_prompt && given->tensor->count > 0) /* ONNX Runtime reads only the first position of a prompt */
    positions = count_positions (s, pl_tensor_data (given->tensor), 1, cache->queries);
  else
    positions = given;
  for (guint i = Q; pl_dim_is_number (turned) && i <= K; i++)
    qkv[i] = rotate (s, qkv[i], COSINES, positions, 0, turned, pl_call_int (s->call, "rotary_interleaved", 0) != 0);
}

/* Without a key and a value, the query holds the heads of all three. */
static void
read_groups (PlSteps *s, const PlFacts *qkv[3])
{
  PlCall *call = s->call;
  PlDim groups = pl_call_count (call, "kv_num_heads", 0, 1);
  PlDim heads[] = { pl_call_count (call, "num_heads", 0, 1), groups, groups };
  PlDim batch = PL_DIM_UNKNOWN, tokens = PL_DIM_UNKNOWN;
  gboolean is_packed = pl_call_type (call, K) == NULL || pl_call_type (call, V) == NULL;

  if (is_packed && pl_call_type (call, K) != pl_call_type (call, V))
    pl_call_invalid (call, "key and value come together");
  for (guint i = Q; i <= V; i++)
    pl_call_shaped (call, i, &batch, &tokens, PL_ANY_SIZE);

  const PlFacts *parts =
      is_packed ? cut (s, split_heads (s, pl_steps_input (s, Q), heads[Q] + 2 * groups), HEADS, heads, 3) : NULL;
  for (guint i = Q; i <= V; i++)
    qkv[i] = is_packed ? &parts[i] : split_heads (s, pl_steps_input (s, i), heads[i]);
}

static void
group_query (PlSteps *s)
{
  PlCall *call = s->call;
  const PlFacts *qkv[3];
  Cache cache;

  if (pl_call_wants (call, 3) || pl_call_int (call, "qk_output", 0) != 0)
    pl_call_lack (call, "the output output_qk is not supported");
  if (pl_call_int (call, "local_window_size", -1) == 0)
    pl_call_invalid (call, "the attribute local_window_size cannot be 0");
  read_groups (s, qkv);
  read_cache (s, qkv[Q], &cache);
  if (pl_call_int (call, "do_rotary", 0) == 1)
    rotate_queries_and_keys (s, &cache, qkv);
  /* Where only a run tells the total, count the work of a past that is full. */
  if (cache.total == PL_DIM_UNKNOWN && call->inference == NULL)
    cache.total = pl_dim_add (size_of (pl_steps_input (s, PAST_K), TOKENS), cache.queries);
  for (guint i = K; i <= V; i++) {
    qkv[i] = append (s, &cache, PAST_K + i - K, qkv[i]);
    pl_steps_give (s, i, qkv[i]);
    if (!pl_dim_equal (cache.room, cache.total))
      qkv[i] = cut (s, qkv[i], TOKENS, (PlDim[]){ cache.total, pl_dim_sub (cache.room, cache.total) }, 2);
  }

  const PlFacts *bias = add_attention_bias (s, causal_bias (s, &cache), ATTENTION_BIAS, qkv[Q], cache.total);
  if (pl_call_type (call, SINKS) != NULL || pl_call_int (call, "smooth_softmax", -1) == 1)
    bias = add_sink (s, qkv, bias);

  const PlFacts *y =
      pl_step_of (s, &pl_attention_capping_first,
                  PL_ATTRS (pl_attr_float ("softcap", pl_call_float (call, "softcap", 0)), scale_of (call)), 1, qkv[Q],
                  qkv[K], qkv[V], bias);
  pl_steps_give (s, 0, merge_heads (s, y));
}

#define MASK_ATTRS "mask_filter_value:float=-10000.0 num_heads:int scale?:float unidirectional:int=0 "

static const PlOp ops[] = {
  { "MultiHeadAttention", PL_MICROSOFT, PL_FAMILY_MATRIX, PL_SPELLED_WITH_COST (multi_head),
    .roles = "bias:weight key_padding_mask:condition attention_bias:condition",
    .signature = "query:T key?:T value?:T bias?:T key_padding_mask?:i32 attention_bias?:T past_key?:T past_value?:T "
                 "past_sequence_length?:i32 cache_indirection?:i32 -> output:T present_key?:T present_value?:T qk?:QK "
                 "with " MASK_ATTRS "where T=f16,bf16,f32 QK=f16,bf16,f32" },
  { "GroupQueryAttention", PL_MICROSOFT, PL_FAMILY_MATRIX, PL_SPELLED_WITH_COST (group_query),
    .roles = "seqlens_k:length(=query.1+past_key.2-1) total_sequence_length:length(=query.1+past_key.2) "
             "position_ids:index(cos_cache.0) attention_bias:condition(query.1+past_key.2) head_sink:weight",
    .signature = "query:T key?:T value?:T past_key?:T past_value?:T seqlens_k:i32 total_sequence_length:i32 "
                 "cos_cache?:T sin_cache?:T position_ids?:i64 attention_bias?:T head_sink?:T -> output:T present_key:T "
                 "present_value:T output_qk?:T with do_rotary:int=0 kv_num_heads:int local_window_size:int=-1 "
                 "num_heads:int qk_output:int=0 rotary_interleaved:int=0 scale?:float smooth_softmax:int=-1 "
                 "softcap:float=0.0 where T=f16,bf16,f32" },
  { "Attention", PL_MICROSOFT, PL_FAMILY_MATRIX, PL_SPELLED_WITH_COST (attention),
    .roles = "weights:weight bias:weight mask_index:condition attention_bias:condition",
    .signature = "input:T weights:T bias?:T mask_index?:i32 past?:T attention_bias?:T past_sequence_length?:i32 "
                 "-> output:T present?:T with do_rotary:int=0 " MASK_ATTRS "past_present_share_buffer:int=0 "
                 "qkv_hidden_sizes?:ints rotary_embedding_dim?:int where T=f16,bf16,f32" },
  { "QAttention", PL_MICROSOFT, PL_FAMILY_MATRIX, PL_SPELLED_WITH_COST (quantized_attention),
    .roles = "weight:weight bias:weight mask_index:condition",
    .signature = "input:T1 weight:T2 bias:T3 input_scale:T3 weight_scale:T3 mask_index?:i32 input_zero_point?:T1 "
                 "weight_zero_point?:T2 past?:T3 -> output:T3 present?:T3 with do_rotary:int=0 " MASK_ATTRS
                 "past_present_share_buffer:int=0 where T1=i8,u8 T2=i8,u8 T3=f16,f32" },
  { "RotaryEmbedding", PL_MICROSOFT, PL_FAMILY_MATRIX, PL_SPELLED (rotary), .roles = "position_ids:index(cos_cache.0)",
    .signature = "input:T position_ids:i64 cos_cache:T sin_cache:T -> output:T with interleaved:int=0 "
                 "is_packed_batching:int=0 num_heads:int=0 rotary_embedding_dim:int=0 scale:float=1.0 "
                 "where T=f16,bf16,f32" },
};

void
pl_onnxruntime_register_attention (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
