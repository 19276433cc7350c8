/* Operator definitions, and the problems that `check` finds with them. */
#include "core/eval/validity.h"
#include "core/definitions/describe.h"
#include "tests/support/support.h"

#define X "x = Input f32[2,3]; "
#define BRANCHES(t) "p = Input bool[]; n = If(p) then_branch=<" t "; Output(t)> else_branch=<e = Neg(x); Output(e)>"

static const struct {
  const char *graph, *problem; /* NULL if it is valid */
} cases[] = {
  { X "n = Softmax(x) axis=1" },
  { X "n = Clip(x, _, 6.0)" },
  { "opset 12; " X "n = Unsqueeze(x) axes=[0]" },
  { "opset 13; " X "n = Unsqueeze(x) axes=[0]",
    "n: Unsqueeze at opset 13 takes axes as an input, not as an attribute" },
  { "opset 12; " X "n = Unsqueeze(x, {0})", "n: Unsqueeze at opset 12 does not take 2 inputs" },
  { "opset 10; " X "n = Gemm(x, f32[3,4])", "n: Gemm at opset 10 needs its input 2, C" },
  { "opset 11; " X "n = Gemm(x, f32[3,4])" },
  { X "n = Relu(x) nonesuch=1", "n: Relu at opset 17 has no attribute nonesuch" },
  { X "n = Concat(x, x)", "n: Concat at opset 17 needs the attribute axis" },
  { X "n = Concat(x, _) axis=0", "n: Concat at opset 17 needs its input 1, inputs" },
  { X "n = Softmax(x) axis=[1]", "n: Softmax at opset 17 needs axis to be an integer, and it is a list of integers" },
  { X "n, m = Relu(x)", "n: Relu at opset 17 does not give 2 outputs" },
  { X "n = Gelu(x)", "n: Gelu came with opset 20, and this is opset 17" },
  { X "n = Upsample(x, f32[2]{1, 2})", "n: Upsample has been withdrawn from opset 17" },
  { X "n = Rellu(x)", "n: ONNX has no operator Rellu; did you mean Relu" },
  { X "n = SimplifiedLayerNormalization(x, f32[3])", "n: ONNX has no operator SimplifiedLayerNormalization" },
  { X "n = com.microsoft.BiasGelu(x)", "n: BiasGelu needs its input 1, B" },
  { X "n = vendor.Op(x) f32[2]" },
  { "opset 13; x = Input i32[2]; n = Relu(x)", "n: Relu at opset 13 takes f32, f16, f64 or bf16 as X, and x is i32" },
  { "opset 14; x = Input i32[2]; n = Relu(x)" },
  { X "i = Input i64[3]; n = Add(x, i)", "n: Add at opset 17 needs one type for x and i, which are f32 and i64" },
  { X "n = Cast(x) to=17", "as output, and n is f8e4m3fn" },
  { X "n = MatMul(x, x)", "n: " },
  { X "n = Relu(x) f32[2,4]", "n: n is declared as f32[2,4], and is f32[2,3]" },
  { "opset 13; " X "s = SequenceConstruct(x); n = Identity(s)", "as input, and s is a sequence" },
  { "opset 14; " X "s = SequenceConstruct(x); n = Identity(s)" },
  { X BRANCHES ("t = Mish(x)"), "t: Mish came with opset 18" },
};

static void
test_problems (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (PlModel) model = test_model (cases[i].graph);
    g_autoptr (GArray) problems = pl_model_problems (model, NULL);
    const PlProblem *first = (const PlProblem *) problems->data;
    g_autofree char *found = problems->len > 0 ? g_strdup_printf ("%s: %s", first->node->name, first->message) : NULL;

    if (cases[i].problem == NULL)
      g_assert_cmpstr (found, ==, NULL);
    else
      assert_contains (found != NULL ? found : cases[i].graph, cases[i].problem);
    g_assert_cmpuint (problems->len, <=, 1);
  }
}

