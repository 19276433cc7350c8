/* Convolutions and pools. */
#include "tests/kernels/nn/cases.h"

static const TestCase conv[] = {
  { "Conv(f32[1,1,4]{1, 2, 3, 4}, f32[1,1,2]{1, 10}, f32[1]{100})", "f32[1,1,3]{121, 132, 143}" },
  { "Conv(f16[1,2,2,2]{1, 2, 3, 4, 5, 6, 7, 8}, f16[1,2,1,1]{1, 2})", "f16[1,1,2,2]{11, 14, 17, 20}" },
  { "Conv(f32[1,2,2,2]{1}, f32[2,2,2,2]{1}) pads=[1, 0, 0, 1] group=1", "f32[1,2,2,2]{4, 2, 8, 4, 4, 2, 8, 4}" },
  { "Conv(f64[1,1,5]{1, 2, 3, 4, 5}, f64[1,1,2]{1, 10}) dilations=[2] strides=[2]", "f64[1,1,2]{31, 53}" },
  { "Conv(f32[1,1,3]{1, 2, 3}, f32[1,1,2]{1, 10}) auto_pad=\"SAME_UPPER\"", "f32[1,1,3]{21, 32, 3}" },
  { "Conv(f32[1,1,3]{1, 2, 3}, f32[1,1,2]{1, 10}) auto_pad=\"SAME_LOWER\"", "f32[1,1,3]{10, 21, 32}" },
  { "Conv(f32[1,0,2], f32[1,0,1], f32[1]{7})", "f32[1,1,2]{7}" },
  { "Conv(f32[1,3,4], f32[2,1,2]) group=2", "invalid: 3 channels do not divide by 2" },
  { "Conv(f32[1,1,2], f32[1,1,3])", "invalid: does not fit" },
  { "Conv(f32[1,1,2], f32[1,1,1]) strides=[0]", "invalid: strides" },
  { "Conv(f32[1,1,2], f32[1,1,1]) kernel_shape=[2]", "invalid: kernel_shape" },
  { "Conv(f32[1,1,2], f32[1,1,1]) auto_pad=\"FULL\"", "unsupported: FULL" },
  { "x = Input f32[n,3,h,32]; Conv(x, f32[8,3,3,3]) pads=[1, 1, 1, 1] strides=[1, 2]", "f32[n,8,h,16]" },
};

static const TestCase conv_transpose[] = {
  { "ConvTranspose(f32[1,1,2]{1, 2}, f32[1,1,3]{1, 10, 100}, f32[1]{1}) strides=[2]",
    "f32[1,1,5]{2, 11, 103, 21, 201}" },
  { "ConvTranspose(f32[1,2,1]{1, 2}, f32[2,1,2]{1, 2, 3, 4}) group=2 pads=[1, 0] output_padding=[1] strides=[2]",
    "f32[1,2,2]{2, 0, 8, 0}" },
  { "ConvTranspose(f32[1,1,2]{1, 2}, f32[1,1,3]{1, 10, 100}) strides=[2] output_shape=[4]",
    "f32[1,1,4]{10, 102, 20, 200}" },
  { "ConvTranspose(f32[1,1,2]{1, 2}, f32[1,1,3]{1, 10, 100}) strides=[2] auto_pad=\"SAME_UPPER\"",
    "f32[1,1,4]{1, 10, 102, 20}" },
  { "ConvTranspose(f32[1,1,1], f32[1,1,2]) pads=[1, 1]", "invalid: leaves nothing" },
  { "x = Input f32[n,4,h,5]; ConvTranspose(x, f32[4,3,4,4]) strides=[2, 2] pads=[1, 1, 1, 1]", "f32[n,3,2*h,10]" },
  { "opset 18; Col2Im(f32[1,2,2]{1, 2, 10, 20}, {1, 3}, {1, 2}) strides=[1, 1]", "f32[1,1,1,3]{1, 12, 20}" },
  { "opset 18; Col2Im(f32[1,2,3], {1, 3}, {1, 2})", "invalid: axis 2 of input 0" },
};

