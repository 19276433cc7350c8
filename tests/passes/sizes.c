#include "tests/passes/passes.h"

#define X "x = Input f32[b,s,8]; shape = Shape(x); "

const Case size_cases[] = {
  { "fold-dimensions", X "n = Slice(shape, {2}, {3})", "=>" },
  { "fold-dimensions", "x = Input f32[2,3]; r = Relu(x); n = Size(r)", "=> Relu" },
  { "fold-dimensions", "x = Input f32[2]; u = example.Op(x) f32[3]; n = Shape(u)", "=> Op" },
  { "fold-dimensions", "x = Input f32[b]; u = example.Op(x) f32[3]; n = Shape(u)", "unknown-shape" },
  { "fold-dimensions", X "i = Input i64[]; n = Gather(shape, i)", "not-constant" },
  { "fold-dimensions", "x = Input f32[...]; n = Size(x)", "unknown-shape" },

  { "simplify-sizes", X "n = Equal(shape, -1)", "=>" },
  { "simplify-sizes",
    X "a = Gather(shape, 1); r = Range(0, a, 1); t = Transpose(x); k = Shape(t); n = Gather(k, 1); Output(r)",
    "=> Shape Gather Range" },
  { "simplify-sizes", "i = Input i64[]; n = Mul(i, 0)", "=>" },
  { "simplify-sizes", "x = Input f32[]; n = Mul(x, 0.0)", "not-a-candidate" },
  { "simplify-sizes", "x = Input f32[?]; y = Input f32[?]; a = Shape(x); n = Shape(y); Output(a)",
    "first-of-its-kind" },
  { "simplify-sizes", X "p = Input bool[]; no, yes = Switch(x, p); n = Shape(yes)", "on-a-branch" },
  { "simplify-sizes", X "r = Relu(x); n = Shape(r); Output(shape)", "names-output" },

  { "fix-reshape-targets", X "a = Slice(shape, {0}, {2}); t = Concat(a, {-1, 2}) axis=0; n = Reshape(x, t) allowzero=0",
    "=> Reshape" },
  { "fix-reshape-targets",
    X "a = Slice(shape, {0}, {1}); c = Slice(shape, {1}, {2}); m = Mul(a, c); t = Concat(m, {8}) axis=0; n = "
      "Reshape(x, t)",
    "=> Reshape" },
  /* With {0, -1} it would fail where b is 0. */
  { "fix-reshape-targets",
    X "a = Slice(shape, {1}, {2}); m = Mul(a, {8}); t = Concat({-1}, m) axis=0; n = Reshape(x, t)", "unknown-shape" },
  { "fix-reshape-targets", X "t = Concat({3}, shape) axis=0; n = Expand(x, t)", "=> Expand" },
  { "fix-reshape-targets",
    X "a = Slice(shape, {0}, {1}); c = Slice(shape, {1}, {2}); t = Concat(a, {2}, c, {4}) axis=0; n = Reshape(x, t)",
    "unknown-shape" },
  { "fix-reshape-targets", "x = Input f32[2,0]; t = Concat({0}, {2}) axis=0; n = Reshape(x, t) allowzero=1",
    "empty-axis" },

  { "narrow-shapes", X "a = Gather(shape, 1); n = Unsqueeze(a, {0})", "=> Shape" },
  { "narrow-shapes", X "n = Slice(shape, {0}, {2}); Output(shape)", "no-gain" },
  { NULL },
};