/* Every built-in kernel has a definition, and its roles name operands of it. */
static void
test_kernels_agree (void)
{
  g_autoptr (GPtrArray) ops = pl_ops_list ();

  for (guint i = 0; i < ops->len; i++) {
    const PlOp *op = ops->pdata[i];
    const char *domain = op->domain != NULL ? op->domain : "";
    g_auto (GStrv) words = g_strsplit_set (op->roles != NULL ? op->roles : "", " :", -1);
    if (g_str_equal (op->name, PL_OP_FUNCTION_CALL))
      continue;
    g_assert_nonnull (pl_definition_find (domain, op->name, PL_NEWEST_OPSET));
    for (guint n = 0; words[n] != NULL; n += 2) {
      gboolean is_operand = FALSE;
      PL_FOR_EACH_VERSION (definition, domain, op->name)
        is_operand |= pl_definition_find_operand (definition, words[n]) >= 0;
      if (!is_operand)
        g_test_fail_printf ("%s has no operand %s", op->name, words[n]);
    }
  }
}

static void
test_versions (void)
{
  const PlDefinition *old = pl_definition_find ("", "Pad", 10), *new = pl_definition_find ("", "Pad", 11);

  g_assert_cmpint (old->until, ==, 11);
  g_assert_cmpstr (pl_definition_attr (old, "mode")->fallback.s, ==, "constant");
  g_assert_cmpint (pl_definition_find_operand (old, "value"), ==, -1);
  g_assert_cmpint (pl_definition_find_operand (new, "value"), ==, 2);
  g_assert_cmpint (pl_definition_find ("", "Gelu", 7)->since, ==, 20);
  g_assert_nonnull (pl_definition_find ("ai.onnx.ml", "ZipMap", 1));
  g_assert_null (pl_definition_find ("", "ZipMap", 17));
}

static void
test_defaults_and_roles (void)
{
  g_autoptr (PlModel) old = test_model ("opset 10; x = Input f32[1,1,2,2]; s = Softmax(x); r = Resize(x, f32[4]{1})");
  g_autoptr (PlModel) new = test_model ("x = Input f32[1,1,2,2]; s = Softmax(x); r = Resize(x, _, f32[4]{1});"
                                        "i = Cast(x) to=7; h = Cast(x) to=10; m = Shape(x)");

  g_assert_cmpint (pl_node_attr_or_default (test_node (old, "s"), "axis")->i, ==, 1);
  g_assert_cmpint (pl_node_attr_or_default (test_node (new, "s"), "axis")->i, ==, -1);
  g_assert_cmpstr (pl_node_operand_name (test_node (old, "r"), 1), ==, "scales");
  g_assert_cmpstr (pl_node_operand_name (test_node (new, "r"), 2), ==, "scales");
  g_assert_cmpint (pl_node_operand_role (test_node (new, "r"), 2), ==, PL_ROLE_SIZE);
  g_assert_cmpint (pl_node_operand_role (test_node (new, "r"), 0), ==, PL_ROLE_DATA);
  g_assert_true (pl_node_jumps (test_node (new, "r"), 2) && pl_node_jumps (test_node (new, "i"), 0));
  g_assert_false (pl_node_jumps (test_node (new, "h"), 0) || pl_node_jumps (test_node (new, "m"), 0));
}

