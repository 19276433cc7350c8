/* Rule files. JSON is written here with ' for ". */
#include "tests/support/sessions.h"

#define A "{'name': 'a', 'op': 'Input'}, "
#define B "{'name': 'b', 'op': 'Input'}, "
#define INPUT(keys) "{'name': 'a', 'op': 'Input', " keys "}, "
#define NODE(name, op, inputs) "{'name': '" name "', 'op': '" op "', 'inputs': [" inputs "]}"
#define WITH(name, op, inputs, keys) "{'name': '" name "', 'op': '" op "', 'inputs': [" inputs "], " keys "}"
#define RULE(match, replace) "'match': [" match "], 'replace': [" replace "]"

#define SUB_NEG RULE (A B NODE ("m", "Neg", "'b'") ", " NODE ("r", "Sub", "'a', 'm'"), NODE ("r", "Add", "'a', 'b'"))
#define TWICE                                                                                                          \
  RULE (A NODE ("r", "Add", "'a', 'a'"),                                                                               \
        "{'name': 'two', 'op': 'Const', 'value': 2, 'like': 'a'}, " NODE ("r", "Mul", "'a', 'two'"))
#define TIMES_TWO(keys)                                                                                                \
  RULE (A "{'name': 'c', 'op': 'Const', 'value': 2" keys "}, " NODE ("r", "Mul", "'a', 'c'"),                          \
        NODE ("r", "Add", "'a', 'a'"))
#define ABS_ABS(input, keys)                                                                                           \
  RULE (input WITH ("i", "Abs", "'a'", keys) ", " NODE ("r", "Abs", "'i'"), NODE ("r", "Abs", "'a'"))
#define TYPED(keys) ABS_ABS (INPUT (keys), "'sole_reader': false")
#define LOG_SOFTMAX(attrs)                                                                                             \
  RULE (A WITH ("s", "Softmax", "'a'", "'attrs': {" attrs "}") ", " NODE ("r", "Log", "'s'"),                          \
        WITH ("r", "LogSoftmax", "'a'", "'attrs': {" attrs "}"))
#define X "x = Input f32[2,3]; "
#define TWO_ABS "t = Abs(x); n = Abs(t)"

typedef struct {
  const char *rule, *graph;
  const char *outcome; /* a code, or "=> " and the operators left */
  const char *blame;
} Case;

static const Case cases[] = {
  { SUB_NEG, X "t = Neg(x); n = Sub(x, t)", "=> Add" },
  { SUB_NEG, X "t = Neg(x); n = Sub(x, t); Output(t)", "=> Neg Add" },
  { SUB_NEG, X "t = Neg(x); u = Identity(t); n = Sub(x, u)", "other-operator", "u" },
  { SUB_NEG, X "t = Neg(x) keep; n = Sub(x, t)", "kept", "t" },
  { TWICE, "x = Input i32[3]; n = Add(x, x)", "=> Mul" },
  { TWICE, X "t = Neg(x); n = Add(x, t)", "other-value", "t" },
  { TIMES_TWO (""), X "n = Mul(x, 2.0)", "=> Add" },
  { TIMES_TWO (""), X "n = Mul(2.0, x)", "=> Add" },
  { TIMES_TWO (""), X "c = Const f32[] {2.00002}; n = Mul(x, c)", "wrong-value", "c" },
  { TIMES_TWO (", 'tolerance': 1e-4"), X "n = Mul(x, 2.00002)", "=> Add" },
  { TIMES_TWO (""), X "z = Input f32[]; t = Neg(z); n = Mul(t, t)", "not-constant", "z" },
  { TIMES_TWO (""), X "n = Mul(x, f32[4,1,1]{2})", "changes-type", "n" },
  { TIMES_TWO (""), "x = Input f32[...]; n = Mul(x, f32[1]{2})", "unknown-shape", "x" },
  { TIMES_TWO (""), "x = Input f32[1,?]; n = Mul(x, f32[1,1]{2})", "=> Add" },
  { RULE (A "{'name': 'c', 'op': 'Const'}, " WITH ("r", "Mul", "'a', 'c'", "'commutative': false"),
          NODE ("r", "Mul", "'c', 'a'")),
    X "n = Mul(2.0, x)", "not-constant", "x" },
  { TYPED ("'type': 'f32[m,m]'"), "x = Input f32[k,k]; " TWO_ABS, "=> Abs" },
  { TYPED ("'type': 'f32[m,m]'"), X TWO_ABS, "wrong-type", "x" },
  { TYPED ("'type': 'f16'"), X TWO_ABS, "wrong-type", "x" },
  { TYPED ("'rank': 3"), X TWO_ABS, "wrong-rank", "x" },
  { TYPED ("'rank': 3"), "z = Input f32[3]; x = other.Op(z); " TWO_ABS, "unknown-shape", "x" },
  { ABS_ABS (A, "'sole_reader': true"), X TWO_ABS "; u = Neg(t); Output(u)", "shared", "t" },
  { LOG_SOFTMAX ("'axis': '$k'"), X "s = Softmax(x) axis=0; n = Log(s)", "=> LogSoftmax" },
  { LOG_SOFTMAX ("'axis': '$k'"), X "s = Softmax(x); n = Log(s)", "=> LogSoftmax" },
  { LOG_SOFTMAX ("'axis': 1"), X "s = Softmax(x) axis=0; n = Log(s)", "wrong-attribute", "s" },
  { LOG_SOFTMAX (""), X "s = Softmax(x) axis=0; n = Log(s)", "other-attribute", "s" },
  { RULE (A "{'name': 'c', 'op': 'Const'}, " NODE ("r", "PRelu", "'a', 'c'"),
          WITH ("r", "LeakyRelu", "'a'", "'attrs': {'alpha': '$c'}")),
    X "n = PRelu(x, 0.25)", "=> LeakyRelu" },
  { RULE (A NODE ("r", "Clip", "'a'"), "{'name': 'a', 'op': 'Input'}"), X "t = Neg(x); n = Clip(t)", "=> Neg" },
  { RULE (A NODE ("r", "Clip", "'a'"), "{'name': 'a', 'op': 'Input'}"), X "n = Clip(x, 0.0)", "other-inputs", "n" },
  { RULE (A NODE ("r", "Split", "'a'"), NODE ("r", "Identity", "'a'")), X "n, m = Split(x)", "other-outputs", "n" },
  { "'opset': 20, " SUB_NEG, X "t = Neg(x); n = Sub(x, t)", "old-opset", "n" },
  { RULE (A NODE ("r", "Neg", "'a'"), NODE ("r", "MatMul", "'a', 'a'")), X "n = Neg(x)", "invalid-replacement", "n" },
  { RULE (A NODE ("r", "Neg", "'a'"), NODE ("r", "Transpose", "'a'")), X "n = Neg(x)", "changes-type", "n" },
  { "'match': [[" A NODE ("r", "Max", "'a', 'a'") "], [" A NODE ("r", "Min", "'a', 'a'") "]], 'replace': [" NODE (
        "r", "Identity", "'a'") "]",
    X "n = Min(x, x)", "=> Identity" },
};

