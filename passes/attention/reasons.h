/* What the passes that start from a fused attention share of their documentation. */
#pragma once

/* clang-format off */
#define PL_ATTENTION_REASONS                                                                                           \
  { "other-form", "The attention has a softcap, or inputs or outputs beyond a mask and a cache.", TRUE },              \
  { "unknown-shape", "The number or the size of the heads is unknown." }
/* clang-format on */

#define PL_SPLIT_QUERIES "opset 23\nq = Input f32[batch,4,tokens,8]\n"
#define PL_FOR_RUNTIME "--target onnxruntime"
