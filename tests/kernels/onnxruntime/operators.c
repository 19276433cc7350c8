/* ONNX Runtime's own operators. Results are those of its version 1.24, except where they can be seen at a glance. */
#include "tests/kernels/nn/cases.h"

static const TestCase fused[] = {
  { "com.microsoft.Gelu(f32[3]{-1, 0.5, 2})", "f32[3]{-0.1586553, 0.3457312, 1.9545}" },
  { "com.microsoft.BiasGelu(f32[3]{-1, 0.5, 2}, f32[3]{2, 0, -1})", "f32[3]{0.8413447, 0.3457312, 0.8413447}" },
  { "com.microsoft.FastGelu(f32[3]{-1, 0.5, 2}, f32[3]{2, 0, -1})", "f32[3]{0.841192, 0.345714, 0.841192}" },
  { "com.microsoft.QuickGelu(f32[3]{-1, 0.5, 2})", "f32[3]{-0.1542042, 0.3503884, 1.935659}" },
  { "com.microsoft.QuickGelu(f32[3]{-1, 0.5, 2}) alpha=1.0", "f32[3]{-0.2689414, 0.3112296, 1.761594}" },
  { "com.microsoft.FusedMatMul(f32[3,2]{2, -1, -2, -1, 0, 2}, f32[2,3]{0, -2, -1, 1, 2, 1}) transA=1 transB=1 "
    "alpha=0.5",
    "f32[2,2]{2, -1, 0, -0.5}" },
  { "com.microsoft.FusedMatMul(f32[2,3,2]{2, -2, 2, -2, 0, -1, -1, 1, -1, 0, -1, -2}, f32[2,3,1]{1, 0, 1, 1, 2, 0}) "
    "transBatchA=1 transBatchB=1 transA=1",
    "f32[3,2,1]{1, -1, -2, 0, 0, -1}" },
  { "com.microsoft.FusedGemm(f32[2,2]{-1, 1, 2, 2}, f32[2,2]{2, 1, -1, -1}, f32[2]{-2, -2}) transB=1 "
    "activation=\"LeakyRelu\" activation_alpha=0.25",
    "f32[2,2]{-0.75, -0.5, 4, -1.5}" },
  { "com.microsoft.FusedConv(f32[1,1,2,3]{-1, -1, 0, 0, 1, 2}, f32[2,1,2,2]{2, 1, 2, -1, 2, 2, -1, 0}, f32[2]{0, 1}, "
    "f32[1,2,1,2]{1, -2, 0, -2}) activation=\"Clip\" activation_params=[-1.0, 3.0]",
    "f32[1,2,1,2]{-1, -1, -1, -1}" },
  { "com.microsoft.FusedConv(f32[1,1,2,3]{2, -1, 0, 2, 0, 1}, f32[2,1,2,2]{0, 2, 0, 1, 0, 0, 0, 0}) "
    "activation=\"Relu\"",
    "f32[1,2,1,2]{0, 1, 0, 0}" },
  { "com.microsoft.BiasGelu(f32[2,3], f32[2,3])", "invalid: input 1" },
  { "com.microsoft.Gelu(i32[2])", "invalid: X cannot be i32" },
  { "com.microsoft.FusedGemm(f32[1,1], f32[1,1]) activation=\"ScaledTanh\"", "unsupported: ScaledTanh" },
  { "com.microsoft.FusedConv(f32[1,1,1], f32[1,1,1]) activation=\"Clip\"", "invalid: 2 activation_params" },
  { "x = Input f16[n,t,3]; com.microsoft.BiasGelu(x, f16[3])", "f16[n,t,3]" },
  { "x = Input f32[t,n,3]; com.microsoft.FusedMatMul(x, x) transBatchA=1 transBatchB=1 transB=1", "f32[n,t,t]" },
};