static void
test_signatures (void)
{
  static const char *const malformed[][2] = {
    { "x -> y:f32", "expected NAME:TYPES" },
    { "x:f33 -> y:f32", "f33 is no type" },
    { "x:T -> y:T", "no `where` gives the types of T" },
    { "x:f32", "no result" },
    { "-> y:f32 with k:integer", "the attribute k needs a kind" },
    { "-> y:f32 with k:tensor=1", "cannot have a default" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (malformed); i++) {
    g_autoptr (GError) error = NULL;
    g_assert_false (pl_definition_register ("test", "Bad", malformed[i][0], &error));
    assert_contains (error->message, malformed[i][1]);
  }
  g_assert_true (
      pl_definition_register ("test", "Good", "x:T more*:T -> y:T with k:floats=1,2.5 where T=floats", NULL));
  g_autoptr (PlModel) model = test_model (X "a = test.Good(x, x, x); b = test.Good(x, 1)");
  g_assert_true (pl_node_conforms (test_node (model, "a"), NULL));
  g_assert_false (pl_node_conforms (test_node (model, "b"), NULL));
  g_assert_cmpfloat (pl_node_attr_or_default (test_node (model, "a"), "k")->floats[1], ==, 2.5);
}

/* What an ONNX file held is carried through. What never was one must be valid to become one. */
static void
test_writer (void)
{
  g_autoptr (PlModel) model = test_model (X "n = Gelu(x); y = Output(n)");
  g_autoptr (GError) error = NULL;

  g_assert_false (pl_model_write (model, test_scratch ("a.onnx"), NULL, &error));
  assert_contains (error->message, "node n: Gelu came with opset 20");
  g_assert_true (pl_model_write (model, test_scratch ("a.json"), NULL, NULL));
  model->ir_version = 8;
  g_assert_true (pl_model_write (model, test_scratch ("a.onnx"), NULL, NULL));

  TestRun run = test_cli ("check", test_scratch ("a.onnx"), "--json", NULL);
  g_assert_cmpint (run.status, ==, 1);
  assert_contains (run.out, "Gelu came with opset 20");
  g_assert_cmpint (test_cli ("check", test_source ("data/samples/bert.onnx"), NULL).status, ==, 0);
}

static void
assert_text (char *text, const char *expected)
{
  g_assert_cmpstr (text, ==, expected);
  g_free (text);
}

static void
test_descriptions (void)
{
  const PlDefinition *conv = pl_definition_find ("", "Conv", 17), *loop = pl_definition_find ("", "Loop", 17);

  assert_text (pl_definition_to_string (conv), "Conv(X, W, [B]) → Y");
  assert_text (pl_definition_to_string (loop), "Loop([M], [cond], [v_initial…]) → v_final_and_scan_outputs…");
  assert_text (pl_parameter_to_string (&conv->operands[2]), "T, optional");
  assert_text (pl_attr_definition_to_string (pl_definition_attr (conv, "strides")), "ints, default 1 for each axis");
  assert_text (pl_attr_definition_to_string (pl_definition_attr (conv, "auto_pad")), "string, default NOTSET");
  assert_text (pl_attr_definition_to_string (pl_definition_attr (loop, "body")), "graph, required");

  /* Version 11 changed nothing in the signature. */
  assert_text (pl_operator_link ("", "Conv", 10), "https://onnx.ai/onnx/operators/onnx__Conv.html#conv-1");
  assert_text (pl_operator_link ("", "Conv", 17), "https://onnx.ai/onnx/operators/onnx__Conv.html#conv-11");
  assert_text (pl_operator_link ("", "Conv", 23), "https://onnx.ai/onnx/operators/onnx__Conv.html#conv-22");
  assert_text (pl_operator_link ("ai.onnx.ml", "Scaler", 3),
               "https://onnx.ai/onnx/operators/onnx_aionnxml_Scaler.html#l-onnx-opai-onnx-ml-scaler-1");
  assert_text (pl_operator_link ("com.microsoft", "A b#", 1),
               "https://github.com/microsoft/onnxruntime/blob/main/docs/ContribOperators.md#com.microsoft.A%20b%23");
  assert_text (pl_operator_link ("", "SimplifiedLayerNormalization", 17), NULL);
  assert_text (pl_operator_link ("my", "Conv", 1), NULL);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/validity/problems", test_problems);
  g_test_add_func ("/validity/kernels-agree", test_kernels_agree);
  g_test_add_func ("/validity/versions", test_versions);
  g_test_add_func ("/validity/defaults-and-roles", test_defaults_and_roles);
  g_test_add_func ("/validity/signatures", test_signatures);
  g_test_add_func ("/validity/descriptions", test_descriptions);
  g_test_add_func ("/validity/writer", test_writer);
  return g_test_run ();
}
