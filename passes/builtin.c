#include "passes/builtin.h"

#include "core/rewrite/match.h"
#include "core/rewrite/rules.h"
#include "passes/composites-text.h"
#include "passes/support/runtime-faults.h"

/* The place of the rules in data/rules/composites.json. */
#define COMPOSITES NULL

/* Pipelines run in this order. Clean-up comes first, so that patterns are bare when they are looked for; and composites
 * are recognised before the algebra could rearrange them. */
static const PlPass *const passes[] = {
  &pl_pass_inline_functions,
  &pl_pass_inline_branch,
  &pl_pass_prune,
  &pl_pass_remove_no_ops,
  &pl_pass_fold_constants,
  &pl_pass_fold_dimensions,
  &pl_pass_simplify_sizes,
  &pl_pass_fix_reshape_targets,
  &pl_pass_narrow_shapes,
  &pl_pass_merge_duplicates,
  &pl_pass_remove_reshapes,
  &pl_pass_merge_reshapes,
  &pl_pass_merge_transposes,
  &pl_pass_merge_slices,
  &pl_pass_split_slices,
  &pl_pass_split_sequences,
  &pl_pass_merge_concats,
  &pl_pass_merge_casts,
  &pl_pass_merge_reductions,
  &pl_pass_merge_branches,
  &pl_pass_sink_expands,
  &pl_pass_drop_expands,
  &pl_pass_drop_defaults,
  &pl_pass_merge_clips,
  &pl_pass_fuse_not,
  &pl_pass_fuse_reciprocal,
  &pl_pass_recognise_layer_norm,
  COMPOSITES,
  &pl_pass_decompose_batch_norm,
  &pl_pass_fuse_linear,
  &pl_pass_fuse_into_weights,
  &pl_pass_fuse_gemm,
  &pl_pass_fuse_transpose,
  &pl_pass_fuse_pad,
  &pl_pass_start_subgraph,
  &pl_pass_attach_to_subgraph,
  &pl_pass_start_chain,
};

/* The operators are defined with constants of f32 precision, so in f64 they are other functions than the spelled-out
 * ones, whatever constants those have. */
static gboolean
recognise_composite (PlMatch *match, const PlNode *node)
{
  const PlValue *result = pl_node_output (node, 0);

  return pl_rule_rewrite (match, node)
         && pl_require (match, result == NULL || result->facts.type.elem != PL_F64, "wrong-type", node,
                        "the elements are not f64, for which the operator's constants are too coarse", "!%V is f64",
                        result);
}

static void
register_composites (void)
{
  static PlRules *rules;
  g_autoptr (GError) error = NULL;

  rules = pl_rules_parse (PL_COMPOSITES_TEXT, &error);
  g_assert_no_error (error);
  for (guint i = 0; i < pl_rules_passes (rules)->len; i++) {
    PlPass *pass = pl_rules_passes (rules)->pdata[i];
    pass->rewrite = recognise_composite;
    pl_pass_register (pass);
  }
}

void
pl_passes_register_builtin (void)
{
  pl_runtime_faults_register_builtin ();
  for (guint i = 0; i < G_N_ELEMENTS (passes); i++) {
    if (passes[i] != COMPOSITES)
      pl_pass_register (passes[i]);
    else
      register_composites ();
  }
}
