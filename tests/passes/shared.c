/* The conditions that hold for every pass. */
#include "tests/passes/passes.h"

#define X "x = Input f32[2,3]; "
#define BRANCH(body) "c = Input bool[]; n = If(c) then_branch=<" body "; Output(s)> else_branch=<t = Neg(x); Output(t)>"

const Case shared_cases[] = {
  { "fold-constants", X BRANCH ("a = Abs({1}); s = Squeeze(x, a)"), "exposes-fault", .node = "a" },
  { "fold-constants", X BRANCH ("a = Abs({1}); s = Unsqueeze(x, a)"), "=> Unsqueeze Neg If", .node = "a" },
  { "fold-constants", X BRANCH ("a = ReduceMax(i64[5000]{1}); s = Squeeze(x, a)"), "exposes-fault", .node = "a" },
  { "fix-reshape-targets", X "a = Abs({3, 2}); r = Reshape(x, a); e = Exp(r); " BRANCH ("s = Add(e, x)"),
    "exposes-fault", .node = "r" },
  { "remove-no-ops", X "i = Identity(x); a = Abs({3, 2}); r = Reshape(i, a); " BRANCH ("s = Add(r, x)"),
    "=> Abs Reshape Add Neg If", .node = "i" },
  { "fold-constants", X "b = Neg({1}); n = Slice(x, {-1}, {9223372036854775807}, {0}, b)", "exposes-fault",
    .node = "b" },
  { "inline-branch",
    X "a = Abs({1}); n = If(bool[]{false}) then_branch=<s = Squeeze(x, a); Output(s)> else_branch=<t = Neg(x); "
      "Output(t)>",
    "=> Neg" },
  { "inline-branch",
    X "n = If(bool[]{true}) then_branch=<s = Neg(x); Output(s)> else_branch=<t = ReduceSum(x) keepdims=0; Output(t)>; "
      "z = Output(n) f32[]",
    "exposes-fault" },

  { "remove-no-ops", X "a = Cast(x) to=6; i = Identity(a); n = Cast(i) to=9", "misleads-runtime", .node = "i" },
  { "remove-no-ops", X "a = Cast(x) to=11; i = Identity(a); n = Cast(i) to=9", "=> Cast Cast", .node = "i" },
  { "merge-transposes", X "a = Cast(x) to=10; t = Transpose(a); u = Transpose(t); n = Cast(u) to=9", "misleads-runtime",
    .node = "u" },
  { "prune", X "a = Cast(x) to=6; d = Neg(a); n = Cast(a) to=9", "misleads-runtime", .node = "d" },
  { NULL },
};
