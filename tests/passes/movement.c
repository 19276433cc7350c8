#include "tests/passes/passes.h"

#define X "x = Input f32[2,3,4]; "
#define WIDE "x = Input f32[b,s,4]; size = Shape(x) end=2; "

const Case movement_cases[] = {
  { "remove-reshapes", "x = Input f32[2,6,2]; a = Reshape(x, {3, 2, -1}); n = Reshape(a, {0, 0, 2, -1})",
    "=> Reshape" },
  /* Where b and s are both 0, the target copies the 4. */
  { "remove-reshapes", WIDE "t = Concat(size, {2, 2}) axis=0; a = Reshape(x, {-1, 4}); n = Reshape(a, t)",
    "copies-size" },
  { "remove-reshapes", WIDE "t = Concat(size, {2, 2}) axis=0; a = Reshape(x, {-1, 4}); n = Reshape(a, t) allowzero=1",
    "=> Shape Concat Reshape" },
  { "remove-reshapes", "x = Input f32[?,?]; t = Input i64[2]; n = Reshape(x, t)", "unknown-shape" },
  { "remove-reshapes", X "t = Input i64[3]; a = Reshape(x, {4, 6}); n = Reshape(a, t)", "copies-size" },

  { "merge-reshapes", "x = Input f32[b,1,1,k]; a = Squeeze(x, {1}); n = Squeeze(a, {-2})", "=> Squeeze" },
  { "merge-reshapes", "opset 11; x = Input f32[b,k]; a = Unsqueeze(x) axes=[0]; n = Unsqueeze(a) axes=[-1]",
    "=> Unsqueeze" },
  { "merge-reshapes", X "a = Unsqueeze(x, {1}); n = Squeeze(a, {1})", "=>" },
  { "merge-reshapes", "x = Input f32[b,4,1]; a = Transpose(x) perm=[0,2,1]; n = Flatten(a)", "=> Squeeze" },
  { "merge-reshapes", X "a = Flatten(x); n = Unsqueeze(a, {0})", "=> Reshape" },
  { "merge-reshapes", "x = Input f32[...]; a = Unsqueeze(x, {0}); n = Unsqueeze(a, {0})", "unknown-shape" },
  { "merge-reshapes", "x = Input f32[b,s,k]; a = Flatten(x); n = Unsqueeze(a, {0})", "sizes-move" },
  { "merge-reshapes", X "t = Input i64[3]; a = Flatten(x); n = Reshape(a, t)", "copies-size" },

  { "merge-transposes", X "a = Transpose(x) perm=[1,0,2]; n = Transpose(a) perm=[0,2,1]", "=> Transpose" },
  { "merge-transposes",
    X "y = Input f32[2,1,4]; a = Transpose(x) perm=[1,2,0]; b = Transpose(y) perm=[1,2,0]; c = Add(a, b); d = Mul(c, "
      "f32[4,1]); e = Sigmoid(d); f = Mul(d, e); n = Transpose(f) perm=[2,0,1]",
    "=> Add Mul Sigmoid Mul" },
  { "merge-transposes", "x = Input f32[3,3]; a = Transpose(x); b = Sub(a, x); n = Transpose(b)", "not-a-candidate" },
  { "merge-transposes", "x = Input f32[...]; a = Transpose(x); n = Transpose(a)", "unknown-shape" },

  { "merge-slices", "x = Input f32[k]; a = Slice(x, {1}, {9223372036854775807}); n = Slice(a, {1}, {3})", "=> Slice" },
  { "merge-slices", "opset 9; " X "a = Slice(x) starts=[1] ends=[3] axes=[2]; n = Slice(a) starts=[0, 1] ends=[1, 9]",
    "=> Slice" },
  { "merge-slices", X "a = Slice(x, {-1}, {-9}, {-1}, {-2}); n = Slice(a, {1}, {2}); k = Slice(a, {0}, {1}); Output(k)",
    "=> Slice Slice" },
  { "merge-slices", X "a = Slice(x, {1}, {2}); n = Slice(a, {1}, {2}, {1}); Output(a)", "shared" },
  { "merge-slices", X "i = Input i64[1]; a = Slice(x, i, {2}); n = Slice(a, {1}, {2}, {1})", "not-constant" },
  { "merge-slices", "x = Input f32[...]; a = Slice(x, {1}, {2}); n = Slice(a, {1}, {2}, {1})", "unknown-shape" },

  { "split-slices",
    "opset 11; " X
    "a = Slice(x, {-1}, {99}, {-1}); n = Slice(x, {1}, {3}, {2}); c = Slice(x, {0}, {1}, {2}); Output(a); Output(c)",
    "=> Split" },
  { "split-slices", X "i = Input i64[1]; n = Slice(x, i, {2})", "not-constant" },
  { "split-slices", "x = Input f32[k]; n = Slice(x, {0}, {2}); a = Slice(x, {2}, {99}); Output(a)", "unknown-shape" },

  { "split-sequences", X "k = SplitToSequence(x, 3) axis=-1; a = SequenceAt(k, 1); b = SequenceAt(k, 1); n = Add(a, b)",
    "=> Split Add", .node = "k" },
  { "split-sequences", X "k = SplitToSequence(x, 1) keepdims=0; n = SequenceAt(k, 0)", "not-a-candidate", .node = "k" },
  { "split-sequences", X "s = Input i64[2]; n = SplitToSequence(x, s)", "not-constant" },
  { "split-sequences", "x = Input f32[b]; n = SplitToSequence(x, 2)", "unknown-shape" },

  { "merge-concats", X "e = Input f32[2,0,4]; a = Concat(x, x) axis=-2; n = Concat(e, a, x) axis=1", "=> Concat" },
  { "merge-concats", X "a = Concat(x, x) axis=0; n = Concat(a, a) axis=1", "not-a-candidate" },

  { "merge-reductions", X "a = ReduceMax(x) axes=[0,2]; n = Reshape(a, {3})", "=> ReduceMax" },
  { "merge-reductions", X "a = ArgMax(x) axis=1 keepdims=0; n = Unsqueeze(a, {1})", "=> ArgMax" },
  { "merge-reductions", X "a = ReduceMax(x) axes=[1]; n = Squeeze(a, {1}); Output(a)", "shared" },

  { "drop-expands", X "s = Shape(x); f = ConstantOfShape(s) value=f32[1]{2.5}; n = Max(f, x)", "=> Max" },
  { "drop-expands", "x = Input f32[...]; e = Expand(1.0, {2}); n = Add(x, e)", "unknown-shape" },

  { "sink-expands", "e = Expand(f32[3], {2, 1}); n = Pow(2.0, e)", "=> Pow Expand", .node = "e" },
  { "sink-expands", "n = Expand(f32[3], {2, 1}); a = Neg(n); Output(a)", "shared" },
  { NULL },
};
