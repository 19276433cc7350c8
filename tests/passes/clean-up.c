#include "tests/passes/passes.h"

#define X "x = Input f32[2,3]; "
#define SWITCH "p = Input bool[]; no, yes = Switch(x, p); "

const Case clean_up_cases[] = {
  { "fold-constants", "a = MatMul(f32[2,3], f32[3,2]); n = Neg(f32[2]); b = Add(a, n); Output(b)", "=>" },
  { "fold-constants", "n = NonZero({0, 5, 0, 7})", "=>" },
  { "fold-constants", X "n = Add(x, 1.0)", "not-constant" },
  { "fold-constants", "n = RandomUniform() shape=[2]", "not-pure" },
  { "fold-constants", "n = example.Mystery(f32[2])", "no-kernel" },
  { "fold-constants", "n = DequantizeLinear(u8[2]{3}, 0.5)", "dequantizes" },
  { "fold-constants", "opset 21; n = Cast(f8e4m3fn[256]{3}) to=1", "dequantizes" },
  { "fold-constants", "n = Cast(i8[256]{3}) to=10", "dequantizes" },
  { "fold-constants", "opset 21; n = Cast(i4[]{3}) to=1", "=>" },
  { "fold-constants", "opset 21; n = Transpose(i4[3,5]{3})", "=>" },
  { "fold-constants", "opset 21; n = Cast(1.5) to=22", "kernel-declined" },
  { "fold-constants", "n = Transpose(bf16[3,5])", "=>" },
  { "fold-constants", "q = QuantizeLinear(f32[2], 0.5); n = DequantizeLinear(q, 0.5)", "quantizes", .node = "q" },
  { "fold-constants", "n = QuantizeLinear(f32[2], 0.5)", "=>" },
  { "merge-duplicates",
    "x = Input f32[2]; s = Const f32[] {0.5}; p = QuantizeLinear(x, s); q = QuantizeLinear(x, s); "
    "a = DequantizeLinear(p, s); b = DequantizeLinear(q, s); n = Add(a, b)",
    "not-a-candidate", .node = "q" },
  { "fold-constants",
    "n = If(bool[]{true}) then_branch=<a = Neg(1.0); Output(a)> else_branch=<b = Neg(2.0); Output(b)>", "has-body" },
  { "fold-constants", "n = Range(0, 1000, 1)", "too-large", "--fold-limit 100" },
  { "fold-constants", "n = Div(6, 0)", "kernel-declined" },

  { "remove-no-ops",
    X "r = Relu(x); a = Sub(r, f32[3]{0}); b = Pow(a, 1.0); c = Cast(b) to=1; d = Dropout(c, 0.5); n = Identity(d)",
    "=> Relu" },
  { "remove-no-ops",
    X "a = Expand(x, {1, 3}); b = Slice(a, {0}, {9}); c = Pad(b, {0, 0, 0, 0}); d = Concat(c) axis=0; e = Split(d); f "
      "= Flatten(e); n = Tile(f, {1, 1})",
    "=>" },
  { "remove-no-ops",
    "x = Input f32[1,3,1]; a = Transpose(x); b = ReduceSum(a, {0}); c = Neg(b); d = Neg(c); n = Where(bool[]{false}, "
    "5.0, d)",
    "=>" },
  { "remove-no-ops", X "n = Add(x, 1e-30)", "does-something" },
  { "remove-no-ops", X "n = Slice(x, {-1}, {-9}, {0}, {-1})", "does-something" },
  { "remove-no-ops", X "n = Dropout(x, 0.5, bool[]{true})", "does-something" },
  { "remove-no-ops", "x = Input f32[1,?]; n = Slice(x, {0}, {2}, {1})", "unknown-shape" },
  { "remove-no-ops", X "a = Input i64[4]; n = Pad(x, a)", "not-constant" },
  { "remove-no-ops", X "n, mask = Dropout(x); Output(mask)", "mask-is-read" },
  { "remove-no-ops", X "n = Identity(x)", "names-output" },
  { "remove-no-ops", X SWITCH "a = Identity(yes); c = Const f32[] {1} after(a); n = Neg(c)", "names-branch",
    .node = "a" },

  { "merge-duplicates", X "y = Input f32[3]; a = Add(x, y); n = Add(y, x); Output(a)", "=> Add" },
  { "merge-duplicates",
    X "p = Input bool[]; i = If(p) then_branch=<w = Const f32[3] {7}; a = Add(x, w); Output(a)> else_branch=<k = Const "
      "f32[3] {7}; b = Mul(x, k); Output(b)>; n = Neg(i)",
    "=> Add Mul If Neg", .node = "k" },
  { "merge-duplicates", "zero = Const f32[] {0}; n = Const f32[] {-0.0}; Output(zero)", "unique" },
  { "merge-duplicates", X "a = Sub(x, 1.0); n = Sub(1.0, x); Output(a)", "unique" },
  { "merge-duplicates", "a = Const f32[] {1}; n = Const f32[] {1}; Output(a)", "names-output" },

  { "prune",
    X "p = Input bool[]; n = If(p) then_branch=<k = Exp(x); a = Neg(x); Output(a)> else_branch=<b = Abs(x); Output(b)>",
    "=> Neg Abs If", .node = "k" },
  { "prune",
    X "p = Input bool[]; k = Exp(x); i = If(p) then_branch=<a = Neg(k); Output(a)> else_branch=<b = Abs(x); "
      "Output(b)>; n = Relu(x)",
    "=> Relu", .node = "k" },
  { "prune", X "n = Relu(x)", "no-output" },

  { "inline-branch",
    X "s = Size(x); c = Equal(s, 5); n, k = If(c) then_branch=<Output(x); Output(x)> else_branch=<a = Neg(x); b = "
      "Exp(a); Output(b); Output(a)>; Output(k)",
    "=> Neg Exp" },

  { "inline-functions",
    "local.Inner = <p = Input; q = Exp(p); Output(q)>; local.Outer = <a = Input; b = local.Inner(a); c = "
    "local.Inner(b); Output(c)>; " X "n = local.Outer(x)",
    "=> Exp Exp" },

  { "merge-casts", X "y = Input f16[1]; n = CastLike(x, y)", "=> Cast" },
  { "merge-casts", "x = Input bool[4]; a = Cast(x) to=1; n = Cast(a) to=7", "=> Cast" },
  { "merge-casts", "x = Input bf16[4]; a = Cast(x) to=10; n = Cast(a) to=1", "lossy" },
  { "merge-casts", "x = Input f16[4]; a = Cast(x) to=16; n = Cast(a) to=1", "lossy" },
  { "merge-casts", "x = Input i16[4]; a = Cast(x) to=16; n = Cast(a) to=1", "lossy" },
  { "merge-casts", "x = Input bf16[4]; a = Cast(x) to=1; n = Cast(a) to=10", "=> Cast" },
  { "merge-casts", "x = Input i8[4]; a = Cast(x) to=12; n = Cast(a) to=7", "lossy" },
  { "merge-casts", "x = Input i32[4]; a = Cast(x) to=1; n = Cast(a) to=7", "lossy" },
  { "merge-casts", X "a = Cast(x) to=3; b = Cast(a) to=1; n = Cast(b) to=9", "misleads-runtime" },
  { "merge-casts", X "a = Cast(x) to=2; w = Cast(a) to=12; m = Cast(w) to=2; n = Cast(m) to=9", "misleads-runtime",
    .node = "m" },
  { "remove-no-ops", X "a = Cast(x) to=2; i = Identity(a); n = CastLike(i, bool[]{1})", "misleads-runtime",
    .node = "i" },
  { "merge-casts", X "y = example.Mystery(); n = CastLike(x, y)", "wrong-type" },

  { "fuse-not",
    X
    "p = Input bool[]; q = Not(p); n = If(q) then_branch=<a = Relu(x); Output(a)> else_branch=<b = Neg(x); Output(b)>",
    "=> Neg Relu If" },

  { "drop-defaults",
    "x = Input f32[3,2,2]; z = Expand(0.0, {1, 2, 4}); n = LSTM(x, f32[1,16,2], f32[1,16,4], _, _, z, z) hidden_size=4",
    "=> LSTM" },
  { "drop-defaults", X "n = Gemm(x, f32[3,4], f32[4]{0})", "=> Gemm" },
  { "drop-defaults", "opset 9; " X "n = Gemm(x, f32[3,4], f32[4]{0})", "old-opset" },
  { NULL },
};
