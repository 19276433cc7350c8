#include "tests/support/wide.h"

#include <string.h>

#define X "x = Input f32[2,4]\n"
#define JOIN(name) "all = Concat(‹" name "#›) axis=0; y = Output(all)"

const TestWideGraph test_wide_graphs[] = {
  { "unlike-readers", X "«a# = LeakyRelu(x) alpha=#.5\n»all = Sum(‹a#›); y = Output(all)" },
  { "equal-readers", X "«a# = Relu(x)\n»" JOIN ("a") },
  { "equal-outputs", X "«a# = Tanh(x); y# = Output(a#)\n»" },
  { "unused-inputs", "«x# = Input f32[2,4]\n»a = Relu(x0); y = Output(a)" },
  { "unbind-and-stack",
    "x = Input f32[$,4]\n‹a#› = Split(x)\n«b# = Squeeze(a#, {0}); c# = Unsqueeze(b#, {0})\n»" JOIN ("c") },
  { "parallel-branches", "v0 = Input f32[2,4]; c = Input bool[]\n«a# = If(c) then_branch=<t# = Tanh(v#); Output(t#)> "
                         "else_branch=<e# = Neg(v#); Output(e#)>; y# = Output(a#); v@ = Sin(v#)\n»" },
  { "own-axes", "«x# = Input f32[n#,4]; s# = Shape(x#); a# = Reshape(x#, s#); y# = Output(a#)\n»" },
  { "shared-producer", X "t = Mul(x, 3.0)\n«a# = Mul(t, #.5)\n»" JOIN ("a") },
  { "folded-operands", X "«c# = Const f32[32,4]; a# = Neg(c#)\n»all = Concat(x, ‹a#›) axis=0; y = Output(all)" },
  { "empty-operands", X "«e# = Input f32[0,4]\n»all = Concat(x, ‹e#›) axis=0; y = Output(all)" },
  { "dead-parts", "x = Input f32[$,4]\n‹a#› = Split(x)\n«b# = Relu(a#)\n»y = Output(x)" },
  { "captured-values", X "c = Input bool[]\n«a# = Identity(x)\n»f = If(c) then_branch=<s = Sum(‹a#›); Output(s)> "
                         "else_branch=<e = Neg(x); Output(e)>; y = Output(f)" },
  { "many-slices", "x = Input f32[$,4]\n«a# = Slice(x, {#}, {@}, {0}); b# = Relu(a#)\n»" JOIN ("b") },
  { "named-twice", X "t = Relu(x)\n«a# = Identity(t); y# = Output(a#); b# = Mul(t, #.5); z# = Output(b#)\n»" },
  { "known-branches", X "c = Const bool[]{1}\n«a# = If(c) then_branch=<t# = Mul(x, #.5); Output(t#)> "
                        "else_branch=<e# = Concat(x, x) axis=0; Output(e#)>\n»" JOIN ("a") },
  { "long-sequence", X "«a# = Mul(x, #.5)\n»q = SequenceConstruct(‹a#›)\n«b# = SequenceAt(q, #)\n»" JOIN ("b") },
  { "transposed-operands", X "«a# = Mul(x, #.5); b# = Transpose(a#); c# = Transpose(b#)\n»" JOIN ("c") },
  { "carried-values", X "n = Const i64[]{2}; go = Const bool[]{1}\n‹r#› = Loop(n, go, ‹x›) body=<i = Input i64[]; c = "
                        "Input bool[]; Output(c)\n"
                        "«p# = Input f32[2,4]; a# = Identity(p#); b# = Neg(a#); Output(b#)\n»>\n" JOIN ("r") },
  { "shape-readers",
    "x = Input f32[n,4]\n«s# = Shape(x); g# = Gather(s#, {0}); t# = Concat(g#, {4}) axis=0; m# = Mul(x, #.5); "
    "a# = Reshape(m#, t#)\n»" JOIN ("a") },
  { "nested-concats", X "«a# = Mul(x, #.5); b# = Concat(a#, x) axis=0\n»" JOIN ("b") },
  { "unknown-sizes", X "«a# = NonZero(x)\n»all = Concat(‹a#›) axis=1; y = Output(all)" },
  { NULL },
};

static void
append_numbered (GString *text, const char *start, const char *end, guint number)
{
  for (; start < end; start++)
    if (*start == '#' || *start == '@')
      g_string_append_printf (text, "%u", number + (*start == '@'));
    else
      g_string_append_c (text, *start);
}

char *
test_wide_notation (const TestWideGraph *graph, guint width)
{
  GString *text = g_string_new (NULL);

  for (const char *at = graph->pattern; *at != '\0'; at = g_utf8_next_char (at)) {
    gboolean is_list = g_str_has_prefix (at, "‹");
    if (is_list || g_str_has_prefix (at, "«")) {
      const char *start = g_utf8_next_char (at);
      at = strstr (start, is_list ? "›" : "»");
      for (guint i = 0; i < width; i++)
        append_numbered (g_string_append (text, is_list && i > 0 ? ", " : ""), start, at, i);
    } else if (*at == '$') {
      g_string_append_printf (text, "%u", width);
    } else {
      g_string_append_c (text, *at);
    }
  }
  return g_string_free (text, FALSE);
}
