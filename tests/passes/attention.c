#include "tests/passes/passes.h"

#define RUNTIME "--target onnxruntime"
#define Q "opset 23; q = Input f32[b,4,s,8]; "
#define QKV Q "k = Input f32[b,4,s,8]; v = Input f32[b,4,s,8]; "
#define PRODUCT "t = Transpose(k) perm=[0,1,3,2]; z = MatMul(q, t); "
#define SCORES QKV PRODUCT
#define MIX "; p = Softmax(a); n = MatMul(p, v)"
#define GUARDED "; p = Softmax(a); bad = IsNaN(p); w = Where(bad, 0.0, p); n = MatMul(w, v)"
#define FLAGS "c = Input bool[b,1,s,s]; "
#define PLACES "sizes = Shape(q); count = Gather(sizes, 2); j = Range(0, count, 1); i = Unsqueeze(j, {1}); "
#define CORE "recognise-attention"

#define MERGED "x = Input f32[b,s,32]; "
#define SPLIT "r = Reshape(x, {0, 0, 4, 8}); h = Transpose(r) perm=[0,2,1,3]; "
#define MERGE "; u = Transpose(a) perm=[0,2,1,3]; n = Reshape(u, {0, 0, 32})"
#define HEADS "com.microsoft.MultiHeadAttention"
#define REPEAT(from, to) to " = Gather(" from ", {0, 0, 1, 1}) axis=1; "
/* Two heads, with a cache of five tokens. */
#define CACHE(batch, tokens)                                                                                           \
  "q = Input f32[" batch "," tokens ",32]; k0 = Input f32[" batch ",2," tokens ",8]; pk = Input f32[" batch            \
  ",2,5,8]; pv = Input f32[" batch                                                                                     \
  ",2,5,8]; kk = Concat(pk, k0) axis=2; vv = Concat(pv, k0) axis=2; Output(kk); " REPEAT ("kk", "k")                   \
      REPEAT ("vv", "v")
#define AFTER_FIVE "ones = Expand(f32[]{-inf}, {1, 1, 3, 8}); m = Trilu(ones, 6); "
#define PADDED(fill)                                                                                                   \
  "q = Input f32[2,3,32]; k0 = Input f32[2,2,3,8]; real = Input bool[2,1,1,3]; " REPEAT (                              \
      "k0", "k") "c = And(bool[3,3]{1, 0, 0, 1, 1, 0, 1, 1, 1}, real); m = Where(c, 0.0, " fill "); "                  \
                 "n = " HEADS "(q, k, k, _, _, m) num_heads=4"

/* The reasons of each pass that starts from a fused attention. */
#define UNREADABLE(pass)                                                                                               \
  { pass, MERGED "n = " HEADS "(x, x, x, f32[96]) num_heads=4", "other-form", RUNTIME },                               \
      { pass, "x = Input f32[b,s,w]; n = " HEADS "(x, x, x) num_heads=4", "unknown-shape", RUNTIME },                  \
  {                                                                                                                    \
    pass, MERGED "n = " HEADS "(x, x, x) num_heads=4", "not-a-candidate"                                               \
  }

