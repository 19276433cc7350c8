/* A terse notation for small graphs, in which passes carry their examples and tests their cases.
 *
 *   opset 13                                  17 unless given; it comes first
 *   x = Input f32[batch,3]
 *   w = Const f32[3] {1, 2.5, -inf}           one element fills the tensor; without braces, seeded values in [0.5, 1.5)
 *   a, b = Split(x, {1, 2}) axis=1            the node is named after its first output
 *   c = Clip(a, _, 6.0) keep                  _ is omitted; 6.0 is an f32[], 6 an i64[], {1, 2} an i64[2], all Const
 *   d = Mul(c, f16[1]{2})                     a Const of any type
 *   e = example.Op(d) f32[2] after(a) s="x"   a domain, a declared type, control edges, a string
 *   f = If(p) then_branch=<t = Neg(x); Output(t)> else_branch=<Output(x)>
 *   local.F = <p = Input; Output(p)>          a local function
 *   y = Output(f)                             without "y =", an Output is named after its value
 *
 * A new line or a semicolon ends a statement. Attributes are 1, 1.0, "text", [1, 2], [1.0, 2.0], ["a", "b"], a tensor
 * or a body. */
#pragma once

#include "core/graph/model.h"

PlModel *pl_notation_parse (const char *text, GError **error);
