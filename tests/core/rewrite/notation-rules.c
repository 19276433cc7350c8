/* Rules in the notation: each construct matching, declining and being explained. */
#include "tests/support/sessions.h"
#include "texts.h"

#define X "x = Input f32[2,3]; "
#define SQUARE "pattern square(v) = Pow(v, 2) | Mul(v, v)\n"
#define RULE(text) "rule mine\n" text "\n"
#define ROOT_OF_SQUARE SQUARE RULE ("Sqrt(square(Abs(a))) => Abs(a)")
#define MEAN                                                                                                           \
  RULE ("ReduceMean(a: [..., d]) axes=last(k); where k == 1 else many-axes \"there is one axis\"\n"                    \
        "=> Div(ReduceSum(a) axes=[-1], d)")
#define FLATTEN                                                                                                        \
  RULE ("Concat(before..., Concat(inner...) axis=k: sole, after...) axis=k => Concat(before..., inner..., after...) "  \
        "axis=k")
#define RELU6 RULE ("Clip(a, 0, 6) => Min(Relu(a), 6)")
#define GATE RULE ("s = Sigmoid(a); from s; Mul(Neg(s), a) => Neg(Mul(s, a))")

typedef struct {
  const char *rule, *graph;
  const char *outcome; /* a code, or "=> " and the operators left */
  const char *message; /* may be NULL: part of the verdict's */
} Case;

