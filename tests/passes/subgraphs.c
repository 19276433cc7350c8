#include "tests/passes/passes.h"

#define X "x = Input f32[2,3]; "
#define FUSED "s = Subgraph(x) body=<p = Input; q = Exp(p); r = Output(q)>; "

const Case subgraph_cases[] = {
  { "start-subgraph", X "n = Clip(x, _, 0.5); a = Log(n); Output(a)", "=> Clip Subgraph Log" },
  { "start-subgraph", "x = Input i32[3]; n = Neg(x); Output(n)", "wrong-type" },
  { "start-subgraph", X FUSED "n = Neg(s); a = Log(n); Output(a)", "reads-subgraph" },

  { "start-chain", "x = Input f16[3]; n = Neg(x)", "wrong-type" },
  { "start-chain", X "a = Exp(x); k = Neg(a); n = Abs(k)", "not-the-head", .node = "k" },
  { "start-chain", X FUSED "k = Neg(s); n = Abs(k)", "reads-subgraph", .node = "k" },

  { "attach-to-subgraph",
    X FUSED "t = Subgraph(s, x) body=<a = Input; b = Input; c = Sub(a, b); d = Output(c)>; n = Div(t, s); Output(t)",
    "=> Exp Sub Div Subgraph" },
  { "attach-to-subgraph", X FUSED "n = Pow(s, 2)", "wrong-type" },
  { "attach-to-subgraph", X FUSED "e = Exp(x) after(s); n = Neg(s) after(e)", "would-cycle" },
  { "attach-to-subgraph", X FUSED "n = Max(s, f32[3], f32[3], f32[3], f32[3], f32[3], f32[3])", "too-many-ports" },
  { "attach-to-subgraph", "x = Input f32[...]; " FUSED "n = Neg(s); Output(s)", "unknown-shape" },
  { "attach-to-subgraph",
    X "y = Input f32[4]; s, t = Subgraph(x, y) body=<a = Input; b = Input; c = Exp(a); d = Exp(b); Output(c); "
      "Output(d)>; n = Neg(s); Output(t)",
    "outputs-differ" },
  { "attach-to-subgraph", X FUSED "a = Neg(s); n = Abs(a)", "=> Exp Neg Abs Subgraph", .node = "a" },
  { NULL },
};