const Case attention_cases[] = {
  { CORE, QKV "u = Mul(0.6, q); k1 = Div(k, 2.0); t = Transpose(k1) perm=[0,1,3,2]; a = MatMul(u, t)" MIX,
    "=> Attention", .node = "p" },
  { CORE, SCORES "a = Mul(z, 0.5)" MIX, "=> Transpose Reshape MultiHeadAttention Reshape Transpose", RUNTIME, "p" },
  { CORE, SCORES "m = Input f32[b,1,s,s]; d = Add(m, z); a = Div(d, 2.0)" MIX, "=> Mul Attention", .node = "p" },
  { CORE, SCORES "m = Input f32[b,1,1,s]; a = Sub(z, m)" MIX, "=> Neg Shape Gather Concat Expand Attention",
    .node = "p" },
  { CORE, SCORES "a = Mul(z, f32[4,1,1])" MIX, "=> Unsqueeze Mul Attention", .node = "p" },
  { CORE, SCORES FLAGS "a = Where(c, z, -3e38)" MIX, "=> Where Attention", .node = "p" },
  { CORE, SCORES FLAGS "a = Where(c, -1e9, z)" MIX, "=> Where Attention", .node = "p" },
  { CORE, SCORES FLAGS "m = Where(c, 0.0, f32[]{-inf}); d = Add(z, m); a = Max(d, -3e38)" MIX, "=> Where Max Attention",
    .node = "p" },
  { CORE, SCORES FLAGS "a = Where(c, z, f32[]{-inf})" GUARDED, "=> Where ReduceMax IsInf Attention Where",
    .node = "p" },
  { CORE, SCORES FLAGS "m = Where(c, 0.0, -3e38); a = Add(z, m)" GUARDED, "=> Where Attention", .node = "p" },
  { CORE,
    "opset 23; q = Input f32[2,4,3,8]; t = Input f32[2,4,8,1]; v = Input f32[2,4,5,8]; z = MatMul(q, t); a = Add(z, "
    "f32[1,1,3,5])" MIX,
    "=> Reshape Expand Attention", .node = "p" },
  { CORE, SCORES "a = Mul(z, 0.5)" GUARDED, "=> Attention", .node = "p" },
  { CORE, SCORES "most = ReduceMax(z) axes=[-1]; a = Sub(z, most)" MIX, "=> Attention", .node = "p" },
  { CORE,
    "opset 23; q = Input f16[2,2,3,4]; k = Input f16[2,2,5,4]; " PRODUCT
    "a = Cast(z) to=1; p = Softmax(a); w = Cast(p) to=10; n = MatMul(w, k)",
    "=> Attention", .node = "p" },
  { CORE, "opset 23; q = Input f32[b,s,8]; v = Input f32[b,t,8]; k = Transpose(v) perm=[0,2,1]; a = MatMul(q, k)" MIX,
    "=> Unsqueeze Unsqueeze Unsqueeze Attention Squeeze", .node = "p" },
  { CORE,
    "opset 23; q = Input f32[6,3,8]; t = Input f32[6,8,5]; v = Input f32[6,5,8]; m = Input f32[2,1,3,5]; "
    "z = MatMul(q, t); r = Reshape(z, {2, 3, 3, 5}); d = Add(r, m); a = Reshape(d, {6, 3, 5})" MIX,
    "=> Reshape Transpose Reshape Reshape Attention Reshape", .node = "p" },
  { CORE,
    "opset 23; q = Input f32[b,s,4,8]; k = Input f32[b,t,4,8]; a = Einsum(k, q) equation=\"aecd,abcd->acbe\"; "
    "p = Softmax(a); n = Einsum(p, k) equation=\"acbe,aecd->abcd\"",
    "=> Transpose Transpose Transpose Transpose Attention Transpose", .node = "p" },
  { CORE, "opset 23; q = Input f32[1,4,3,8]; k = Input f32[2,4,5,8]; " PRODUCT "p = Softmax(z); n = MatMul(p, k)",
    "=> Expand Attention", .node = "p" },
  { CORE, SCORES "e = Input f32[s]; sizes = Shape(z); m = Expand(e, sizes); a = Add(z, m)" MIX,
    "=> Shape Gather Shape Gather Shape Gather Concat Expand Attention", .node = "p" },
  /* Each computed entry of these targets may be 0, so the facts do not know the sizes. */
  { CORE,
    QKV "sizes = Shape(k) start=2; flat = Concat({-1}, sizes) axis=0; r = Reshape(k, flat); u = Transpose(r) "
        "perm=[0,2,1]; lead = Shape(k) end=2; count = Shape(k) start=2 end=3; back = Concat(lead, {8}, count) axis=0; "
        "t = Reshape(u, back); a = MatMul(q, t)" MIX,
    "=> Attention", .node = "p" },
  { CORE, SCORES "n = Softmax(z)", "not-a-candidate" },
  { CORE, SCORES "p = Softmax(z) axis=2; n = MatMul(p, v)", "wrong-axis", .node = "p" },
  { CORE, SCORES "a = Tanh(z)" MIX, "other-operator", .node = "p" },
  { CORE, SCORES "m = Input f32[b,1,1,s]; a = Mul(z, m)" MIX, "other-operator", .node = "p" },
  { CORE, SCORES "p = Softmax(z); n = MatMul(t, p)", "other-operator", .node = "p" },
  { CORE, SCORES "p = Softmax(z); n = Einsum(p, v) equation=\"bhij,bhid->bhjd\"", "other-operator", .node = "p" },
  { CORE, SCORES "a = Mul(z, 0.5)" MIX "; Output(p)", "shared", .node = "p" },
  { CORE, SCORES FLAGS "a = Where(c, -10.0, z)" MIX, "weak-mask", .node = "p" },
  { CORE, SCORES FLAGS "d = Where(c, -1e9, z); a = Add(d, f32[4,1,1])" MIX, "weak-mask", .node = "p" },
  { CORE, SCORES "h = Cast(z) to=10; a = Cast(h) to=1" MIX, "wrong-type", .node = "p" },
  { CORE, "opset 23; v = Input f64[2,2,4,4]; a = MatMul(v, v)" MIX, "wrong-type", .node = "p" },
  { CORE, "opset 23; v = Input f32[4,4]; a = MatMul(v, v)" MIX, "wrong-rank", .node = "p" },
  { CORE, "opset 23; v = Input f32[1,4,4]; z = MatMul(v, v); a = Add(z, f32[2,4,4])" MIX, "widens-shape", .node = "p" },
  { CORE, "opset 23; v = Input f32[2,h,4,4]; a = MatMul(v, v)" MIX, "unknown-shape", .node = "p" },
  { CORE, "opset 23; v = Input f32[0,2,4,4]; a = MatMul(v, v)" MIX, "empty-axis", .node = "p" },

  { "absorb-attention-groups", Q "k = Input f32[b,1,s,8]; e = Expand(k, {4, 1, 1}); n = Attention(q, e, e)",
    "=> Attention" },
  { "absorb-attention-groups",
    MERGED "k = Input f32[b,2,1,s,8]; e = Tile(k, {1, 1, 2, 1, 1}); r = Reshape(e, {0, 4, -1, 8}); n = " HEADS
           "(x, r, r) num_heads=4",
    "=> Squeeze Gather Squeeze Gather MultiHeadAttention", RUNTIME },
  { "absorb-attention-groups", QKV "k0 = Input f32[b,2,s,8]; " REPEAT ("k0", "r") "n = Attention(q, r, v)",
    "not-repeated" },
  { "absorb-attention-groups",
    Q "k = Input f32[b,2,s,8]; m = Input f32[b,4,s,s]; " REPEAT ("k", "r") "n = Attention(q, r, r, m)",
    "not-repeated" },
  UNREADABLE ("absorb-attention-groups"),

  { "absorb-attention-cache",
    MERGED SPLIT "past = Input f32[b,4,t,8]; k = Concat(past, h) axis=-2; v = Concat(past, h) axis=2; Output(v); "
                 "n = " HEADS "(x, k, v) num_heads=4",
    "=> MultiHeadAttention", RUNTIME },
  { "absorb-attention-cache",
    QKV "kk = Concat(v, k) axis=2; vv = Concat(k, v) axis=2; n = Attention(q, kk, vv) is_causal=1", "no-cache" },
  { "absorb-attention-cache", QKV "n = Attention(q, k, v)", "no-cache" },
  UNREADABLE ("absorb-attention-cache"),

  { "absorb-attention-mask", QKV PLACES "later = Less(i, j); m = Not(later); n = Attention(q, k, v, m)",
    "=> Attention" },
  { "absorb-attention-mask", "opset 23; q = Input f32[1,1,2,4]; n = Attention(q, q, q, f32[2,2]{0, -1e9, 0, 0})",
    "=> Attention" },
  { "absorb-attention-mask", "opset 23; q = Input f32[1,1,2,4]; n = Attention(q, q, q, f32[2,2]{0})", "=> Attention" },
  { "absorb-attention-mask",
    "opset 23; q = Input f32[1,2,3,8]; past = Input f32[1,2,5,8]; " AFTER_FIVE
    "n, k, v = Attention(q, q, q, m, past, past)",
    "=> Attention" },
  { "absorb-attention-mask", QKV PLACES "m = Less(j, i); n = Attention(q, k, v, m)", "not-causal" },
  { "absorb-attention-mask", QKV PLACES "m = GreaterOrEqual(j, i); n = Attention(q, k, v, m)", "not-causal" },
  { "absorb-attention-mask", "opset 23; q = Input f32[1,1,2,4]; n = Attention(q, q, q, f32[2,2]{0, -9, 0, 0})",
    "not-causal" },
  { "absorb-attention-mask",
    "opset 23; q = Input f32[1,1,2,4]; m = Expand(f32[1,2]{0, -inf}, {2, 2}); n = Attention(q, q, q, m)",
    "not-causal" },
  UNREADABLE ("absorb-attention-mask"),

  { "absorb-attention-heads",
    "opset 23; x = Input f32[b,s,96]; r = Reshape(x, {0, 0, 3, 4, 8}); t = Transpose(r) perm=[2,0,3,1,4]; "
    "q = Gather(t, 0); k = Gather(t, 1); v = Gather(t, 2); a = Attention(q, k, v)" MERGE,
    "=> Slice Slice Slice Attention", .node = "a" },
  { "absorb-attention-heads",
    "opset 23; " MERGED SPLIT "rows = Input bool[b,1,s,1]; f = Attention(h, h, h); a = Where(rows, 0.0, f)" MERGE,
    "=> Attention Squeeze Where", .node = "f" },
  { "absorb-attention-heads",
    "opset 23; " MERGED SPLIT "c = Input f32[b,s,4]; q = RotaryEmbedding(h, c, c); n = Attention(q, h, h)",
    "=> RotaryEmbedding Attention Reshape Transpose" },
  { "absorb-attention-heads", MERGED SPLIT "n = " HEADS "(x, h, h) num_heads=4", "=> MultiHeadAttention", RUNTIME },
  /* The sizes are right, but the elements are in other places. */
  { "absorb-attention-heads",
    "opset 23; " MERGED "r = Reshape(x, {0, 0, 8, 4}); h = Transpose(r) perm=[0,3,1,2]; a = Attention(h, h, h)" MERGE,
    "not-split", .node = "a" },
  { "absorb-attention-heads", "opset 23; x = Input f16[b,s,32]; " SPLIT "n = Attention(h, h, h)", "misleads-runtime" },
  UNREADABLE ("absorb-attention-heads"),

  /* Each head has its queries, keys and values side by side. */
  { "absorb-attention-projection",
    MERGED "y = MatMul(x, f32[32,96]); r = Reshape(y, {0, 0, 4, 24}); a, c, d = Split(r, {8, 8, 8}) axis=3; "
           "q = Reshape(a, {0, 0, 32}); k = Transpose(c) perm=[0,2,1,3]; v = Transpose(d) perm=[0,2,1,3]; "
           "n = " HEADS "(q, k, v) num_heads=4 scale=0.01",
    "=> Gather Gather Attention", RUNTIME },
  { "absorb-attention-projection",
    MERGED "q = MatMul(x, f32[32,8]); v = MatMul(x, f32[32,4]); n = " HEADS "(q, q, v) num_heads=2 unidirectional=1",
    "=> Concat Gather Concat Gather Attention", RUNTIME },
  { "absorb-attention-projection", MERGED "w = Input f32[32,8]; q = MatMul(x, w); n = " HEADS "(q, q, q) num_heads=2",
    "not-constant", RUNTIME },
  { "absorb-attention-projection", MERGED "q = MatMul(x, f32[32,8]); Output(q); n = " HEADS "(q, q, q) num_heads=2",
    "shared", RUNTIME },
  UNREADABLE ("absorb-attention-projection"),

  { "recognise-grouped-attention", CACHE ("2", "1") "n = " HEADS "(q, k, v) num_heads=4",
    "=> Reshape Reshape Cast Sub Expand GroupQueryAttention", RUNTIME },
  { "recognise-grouped-attention", CACHE ("1", "3") AFTER_FIVE "n = " HEADS "(q, k, v, _, _, m) num_heads=4",
    "=> Transpose Reshape Transpose Reshape Cast Sub GroupQueryAttention", RUNTIME },
  { "recognise-grouped-attention", PADDED ("f32[]{-inf}"),
    "=> And Where Transpose Reshape Transpose Reshape Cast Sub Expand GroupQueryAttention", RUNTIME },
  { "recognise-grouped-attention", PADDED ("-3e38"), "not-causal", RUNTIME },
  { "recognise-grouped-attention", CACHE ("2", "3") AFTER_FIVE "n = " HEADS "(q, k, v, _, _, m) num_heads=4",
    "runtime-limit", RUNTIME },
  { "recognise-grouped-attention", CACHE ("2", "1") "e = Neg(vv); Output(e); n = " HEADS "(q, k, v) num_heads=4",
    "shared", RUNTIME },
  { "recognise-grouped-attention",
    MERGED "k0 = Input f32[b,2,t,8]; " REPEAT ("k0", "k") "n = " HEADS "(x, k, k) num_heads=4", "no-cache", RUNTIME },
  { "recognise-grouped-attention", MERGED "n = " HEADS "(x, x, x) num_heads=4", "not-repeated", RUNTIME },
  UNREADABLE ("recognise-grouped-attention"),

#define PAIRS(first, second)                                                                                           \
  "opset 23; m = Input bool[2,5]; q = Input f32[1,2,3,4]; a = Attention(q, q, q); Output(a); rows = Range(0, 2, 1); "  \
  "keys = Range(0, 2, 1); i = Unsqueeze(rows, {1, 2}); j = Unsqueeze(keys, {0, 2}); u = Expand(i, {2, 2, 1}); w = "    \
  "Expand(j, {2, 2, 1}); pairs = Concat(" first ", " second ") axis=-1; n = GatherND(m, pairs)"
  { "drop-mask-gathers", PAIRS ("u", "w"), "=> Attention Slice" },
  { "drop-mask-gathers", PAIRS ("w", "u"), "other-order" },

#define FLAT "x = Input f32[2,3,8]; a = " HEADS "(x, x, x) num_heads=2; f = Reshape(a, {6, 8}); "
  { "unflatten-gemm", FLAT "g = Gemm(f, f32[4,8]) transB=1; n = Reshape(g, {2, 3, 4})", "=> MultiHeadAttention MatMul",
    RUNTIME, "g" },
  { "unflatten-gemm", FLAT "n = Gemm(f, f32[8,4])", "other-operator", RUNTIME },
  { "unflatten-gemm", FLAT "g = Gemm(f, f32[8,4]); n = Reshape(g, {3, 2, 4})", "wrong-type", RUNTIME, "g" },
  { "unflatten-gemm", FLAT "g = Gemm(f, f32[8,4], f32[6,4]); n = Reshape(g, {2, 3, 4})", "wrong-rank", RUNTIME, "g" },
  { NULL },
};
