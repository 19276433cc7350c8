#include "tests/passes/passes.h"

#define RUNTIME "--target onnxruntime"

#define X "x = Input f32[b,3,8]; "
#define SKIPPED "opset 23; u = Input f32[2,3,8]; v = Input f32[2,3,8]; x = Add(u, v); "
#define X23 "opset 23; " X
#define POWER "s = Mul(x, x); m = ReduceMean(s, {-1}); "
#define ROOT "a = Add(m, 0.01); r = Sqrt(a); "
#define CENTRED "u = ReduceMean(x) axes=[-1]; d = Sub(x, u); s = Mul(d, d); m = ReduceMean(s) axes=[-1]; " ROOT
#define KERAS                                                                                                          \
  "i = Reciprocal(r); g = Mul(i, f32[1,1,8]); p = Mul(x, g); t = Mul(u, g); o = Sub(f32[8], t); n = Add(p, o)"
#define WIDE "h = Input f16[2,8]; x = Cast(h) to=1; "
#define GROUPED "x = Input f32[2,4,3]; g = Reshape(x, {0, 2, -1}); i = InstanceNormalization(g, f32[2]{1}, f32[2]{0}); "

#define HEADS "x = Input f32[b,2,t,8]; "
#define DOUBLED "f = Concat(w, w) axis=-1; c = Cos(f); s = Sin(f); "
#define TABLES "w = Input f32[b,1,t,4]; " DOUBLED
#define HALVES "l = Slice(x, {0}, {4}, {-1}); h = Slice(x, {-4}, {99}, {-1}); "
#define PRODUCTS "p = Mul(x, c); q = Mul(k, s); "
#define SWAPPED "m = Neg(h); k = Concat(m, l) axis=-1; " PRODUCTS
#define ROTATED HALVES SWAPPED "n = Add(p, q)"
#define INTERLEAVED                                                                                                    \
  "l = Slice(x, {0}, {8}, {3}, {2}); h = Slice(x, {1}, {8}, {3}, {2}); m = Neg(h); mu = Unsqueeze(m, {4}); "           \
  "lu = Unsqueeze(l, {4}); j = Concat(mu, lu) axis=4; k = Reshape(j, {0, 0, 0, 8}); " PRODUCTS "n = Add(p, q)"
#define COMPLEX                                                                                                        \
  "c = Input f32[b,1,t,4]; s = Input f32[b,1,t,4]; lc = Mul(l, c); hs = Mul(h, s); m = Sub(lc, hs); hc = Mul(h, c); "  \
  "ls = Mul(s, l); i = Add(ls, hc); "

#define GELU "s = Div(x, 1.4142135); e = Erf(s); g = Add(e, 1.0); h = Mul(0.5, x); n = Mul(g, h)"
#define TANH_GELU                                                                                                      \
  "c = Pow(x, 3.0); t = Mul(c, 0.044715); s = Add(x, t); i = Mul(s, 0.7978846); e = Tanh(i); g = Add(e, 1.0); "        \
  "h = Mul(x, 0.5); n = Mul(h, g)"
#define SUM "k = Input f32[b,3,8]; s = Add(x, k); "
#define WORDS "ids = Input i64[2,3]; w = Gather(f32[10,8], ids); "
#define COUNTED "at = Slice(i64[1,4]{0, 1, 2, 3}, {0}, {3}, {1}); p = Gather(f32[4,8], at); "

