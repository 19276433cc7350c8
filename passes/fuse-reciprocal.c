/* Mul(x, Reciprocal(s))  =>  Div(x, s) */
#include "passes/builtin.h"
#include "passes/support/composites.h"

static gboolean
is_reciprocal (const PlNode *node)
{
  const PlTensor *numerator = pl_node_is (node, "Div") ? pl_value_constant (pl_node_input (node, 0)) : NULL;
  return pl_node_op (node) != NULL
         && (pl_node_is (node, "Reciprocal")
             || (numerator != NULL && numerator->count == 1 && pl_tensor_is_all (numerator, 1)));
}

static gboolean
fuse (PlMatch *match, const PlNode *mul)
{
  guint side = !is_reciprocal (mul->inputs[0]->producer) || is_reciprocal (mul->inputs[1]->producer);
  const PlNode *reciprocal = mul->inputs[side]->producer;

  if (!pl_require (match, is_reciprocal (reciprocal), PL_NOT_A_CANDIDATE, reciprocal,
                   "a factor is 1 divided by something", "!%N is %s", reciprocal, reciprocal->op))
    return FALSE;

  PlValue *divisor = reciprocal->inputs[reciprocal->n_inputs - 1];
  if (!pl_match_include (match, reciprocal) || !pl_require_float (match, divisor)
      || !pl_require_sole_reader (match, reciprocal, mul)
      || !pl_require_broadcasts_to (match, reciprocal->inputs[0], divisor)
      || !pl_require_outside_rms_norm (match, reciprocal))
    return FALSE;
  pl_rewrite_change (pl_match_fire (match, "%N divides by %V, in place of %N.", mul, divisor, reciprocal), mul,
                     &(PlNode){ .op = "Div", PL_INPUTS (mul->inputs[1 - side], divisor) });
  return TRUE;
}

const PlPass pl_pass_fuse_reciprocal = {
  .name = "fuse-reciprocal",
  .summary = "Divides, rather than multiplying by a reciprocal",
  .ops = "Mul",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = fuse,
  .identity = "x * (1 / s) = x / s",
  .description = "Exporters write rsqrt this way. With the Div, an RMS normalisation has the form that runtimes fuse.",
  .rounds = TRUE,
  .reasons =
      (const PlReason[]){
          { "wrong-type", "The elements are integers, for which 1 / s is mostly 0.", TRUE },
          { "shared", "The reciprocal has another reader." },
          { "runtime-pattern",
            "The Reciprocal is part of an RMS normalisation, which other optimisers fuse only as it is.", TRUE },
          { NULL } },
  .fires = { "x = Input f32[2,4]\ns = Input f32[2,1]\ninverse = Reciprocal(s)\nscaled = Mul(x, inverse)\ny = "
             "Output(scaled)",
             "scaled" },
  .declines = { "x = Input i32[4]\ns = Input i32[4]\ninverse = Div(i32[]{1}, s)\nscaled = Mul(x, inverse)\ny = "
                "Output(scaled)",
                "scaled", "wrong-type" },
};