static const TestCase normalizations[] = {
  { "y, lengths = com.microsoft.QEmbedLayerNormalization(i32[1,2]{1, 0}, i32[1,2]{0, 1}, u8[2,3]{4, 4, 8, 0, 5, 6}, "
    "u8[2,3]{4, 0, 7, 0, 0, 4}, u8[2,3]{9, 1, 0, 4, 4, 8}, u8[3]{2, 1, 3}, u8[3]{7, 7, 9}, i32[1,2]{1, 0}, f32[]{0.5}, "
    "f32[]{1}, f32[]{2}, f32[]{0.25}, f32[]{0.5}, u8[]{1}, u8[]{2}, u8[]{3}, u8[]{4}, u8[]{5})",
    "f32[1,2,3]{0.3271081, 1.786941, 2.074132, 1.353553, 1.53033, 1.646447}; i32[1]{1}" },
  { "y, inverse = SimplifiedLayerNormalization(f32[2,3]{1, 0, 0, 2, -1, 0}, f32[3]{-1, 0.5, 2}) epsilon=0.5",
    "f32[2,3]{-1.095445, 0, 0, -1.358732, -0.3396831, 0}; f32[2,1]{1.095445, 0.6793662}" },
  { "y, _, _, sum = com.microsoft.SkipLayerNormalization(f32[2,1,3]{0, 2, 0, 1, -2, 2}, f32[1,3]{0, 0, -2}, f32[3]{-1, "
    "0.5, 2}, f32[3]{1, 1, -1}, f32[3]{1, 0, -2})",
    "f32[2,1,3]{0.4919995, 1.4445, -3.794003, -0.4142137, 0.6464466, -2.414213}; f32[2,1,3]{1, 2, -4, 2, -2, -2}" },
  { "y, _, _, sum = com.microsoft.SkipSimplifiedLayerNormalization(f32[2,3]{-1, -1, -2, 0, -2, 0}, f32[2,3]{1, 0, 0, "
    "-1, 2, -1}, f32[3]{-1, 0.5, 2}, f32[3]{2, 0, -1}) epsilon=0.5",
    "f32[2,3]{-0.8798827, -0.2199707, -2.639648, -0.6793662, 0, -2.717465}; f32[2,3]{2, -1, -3, 1, 0, -2}" },
  { "y, lengths, sum = com.microsoft.EmbedLayerNormalization(i32[1,2]{1, 0}, i32[1,2]{0, 1}, f32[2,3]{1, 2, 1, 0, -2, "
    "1}, f32[3,3]{1, 0, -1, -2, 2, -2, 0, -2, 1}, f32[2,3]{1, -2, -2, -2, -2, 2}, f32[3]{-1, 0.5, 2}, f32[3]{2, -1, "
    "-2}, i32[1,2]{1, 0})",
    "f32[1,2,3]{0.6636938, -1.534522, -2.534523, 3.38873, -0.5370899, -1.07418}; i32[1]{1}; f32[1,2,3]{2, -4, -2, -3, "
    "2, 1}" },
  { "y, lengths = com.microsoft.EmbedLayerNormalization(i32[2,1]{1, 0}, _, f32[2,3]{-1, 0, 0, 0, 1, 1}, f32[3,3]{1, 0, "
    "0, 2, 2, 1, -2, 0, 2}, _, f32[3]{-1, 0.5, 2}, f32[3]{1, -2, 0}, _, i32[1,1]{2})",
    "f32[2,1,3]{2.297771, -1.918889, 2.2711, 2.297771, -1.918889, 2.2711}; i32[2]{0, 0}" },
  { "com.microsoft.SkipLayerNormalization(f16[1,2]{60000, -60000}, f16[1,2]{60000, -60000}, f16[2]{1})",
    "f16[1,2]{1, -1}" },
  { "com.microsoft.SkipLayerNormalization(f32[2,3,4], f32[1,4], f32[4])",
    "invalid: the lengths of the input and the skip" },
  { "com.microsoft.EmbedLayerNormalization(i32[1,3]{0}, _, f32[1,2], f32[2,2], _, f32[2], f32[2])",
    "invalid: more tokens than rows" },
  { "x = Input f32[n,t,4]; y, mean, _, sum = com.microsoft.SkipLayerNormalization(x, x, f32[4])",
    "f32[n,t,4]; f32[n,t,1]; f32[n,t,4]" },
  { "x = Input i32[n,t]; y, lengths = com.microsoft.EmbedLayerNormalization(x, _, f16[9,4], f16[8,4], _, f16[4], "
    "f16[4])",
    "f16[n,t,4]; i32[n]" },
};

