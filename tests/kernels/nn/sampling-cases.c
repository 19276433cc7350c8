/* Resampling, and operators on boxes. */
#include "tests/kernels/nn/cases.h"

static const TestCase resize[] = {
  { "Resize(f32[1,2]{1, 2}, _, f32[2]{2, 2})", "f32[2,4]{1, 1, 2, 2, 1, 1, 2, 2}" },
  { "Resize(i64[4]{9007199254740993, 2, 3, 4}, _, _, {2})", "i64[2]{9007199254740993, 3}" },
  { "Resize(f32[4]{1, 2, 3, 4}, _, _, {2}) nearest_mode=\"round_prefer_ceil\"", "f32[2]{2, 4}" },
  { "Resize(f32[2]{0, 4}, _, f32[1]{2.0}) mode=\"linear\"", "f32[4]{0, 1, 3, 4}" },
  { "Resize(f64[2,1]{0, 3}, _, _, {4, 2}) mode=\"linear\" coordinate_transformation_mode=\"align_corners\"",
    "f64[4,2]{0, 0, 1, 1, 2, 2, 3, 3}" },
  { "Resize(f32[4]{0, 32, 0, 0}, _, f32[1]{0.5}) mode=\"cubic\"", "f32[2]{19, -3}" },
  { "Resize(u8[2]{0, 255}, _, f32[1]{2.0}) mode=\"cubic\" exclude_outside=1", "u8[4]{0, 59, 196, 255}" },
  { "opset 18; Resize(f32[4]{0, 8, 0, 0}, _, f32[1]{0.5}) mode=\"linear\" antialias=1", "f32[2]{3, 1}" },
  { "Resize(f32[3]{0, 2, 4}, f32[2]{0.25, 1.25}, _, {3}) mode=\"linear\" "
    "coordinate_transformation_mode=\"tf_crop_and_resize\" extrapolation_value=9.0",
    "f32[3]{1, 3, 9}" },
  { "opset 18; Resize(f32[1,1,2]{1, 2}, _, _, {4, 9}) axes=[2, 1] keep_aspect_ratio_policy=\"not_larger\"",
    "f32[1,2,4]{1, 1, 2, 2, 1, 1, 2, 2}" },
  { "opset 11; Resize(f32[1]{7}, f32[0], f32[0], {2})", "f32[2]{7}" },
  { "opset 10; Resize(f32[2]{0, 4}, f32[1]{2.0}) mode=\"linear\"", "f32[4]{0, 2, 4, 4}" },
  { "opset 7; Upsample(f32[2]{1, 2}) scales=[1.5]", "f32[3]{1, 1, 2}" },
  { "opset 9; Upsample(f32[2]{1, 2}, f32[1]{2.0})", "f32[4]{1, 1, 2, 2}" },
  { "Resize(f32[2], _, f32[1]{2.0}, {4})", "invalid: either scales or sizes" },
  { "Resize(f32[2], _, f32[1]{-1.0})", "invalid: positive" },
  { "Resize(f32[0], _, _, {2})", "invalid: cannot grow" },
  { "Resize(f32[2], _, f32[1]{2.0}) mode=\"lanczos\"", "unsupported: lanczos" },
  { "x = Input f32[n,3,h,w]; Resize(x, _, f32[4]{1, 1, 2, 4})", "f32[n,3,2*h,4*w]" },
  { "x = Input f32[n,4]; y = Input f32[n,w]; s = Shape(y); Resize(x, _, _, s)", "f32[n,w]" },
};

static const TestCase grids[] = {
  { "GridSample(f32[1,1,1,2]{2, 4}, f32[1,1,3,2]{0, 0, 1, 0, 9, 0})", "f32[1,1,1,3]{3, 2, 0}" },
  { "GridSample(f32[1,1,1,2]{2, 4}, f32[1,1,2,2]{-9, 0, 9, 0}) padding_mode=\"border\" mode=\"nearest\"",
    "f32[1,1,1,2]{2, 4}" },
  { "opset 20; GridSample(f32[1,1,3]{0, 2, 8}, f32[1,2,1]{1.5, -2}) padding_mode=\"reflection\" align_corners=1",
    "f32[1,1,2]{5, 2}" },
  { "opset 20; GridSample(f64[1,1,4]{0, 32, 0, 0}, f64[1,1,1]{0}) mode=\"cubic\"", "f64[1,1,1]{19}" },
  { "GridSample(f32[1,1,2,2], f32[1,1,1,3])", "invalid: coordinates" },
  { "opset 20; AffineGrid(f32[1,2,3]{2, 0, 1, 0, 1, 5}, {1, 1, 1, 2}) align_corners=0", "f32[1,1,2,2]{0, 5, 2, 5}" },
  { "opset 20; AffineGrid(f32[1,2,3], {1, 1, 2})", "invalid: 4 or 5" },
};

static const TestCase boxes[] = {
  { "RoiAlign(f32[1,1,2,2]{0, 2, 4, 6}, f32[1,4]{0, 0, 2, 2}, {0}) output_width=2 spatial_scale=1.0",
    "f32[1,1,1,2]{2, 4}" },
  { "opset 10; RoiAlign(f32[1,1,2,2]{0, 2, 4, 8}, f32[1,4]{0, 0, 1, 1}, {0}) mode=\"max\" sampling_ratio=1",
    "f32[1,1,1,1]{2}" },
  { "RoiAlign(f32[1,1,2,2], f32[1,4], {1})", "invalid: not in the batch" },
  { "RoiAlign(f32[1,1,2,2], f32[1,4]{0, 0, 1e9, 1e9}, {0})", "declined: samples" },
  { "MaxRoiPool(f32[1,1,2,2]{1, 5, 4, 2}, f32[1,5]{0, 0, 0, 1, 1}) pooled_shape=[1, 2]", "f32[1,1,1,2]{4, 5}" },
  { "NonMaxSuppression(f32[1,3,4]{0, 0, 2, 2, 2, 2, 0, 0.2, 5, 5, 6, 6}, f32[1,1,3]{1, 2, 1}, {9}, f32[1]{0.5})",
    "i64[2,3]{0, 0, 1, 0, 0, 2}" },
  { "NonMaxSuppression(f32[1,1,4]{1}, f32[1,2,1]{0.1, 0.9}, {1}, f32[1]{0.5}, f32[1]{0.1}) center_point_box=1",
    "i64[1,3]{0, 1, 0}" },
  { "NonMaxSuppression(f32[1,1,4], f32[1,1,1])", "i64[0,3]" },
  { "NonMaxSuppression(f32[1,1,4], f32[1,1,1], {1}, f32[1]{2.0})", "invalid: iou_threshold" },
};

const CaseTable sampling_cases[] = {
  CASE_TABLE (resize),
  CASE_TABLE (grids),
  CASE_TABLE (boxes),
  { NULL },
};
