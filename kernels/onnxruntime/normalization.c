/* Layer normalisations that have taken in the sum before them. "Simplified" is ONNX Runtime's word for RMS. */
#include "kernels/onnxruntime/families.h"
#include "kernels/onnxruntime/steps.h"

/* Gives the result, the mean and the inverse of the standard deviation. */
static const PlFacts *
normalise (PlSteps *s, const PlFacts *sum, const PlFacts *gamma, const PlFacts *beta)
{
  float epsilon = pl_call_float (s->call, "epsilon", 1e-12F);
  return pl_step_results (s, pl_steps_op (s), PL_ATTRS (pl_attr_float ("epsilon", epsilon)), 3, sum, gamma, beta);
}

static void
simplified (PlSteps *s)
{
  const PlFacts *x = pl_steps_input (s, 0), *scale = pl_steps_input (s, 1);
  const PlFacts *results = pl_step_results (s, "RMSNormalization", pl_own_attrs, 3, x, scale);

  pl_steps_give_as (s, 0, &results[0], pl_call_type (s->call, 1)->elem);
  pl_steps_give_as (s, 1, &results[2], results[2].type.elem);
}

static void
skip (PlSteps *s)
{
  enum { INPUT, SKIP, GAMMA, BETA };
  PlCall *call = s->call;
  const PlFacts *x = pl_steps_input (s, INPUT);
  guint bias = g_str_equal (pl_steps_op (s), "LayerNormalization") ? BETA + 1 : BETA;
  PlDim hidden = pl_call_size (call, INPUT, -1);

  for (guint i = INPUT; i <= SKIP; i++)
    pl_call_check_rank (call, i, 2, 3);
  /* Only the batch broadcasts. */
  pl_call_share_size (call, pl_call_size (call, SKIP, -1), &hidden, "the hidden sizes of the input and the skip");
  pl_call_share_size (call, pl_call_size (call, SKIP, -2), PL_SIZE (pl_call_size (call, INPUT, -2)),
                      "the lengths of the input and the skip");
  pl_call_check_broadcast (call, SKIP, &x->type);
  for (guint i = GAMMA; i <= bias; i++)
    pl_call_shaped (call, i, &hidden);

  const PlFacts *sum = pl_step_add (s, pl_step_add (s, x, pl_steps_input (s, SKIP)), pl_steps_input (s, bias));
  sum = pl_step_reshape (s, sum, x->type);
  const PlFacts *results =
      normalise (s, sum, pl_steps_input (s, GAMMA), bias != BETA ? pl_steps_input (s, BETA) : NULL);
  pl_steps_give (s, 0, &results[0]);
  pl_steps_give_as (s, 1, &results[1], PL_F32);
  pl_steps_give_as (s, 2, &results[2], PL_F32);
  pl_steps_give (s, 3, sum);
}

enum { WORDS, SEGMENTS, WORD_TABLE, POSITION_TABLE, SEGMENT_TABLE, GAMMA, BETA, MASK, POSITIONS };
/* The quantised form has no positions. After its mask come five scales, and then five zero points. */
enum { FIRST_SCALE = MASK + 1, N_WEIGHTS = BETA - WORD_TABLE + 1 };

static gboolean
is_quantized (const PlSteps *s)
{
  return s->call->n_inputs > FIRST_SCALE + N_WEIGHTS;
}

/* In f32, the elements `x` that come from the input `weight`. */
static const PlFacts *
widen (PlSteps *s, const PlFacts *x, guint weight)
{
  guint scale = FIRST_SCALE + weight - WORD_TABLE;

  if (!is_quantized (s))
    return pl_step_cast (s, x, PL_F32);
  if (pl_call_type (s->call, scale) == NULL)
    pl_call_invalid (s->call, "segment_embedding needs a scale");
  pl_call_check_single (s->call, scale);
  return pl_step (s, "DequantizeLinear", NULL, x, pl_steps_input (s, scale), pl_steps_input (s, scale + N_WEIGHTS));
}

static const PlFacts *
count_up (PlSteps *s, PlDim count)
{
  void *numbers;
  const PlFacts *value = pl_step_new (s, (PlType){ PL_I64, 1, { count } }, &numbers);

  for (gint64 i = 0; numbers != NULL && i < count; i++)
    ((gint64 *) numbers)[i] = i;
  return value;
}

/* The number of ones in each row of the mask; zeros if there is none. */
static const PlFacts *
count_tokens (PlSteps *s, PlDim batch)
{
  const PlTensor *mask = pl_call_tensor (s->call, MASK);
  void *counts;
  const PlFacts *value = pl_step_new (s, (PlType){ PL_I32, 1, { batch } }, &counts);

  if (counts != NULL)
    memset (counts, 0, value->tensor->size);
  for (gsize i = 0; counts != NULL && mask != NULL && i < mask->count; i++)
    ((gint32 *) counts)[i / mask->type.dims[1]] += pl_tensor_get_int (mask, i) == 1;
  return value;
}

static const PlFacts *
look_up (PlSteps *s, guint table, const PlFacts *ids)
{
  /* Only the rows that are read are widened. */
  return ids != NULL ? widen (s, pl_step (s, "Gather", NULL, s->call->inputs[table], ids), table) : NULL;
}