static const TestCase attention[] = {
  { "com.microsoft.MultiHeadAttention(f32[1,2,2]{0, 2, 0, -1}, f32[1,3,2]{-2, 1, 2, 0, -2, -2}, f32[1,3,4]{1, -1, 0, "
    "2, -1, 1, -2, -2, -2, -1, 0, -2}, f32[8]{1, 2, 0, -2, 2, -2, 0, 2}, i32[1,3]{1, 0, 1}, f32[1,1,2,3]{-1, 0, -1, "
    "-1, -1, -2}) num_heads=2 scale=0.5",
    "f32[1,2,4]{1.5, -3, 0, 3.99011, 2.193176, -3, 0, 3.696567}" },
  { "y, k, v = com.microsoft.MultiHeadAttention(f32[1,2,2]{1, -1, 2, -1}, f32[1,2,2]{1, 0, 1, -2}, f32[1,2,2]{2, -2, "
    "2, -1}, _, _, _, f32[1,1,1,2]{1, 0}, f32[1,1,1,2]{1, -1}) num_heads=1 unidirectional=1",
    "f32[1,2,2]{1.5, -1.5, 1.836421, -1.163579}; f32[1,1,3,2]{1, 0, 1, 0, 1, -2}; f32[1,1,3,2]{1, -1, 2, -2, 2, -1}" },
  { "com.microsoft.MultiHeadAttention(f32[1,1,2]{-1, 1}, f32[1,2,3,1]{-2, -1, 1, 2, 0, 2}, f32[1,2,3,1]{-1, -2, 1, -1, "
    "2, 0}, f32[6]{2, 1, 1, -2, 2, -2}, i32[1]{2}) num_heads=2",
    "f32[1,1,2]{-1.731059, -0.9460413}" },
  { "com.microsoft.Attention(f32[1,3,2]{-2, 0, -2, 1, 2, 2}, f32[2,6]{1, 1, -0.5, 0.5, -0.5, -1, 0.5, 1, 1, 0.5, 1, "
    "-1}, f32[6]{-1, -0.5, -1, 0.5, -1, -0.5}, i32[2]{3, 1}) num_heads=2",
    "f32[1,3,2]{0.04742587, 0.4903663, 0.07585818, 0.3851131, 0.880797, -4.499208}" },
  { "com.microsoft.Attention(f32[1,2,2]{0, 0, 0, 2}, f32[2,4]{1, 1, 0.5, 0, 0, 0.5, 0, 0}, f32[4]{1, 1, -0.5, 0.5}, "
    "i32[1,2,2]{1, 0, 0, 1}) num_heads=1 qkv_hidden_sizes=[1, 1, 2] mask_filter_value=-1.0",
    "f32[1,2,2]{-0.5, 0.5, -0.5, 0.5}" },
  { "y, present = com.microsoft.Attention(f32[1,2,1]{-2, 2}, f32[1,3]{1, -1, -0.5}, f32[3]{1, 0.5, 0}, _, "
    "f32[2,1,1,2,1]{-2, 1, 1, -2}) num_heads=1 unidirectional=1",
    "f32[1,2,1]{0.8592122, 0.9670272}; f32[2,1,1,4,1]{-2, 1, 2.5, -1.5, 1, -2, 1, -1}" },
  { "com.microsoft.QAttention(u8[1,2,2]{4, 5, 5, 2}, i8[2,6]{0, -4, 1, -5, -5, 4, 4, 2, 0, -3, -1, -3}, f32[6]{-1, 0, "
    "0, 1, 0, -1}, f32[]{0.25}, f32[]{0.5}, _, u8[]{4}, i8[]{0}) num_heads=2",
    "f32[1,2,2]{-0.246095, -0.5117848, -0.2344559, -0.7614965}" },
  { "com.microsoft.RotaryEmbedding(f32[1,2,4]{-2, 2, -2, 2, 1, -1, 0, 1}, i64[1]{1}, f32[3,1]{1, -1, -1}, f32[3,1]{1, "
    "1, -2})",
    "f32[1,2,4]{0, -4, 0, -4, -3, -1, 2, -1}" },
  { "com.microsoft.RotaryEmbedding(f32[1,1,1,6]{1, 0, 2, 0, 0, 1}, i64[1,1]{1}, f32[2,2]{-1, 1, -1, 2}, f32[2,2]{1, "
    "-1, 2, -2}) num_heads=1 rotary_embedding_dim=4 interleaved=1",
    "f32[1,1,1,6]{-1, 2, 4, -4, 0, 1}" },
  { "com.microsoft.MultiHeadAttention(f32[1,2,1,3,2]) num_heads=1", "unsupported: packed into another input" },
  { "com.microsoft.MultiHeadAttention(f32[1,2,2], f32[1,3,2], f32[1,3,2]) num_heads=1 unidirectional=1",
    "unsupported: unidirectional" },
  { "com.microsoft.MultiHeadAttention(f32[1,1,2], f32[1,1,2], f32[1,1,2], _, _, _, f32[1,1,1,2], f32[1,1,1,2]) "
    "num_heads=1",
    "unsupported: a past without a present" },
  { "com.microsoft.MultiHeadAttention(f32[1,2,3], f32[1,2,3], f32[1,2,3]) num_heads=2",
    "invalid: 3 features do not divide by 2" },
  { "com.microsoft.Attention(f32[1,2,2], f32[2,6], f32[6]) num_heads=1 do_rotary=1", "unsupported: do_rotary" },
  { "x = Input f32[n,t,2]; com.microsoft.Attention(x, f32[2,12], f32[12]) num_heads=1 do_rotary=1", "f32[n,t,4]" },
  { "x = Input f32[n,t,2]; p = Input f32[2,n,2,p,2]; y, present = com.microsoft.Attention(x, f32[2,12], f32[12], _, p) "
    "num_heads=2",
    "f32[n,t,4]; f32[2,n,2,p+t,2]" },
  { "x = Input f32[n,t,4]; m = Input f32[n,s,4]; y, k = com.microsoft.MultiHeadAttention(x, m, m, f32[12]) num_heads=2",
    "f32[n,t,4]; f32[n,2,s,2]" },
  { "y, k, v = com.microsoft.GroupQueryAttention(f32[1,2,3]{0, 1, 2, 0, 3, 4}, _, _, _, _, i32[1]{1}, i32[]{2}) "
    "num_heads=1 kv_num_heads=1 smooth_softmax=1",
    "f32[1,2,1]{1, 2}; f32[1,1,2,1]{1, 3}; f32[1,1,2,1]{2, 4}" },
  { "y, k, v = com.microsoft.GroupQueryAttention(f32[1,1,16]{1, -0.5, -0.5, 0, -1, 1, 1, 0.5, -1, 0.5, -0.5, 1, 0.5, "
    "-0.5, -0.5, -0.5}, f32[1,1,8]{0, 0, 0, -1, 2, 1, -2, 2}, f32[1,1,8]{-2, -2, -2, 0, 2, 1, -2, 0}, f32[1,1,3,8]{0, "
    "2, -1, 1, 0, 2, 2, -2, -1, -2, -2, -2, 2, 2, 0, 2, 1, -2, 1, 1, 1, 1, 0, 2}, f32[1,1,3,8]{2, -1, -1, 1, -1, -1, "
    "1, -2, -2, 1, 1, -2, 1, 1, 0, -1, -2, 0, -2, 2, 2, -1, 2, 0}, i32[1]{1}, i32[]{2}, _, _, _, f32[1,1,1,2]{0, -1}, "
    "f32[2]{2, -2}) num_heads=2 kv_num_heads=1 softcap=1.5",
    "f32[1,1,16]{0.4130002, -0.2648135, -0.2648135, 0.2259379, -0.1870623, -0.2065001, 0.1870623, -0.4518758, "
    "1.286154, -1.082158, -1.082158, 0.7894374, -0.4967163, -0.6430768, 0.4967163, -1.578875}; f32[1,1,3,8]{0, 2, -1, "
    "1, 0, 2, 2, -2, 0, 0, 0, -1, 2, 1, -2, 2, 0, 0, 0, 0, 0, 0, 0, 0}; f32[1,1,3,8]{2, -1, -1, 1, -1, -1, 1, -2, -2, "
    "-2, -2, 0, 2, 1, -2, 0, 0, 0, 0, 0, 0, 0, 0, 0}" },
  { "y, k, v = com.microsoft.GroupQueryAttention(f32[1,3,8]{-0.5, 0, 0, -1, 1, 0.5, 0.5, 0.5, 1, -0.5, -0.5, 1, -1, "
    "-0.5, -1, 0.5, 1, 0.5, 1, -0.5, -1, -1, -1, 1}, f32[1,3,8]{-1, 2, -2, -2, -1, -2, 0, 0, -1, 0, 2, 2, 2, 2, 2, 2, "
    "-1, -1, 2, 0, 0, 0, 0, -1}, f32[1,3,8]{-2, -2, -2, -2, -1, -1, 1, -2, -2, -2, 0, -2, 2, 1, -1, 0, -2, -1, 0, 0, "
    "2, 0, 2, 1}, _, _, i32[1]{2}, i32[]{3}) local_window_size=2 num_heads=1 kv_num_heads=1",
    "f32[1,3,8]{-2, -2, -2, -2, -1, -1, 1, -2, -2, -2, -1.485633, -2, -0.2284501, -0.4856334, 0.4856334, -1.485633, "
    "-2, -1.224882, 0, -0.4497649, 2, 0.2248824, 1.325353, 0.7751175}; f32[1,1,3,8]{-1, 2, -2, -2, -1, -2, 0, 0, -1, "
    "0, 2, 2, 2, 2, 2, 2, -1, -1, 2, 0, 0, 0, 0, -1}; f32[1,1,3,8]{-2, -2, -2, -2, -1, -1, 1, -2, -2, -2, 0, -2, 2, 1, "
    "-1, 0, -2, -1, 0, 0, 2, 0, 2, 1}" },
  { "y, k, v = com.microsoft.GroupQueryAttention(f32[1,1,48]{2, 2, -1, -1, 2, 1, -2, -1, -1, 2, 1, 1, 2, -2, 2, -1, 2, "
    "-2, 1, -2, 2, -1, 1, 2, -1, 0, 1, -1, 0, 0, -1, -1, -2, 1, 0, -2, 2, -1, -1, -1, -1, -2, 2, 1, 0, -2, 1, -1}, _, "
    "_, f32[1,1,1,16]{-0.5, -1, 1, 0.5, 0.5, -0.5, 0, 0.5, 0, -0.5, -0.5, -1, 0, -0.5, -0.5, 0.5}, f32[1,1,1,16]{-1, "
    "2, 0, -1, 0, 2, -2, -2, -1, 0, 0, -1, -1, 0, -1, -1}, i32[1]{1}, i32[]{2}, f32[2,8]{0, 1, -1, -0.5, 0.5, 1, 0.5, "
    "-1, -1, 0, -1, 0, 0.5, 0.5, -1, -0.5}, f32[2,8]{-1, 0, -1, -1, 1, -0.5, -0.5, 0.5, 0, -1, 0, 0, 1, -0.5, -1, -1}) "
    "do_rotary=1 num_heads=1 kv_num_heads=1",
    "f32[1,1,16]{-1.173288, 1.826712, 0, -1.173288, 0.3465764, 1.480135, -1.826712, -1.826712, -1, -0.3465764, "
    "0.3465764, -0.6534235, -0.8267118, -0.3465764, -0.6534235, -1}; f32[1,1,2,16]{-0.5, -1, 1, 0.5, 0.5, -0.5, 0, "
    "0.5, 0, -0.5, -0.5, -1, 0, -0.5, -0.5, 0.5, -2, 0, -1, 0, 1, -0.5, -2, -2, 1, 2, -1, 0, 2, 0.5, 0, -1.5}; "
    "f32[1,1,2,16]{-1, 2, 0, -1, 0, 2, -2, -2, -1, 0, 0, -1, -1, 0, -1, -1, -2, 1, 0, -2, 2, -1, -1, -1, -1, -2, 2, 1, "
    "0, -2, 1, -1}" },
  { "y, k, v = com.microsoft.GroupQueryAttention(f32[2,1,1]{0}, f32[2,1,1]{5}, f32[2,1,1]{6}, f32[2,1,2,1]{1, 2, 3, "
    "4}, f32[2,1,2,1]{1, 2, 4, 8}, i32[2]{2, 1}, i32[]{3}) num_heads=1 kv_num_heads=1",
    "f32[2,1,1]{3, 5}; f32[2,1,3,1]{1, 2, 5, 3, 5, 0}; f32[2,1,3,1]{1, 2, 6, 4, 6, 0}" },
  { "y, k, v = com.microsoft.GroupQueryAttention(f32[1,1,3], _, _, f32[1,1,1,1], f32[1,1,1,1], i32[1]{2}, i32[]{2}) "
    "num_heads=1 kv_num_heads=1",
    "invalid: seqlens_k cannot be 2" },
  { "y, k, v, qk = com.microsoft.GroupQueryAttention(f32[1,1,3], _, _, _, _, i32[1]{0}, i32[]{1}) num_heads=1 "
    "kv_num_heads=1 qk_output=1",
    "unsupported: output_qk" },
  { "x = Input f16[n,t,8]; p = Input f16[n,1,9,2]; l = Input i32[n]; y, k, v = com.microsoft.GroupQueryAttention(x, _, "
    "_, p, p, l, i32[]{7}) num_heads=2 kv_num_heads=1",
    "f16[n,t,4]; f16[n,1,9,2]; f16[n,1,9,2]" },
};

