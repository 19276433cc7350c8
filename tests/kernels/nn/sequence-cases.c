/* Recurrent layers, attention and signals. */
#include "tests/kernels/nn/cases.h"

static const TestCase recurrent[] = {
  { "y, h = RNN(f32[2,1,1]{1, 2}, f32[1,1,1]{1}, f32[1,1,1]{10}, f32[1,2]{1, 2}) activations=[\"Relu\"]",
    "f32[2,1,1,1]{4, 45}; f32[1,1,1]{45}" },
  { "y, h = RNN(f32[2,2,1]{1, 3, 2, 4}, f32[2,1,1]{1}, f32[2,1,1]{10}, _, i32[2]{2, 1}) direction=\"bidirectional\" "
    "activations=[\"Relu\", \"Relu\"]",
    "f32[2,2,2,1]{1, 3, 21, 3, 12, 0, 2, 0}; f32[2,2,1]{12, 3, 21, 3}" },
  { "_, h = RNN(f64[2,2,1]{1, 2, 3, 4}, f64[1,1,1]{1}, f64[1,1,1]{1}) layout=1 clip=5.0 activations=[\"Affine\"] "
    "activation_alpha=[2.0] activation_beta=[1.0]",
    "f64[2,1,1]{11, 11}" },
  { "GRU(f32[1,1,1]{0}, f32[1,3,1]{0}, f32[1,3,1]{0, 0, 1}, f32[1,6]{0, 0, 0, 0, 0, 2}, _, f32[1,1,1]{4}) "
    "activations=[\"Sigmoid\", \"Relu\"]",
    "f32[1,1,1,1]{4}" },
  { "GRU(f32[1,1,1]{0}, f32[1,3,1]{0}, f32[1,3,1]{0, 0, 1}, f32[1,6]{0, 0, 0, 0, 0, 2}, _, f32[1,1,1]{4}) "
    "activations=[\"Sigmoid\", \"Relu\"] linear_before_reset=1",
    "f32[1,1,1,1]{3.5}" },
  { "y, h, c = LSTM(f32[1,1,1]{1}, f32[1,4,1]{0, 0, 0, 1}, f32[1,4,1]{0}, _, _, _, f32[1,1,1]{2}) hidden_size=1",
    "f32[1,1,1,1]{0.4405648}; f32[1,1,1]{0.4405648}; f32[1,1,1]{1.380797}" },
  { "_, h, c = LSTM(f32[1,1,1]{1}, f32[1,4,1]{1, 2, 3, 4}, f32[1,4,1]{1}, f32[1,8]{0}, i32[1]{1}, f32[1,1,1]{1}, "
    "f32[1,1,1]{1}, f32[1,3]{1, 2, 3}) activations=[\"Relu\", \"Relu\", \"Relu\"]",
    "f32[1,1,1]{1034}; f32[1,1,1]{22}" },
  { "_, _, c = LSTM(f16[1,1,1]{1}, f16[1,4,1]{0.25, 0, 9, 8}, f16[1,4,1]{0}, _, _, _, f16[1,1,1]{4}) input_forget=1 "
    "activations=[\"Relu\", \"Relu\", \"Relu\"]",
    "f16[1,1,1]{5}" },
  { "RNN(f32[1,1,1], f32[1,1,1], f32[1,1,1], _, i32[1]{2})", "invalid: 2 of 1 steps" },
  { "LSTM(f32[1,1,1], f32[1,3,1], f32[1,4,1])", "invalid: axis 1 of input 1" },
  { "RNN(f32[1,1,1], f32[1,1,1], f32[1,1,1]) activations=[\"Swish\"]", "unsupported: Swish" },
  { "x = Input f32[t,n,3]; y, h = LSTM(x, f32[2,8,3], f32[2,8,2]) direction=\"bidirectional\"",
    "f32[t,2,n,2]; f32[2,n,2]" },
};

