/* Normalisation, softmax, losses and quantisation. */
#include "tests/kernels/nn/cases.h"

static const TestCase normalization[] = {
  { "BatchNormalization(f32[1,2,2]{1, 3, 5, 8}, f32[2]{2, 3}, f32[2]{0, 1}, f32[2]{1, 2}, f32[2]{3, 8}) epsilon=1.0",
    "f32[1,2,2]{0, 2, 4, 7}" },
  { "opset 7; BatchNormalization(f32[1,1,2]{4, 4}, f32[1,2]{1, 2}, f32[1,2]{0}, f32[1,2]{0}, f32[1,2]{4}) epsilon=0.0 "
    "spatial=0",
    "f32[1,1,2]{2, 4}" },
  { "y, m, v = BatchNormalization(f32[2,1]{0, 4}, f32[1]{1}, f32[1]{0}, f32[1]{0}, f32[1]{2}) epsilon=0.0 momentum=0.5 "
    "training_mode=1",
    "f32[2,1]{-1, 1}; f32[1]{1}; f32[1]{3}" },
  { "opset 9; y, m, v = BatchNormalization(f32[2,1], f32[1], f32[1], f32[1], f32[1])", "unsupported: training" },
  { "BatchNormalization(f32[1,2,2], f32[2], f32[3], f32[2], f32[2])", "invalid: axis 0 of input 2" },
  { "x = Input f32[n,c,h]; BatchNormalization(x, f32[2], f32[2], f32[2], f32[2])", "f32[n,2,h]" },
  { "y, m, r = LayerNormalization(f32[2,2]{0, 4, 5, 3}, f32[2]{1, 2}, f32[2]{10}) epsilon=0.0",
    "f32[2,2]{9, 12, 11, 8}; f32[2,1]{2, 4}; f32[2,1]{0.5, 1}" },
  { "LayerNormalization(f32[2,2]{0, 4, 0, 4}, f32[2,1]{1, 3}) axis=1 epsilon=0.0", "f32[2,2]{-1, 1, -3, 3}" },
  { "LayerNormalization(f16[2,2]{0, 0, 4, 4}, f16[2]{1, 2}) axis=0", "f16[2,2]{-1, -2, 1, 2}" },
  { "LayerNormalization(f32[2]{1000000, 1000002}, 1.0) epsilon=0.0", "f32[2]{-1, 1}" },
  { "LayerNormalization(f32[2,2], f32[3])", "invalid: broadcast" },
  { "opset 23; RMSNormalization(f32[2]{1, 7}, f32[2]{5, 10}) epsilon=0.0", "f32[2]{1, 14}" },
  { "InstanceNormalization(f32[1,2,2]{0, 4, 7, 5}, f32[2]{1, 2}, f32[2]{0, 10}) epsilon=0.0",
    "f32[1,2,2]{-1, 1, 12, 8}" },
  { "opset 18; GroupNormalization(f32[1,4]{0, 4, 7, 5}, f32[2]{1, 2}, f32[2]{0}) num_groups=2 epsilon=0.0",
    "f32[1,4]{-1, 1, 2, -2}" },
  { "opset 21; GroupNormalization(f32[1,4]{0, 4, 7, 5}, f32[4]{1, 2, 3, 4}, f32[4]{0}) num_groups=2 epsilon=0.0",
    "f32[1,4]{-1, 2, 3, -4}" },
  { "opset 21; GroupNormalization(f32[1,4], f32[4], f32[4]) num_groups=3", "invalid: do not divide" },
  { "MeanVarianceNormalization(f32[2,2]{0, 7, 4, 5}) axes=[0]", "f32[2,2]{-1, 1, 1, -1}" },
  { "LRN(f32[1,3,1]{1, 2, 3}) size=2 alpha=2.0 beta=1.0 bias=0.0", "f32[1,3,1]{0.2, 0.1538462, 0.3333333}" },
  { "LRN(f32[1,3,1])", "invalid: size is missing" },
  { "LpNormalization(f32[2,2]{3, 0, -4, 0}) axis=0", "f32[2,2]{0.6, 0, -0.8, 0}" },
  { "LpNormalization(f32[2]{1, -3}) p=1", "f32[2]{0.25, -0.75}" },
};

