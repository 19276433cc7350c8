/* Op(c1, c2, …)  =>  c */
#include "core/eval/recipe.h"
#include "core/graph/text.h"
#include "core/rewrite/quantized.h"
#include "passes/builtin.h"
#include "passes/support/arguments.h"
#include "passes/support/branches.h"

#include <math.h>

enum { SMALLEST_WEIGHT = 256 };

/* A weight that is stored in a byte or less, and is cast to a float when the model runs. */
static gboolean
widens_weight (const PlNode *node)
{
  const PlTensor *weight =
      pl_node_is (node, "Cast") || pl_node_is (node, "CastLike") ? pl_value_constant (pl_node_input (node, 0)) : NULL;
  const PlValue *result = pl_node_output (node, 0);

  return weight != NULL && result != NULL && weight->count >= SMALLEST_WEIGHT && weight->type.elem != PL_BOOL
         && pl_elem_bits (weight->type.elem) <= 8
         && pl_elem_bits (result->facts.type.elem) > pl_elem_bits (weight->type.elem)
         && (pl_elem_is_narrow (weight->type.elem) || pl_elem_is_float (result->facts.type.elem));
}

/* Kernels convert and move the narrow types, which other passes leave alone. */
static gboolean
require_input (PlMatch *match, const PlValue *value)
{
  const PlTensor *tensor = pl_value_constant (value);

  if (tensor != NULL && pl_elem_is_narrow (tensor->type.elem))
    return pl_match_include (match, value->producer);
  return pl_require_constant (match, value, "each input is a constant") != NULL;
}

static gboolean
require_foldable (PlMatch *match, const PlNode *node)
{
  g_autoptr (GError) error = NULL;
  const char *lack = pl_node_can_run (node, &error) ? NULL : error->message;

  return pl_require (match, !pl_node_has_trait (node, PL_OP_IMPURE), "not-pure", node,
                     "the result depends on the inputs alone", "!%s is random, stateful or a branch", node->op)
         && pl_require (match, lack == NULL, "no-kernel", node, "a kernel computes the operator", "!%s", lack)
         && pl_require (match, !pl_node_has_trait (node, PL_OP_DEQUANTIZES) && !widens_weight (node), "dequantizes",
                        node, "the weights stay as small as they are",
                        "!folding %N would undo the model's quantisation", node)
         && pl_require (match, !pl_node_opens_pair (node), "quantizes", node,
                        "no pair of QuantizeLinear and DequantizeLinear is broken up",
                        "!%N is the first of a pair with DequantizeLinear", node)
         && pl_require (match, !pl_node_has_trait (node, PL_OP_RUNS_BODIES), "has-body", node,
                        "the node has no body to run", "!%N runs a body, which may take any time", node);
}

/* What the results that are read take, by `results` if given, else as far as shapes tell; less the constants that go.
 */
static gint64
growth (const PlNode *node, PlTensor *const *results)
{
  gint64 bytes = 0;

  for (guint i = 0; i < node->n_outputs; i++) {
    const PlValue *value = node->outputs[i];
    gint64 size = value == NULL || value->n_uses == 0
                      ? 0
                      : pl_type_bytes (results != NULL ? &results[i]->type : &value->facts.type);
    bytes = MIN (bytes + CLAMP (size, 0, G_MAXINT64 / 4), G_MAXINT64 / 4);
  }
  for (guint i = 0; i < node->n_inputs; i++)
    bytes -= pl_bytes_freed (node->inputs[i], node);
  return bytes;
}

/* A weight on the disk is reshaped or transposed without being read. The shape rule has accepted the node if it gave
 * the result a type. */
static PlTensor *
rearrange (PlMatch *match, const PlNode *node, const PlTensor *weight)
{
  const PlType *type = &node->outputs[0]->facts.type;
  PlInts perm;

  if (type->elem != weight->type.elem || pl_type_bytes (type) != (gint64) weight->size)
    return NULL;
  if (pl_node_has_trait (node, PL_OP_RESHAPES))
    return pl_tensor_view (weight, type);
  return pl_node_is (node, "Transpose") && pl_require_perm (match, node, &perm)
             ? pl_node_defer_permutation (node, weight, perm.at)
             : NULL;
}

static gboolean
evaluate (PlMatch *match, const PlNode *node, const PlTensor *const *inputs, PlTensor **results)
{
  g_autoptr (GError) error = NULL;

  if (node->n_inputs > 0 && inputs[0] != NULL && inputs[0]->raw == NULL && node->n_outputs == 1
      && node->outputs[0] != NULL)
    results[0] = rearrange (match, node, inputs[0]);
  if ((node->n_outputs != 1 || results[0] == NULL) && !pl_node_evaluate (node, inputs, results, NULL, NULL, &error)
      && (error->domain != PL_ERROR || error->code == PL_ERROR_FAULT))
    return pl_match_abort (match, g_steal_pointer (&error));
  return pl_require (match, error == NULL,
                     g_error_matches (error, PL_ERROR, PL_ERROR_UNSUPPORTED) ? "no-kernel" : "kernel-declined", node,
                     "the result is defined for these values", "!%s", error != NULL ? error->message : NULL);
}