static const Case cases[] = {
  { ROOT_OF_SQUARE, X "a = Abs(x); p = Pow(a, 2); n = Sqrt(p)", "=> Abs", "The 3 nodes from a to n become one Abs." },
  { ROOT_OF_SQUARE, X "a = Abs(x); p = Mul(a, a); n = Sqrt(p)", "=> Abs" },
  { ROOT_OF_SQUARE, X "a = Abs(x); p = Mul(a, x); n = Sqrt(p)", "other-value", "p reads x. Needed: p reads a." },
  { ROOT_OF_SQUARE, X "a = Abs(x); p = Exp(a); n = Sqrt(p)", "other-operator", "Needed: p comes from Pow or Mul." },
  { ROOT_OF_SQUARE, X "a = Abs(x); e = Const f32[] {3}; p = Pow(a, e); n = Sqrt(p)", "wrong-value",
    "e is 3. Needed: the second operand of p is 2." },
  { RULE ("Abs(Neg?(a)) => Max(a, Neg(a))"), X "t = Neg(x); n = Abs(t)", "=> Neg Max" },
  { RULE ("Abs(Neg?(a)) => Max(a, Neg(a))"), X "n = Abs(x)", "=> Neg Max",
    "n (Abs) becomes 2 operators, ending in Max." },

  /* Attributes: defaults, either end, either spelling. */
  { RULE ("Log(Softmax(a) axis=-1) => LogSoftmax(a)"), X "s = Softmax(x); n = Log(s)", "=> LogSoftmax" },
  { RULE ("Log(Softmax(a) axis=-1) => LogSoftmax(a)"), X "s = Softmax(x) axis=1; n = Log(s)", "=> LogSoftmax" },
  { RULE ("Log(Softmax(a) axis=-1) => LogSoftmax(a)"), X "s = Softmax(x) axis=0; n = Log(s)", "wrong-attribute",
    "s has 0. Needed: s has -1 as its axis." },
  { RULE ("Log(Softmax(a)) => LogSoftmax(a)"), X "s = Softmax(x) axis=-1; n = Log(s)", "=> LogSoftmax" },
  { RULE ("Log(Softmax(a) axis=k); where k == 1 => LogSoftmax(a) axis=k"), X "s = Softmax(x); n = Log(s)",
    "=> LogSoftmax" },
  { RULE ("MaxPool(a) kernel_shape=1 strides=1 pads=0 => a"),
    "x = Input f32[1,2,3]; t = Neg(x); n = MaxPool(t) kernel_shape=[1]", "=> Neg" },
  { MEAN, "opset 11; " X "n = ReduceMean(x) axes=[1]", "=> ReduceSum Div" },
  { MEAN, "opset 18; " X "n = ReduceMean(x, {-1})", "=> ReduceSum Div" },
  { MEAN, "opset 18; " X "n = ReduceMean(x, {0})", "wrong-attribute", "Needed: n has the last axes as its axes." },
  { MEAN, "opset 18; " X "k = Input i64[1]; n = ReduceMean(x, k)", "not-constant" },
  { MEAN, X "n = ReduceMean(x) axes=[1, 0]", "many-axes", "k is 2. Needed: there is one axis." },
  { MEAN, X "n = ReduceMean(x) axes=[1] keepdims=0", "other-attribute" },
  { MEAN, "x = Input f32[2,m]; n = ReduceMean(x) axes=[1]", "unknown-shape", "symbolic axis m" },
  { RELU6, X "n = Clip(x, 0.0, 6.0)", "=> Relu Min" },
  { RELU6, "opset 10; " X "n = Clip(x) min=0.0 max=6.0", "=> Relu Min" },
  { RELU6, "x = Input f16[3]; n = Clip(x, f16[]{0}, f16[]{6})", "=> Relu Min" },
  { RELU6, X "n = Clip(x, 0.0)", "other-inputs" },
  { RULE ("Relu(a) => Clip(a) min=0"), "opset 10; " X "n = Relu(x)", "=> Clip" },
  { RULE ("Relu(a) => Clip(a) min=0"), "x = Input f64[3]; n = Relu(x)", "=> Clip" },

  /* Numbers. */
  { RULE ("Mul(a, 1 / 3) => Div(a, 3)"), X "n = Mul(0.333333, x)", "=> Div" },
  { RULE ("exact; Mul(a, 1 / 3) => Div(a, 3)"), X "n = Mul(0.333333, x)", "wrong-value" },
  { RULE ("Mul(a, 0.5) => Div(a, 2)"), X "n = Mul(0.500001, x)", "wrong-value" },
  { RULE ("Div(a: float, c: scalar) => Mul(a, 1 / c)"), X "n = Div(x, 4.0)", "=> Mul" },
  { RULE ("Div(a: float, c: scalar) => Mul(a, 1 / c)"), X "n = Div(x, f32[3])", "wrong-value" },
  { RULE ("Div(a, c: const) => Mul(a, Reciprocal(c): const)"), X "n = Div(x, f32[3])", "=> Mul" },
  { RULE ("ReduceSum(Mul(a, 1)) axes=k => ReduceSum(a) axes=k"),
    "x = Input f32[2,1]; m = Mul(x, f32[4]{1}); n = ReduceSum(m, {1})", "widens-shape" },
  { RULE ("Reshape(a: [b, h, w], [b, h * w]) => Flatten(a)"),
    "x = Input f32[m,2,3]; s = Shape(x) end=1; t = Concat(s, {6}) axis=0; n = Reshape(x, t) allowzero=0",
    "=> Flatten" },
  { RULE ("Transpose(a: [m, m]) => a"), X "n = Transpose(x)", "wrong-type", "Needed: x has the shape [2, 2]." },
  { RULE ("Abs(a: [m, k]); where m < k or k == 3 => Max(a, Neg(a))"), "x = Input f32[m,3]; n = Abs(x)", "=> Neg Max" },
  { RULE ("Abs(a: [m, k]); where m < k => Max(a, Neg(a))"), "x = Input f32[m,3]; n = Abs(x)", "unknown-shape" },
  { RULE ("Abs(a: [m, k]); where m > k => a"), X "n = Abs(x)", "fails-condition",
    "m is 2, and k is 3. Needed: m > k." },

  /* Operands and outputs. */
  { FLATTEN, X "c = Concat(x, x) axis=-1; e = Exp(x); n = Concat(e, c, x) axis=1", "=> Exp Concat" },
  { FLATTEN, X "c = Concat(x, x) axis=0; n = Concat(c, c) axis=1", "wrong-attribute" },
  { FLATTEN, X "c = Concat(x, x) axis=0; n = Concat(x, c) axis=0; Output(c)", "shared" },
  { RULE ("Gemm(a, b, c?); => p = MatMul(a, b); if(given(c), Add(p, c), p)"), X "n = Gemm(x, f32[3,2])", "=> MatMul" },
  { RULE ("Gemm(a, b, c?); => p = MatMul(a, b); if(given(c), Add(p, c), p)"), X "n = Gemm(x, f32[3,2], f32[2])",
    "=> MatMul Add" },
  { RULE ("p, q = Split(a) axis=k; Concat(p, q) axis=k => a"), X "t = Neg(x); a, b = Split(t); n = Concat(a, b) axis=0",
    "=> Neg" },
  { RULE ("p, q = Split(a) axis=k; Concat(p, q) axis=k => a"), X "a, b = Split(x); n = Concat(b, a) axis=0",
    "other-value" },
  { RULE ("enclosed; Neg(Neg(a)) => a"), X "t = Neg(x); n = Neg(t); Output(t)", "shared" },
  { RULE ("y = Neg(a) => Abs(y)"), X "n = Neg(x)", "invalid-replacement" },
  { RULE ("Min(a, a) => a\nor\nMax(a, a) => a"), X "t = Neg(x); n = Max(t, t)", "=> Neg", "n (Max) is replaced by t." },

  /* Starting within the pattern. */
  { GATE, X "n = Sigmoid(x); t = Neg(n); m = Mul(x, t); Output(m)", "=> Sigmoid Mul Neg" },
  { GATE, X "n = Sigmoid(x); t = Neg(n); m = Add(x, t); Output(m)", "other-operator",
    "Needed: the result goes on to Mul." },
  { GATE, X "n = Sigmoid(x)", "other-operator", "no operator reads n" },

  /* An old opset is told as such, and before the conditions. */
  { RULE ("Mul(a, Tanh(Softplus(a)): sole) => Mish(a)"), X "s = Softplus(x); t = Tanh(s); n = Mul(x, t); Output(t)",
    "old-opset", "Mish, which came with 18" },
  { RULE ("MatMul(a, b) => Gemm(a, b)"), "opset 10; " X "n = MatMul(x, f32[3,2])", "old-opset",
    "this form of Gemm, which came with 11" },
};

