/* The passes that fuse attention, in the order in which they run. */
#pragma once

#include "core/rewrite/rule-function.h"

extern const PlPass pl_pass_recognise_attention;
extern const PlPass pl_pass_recognise_grouped_attention;
extern const PlPass pl_pass_absorb_attention_groups;
extern const PlPass pl_pass_absorb_attention_cache;
extern const PlPass pl_pass_absorb_attention_mask;
extern const PlPass pl_pass_absorb_attention_heads;
extern const PlPass pl_pass_absorb_attention_projection;
extern const PlPass pl_pass_drop_mask_gathers;

extern const PlRuleFunction pl_function_has_fused_attention;