static void
embed (PlSteps *s)
{
  PlCall *call = s->call;
  PlDim batch = PL_DIM_UNKNOWN, tokens = PL_DIM_UNKNOWN, hidden = PL_DIM_UNKNOWN;
  const PlFacts *positions = is_quantized (s) ? NULL : pl_steps_input (s, POSITIONS);

  if ((pl_call_type (call, SEGMENTS) == NULL) != (pl_call_type (call, SEGMENT_TABLE) == NULL)) {
    pl_call_invalid (call, "segment_ids and segment_embedding come together");
    return;
  }
  pl_call_shaped (call, WORDS, &batch, &tokens);
  pl_call_shaped (call, SEGMENTS, &batch, &tokens);
  pl_call_shaped (call, MASK, &batch, &tokens);
  if (positions != NULL && pl_call_shaped (call, POSITIONS, PL_ANY_SIZE, PL_SIZE (tokens)))
    pl_call_check_broadcast (call, POSITIONS, &PL_SHAPE (batch, tokens));
  for (guint i = WORD_TABLE; i <= SEGMENT_TABLE; i++)
    pl_call_shaped (call, i, PL_ANY_SIZE, &hidden);
  for (guint i = GAMMA; i <= BETA; i++)
    pl_call_shaped (call, i, &hidden);
  if (positions == NULL && pl_dim_is_number (tokens)
      && pl_size_is_below (pl_call_size (call, POSITION_TABLE, 0), tokens))
    pl_call_invalid (call, "there are more tokens than rows in position_embedding");

  const PlFacts *sum = look_up (s, WORD_TABLE, call->inputs[WORDS]);
  sum = pl_step_add (s, sum, look_up (s, POSITION_TABLE, positions != NULL ? positions : count_up (s, tokens)));
  sum = pl_step_add (s, sum, look_up (s, SEGMENT_TABLE, call->inputs[SEGMENTS]));
  sum = pl_step_reshape (s, sum, PL_SHAPE (batch, tokens, hidden));

  PlElem elem = is_quantized (s) ? PL_F32 : pl_call_type (call, WORD_TABLE)->elem;
  const PlFacts *gamma = widen (s, call->inputs[GAMMA], GAMMA), *beta = widen (s, call->inputs[BETA], BETA);
  pl_steps_give_as (s, 0, normalise (s, sum, gamma, beta), elem);
  if (pl_call_wants (call, 1))
    pl_steps_give_as (s, 1, count_tokens (s, batch), PL_I32);
  pl_steps_give_as (s, 2, sum, elem);
}

#define SKIP_RESULTS                                                                                                   \
  "-> output:T mean?:f32 inv_std_var?:f32 input_skip_bias_sum?:T with epsilon:float=1e-12 where T=f16,bf16,f32"

static const PlOp ops[] = {
  { "SimplifiedLayerNormalization", NULL, PL_FAMILY_NORMALIZATION, PL_SPELLED (simplified), .roles = "scale:weight",
    .signature = "unofficial X:T scale:V -> Y:V inv_std_var?:f32,f64 with axis:int=-1 epsilon:float=1e-05 "
                 "stash_type:elem=1 where T=floats,bf16 V=floats,bf16" },
  { "SkipLayerNormalization", PL_MICROSOFT, PL_FAMILY_NORMALIZATION, PL_SPELLED (skip, "LayerNormalization"),
    .roles = "gamma:weight beta:weight bias:weight",
    .signature = "input:T skip:T gamma:T beta?:T bias?:T " SKIP_RESULTS },
  { "SkipSimplifiedLayerNormalization", PL_MICROSOFT, PL_FAMILY_NORMALIZATION, PL_SPELLED (skip, "RMSNormalization"),
    .roles = "gamma:weight bias:weight", .signature = "input:T skip:T gamma:T bias?:T " SKIP_RESULTS },
  { "EmbedLayerNormalization", PL_MICROSOFT, PL_FAMILY_NORMALIZATION, PL_SPELLED (embed, "LayerNormalization"),
    .roles = "input_ids:index(word_embedding.0) segment_ids:index(segment_embedding.0) word_embedding:weight "
             "position_embedding:weight segment_embedding:weight gamma:weight beta:weight mask:condition "
             "position_ids:index(position_embedding.0)",
    .signature = "input_ids:i32 segment_ids?:i32 word_embedding:T position_embedding:T segment_embedding?:T gamma:T "
                 "beta:T mask?:i32 position_ids?:i32 -> output:T mask_index?:i32 embedding_sum?:T "
                 "with epsilon:float=1e-12 mask_index_type?:int where T=f16,f32" },
  { "QEmbedLayerNormalization", PL_MICROSOFT, PL_FAMILY_NORMALIZATION, PL_SPELLED (embed, "LayerNormalization"),
    .roles = "input_ids:index(word_embedding_quant.0) segment_ids:index(segment_embedding.0) mask:condition",
    .signature =
        "input_ids:i32 segment_ids?:i32 word_embedding_quant:T position_embedding_quant:T segment_embedding?:T "
        "gamma_quant:T beta_quant:T mask?:i32 word_embedding_scale:f32 position_embedding_scale:f32 "
        "segment_embedding_scale?:f32 gamma_scale:f32 beta_scale:f32 word_embedding_zero_point:T "
        "position_embedding_zero_point:T segment_embedding_zero_point?:T gamma_zero_point:T beta_zero_point:T "
        "-> layernorm_out:f32 mask_index_out:i32 with epsilon:float=1e-12 where T=i8,u8" },
};

void
pl_onnxruntime_register_normalization (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
