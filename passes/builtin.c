#include "passes/builtin.h"

static const PlPass *const passes[] = {
  &pl_pass_inline_branch,        &pl_pass_prune,          &pl_pass_remove_no_ops,       &pl_pass_fold_constants,
  &pl_pass_fold_dimensions,      &pl_pass_simplify_sizes, &pl_pass_fix_reshape_targets, &pl_pass_merge_duplicates,
  &pl_pass_remove_reshapes,      &pl_pass_merge_reshapes, &pl_pass_merge_transposes,    &pl_pass_merge_slices,
  &pl_pass_merge_concats,        &pl_pass_merge_casts,    &pl_pass_drop_expands,        &pl_pass_merge_clips,
  &pl_pass_decompose_batch_norm, &pl_pass_fuse_linear,    &pl_pass_fuse_into_weights,   &pl_pass_fuse_gemm,
  &pl_pass_fuse_transpose,       &pl_pass_fuse_pad,       &pl_pass_start_subgraph,      &pl_pass_attach_to_subgraph,
  &pl_pass_start_chain,
};

void
pl_passes_register_builtin (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (passes); i++)
    pl_pass_register (passes[i]);
}
