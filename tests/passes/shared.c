/* The conditions that hold for every pass. */
#include "tests/passes/passes.h"

#define X "x = Input f32[2,3]; "
#define BRANCH(body) "c = Input bool[]; n = If(c) then_branch=<" body "; Output(s)> else_branch=<t = Neg(x); Output(t)>"

#define CHAIN X "a = Mul(x, 3.0); b = Mul(a, 0.7); "
#define AMPLIFIED "amplifies-rounding"

const Case shared_cases[] = {
  { "fold-constants", X "z = Abs({0}); e = Slice(x, z, z); n = Slice(e, {-1}, {-1}, {0}, {-2})", "exposes-fault",
    .node = "z" },
  { "sink-expands", "opset 19; " X "s = Shape(x); e = Expand(1.5, s); n = Cast(e) to=17", "invalid-node", .node = "e" },
  { "inline-functions",
    "local.F = <p = Input; q = SimplifiedLayerNormalization(p, f32[3]); Output(q)>; " X "n = local.F(x)",
    "invalid-node" },
  { "fuse-gemm", X "w = DequantizeLinear(i8[3,2]{3}, 0.5); m = MatMul(x, w); n = Add(m, f32[2])", "quantized-group" },
  { "fuse-gemm", X "c = DequantizeLinear(i8[2]{3}, 0.5); e = Exp(c); m = MatMul(x, f32[3,2]); n = Add(m, e)",
    "=> DequantizeLinear Exp Gemm" },
  { "fuse-linear", CHAIN "g = com.microsoft.Gelu(b); n = Floor(g)", AMPLIFIED, .node = "a" },
  { "fuse-linear", "opset 21; " CHAIN "n = Cast(b) to=17", AMPLIFIED, .node = "a" },
  { "fuse-linear", "x = Input bf16[2]; a = Add(x, bf16[]{16}); n = Add(a, bf16[]{-16})", "loses-precision",
    .node = "a" },
  { "fuse-linear", CHAIN "n = Cast(b) to=7", AMPLIFIED, .node = "a" },
  { "fuse-linear", CHAIN "h = Cast(b) to=11; t = Transpose(h); s = ReduceSum(t); n = Floor(s)", AMPLIFIED,
    .node = "a" },
  { "fuse-linear", CHAIN "n = Less(x, b)", AMPLIFIED, .node = "a" },
  { "fuse-linear", CHAIN "s = ReduceMax(b) keepdims=0; n = Range(0.0, s, 1.0)", AMPLIFIED, .node = "a" },
  { "fuse-linear", CHAIN "p = MatMul(b, f32[3,1]{1, 0.5, 0.1}); n = Ceil(p)", AMPLIFIED, .node = "a" },
  { "fuse-linear", CHAIN BRANCH ("s = Round(b)"), AMPLIFIED, .node = "a" },
  { "fuse-linear", X BRANCH ("a = Mul(x, 3.0); s = Mul(a, 0.7)") "; f = Floor(n); Output(f)", AMPLIFIED, .node = "a" },
  { "fuse-linear",
    X "n = Loop(3, _, x) body=<i = Input i64[]; c = Input bool[]; s = Input f32[2,3]; f = Floor(s); a = Mul(f, 3.0); b "
      "= Mul(a, 0.7); Output(c); Output(b)>",
    AMPLIFIED, .node = "a" },
  { "fuse-linear", "local.F = <v = Input; w = Floor(v); Output(w)>; " CHAIN "n = local.F(b)", AMPLIFIED, .node = "a" },
  { "fuse-linear", X "a = Add(x, 0.1); b = Add(a, -0.1); n = Floor(b)", AMPLIFIED, .node = "a" },
  { "fuse-linear", CHAIN "s = Shape(b); f = Floor(x); n = Reshape(f, s)", "=> Mul Shape Floor Reshape", .node = "a" },
  { "fuse-linear", CHAIN "p = MatMul(b, f32[3,4]); n = ArgMax(p) axis=1", "=> Mul MatMul ArgMax", .node = "a" },
  { "fuse-linear", CHAIN "p = Softmax(b); n = ArgMax(p) axis=1", "=> Mul Softmax ArgMax", .node = "a" },
  { "fuse-linear", "x = Input i64[3]; a = Mul(x, 3); b = Mul(a, 7); n = Less(b, 9)", "=> Mul Less", .node = "a" },
  { "fuse-reciprocal", X "r = Reciprocal(x); m = Mul(r, x); n = Cast(m) to=6", AMPLIFIED, .node = "m" },
  { "fuse-into-weights", X "m = Mul(x, 0.7); p = MatMul(m, f32[3,1]{3}); n = Floor(p)", AMPLIFIED, .node = "m" },
  { "fuse-into-weights", X "p = MatMul(x, f32[3,1]{3}); m = Mul(p, 0.7); n = Floor(m)", AMPLIFIED, .node = "m" },
  { "recognise-hard-swish", X "g = HardSigmoid(x) alpha=0.16666667; m = Mul(g, x); n = Floor(m)", AMPLIFIED,
    .node = "m" },
  { "fold-constants", "l = Log(8.0); q = Div(l, 0.6931472); n = Floor(q)", AMPLIFIED, .node = "l" },
  { "fold-constants", "l = Pow(196.0, 0.5); q = Div(l, 3.0); n = Floor(q)", "=>", .node = "l" },

  { "fold-constants", X BRANCH ("a = Abs({1}); s = Squeeze(x, a)"), "exposes-fault", .node = "a" },
  { "fold-constants", X BRANCH ("a = Abs({1}); s = Unsqueeze(x, a)"), "=> Unsqueeze Neg If", .node = "a" },
  { "fold-constants", X BRANCH ("a = ReduceMax(i64[5000]{1}); s = Squeeze(x, a)"), "exposes-fault", .node = "a" },
  { "fix-reshape-targets", X "a = Abs({3, 2}); r = Reshape(x, a); e = Exp(r); " BRANCH ("s = Add(e, x)"),
    "exposes-fault", .node = "r" },
  { "remove-no-ops", X "i = Identity(x); a = Abs({3, 2}); r = Reshape(i, a); " BRANCH ("s = Add(r, x)"),
    "=> Abs Reshape Add Neg If", .node = "i" },
  { "fold-constants", X "b = Neg({1}); n = Slice(x, {-1}, {9223372036854775807}, {0}, b)", "exposes-fault",
    .node = "b" },
  { "fold-constants",
    X "a = Abs({2, 3}); r = Reshape(x, a); s = Slice(x, {-1}, {9223372036854775807}, {0}, {-1}); n = Add(s, r)",
    "exposes-fault", .node = "a" },
  { "inline-branch",
    X "a = Abs({1}); n = If(bool[]{false}) then_branch=<s = Squeeze(x, a); Output(s)> else_branch=<t = Neg(x); "
      "Output(t)>",
    "=> Neg" },

  { "remove-no-ops", X "a = Cast(x) to=6; i = Identity(a); n = Cast(i) to=9", "misleads-runtime", .node = "i" },
  { "remove-no-ops", X "a = Cast(x) to=11; i = Identity(a); n = Cast(i) to=9", "=> Cast Cast", .node = "i" },
  { "merge-transposes", X "a = Cast(x) to=10; t = Transpose(a); u = Transpose(t); n = Cast(u) to=9", "misleads-runtime",
    .node = "u" },
  { "remove-no-ops", X "a = Cast(x) to=7; i = Identity(a); b = Cast(i) to=6; n = Cast(b) to=9", "misleads-runtime",
    .node = "i" },
  { "prune", X "a = Cast(x) to=6; d = Neg(a); n = Cast(a) to=9", "misleads-runtime", .node = "d" },

  { "fuse-reciprocal",
    X "p = Pow(x, 2.0); m = ReduceMean(p) axes=[-1]; a = Add(m, 1e-6); s = Sqrt(a); r = Reciprocal(s); n = Mul(x, r)",
    "runtime-pattern" },
  { "split-slices",
    X "a = Slice(x, {0}, {1}, {0}); b = Slice(x, {1}, {2}, {0}); m = Neg(b); c = Concat(m, a) axis=0; n = Mul(c, x)",
    "runtime-pattern", .node = "a" },
  { "narrow-shapes", "x = Input f32[b,3]; p = Softmax(x); o = MatMul(p, f32[3,3]); s = Shape(o); n = Gather(s, {0})",
    "runtime-pattern" },
  { "narrow-shapes",
    "x = Input f32[b,3]; p = Softmax(x); o = MatMul(p, f32[3,3]); s = Shape(o); n = Gather(s, {0}); e = Shape(x) "
    "end=1; Output(e)",
    "=> Softmax MatMul Shape Shape" },
  { "merge-reshapes",
    X "q = Input f32[2,4,3,3]; a = Unsqueeze(x, {1}); b = Unsqueeze(a, {2}); m = Mul(b, -9.0); s = Add(q, m); n = "
      "Softmax(s)",
    "runtime-pattern", .node = "b" },
  { NULL },
};
