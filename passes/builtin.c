#include "passes/builtin.h"

#include "passes/attention/passes.h"
#include "passes/onnxruntime/functions.h"
#include "passes/recognisers/functions.h"
#include "passes/support/functions.h"
#include "passes/support/rule-text.h"
#include "passes/support/runtime-faults.h"

/* Pipelines run in this order. Clean-up comes first, so that patterns are bare when they are looked for; and blocks are
 * recognised before the algebra could rearrange them. */
static const struct {
  const PlPass *pass;
  const char *rule; /* the name of one in a .rules file, in place of `pass` */
} passes[] = {
  { &pl_pass_inline_functions },
  { &pl_pass_inline_branch },
  { &pl_pass_prune },
  { &pl_pass_remove_no_ops },
  { &pl_pass_fold_constants },
  { &pl_pass_fold_dimensions },
  { &pl_pass_simplify_sizes },
  { &pl_pass_fix_reshape_targets },
  { &pl_pass_narrow_shapes },
  { &pl_pass_merge_duplicates },
  { &pl_pass_remove_reshapes },
  { &pl_pass_merge_reshapes },
  { &pl_pass_merge_transposes },
  { &pl_pass_merge_slices },
  { &pl_pass_split_slices },
  { &pl_pass_split_sequences },
  { &pl_pass_merge_concats },
  { .rule = "merge-casts" },
  { &pl_pass_merge_reductions },
  { &pl_pass_merge_branches },
  { &pl_pass_sink_expands },
  { &pl_pass_drop_expands },
  { &pl_pass_drop_defaults },
  { &pl_pass_merge_clips },
  { .rule = "fuse-not" },
  { .rule = "fuse-reciprocal" },
  { .rule = "recognise-layer-norm" },
  { .rule = "recognise-rms-norm" },
  { .rule = "recognise-group-norm" },
  { .rule = "fuse-norm-casts" },
  { .rule = "recognise-rotary" },
  { .rule = "recognise-gelu" },
  { .rule = "recognise-tanh-gelu" },
  { .rule = "recognise-hard-swish" },
  { .rule = "recognise-swish" },
  { .rule = "recognise-mish" },
  { &pl_pass_recognise_attention },
  { &pl_pass_recognise_grouped_attention },
  { &pl_pass_absorb_attention_groups },
  { &pl_pass_absorb_attention_cache },
  { &pl_pass_absorb_attention_mask },
  { &pl_pass_absorb_attention_heads },
  { &pl_pass_absorb_attention_projection },
  { &pl_pass_drop_mask_gathers },
  { .rule = "unflatten-gemm" },
  { &pl_pass_decompose_batch_norm },
  { &pl_pass_fuse_linear },
  { &pl_pass_fuse_into_weights },
  { .rule = "fuse-gemm" },
  { .rule = "fuse-transpose" },
  { &pl_pass_fuse_pad },
  { .rule = "fuse-embed-norm" },
  { .rule = "fuse-skip-norm" },
  { .rule = "fuse-bias-gelu" },
  { &pl_pass_start_subgraph },
  { &pl_pass_attach_to_subgraph },
  { &pl_pass_start_chain },
};

void
pl_passes_register_builtin (void)
{
  pl_runtime_faults_register_builtin ();
  pl_converter_register (&pl_builtin_converter);
  pl_register_shared_functions ();
  pl_register_norm_functions ();
  pl_register_part_functions ();
  pl_register_rotary_functions ();
  pl_register_onnxruntime_functions ();
  pl_rule_functions_register (&pl_function_keeps_every_value, 1);
  pl_rule_functions_register (&pl_function_has_fused_attention, 1);

  const GPtrArray *rules = pl_rules_passes (pl_builtin_rules ());
  for (guint i = 0; i < G_N_ELEMENTS (passes); i++)
    pl_pass_register (passes[i].pass != NULL ? passes[i].pass : pl_passes_find (rules, passes[i].rule, NULL));
}