const Case recogniser_cases[] = {
  { "recognise-layer-norm", X CENTRED KERAS, "=> LayerNormalization", .node = "o" },
  { "recognise-layer-norm",
    X "u = GlobalAveragePool(x); d = Sub(x, u); s = Mul(d, d); m = GlobalAveragePool(s); " ROOT KERAS,
    "=> LayerNormalization", .node = "o" },
  { "recognise-layer-norm",
    X "u = GlobalAveragePool(x); d = Sub(x, u); s = Mul(d, d); m = ReduceMean(s) axes=[1,2]; " ROOT KERAS,
    "wrong-attribute", .node = "o" },
  { "recognise-layer-norm", X CENTRED "i = Reciprocal(r); n = Mul(i, d)", "=> LayerNormalization" },
  { "recognise-layer-norm",
    "x = Input f16[2,8]; u = ReduceMean(x) axes=[-1]; c = Sub(x, u); d = Cast(c) to=11; s = Mul(d, d); "
    "m = ReduceMean(s) axes=[-1]; a = Add(m, f64[]{0.01}); r = Sqrt(a); q = Div(d, r); h = Cast(q) to=10; n = Mul(h, "
    "f16[8])",
    "=> LayerNormalization", .node = "q" },
  { "recognise-layer-norm", "opset 11; " X CENTRED "n = Div(d, r)", "=> LayerNormalization", RUNTIME },

  { "recognise-rms-norm", X23 POWER ROOT "i = Reciprocal(r); q = Mul(i, x); n = Mul(f32[1,8], q)",
    "=> RMSNormalization", .node = "m" },
  { "recognise-rms-norm", X23 POWER "a = Add(m, 0.01); i = Pow(a, -0.5); g = Mul(i, f32[8]); n = Mul(x, g)",
    "=> RMSNormalization", .node = "m" },
  { "recognise-rms-norm", X23 "t = ReduceSumSquare(x, {1, 2}); m = Div(t, 24.0); " ROOT "n = Div(x, r)",
    "=> RMSNormalization", .node = "m" },
  { "recognise-rms-norm", X23 POWER ROOT "q = Div(x, r); n = Mul(q, f32[3,1])", "=> RMSNormalization Mul",
    .node = "m" },
  { "recognise-rms-norm", X "s = Mul(x, x); m = ReduceMean(s) axes=[2]; " ROOT "n = Div(x, r)",
    "=> SimplifiedLayerNormalization", RUNTIME, "m" },
  { "recognise-rms-norm", X23 "s = Mul(x, x); t = ReduceSum(s, {2}); m = Div(t, 7.0); " ROOT "n = Div(x, r)",
    "wrong-value", .node = "m" },
  { "recognise-rms-norm", X23 POWER "r = Sqrt(m); a = Add(r, 1.0); n = Div(x, a)", "other-operator", .node = "m" },
  { "recognise-rms-norm", X23 "s = Mul(x, x); m = ReduceMean(s, {1}); " ROOT "n = Div(x, r)", "wrong-attribute",
    .node = "m" },
  { "recognise-rms-norm", "opset 23; x = Input f32[2,k]; " POWER ROOT "n = Div(x, r)", "unknown-shape", .node = "m" },
  { "recognise-rms-norm", "opset 23; x = Input f32[2,0]; " POWER ROOT "n = Div(x, r)", "empty-axis", .node = "m" },
  { "recognise-rms-norm", "opset 23; x = Input f16[2,8]; " POWER "r = Sqrt(m); n = Div(x, r)", "wrong-type",
    .node = "m" },
  { "recognise-rms-norm", SKIPPED POWER ROOT "n = Div(x, r)", "runtime-pattern", .node = "m" },
  { "recognise-rms-norm", SKIPPED POWER ROOT "n = Div(x, r)", "=> Add RMSNormalization", "--opset 23", "m" },
  { "recognise-rms-norm", X CENTRED "n = Div(d, r)", "runtime-pattern", RUNTIME, "m" },

  { "fuse-norm-casts", WIDE "l = LayerNormalization(x, f32[8]{1.3}, f32[8]{0.1}); n = Cast(l) to=10",
    "=> LayerNormalization", .node = "l" },
  { "fuse-norm-casts",
    WIDE "l = LayerNormalization(x, f32[8]{1}); c = Cast(l) to=10; g = Mul(c, f16[8]); n = Add(g, f16[8])",
    "=> LayerNormalization", .node = "l" },
  { "fuse-norm-casts", "opset 23; " WIDE "l = RMSNormalization(x, f32[8]{2}); c = Cast(l) to=10; n = Mul(c, f16[8])",
    "=> RMSNormalization Mul", .node = "l" },
  { "fuse-norm-casts", "h = Input bf16[2,8]; x = Cast(h) to=1; n = LayerNormalization(x, f32[8]{1})", "wrong-type" },

  { "recognise-group-norm", "opset 21; " GROUPED "r = Reshape(i, {2, 4, 3}); n = Mul(r, f32[3])",
    "=> GroupNormalization Mul", .node = "i" },
  { "recognise-group-norm", "opset 21; " GROUPED "n = Reshape(i, {2, 3, 4})", "other-shape", .node = "i" },
  { "recognise-group-norm", "opset 18; " GROUPED "n = Reshape(i, {2, 4, 3})", "old-opset", .node = "i" },

  { "recognise-rotary", "opset 23; " HEADS TABLES ROTATED, "=> Cos Sin Squeeze Squeeze RotaryEmbedding", .node = "m" },
  { "recognise-rotary", "opset 23; " HEADS "w = Input f32[t,4]; " DOUBLED ROTATED,
    "=> Cos Sin Unsqueeze Shape Gather Concat Expand Unsqueeze Shape Gather Concat Expand RotaryEmbedding",
    .node = "m" },
  { "recognise-rotary", HEADS "w = Input f32[t,4]; " DOUBLED ROTATED, "=> Cos Sin RotaryEmbedding", RUNTIME, "m" },
  { "recognise-rotary", HEADS TABLES ROTATED,
    "=> Cos Sin Squeeze Shape Slice ReduceProd Range Reshape Reshape Squeeze Reshape RotaryEmbedding", RUNTIME, "m" },
  { "recognise-rotary", "opset 23; x = Input f32[b,t,2,8]; w = Input f32[b,t,1,4]; " DOUBLED ROTATED,
    "=> Cos Sin Transpose Squeeze Squeeze RotaryEmbedding Transpose", .node = "m" },
  { "recognise-rotary",
    "opset 23; y = Input f32[b,2,t,12]; x, rest = Split(y, {8, 4}) axis=3; " TABLES HALVES SWAPPED
    "o = Add(p, q); n = Concat(o, rest) axis=3",
    "=> Cos Sin Squeeze Squeeze RotaryEmbedding", .node = "m" },
  { "recognise-rotary",
    "opset 23; " HEADS "w = Input f32[b,1,t,4]; f = Gather(w, {0, 0, 1, 1, 2, 2, 3, 3}) axis=3; c = Cos(f); "
    "s = Sin(f); " INTERLEAVED,
    "=> Gather Slice Cos Slice Sin Squeeze Squeeze RotaryEmbedding", .node = "m" },
  { "recognise-rotary", "opset 23; " HEADS HALVES COMPLEX "n = Concat(m, i) axis=3",
    "=> Squeeze Squeeze RotaryEmbedding", .node = "m" },
  { "recognise-rotary",
    "opset 23; " HEADS "y = Reshape(x, {0, 0, 0, 4, 2}); l = Gather(y, 0) axis=4; h = Gather(y, 1) axis=4; " COMPLEX
    "mu = Unsqueeze(m, {4}); iu = Unsqueeze(i, {4}); j = Concat(mu, iu) axis=4; n = Reshape(j, {0, 0, 0, 8})",
    "=> Reshape Reshape Squeeze Squeeze RotaryEmbedding", .node = "m" },
  { "recognise-rotary",
    "opset 23; " HEADS
    "v = Input f32[b,1,t,2]; w = Input f32[b,1,t,2]; c = Concat(v, w, v, w) axis=3; s = Sin(c); " ROTATED,
    "=> Concat Slice Slice Sin Squeeze Squeeze RotaryEmbedding", .node = "m" },
  { "recognise-rotary", "opset 23; " HEADS TABLES INTERLEAVED, "unequal-angles", .node = "m" },
  { "recognise-rotary",
    "opset 23; x = Input f32[1,2,1,8]; c = Const f32[8]{1, 2, 3, 4, 1, 2, 3, 5}; s = Const f32[8]{1}; " ROTATED,
    "unequal-angles", .node = "m" },
  { "recognise-rotary",
    "opset 23; " HEADS TABLES "h = Slice(x, {0}, {4}, {3}); l = Slice(x, {4}, {8}, {3}); " SWAPPED "n = Add(p, q)",
    "other-parts", .node = "m" },
  { "recognise-rotary", "opset 23; " HEADS "w = Input f32[b,2,t,4]; " DOUBLED ROTATED, "angles-per-head", .node = "m" },
  { "recognise-rotary", "opset 23; x = Input f32[1,2,3,8]; w = Input f32[2,1,3,4]; " DOUBLED ROTATED, "widens-shape",
    .node = "m" },
  { "recognise-rotary", "opset 23; x = Input f64[1,2,3,8]; w = Input f64[3,4]; " DOUBLED ROTATED, "wrong-type",
    .node = "m" },
  { "recognise-rotary", HEADS TABLES ROTATED, "old-opset", .node = "m" },

  { "recognise-gelu", X GELU, "=> Gelu", RUNTIME },
  { "recognise-tanh-gelu", X TANH_GELU, "=> FastGelu", RUNTIME },
  { "recognise-tanh-gelu",
    "opset 20; " X "a = Mul(x, 0.044715); s = Mul(a, x); f = Add(s, 1.0); k = Mul(x, 0.79788456); i = Mul(k, f); "
    "e = Tanh(i); g = Add(e, 1.0); h = Mul(x, 0.5); n = Mul(h, g)",
    "=> Gelu" },
  { "recognise-tanh-gelu", "x = Input f32[]; " TANH_GELU, "wrong-rank", RUNTIME },
  { "recognise-swish", "opset 24; " X "a = Mul(1.702, x); g = Sigmoid(a); n = Mul(g, x)", "=> Swish" },
  { "recognise-swish", X "g = Sigmoid(x); n = Mul(g, x)", "=> QuickGelu", RUNTIME },

  { "fuse-bias-gelu", "opset 20; " X "s = Add(f32[8], x); n = Gelu(s) approximate=\"tanh\"", "=> FastGelu", RUNTIME },
  { "fuse-bias-gelu", X "s = Add(x, f32[8]); n = com.microsoft.Gelu(s)", "=> BiasGelu", RUNTIME },
  { "fuse-bias-gelu", "opset 20; " X "s = Add(x, f32[8]); n = Gelu(s)", "needs-target" },

  { "fuse-skip-norm", X SUM "l = LayerNormalization(s, f32[8]); n = Mul(l, s)", "=> SkipLayerNormalization Mul",
    RUNTIME, "l" },
  { "fuse-skip-norm", X23 SUM "a = Add(s, f32[8]); n = RMSNormalization(a, f32[8]); z = Output(a)",
    "=> SkipSimplifiedLayerNormalization", RUNTIME },
  { "fuse-skip-norm", X "s = Add(f32[1,3,8], x); n = LayerNormalization(s, f32[8])", "=> SkipLayerNormalization",
    RUNTIME },
  { "fuse-skip-norm", X SUM "n = LayerNormalization(s, f32[8])", "needs-target" },
  { "fuse-skip-norm", "x = Input f32[2,2,3,8]; s = Add(x, x); n = LayerNormalization(s, f32[8])", "wrong-rank",
    RUNTIME },
  { "fuse-skip-norm", WORDS COUNTED "s = Add(w, p); n = LayerNormalization(s, f32[8])", "runtime-pattern", RUNTIME },

  { "fuse-embed-norm", WORDS COUNTED "s = Add(p, w); l = LayerNormalization(s, f32[8]); n = Mul(l, s)",
    "=> Cast EmbedLayerNormalization Mul", RUNTIME, "l" },
  { "fuse-embed-norm",
    WORDS COUNTED "types = Input i32[2,3]; t = Gather(f32[2,8], types); a = Add(t, w); s = Add(a, p); "
                  "n = LayerNormalization(s, f32[8], f32[8])",
    "=> Cast EmbedLayerNormalization", RUNTIME },
  { "fuse-embed-norm",
    WORDS "at = Slice(i64[1,4]{2, 3, 4, 5}, {0}, {3}, {1}); p = Gather(f32[6,8], at); s = Add(w, p); "
          "n = LayerNormalization(s, f32[8])",
    "=> Slice Cast Cast EmbedLayerNormalization", RUNTIME },
  { "fuse-embed-norm", WORDS COUNTED "e = Add(w, p); r = Relu(e); s = Add(e, r); n = LayerNormalization(s, f32[8])",
    "later-sum", RUNTIME },
  { NULL },
};