static const TestCase quantized_products[] = {
  { "com.microsoft.MatMulNBits(f32[1,18]{-2, -2, 0, 2, 0, 1, -2, -1, -1, -1, 1, 1, 2, 1, 0, 2, 2, 2}, u8[1,2,8]{152, "
    "123, 82, 168, 138, 139, 9, 79, 247, 116, 115, 184, 217, 141, 171, 161}, f32[2]{0.5, 2}) K=18 N=1 block_size=16",
    "f32[1,1]{13}" },
  { "com.microsoft.MatMulNBits(f32[1,18]{1, 0, -1, 2, 1, 1, 1, -2, -1, 2, -1, 2, 2, 2, -2, -1, -2, -1}, u8[2,2,4]{108, "
    "62, 199, 14, 32, 120, 147, 217, 86, 196, 132, 169, 177, 216, 5, 168}, f32[4]{0.5, 2, 1, 3}, u8[2]{126, 57}, _, "
    "f32[2]{0, 2}) K=18 N=2 bits=2 block_size=16",
    "f32[1,2]{23.5, 12}" },
  { "com.microsoft.MatMulNBits(f32[1,16]{1, -1, 1, 2, 1, -1, -2, -2, -2, 1, 2, -2, -1, 2, -1, 0}, u8[1,1,16]{205, 199, "
    "40, 13, 211, 139, 0, 173, 183, 33, 219, 155, 122, 36, 38, 77}, f32[1]{0.5}, u8[1]{116}) K=16 N=1 bits=8 "
    "block_size=16",
    "f32[1,1]{-131.5}" },
  { "com.microsoft.MatMulNBits(f32[1,32]{-1, 2, 1, 0, -2, -1, -2, 2, 1, -1, 1, 0, 0, 1, -1, 0, 1, 2, 0, 2, -1, 2, 2, "
    "1, -1, 0, 2, 1, 1, -2, 1, -2}, u8[1,2,8]{174, 197, 191, 210, 225, 125, 235, 241, 65, 223, 41, 192, 229, 202, 52, "
    "52}, f32[2]{0.5, 2}, f32[2]{3.5, 6}, i32[32]{0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, "
    "1, 0, 1, 0, 1, 0, 1, 0, 1}) K=32 N=1 block_size=16",
    "f32[1,1]{75}" },
  { "com.microsoft.MatMulIntegerToFloat(u8[2,2]{2, 2, 8, 8}, i8[2,2]{5, 0, 4, 1}, f32[]{0.5}, f32[2]{1, 0.25}, "
    "u8[]{3}, i8[2]{0, 2}, f32[2]{-1, -1})",
    "f32[2,2]{-5.5, -0.625, 21.5, -2.875}" },
  { "com.microsoft.DynamicQuantizeMatMul(f32[1,3]{-1, 0.3, 2}, i8[3,2]{5, -4, 3, -4, 1, -4}, f32[2]{1, 0.25}, _, "
    "f32[2]{-2, 2})",
    "f32[1,2]{-4.082353, 0.6941177}" },
  { "com.microsoft.QGemm(u8[2,2]{1, 1, 0, 2}, f32[]{0.5}, u8[]{3}, i8[2,2]{4, -4, -3, 0}, f32[2]{1, 0.25}, i8[2]{-4, "
    "4}, i32[2]{7, -9}) transB=1 alpha=2.0",
    "f32[2,2]{-9, 3.25, -17, 4}" },
  { "com.microsoft.QGemm(u8[2,2]{5, 4, 2, 1}, f32[]{0.5}, u8[]{3}, i8[2,2]{1, 5, 5, 1}, f32[]{0.25}, i8[]{0}, _, "
    "f32[]{0.3}, u8[]{100}) transA=1",
    "u8[2,2]{99, 104, 96, 101}" },
  { "y, h, c = com.microsoft.DynamicQuantizeLSTM(f32[2,1,2]{-1, 0.3, 2, 0.7}, i8[1,2,8]{4, 4, -3, 1, 5, 5, -1, 3, 0, "
    "-1, -2, 3, 5, 2, -2, -1}, i8[1,2,8]{3, 3, 1, 5, 2, 0, -4, 2, 0, -3, 5, -2, 1, -4, -3, 1}, _, _, _, _, _, "
    "f32[1]{0.25}, i8[1]{0}, f32[1]{0.5}, i8[1]{0}) hidden_size=2",
    "f32[2,1,1,2]{0.01677963, -0.08451426, -0.05602462, 0.4036896}; f32[1,1,2]{-0.05602462, 0.4036896}; "
    "f32[1,1,2]{-0.5378039, 0.5928029}" },
  { "com.microsoft.MatMulNBits(f32[1,16], u8[1,1,6], f32[1]) K=16 N=1 bits=3 block_size=16", "unsupported: 3 bits" },
  { "com.microsoft.MatMulNBits(f32[1,16], u8[1,1,8], f32[2]) K=16 N=1 block_size=16", "invalid: the number of scales" },
  { "x = Input f16[n,t,16]; com.microsoft.MatMulNBits(x, u8[3,1,8], f16[3]) K=16 N=3 block_size=16", "f16[n,t,3]" },
};