static void
test_case (gconstpointer data)
{
  const Case *one = data;
  g_autofree char *graph = g_strconcat (one->graph, "; y = Output(n)", NULL);
  g_autofree char *args = g_strconcat ("--rules ", test_file ("mine.rules", one->rule), NULL);
  g_autoptr (PlSession) asked = test_session (graph, args);
  const PlVerdict *verdict = test_why (asked, "n", "mine");

  g_test_message ("%s", verdict->message);
  g_assert_cmpstr (verdict->code, ==, one->outcome[0] == '=' ? NULL : one->outcome);
  if (one->message != NULL)
    assert_contains (verdict->message, one->message);
  if (verdict->fires) {
    g_autofree char *more = g_strconcat (args, " --passes mine@n", NULL);
    g_autoptr (PlSession) session = test_session (graph, more);
    g_assert_cmpstr (test_ops (session), ==, one->outcome + 3);
    assert_same_numbers (session);
  }
}

static void
test_bad_text (void)
{
  static const char *const bad[][2] = {
    { "", "there is no rule" },
    { "passlens-rules 3\n", "line 1: the file has version 3" },
    { "Relu(x) => x", "line 1: expected `rule NAME`" },
    { RULE ("Relu(a)"), "mine needs => and a replacement" },
    { RULE ("Rellu(a) => a"), "line 2: the operator Rellu is unknown; did you mean Relu" },
    { RULE ("relu(a) => a"), "did you mean Relu" },
    { RULE ("Relu(a, b) => a"), "Relu does not take 2 inputs" },
    { RULE ("Relu(a) axis=1 => a"), "Relu has no attribute axis" },
    { RULE ("Relu(value)\n=>\nAbs(valeu)"), "line 4: nothing above is called valeu; did you mean value" },
    { RULE ("Relu(a => a"), "line 2: expected a comma or ) before \"=> a\"" },
    { RULE ("Relu(a: f33) => a"), "f33 is none of const" },
    { RULE ("Relu(t); t = Neg(a) => a"), "t is already defined above" },
    { RULE ("t = Neg(a); Relu(a) => a"), "t does not lead to the last node" },
    { RULE ("Relu(a) | a => a"), "must be an operator" },
    { RULE ("Relu(a) => Abs(a) | a"), "a replacement has no alternatives" },
    { RULE ("summary “Mine”; Relu(a) => a"), "straight double quotes" },
    { RULE ("Relu(a); where rank(a, 1) => a"), "rank takes 1 argument" },
    { "pattern p(v) = p(v)\n" RULE ("Relu(p(a)) => a"), "line 1: no function, and no pattern above, is called p" },
    { "rule default\nRelu(a) => a", "a pipeline has that name" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (bad); i++) {
    g_autoptr (GError) error = NULL;
    g_assert_null (pl_rules_read (test_file ("bad.rules", bad[i][0]), NULL, &error));
    assert_contains (error->message, "bad.rules: ");
    assert_contains (error->message, bad[i][1]);
  }
}

static void
test_limits (void)
{
  g_autoptr (GString) doubling = g_string_new ("pattern p0(v) = Add(v, v)\n");
  g_autofree char *brackets = g_strnfill (100000, '('), *deep = g_strconcat ("rule mine\n", brackets, NULL);
  g_autoptr (GError) too_many = NULL, too_deep = NULL;

  for (int i = 1; i < 20; i++)
    g_string_append_printf (doubling, "pattern p%d(v) = Add(p%d(v), p%d(v))\n", i, i - 1, i - 1);
  g_assert_null (pl_rules_parse (g_string_append (doubling, RULE ("p19(a) => a"))->str, &too_many));
  assert_contains (too_many->message, "limit of 4096 terms");
  g_assert_null (pl_rules_parse (deep, &too_deep));
  assert_contains (too_deep->message, "nest more than 64 deep");

  g_autoptr (GString) many = g_string_new (NULL);
  g_autoptr (GError) too_long = NULL;
  for (int i = 0; i <= 1000; i++)
    g_string_append_printf (many, "rule r%d\n Neg(Neg(a)) => a\n", i);
  g_assert_null (pl_rules_parse (many->str, &too_long));
  assert_contains (too_long->message, "limit of 1000 rules");
}

/* As Windows saves it, with tabs, comments and a long statement over several lines. */
static void
test_as_typed (void)
{
  static const char text[] =
      "\xef\xbb\xbf# mine\r\npasslens-rules 2\r\n\r\nrule mine # one\r\n\tsummary \"Two\r\n\t  lines\"\r\n"
      "\tε = 0\r\n\tAdd(a,\r\n\t    ε)\r\n\t| Sub(a, ε)  \r\n=>\r\n\ta";
  g_autofree char *args = g_strconcat ("--passes mine --rules ", test_file ("mine.rules", text), NULL);
  g_autoptr (PlSession) session = test_session (X "t = Neg(x); u = Sub(t, 0.0); n = Add(0.0, u); Output(n)", args);

  g_assert_cmpstr (test_ops (session), ==, "Neg");
  g_assert_cmpstr (pl_passes_find (pl_session_passes (session), "mine", NULL)->summary, ==, "Two lines");
}

/* The text that the manual shows for a built-in rule is a rule file. */
static void
test_built_in_sources (void)
{
  g_autoptr (GPtrArray) passes = pl_passes_list ();
  guint count = 0;

  for (guint i = 0; i < passes->len; i++) {
    const PlPass *pass = passes->pdata[i];
    g_autoptr (GError) error = NULL;
    g_autoptr (PlRules) rules = pass->source != NULL ? pl_rules_parse (pass->source, &error) : NULL;
    g_assert_no_error (error);
    count += rules != NULL;
  }
  g_assert_cmpuint (count, >=, 9);
}

static void
test_takes_a_built_in_name (void)
{
  const char *path = test_file ("mine.rules", "rule fuse-gemm\nNeg(Neg(a)) => a");
  g_autofree char *args = g_strconcat ("--passes fuse-gemm --rules ", path, NULL);
  g_autoptr (PlSession) session =
      test_session (X "t = Neg(x); u = Neg(t); p = MatMul(u, f32[3,2]); n = Add(p, f32[2]); Output(n)", args);

  g_assert_cmpstr (test_ops (session), ==, "MatMul Add");
  assert_contains (test_cli ("passes", "--rules", path, NULL).err, "your rule fuse-gemm takes the place");
  assert_contains (test_cli ("passes", "--rules", path, "--rules", path, NULL).err, "another rule has that name");
}

/* The program reads them without these checks. */
static void
test_built_in_operators (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PlRules) rules = pl_rules_parse (PL_ALL_RULES, &error);

  g_assert_no_error (error);
  g_assert_nonnull (rules);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    test_add (&cases[i], test_case, "/notation/%s-%u", cases[i].outcome[0] == '=' ? "fires" : cases[i].outcome, i + 1);
  g_test_add_func ("/notation/bad-text", test_bad_text);
  g_test_add_func ("/notation/limits", test_limits);
  g_test_add_func ("/notation/as-typed", test_as_typed);
  g_test_add_func ("/notation/built-in-sources", test_built_in_sources);
  g_test_add_func ("/notation/built-in-operators", test_built_in_operators);
  g_test_add_func ("/notation/takes-a-built-in-name", test_takes_a_built_in_name);
  return g_test_run ();
}