static const char *
rule_file (const char *rules)
{
  g_autofree char *text =
      g_strconcat ("{'format': 'passlens-rules', 'version': 1, 'rules': [{'name': 'mine', ", rules, "}]}", NULL);
  return test_file ("rules.json", g_strdelimit (text, "'", '"'));
}

static void
test_case (gconstpointer data)
{
  const Case *one = data;
  gboolean fires = one->outcome[0] == '=';
  g_autofree char *graph = g_strconcat (one->graph, "; y = Output(n)", NULL);
  g_autofree char *args = g_strconcat ("--rules ", rule_file (one->rule), fires ? " --passes mine" : NULL, NULL);
  g_autoptr (PlSession) session = test_session (graph, args);

  if (fires) {
    g_assert_cmpstr (test_ops (session), ==, one->outcome + 3);
    assert_same_numbers (session);
  } else {
    g_assert_cmpstr (test_why (session, "n", "mine")->code, ==, one->outcome);
    g_assert_cmpstr (test_why (session, "n", "mine")->blame, ==, one->blame);
  }
}

static void
test_bad_files (void)
{
  static const char *const bad[][2] = {
    { "'match': []", "replace" },
    { "'macth': [], 'replace': []", "match" },
    { RULE (A NODE ("r", "Rellu", "'a'"), NODE ("r", "Abs", "'a'")), "did you mean Relu" },
    { RULE (A NODE ("r", "Relu", "'a', 'a'"), NODE ("r", "Abs", "'a'")), "does not take 2 inputs" },
    { RULE (A NODE ("r", "Relu", "'q'"), NODE ("r", "Abs", "'a'")), "reads q" },
    { RULE (A NODE ("r", "Relu", "'a'"), NODE ("s", "Abs", "'r'")), "reads r" },
    { RULE (A B NODE ("r", "Relu", "'a'"), NODE ("r", "Abs", "'a'")), "does not lead to" },
    { RULE (A A NODE ("r", "Relu", "'a'"), NODE ("r", "Abs", "'a'")), "has the name a too" },
    { RULE (A NODE ("r", "Output", "'a'"), NODE ("r", "Abs", "'a'")), "no Output" },
    { RULE (A NODE ("r", "Relu", "'a'"), WITH ("r", "Elu", "'a'", "'attrs': {'alpha': '$k'}")), "$k" },
    { LOG_SOFTMAX ("'axes': 1"), "no attribute axes" },
    { TYPED ("'type': 'f32[2]', 'rank': 2"), "disagree" },
  };
  for (guint i = 0; i < G_N_ELEMENTS (bad); i++) {
    g_autoptr (GError) error = NULL;
    g_assert_null (pl_rules_read (rule_file (bad[i][0]), NULL, &error));
    assert_contains (error->message, "rules.json: rule mine: ");
    assert_contains (error->message, bad[i][1]);
  }
}

static void
test_ends_at_the_bound (void)
{
  static const char *const endless[][2] = {
    { RULE (A B NODE ("r", "Add", "'a', 'b'"), NODE ("r", "Add", "'b', 'a'")), "mine keeps matching its own result" },
    { TWICE "}, {'name': 'yours', " TIMES_TWO (""), "mine and yours undo each other" },
  };
  for (guint i = 0; i < G_N_ELEMENTS (endless); i++) {
    g_autofree char *args = g_strconcat ("--passes default --rules ", rule_file (endless[i][0]), NULL);
    assert_contains (test_failure (test_model (X "n = Add(x, x); Output(n)"), args)->message, endless[i][1]);
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    test_add (&cases[i], test_case, "/rules/%s-%u", cases[i].outcome[0] == '=' ? "fires" : cases[i].outcome, i + 1);
  g_test_add_func ("/rules/bad-files", test_bad_files);
  g_test_add_func ("/rules/end-at-the-bound", test_ends_at_the_bound);
  return g_test_run ();
}