static const TestCase attention[] = {
  { "opset 23; Attention(f32[1,1,2,1]{0}, f32[1,1,2,1]{1}, f32[1,1,2,1]{2, 4}) is_causal=1", "f32[1,1,2,1]{2, 3}" },
  { "opset 23; Attention(f32[1,1,2]{0, 100}, f32[1,2,1]{0, 1}, f32[1,2,1]{2, 4}) q_num_heads=2 kv_num_heads=1",
    "f32[1,1,2]{3, 4}" },
  { "opset 23; Attention(f16[1,1,1,1]{0}, f16[1,1,2,1]{1}, f16[1,1,2,1]{2, 4}, bool[1,2]{0, 1})", "f16[1,1,1,1]{4}" },
  { "opset 23; y, k, v, s = Attention(f32[1,1,1,1]{2}, f32[1,1,1,1]{1}, f32[1,1,1,1]{4}, f32[1,2]{0, 2}, "
    "f32[1,1,1,1]{3}, f32[1,1,1,1]{2}) scale=0.5 qk_matmul_output_mode=1",
    "f32[1,1,1,1]{3}; f32[1,1,2,1]{3, 1}; f32[1,1,2,1]{2, 4}; f32[1,1,1,2]{3, 3}" },
  { "opset 23; _, _, _, s = Attention(f32[1,1,1,1]{100}, f32[1,1,2,1]{1, -1}, f32[1,1,2,1]) softcap=2.0 "
    "qk_matmul_output_mode=2",
    "f32[1,1,1,2]{2, -2}" },
  { "opset 24; Attention(f32[2,1,1,1]{0}, f32[2,1,3,1]{1}, f32[2,1,3,1]{2, 4, 9, 2, 4, 9}, f32[2]{0}, _, _, {1, 3})",
    "f32[2,1,1,1]{2, 3}" },
  { "opset 23; Attention(f32[1,3,1,1], f32[1,2,1,1], f32[1,2,1,1])", "invalid: query heads" },
  { "opset 23; q = Input f32[b,s,8]; Attention(q, q, q) q_num_heads=2 kv_num_heads=2", "f32[b,s,8]" },
  { "opset 23; RotaryEmbedding(f32[1,1,1,4]{1, 2, 3, 4}, f32[1,1,2]{0, 1}, f32[1,1,2]{1, 0})",
    "f32[1,1,1,4]{-3, 2, 1, 4}" },
  { "opset 23; RotaryEmbedding(f32[1,1,6]{1, 2, 3, 4, 5, 6}, f32[2,1]{1, 0}, f32[2,1]{0, 1}, i64[1,1]{1}) num_heads=2 "
    "rotary_embedding_dim=2 interleaved=1",
    "f32[1,1,6]{-2, 1, 3, -5, 4, 6}" },
  { "opset 23; RotaryEmbedding(f32[1,1,1,2], f32[2,1], f32[2,1], i64[1,1]{2})", "invalid: position 2" },
};

static const TestCase signals[] = {
  { "DFT(f32[1,4,1]{1, 2, 3, 4}) onesided=1 axis=1", "f32[1,3,2]{10, 0, -2, 2, -2, 0}" },
  { "opset 20; DFT(f64[2,1]{3, 3}, 3, 0) inverse=1", "f64[3,2]{2, 0, 0.5, 0.8660254, 0.5, -0.8660254}" },
  { "opset 20; DFT(f32[3,2]{10, 0, -2, 2, -2, 0}) inverse=1 onesided=1", "f32[4,1]{1, 2, 3, 4}" },
  { "DFT(f32[1,4,3])", "invalid: real or complex" },
  { "DFT(f32[1,4,1]) axis=-1", "invalid: last axis" },
  { "STFT(f32[1,5,1]{1, 2, 3, 4, 5}, 2, f32[2]{1, 10})", "f32[1,2,2,2]{21, 0, -19, 0, 43, 0, -37, 0}" },
  { "STFT(f32[1,2,2]{1, 2, 3, 4}, 1, _, 2) onesided=0", "f32[1,1,2,2]{4, 6, -2, -2}" },
  { "STFT(f32[1,2,1], 0, _, 2)", "invalid: positive step" },
  { "x = Input f32[b,t,1]; STFT(x, 1, _, 8)", "f32[b,t-7,5,2]" },
  { "HannWindow(4)", "f32[4]{0, 0.5, 1, 0.5}" },
  { "HammingWindow(3) periodic=0 output_datatype=11", "f64[3]{0.08695652, 1, 0.08695652}" },
  { "BlackmanWindow(4)", "f32[4]{0, 0.34, 1, 0.34}" },
  { "HannWindow(-1)", "invalid: negative" },
  { "MelWeightMatrix(1, 10, 9800, 0.0, 4900.0)", "f32[6,1]{1, 0.5, 0, 0, 0, 0}" },
  { "MelWeightMatrix(4, 8, 100, 0.0, 4000.0)", "invalid: half the sample rate" },
};

const CaseTable sequence_cases[] = {
  CASE_TABLE (recurrent),
  CASE_TABLE (attention),
  CASE_TABLE (signals),
  { NULL },
};