static const TestCase softmax[] = {
  { "Softmax(f32[2,2]{1000, 1000, 0, -inf})", "f32[2,2]{0.5, 0.5, 1, 0}" },
  { "Softmax(f64[1,2,2]{1, 5, 1, -inf}) axis=1", "f64[1,2,2]{0.5, 1, 0.5, 0}" },
  { "opset 11; Softmax(f16[1,2,2]{3})", "f16[1,2,2]{0.25}" },
  { "Softmax(f32[2]{nan, 1})", "f32[2]{nan}" },
  { "LogSoftmax(f32[2]{0, -200})", "f32[2]{0, -200}" },
  { "Hardmax(f32[2,2]{1, 2, 1, 3}) axis=0", "f32[2,2]{1, 0, 0, 1}" },
  { "Softmax(f32[2]) axis=1", "invalid: no axis 1" },
  { "Softmax({1, 2})", "invalid: element type" },
};

static const TestCase losses[] = {
  { "NegativeLogLikelihoodLoss(f32[2,2]{-1, -2, -3, -4}, {1, 0}, f32[2]{1, 3})", "f32[]{2.25}" },
  { "NegativeLogLikelihoodLoss(f32[1,2,2]{-1, -2, -3, -4}, i32[1,2]{1, -9}) reduction=\"none\" ignore_index=-9",
    "f32[1,2]{3, 0}" },
  { "l, p = SoftmaxCrossEntropyLoss(f32[1,2,2]{1, 0, 1, -inf}, i64[1,2]{1, 0}) reduction=\"sum\"",
    "f32[]{0.6931472}; f32[1,2,2]{-0.6931472, 0, -0.6931472, -inf}" },
  { "SoftmaxCrossEntropyLoss(f32[1,2], {2})", "invalid: label 2" },
};

static const TestCase quantization[] = {
  { "QuantizeLinear(f32[5]{1, 3, 1000, -1000, nan}, 2.0, u8[]{10})", "u8[5]{10, 12, 255, 0, 0}" },
  { "QuantizeLinear(f32[2,2]{4, 4, -4, -400}, f32[2]{1, 2}, i8[2]{0, 1}) axis=1", "i8[2,2]{4, 3, -4, -128}" },
  { "opset 21; QuantizeLinear(f16[1,3]{8}, f16[1,2]{1, 4}) block_size=2 output_dtype=5", "i16[1,3]{8, 8, 2}" },
  { "QuantizeLinear(f32[2,2], f32[3])", "invalid: axis 0 of input 1" },
  { "DequantizeLinear(u8[2,1]{0, 255}, f32[2]{0.5, 2}, u8[2]{128, 5}) axis=0", "f32[2,1]{-64, 500}" },
  { "opset 21; DequantizeLinear(i8[3,2]{1}, f16[2,2]{1, 2, 3, 4}) axis=0 block_size=2", "f16[3,2]{1, 2, 1, 2, 3, 4}" },
  { "DequantizeLinear(u8[1]{1}, 1.0, i8[]{0})", "invalid: element type" },
  { "x = Input i8[n,3]; DequantizeLinear(x, 0.5)", "f32[n,3]" },
  { "y, s, z = DynamicQuantizeLinear(f32[3]{-10, 0, 500})", "u8[3]{0, 5, 255}; f32[]{2}; u8[]{5}" },
  { "y, s, z = DynamicQuantizeLinear(f32[2]{0})", "u8[2]{0}; f32[]{1}; u8[]{0}" },
};

const CaseTable scaling_cases[] = {
  CASE_TABLE (normalization), CASE_TABLE (softmax), CASE_TABLE (losses), CASE_TABLE (quantization), { NULL },
};