/* IEEE 754 fixes each bit of the basic operations, and libraries agree where a result is whole. For the rest a runtime
 * may get another last digit. */
static gboolean
require_same_steps (PlMatch *match, const PlNode *node, PlTensor *const *results)
{
  if (!pl_node_rounds (node) || pl_text_has_word ("Add Sub Mul Div Sqrt Reciprocal", node->op))
    return TRUE;
  for (guint i = 0; i < node->n_outputs; i++) {
    gboolean is_whole = TRUE;
    for (gsize k = 0;
         results[i] != NULL && pl_elem_is_float (results[i]->type.elem) && is_whole && k < results[i]->count; k++)
      is_whole = !islessgreater (pl_tensor_get (results[i], k), rint (pl_tensor_get (results[i], k)));
    if (!is_whole && !pl_require_smooth_readers (match, node->outputs[i]))
      return FALSE;
  }
  return TRUE;
}

static gboolean
fold (PlMatch *match, const PlNode *node)
{
  if (node->kind != PL_NODE_OPERATOR)
    return pl_require (match, FALSE, PL_NOT_A_CANDIDATE, node, "the node is an operator", "%N is %s", node, node->op);
  for (guint i = 0; i < node->n_inputs; i++)
    if (node->inputs[i] != NULL && !require_input (match, node->inputs[i]))
      return FALSE;

  gint64 expected = growth (node, NULL);
  if (!pl_match_include (match, node) || !require_foldable (match, node) || !pl_require_room (match, expected))
    return FALSE;

  g_autoptr (GPtrArray) held = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref);
  g_ptr_array_set_size (held, (gint) node->n_outputs);
  PlTensor **results = (PlTensor **) held->pdata;
  g_autofree const PlTensor **inputs = g_new (const PlTensor *, node->n_inputs);
  for (guint i = 0; i < node->n_inputs; i++)
    inputs[i] = pl_value_constant (node->inputs[i]);
  if (!evaluate (match, node, inputs, results)
      || (growth (node, results) > expected && !pl_require_room (match, growth (node, results)))
      || !require_same_steps (match, node, results))
    return FALSE;

  pl_node_defer_results (node, inputs, results);
  PlRewriter *rewriter =
      pl_match_fire (match, "%N (%s) has only constant inputs, so it becomes a constant.", node, node->op);
  /* A constant that stays keeps its control edges, but what it held on a branch must stay there. */
  for (guint i = 0; i < node->n_inputs; i++) {
    const PlNode *constant = node->inputs[i] != NULL ? node->inputs[i]->producer : NULL;
    for (guint a = 0; constant != NULL && a < constant->n_after && constant->graph == node->graph; a++)
      if (pl_is_on_branch (match, constant))
        pl_rewrite_follow (rewriter, node, constant->after[a]);
  }
  pl_rewrite_fold (rewriter, node, results);
  return TRUE;
}

const PlPass pl_pass_fold_constants = {
  .name = "fold-constants",
  .summary = "Replaces a node whose inputs are all constant with its result",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = fold,
  .identity = "Op(c1, c2, …) = c",
  .description = "The pass runs the node's kernel, and replaces each result that is read with a constant. Constants "
                 "that nothing reads any more are removed, and control edges into them or into the node move to the "
                 "new constants. An initializer that is also an input can be overridden by the caller, so it does not "
                 "count as a constant, except in IR version 3.",
  .rounds = TRUE,
  .reasons =
      (const PlReason[]){
          { "not-constant", "An input is not a constant." },
          { "wrong-type", "An input has an element type that kernels do not compute with." },
          { "not-pure", "The operator is random, has state, or chooses a branch.", TRUE },
          { "no-kernel", "No kernel computes the operator." },
          { "dequantizes",
            "Folding would undo quantisation, because the node dequantises, or casts a weight of 8 bits or less to a "
            "float.",
            TRUE },
          { "quantizes", "Folding would leave a DequantizeLinear without its QuantizeLinear.", TRUE },
          { "has-body", "The operator runs a body.", TRUE },
          { "too-large", "The result would exceed the fold limit. This is tested before the result is computed." },
          { "kernel-declined", "The result is undefined, as it is for integer division by zero." },
          { NULL } },
  .fires = { "x = Input f32[3]\nw = Const f32[3] {1, 4, 9}\nroot = Sqrt(w)\nscaled = Mul(x, root)\ny = Output(scaled)",
             "root" },
  .declines = { "x = Input f32[1]\nfill = ConstantOfShape({1024, 1024})\nsum = Add(x, fill)\ny = Output(sum)", "fill",
                "too-large" },
};
