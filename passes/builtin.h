/* The built-in passes, registered by pl_init (). */
#pragma once

#include "core/rewrite/conversion.h"
#include "core/rewrite/rule-function.h"

void pl_passes_register_builtin (void);

extern const PlConverter pl_builtin_converter;
extern const PlPass pl_pass_decompose_operator;

extern const PlPass pl_pass_inline_functions;
extern const PlPass pl_pass_inline_branch;
extern const PlPass pl_pass_prune;
extern const PlPass pl_pass_remove_no_ops;
extern const PlPass pl_pass_fold_constants;
extern const PlPass pl_pass_fold_dimensions;
extern const PlPass pl_pass_simplify_sizes;
extern const PlPass pl_pass_fix_reshape_targets;
extern const PlPass pl_pass_narrow_shapes;
extern const PlPass pl_pass_merge_duplicates;
extern const PlPass pl_pass_remove_reshapes;
extern const PlPass pl_pass_merge_reshapes;
extern const PlPass pl_pass_merge_transposes;
extern const PlPass pl_pass_merge_slices;
extern const PlPass pl_pass_split_slices;
extern const PlPass pl_pass_split_sequences;
extern const PlPass pl_pass_merge_concats;
extern const PlPass pl_pass_merge_reductions;
extern const PlPass pl_pass_merge_branches;
extern const PlPass pl_pass_sink_expands;
extern const PlPass pl_pass_drop_expands;
extern const PlPass pl_pass_drop_defaults;
extern const PlPass pl_pass_merge_clips;
extern const PlPass pl_pass_decompose_batch_norm;
extern const PlPass pl_pass_fuse_linear;
extern const PlPass pl_pass_fuse_into_weights;
extern const PlPass pl_pass_fuse_pad;
extern const PlPass pl_pass_start_subgraph;
extern const PlPass pl_pass_attach_to_subgraph;
extern const PlPass pl_pass_start_chain;

extern const PlRuleFunction pl_function_keeps_every_value;