static const TestCase qlinear[] = {
  { "com.microsoft.QuantizeLinear(f32[3]{-9, 1, 9}, 0.5, i4[]{1})", "i4[3]{-8, 3, 7}" },
  { "com.microsoft.QLinearAdd(u8[2,2]{0, 5, 3, 0}, f32[]{0.5}, u8[]{4}, u8[2]{7, 9}, f32[]{0.5}, u8[]{4}, f32[]{0.37}, "
    "u8[]{20})",
    "u8[2,2]{19, 28, 23, 21}" },
  { "com.microsoft.QLinearMul(u8[2,2]{0, 4, 0, 9}, f32[]{0.5}, u8[]{4}, u8[2]{6, 3}, f32[]{0.5}, u8[]{4}, f32[]{0.37}, "
    "u8[]{20})",
    "u8[2,2]{15, 20, 15, 17}" },
  { "com.microsoft.QLinearLeakyRelu(u8[4]{8, 5, 4, 0}, f32[]{0.5}, u8[]{4}, f32[]{0.37}, u8[]{20}) alpha=0.3",
    "u8[4]{25, 21, 20, 18}" },
  { "com.microsoft.QLinearSigmoid(i8[4]{1, 0, -3, 0}, f32[]{0.5}, _, f32[]{0.01}, i8[]{-50})", "i8[4]{12, 0, -32, 0}" },
  { "com.microsoft.QLinearSoftmax(u8[1,2,2]{2, 2, 4, 4}, f32[]{0.5}, u8[]{4}, f32[]{0.00390625}, u8[]{0}) axis=1 "
    "opset=11",
    "u8[1,2,2]{34, 34, 94, 94}" },
  { "com.microsoft.QLinearSoftmax(u8[1,2,2]{2, 9, 4, 4}, f32[]{0.5}, u8[]{4}, f32[]{0.00390625}, u8[]{0}) axis=1 "
    "opset=13",
    "u8[1,2,2]{69, 237, 187, 19}" },
  { "com.microsoft.QLinearGlobalAveragePool(u8[1,1,3,2]{1, 6, 9, 0, 6, 3}, f32[]{0.5}, u8[]{4}, f32[]{0.37}, u8[]{20}) "
    "channels_last=1",
    "u8[1,1,1,2]{22, 19}" },
  { "com.microsoft.QLinearAveragePool(u8[1,1,2,3]{0, 2, 1, 9, 8, 6}, f32[]{0.5}, u8[]{4}, f32[]{0.37}, u8[]{20}) "
    "kernel_shape=[2, 2]",
    "u8[1,1,1,2]{21, 20}" },
  { "com.microsoft.QLinearConcat(f32[]{0.37}, u8[]{20}, u8[2]{3, 9}, f32[]{0.5}, u8[]{4}, u8[1]{2}, f32[]{2}, u8[]{0}) "
    "axis=0",
    "u8[3]{19, 27, 31}" },
  { "com.microsoft.QLinearWhere(bool[2]{1, 0}, u8[2]{5, 0}, f32[]{0.5}, u8[]{4}, u8[2]{9, 6}, f32[]{2}, u8[]{0}, "
    "f32[]{0.37}, u8[]{20})",
    "u8[2]{21, 52}" },
  { "com.microsoft.QLinearConv(u8[1,1,3,2]{4, 5, 8, 8, 5, 1}, f32[]{0.5}, u8[]{4}, u8[1,2,1,2]{4, 7, 7, 8}, "
    "f32[]{0.5}, u8[]{4}, f32[]{0.37}, u8[]{20}) channels_last=1",
    "u8[1,1,2,1]{41, 22}" },
  { "com.microsoft.QuantizeLinear(f32[3]{-1, 0.5, 2}, f32[]{0.001}, i16[]{-7})", "i16[3]{-1007, 493, 1993}" },
  { "com.microsoft.DequantizeLinear(u8[2,1]{8, 8}, f32[2]{0.5, 2}, u8[2]{9, 7}) axis=0", "f32[2,1]{-0.5, 2}" },
  { "com.microsoft.QLinearReduceMean(u8[2,2]{1, 3, 5, 9}, 1.0, _, 0.5) axes=[1] keepdims=0", "u8[2]{4, 14}" },
  { "com.microsoft.QLinearAveragePool(u8[1,1,3], 1.0, _, 1.0) kernel_shape=[2] ceil_mode=1 count_include_pad=1",
    "unsupported: ceil_mode" },
  { "x = Input i8[n,h,w,3]; com.microsoft.QLinearGlobalAveragePool(x, 1.0, i8[]{0}, 1.0, i8[]{0}) channels_last=1",
    "i8[n,1,1,3]" },
};

int
main (int argc, char **argv)
{
  static const CaseTable tables[] = { CASE_TABLE (fused), CASE_TABLE (normalizations), CASE_TABLE (attention),

                                      CASE_TABLE (quantized_products), CASE_TABLE (qlinear) };

  test_init (&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++) {
    test_add_case_list (tables[i].name, tables[i].cases, tables[i].count);
    add_mutations (&tables[i]);
  }
  return g_test_run ();
}