static const TestCase deform_conv[] = {
  { "opset 19; DeformConv(f32[1,1,1,2]{2, 4}, f32[1,1,1,1]{1}, f32[1,2,1,2]{0, 0, 0.5, 0.5}, f32[1]{1}, "
    "f32[1,1,1,2]{1, 3})",
    "f32[1,1,1,2]{4, 7}" },
  { "opset 19; DeformConv(f32[1,2,2]{1, 2, 3, 4}, f32[2,1,2]{1}, f32[1,4,1]{0, 0, 1, 1}) group=2 offset_group=2",
    "f32[1,2,1]{3, 4}" },
  { "opset 19; DeformConv(f32[1,1,2,2], f32[1,1,1,1], f32[1,1,2,2])", "invalid: axis 1 of input 2" },
};

static const TestCase pools[] = {
  { "MaxPool(f32[1,1,2,3]{1, 5, 2, 4, 3, 6}) kernel_shape=[2, 2]", "f32[1,1,1,2]{5, 6}" },
  { "MaxPool(i8[1,1,3]{-5, -7, -6}) kernel_shape=[2] pads=[1, 1]", "i8[1,1,4]{-5, -5, -6, -6}" },
  { "MaxPool(f32[1,1,5]{1, 2, 3, 4, 5}) kernel_shape=[2] strides=[2] ceil_mode=1", "f32[1,1,3]{2, 4, 5}" },
  { "MaxPool(f32[1,1,2]{1, 2}) kernel_shape=[1] strides=[2] ceil_mode=1", "f32[1,1,1]{1}" },
  { "y, i = MaxPool(f32[1,2,2,2]{1, 9, 2, 3, 4, 4, 4, 4}) kernel_shape=[2, 2]",
    "f32[1,2,1,1]{9, 4}; i64[1,2,1,1]{1, 4}" },
  { "y, i = MaxPool(f32[1,1,2,3]{1, 9, 2, 3, 4, 5}) kernel_shape=[2, 3] storage_order=1",
    "f32[1,1,1,1]{9}; i64[1,1,1,1]{2}" },
  { "MaxPool(f32[1,1,2]{1, 2}) kernel_shape=[2000000000] auto_pad=\"SAME_UPPER\"", "f32[1,1,2]{2}" },
  { "MaxPool(f32[1,1,2])", "invalid: kernel_shape is missing" },
  { "AveragePool(f32[1,1,2]{2, 4}) kernel_shape=[2] pads=[1, 1]", "f32[1,1,3]{2, 3, 4}" },
  { "AveragePool(f32[1,1,2]{2, 4}) kernel_shape=[2] pads=[1, 1] count_include_pad=1", "f32[1,1,3]{1, 3, 2}" },
  { "AveragePool(f64[1,1,3]{2, 4, 8}) kernel_shape=[2] strides=[2] ceil_mode=1 count_include_pad=1",
    "f64[1,1,2]{3, 8}" },
  { "opset 19; AveragePool(f16[1,1,3]{2, 100, 4}) kernel_shape=[2] dilations=[2]", "f16[1,1,1]{3}" },
  { "LpPool(f32[1,1,3]{3, -4, 0}) kernel_shape=[2] p=2", "f32[1,1,2]{5, 4}" },
  { "GlobalAveragePool(f32[1,2,1,2]{1, 2, 3, 5})", "f32[1,2,1,1]{1.5, 4}" },
  { "GlobalMaxPool(f32[2,1,2]{1, 2, -3, -5})", "f32[2,1,1]{2, -3}" },
  { "GlobalLpPool(f32[1,1,2]{-1, 2}) p=1", "f32[1,1,1]{3}" },
  { "x = Input f32[n,c,h,w]; GlobalAveragePool(x)", "f32[n,c,1,1]" },
  { "MaxUnpool(f32[1,1,2]{5, 6}, i64[1,1,2]{1, 2}) kernel_shape=[2] strides=[2]", "f32[1,1,4]{0, 5, 6, 0}" },
  { "MaxUnpool(f32[1,1,1,1]{5}, i64[1,1,1,1]{2}, {1, 1, 2, 3}) kernel_shape=[2, 2]", "f32[1,1,2,3]{0, 0, 0, 5, 0, 0}" },
  { "MaxUnpool(f32[1,1,1]{5}, i64[1,1,1]{2}) kernel_shape=[2]", "invalid: out of range" },
};

const CaseTable window_cases[] = {
  CASE_TABLE (conv), CASE_TABLE (conv_transpose), CASE_TABLE (deform_conv), CASE_TABLE (pools), { NULL },
};
