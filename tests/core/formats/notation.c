/* The short notation: what it means, what it refuses, and that what is printed reads back. */
#include "core/formats/notation.h"
#include "core/formats/file.h"
#include "tests/support/support.h"

#include <string.h>

#define X "x = Input f32[2,3]\n"

static PlModel *
read_text (const char *text)
{
  g_autoptr (GError) error = NULL;
  PlModel *model = pl_notation_read (text, NULL, NULL, &error);
  g_assert_no_error (error);
  return model;
}

static char *
print (const PlModel *model)
{
  g_autoptr (GError) error = NULL;
  char *text = pl_notation_print (model, &error);
  g_assert_no_error (error);
  return text;
}

static void
test_meaning (void)
{
  static const char *const cases[][2] = {
    { X "y = LeakyRelu(x) alpha=1 # a comment", "y = LeakyRelu(x) alpha=1.0\n" },
    { X "y = Cast(x) to=1; z = Cast(x) to=F16", "to=f32\nz = Cast(x) to=f16\n" },
    { X "y = ReduceMax(x) axes=1", "axes=[1]" },
    { X "y = Pad(x, {0,\n 0, 1, 1\n}) mode=edge", "y = Pad(x, const1) mode=\"edge\"" },
    { X "y = Mul(x, {1, .5, -0})", "f32[3] {1.0, 0.5, -0.0}" },
    { X "y = Mul(x, 2.0); const1 = Neg(y)", "y = Mul(x, const2)" },
    { X "y = Where(true, x, -inf)", "bool[] {true}" },
    { "\"1\" = Input f32[\"a b\",?]; größe::0 = Neg(\"1\")", "f32[\"a b\",?]\ngröße::0 = Neg(\"1\")" },
    { "\"a\\\\\\n#\\xff\" = Input f32[...]", "\"a\\\\\\n#\\xff\" = Input f32[...]" },
    { X "y = \"Mystery\"(x) n=1; z = Relu(y) \"n\"=1", "y = \"Mystery\"(x) n=1\nz = Relu(y) \"n\"=1" },
    { "w = Const f64[2] {0.1, 0.30000000000000004}", "{0.1, 0.30000000000000004}" },
    { "w = Const f32[500,500] {7}", "f32[500,500] {7.0}" },
    { "w = Const i4[3] {-8, 0, 7}", "{-8, 0, 7}" },
  };
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (PlModel) model = read_text (cases[i][0]);
    g_autofree char *text = print (model);
    assert_contains (text, cases[i][1]);
  }
}

static void
test_faults (void)
{
  static const char *const cases[][2] = {
    { X "y = Rellu(x)", "line 2, column 5: there is no operator Rellu; did you mean Relu?" },
    { X "y = relu(x)", "did you mean Relu?" },
    { X "hidden = Relu(x)\né = Neg(hiden)", "line 3, column 9: there is no value hiden; did you mean hidden?" },
    { X "y = LeakyRelu(x) alfa=1", "column 18: LeakyRelu has no attribute alfa; did you mean alpha?" },
    { X "y = LeakyRelu(x) slope_of_it=1", "it has alpha" },
    { X "y = LeakyRelu(x) alpha=half", "column 24: half is not a number" },
    { X "y = LeakyRelu(x) alpha=0,5", "column 25: expected an attribute or the end of the line, found \",\"" },
    { X "y = LeakyRelu(x) alpha=[1]", "the attribute alpha is one number" },
    { X "y = Softmax(x) axis=1.5", "1.5 is not a whole number" },
    { X "y = Softmax(x) axis=1 axis=0", "axis is given twice" },
    { X "y = Squeeze(x) axes=[0]", "Squeeze at opset 17 takes axes as its input 1" },
    { X "y = Relu(x\nz = Neg(y)", "line 2, column 11: expected a comma or ), but the line ends" },
    { X "y = Mul(x, −1.0)", "U+2212" },
    { X "x = Relu(x)", "x is defined twice" },
    { X "y Relu(x)", "no = follows y" },
    { X "opset 13", "opset must come before the nodes" },
    { X "y = Output(x, x)", "an Output takes one value" },
    { X "y = If(x) then_branch=<t = Neg(x); Output(t)>\nOutput(t)", "line 3, column 8: there is no value t" },
    { X "y = If(x) then_branch=<Output(x)", "has no > at its end" },
    { "x = Input float32[2]", "there is no element type float32; did you mean f32?" },
    { "x = Input f32[-1]", "-1 is not a size" },
    { "x = Input f32[1,1,1,1,1,1,1,1,1,1,1,1,1]", "at most 12 axes" },
    { "w = Const u8[1] {256}", "256 does not fit in u8" },
    { "w = Const f16[1] {1e9}", "1e9 does not fit in f16" },
    { "w = Const f32[3] {1, 2}", "f32[3] has 3 elements, and 2 are given" },
    { "w = Const f32[n]", "a constant needs fixed sizes" },
    { "w = Const f32[100000,100000]", "exceed the limit" },
    { "\"x = Input", "is not closed" },
    { "version 2", "reads up to version 1" },
  };
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;
    PlTextSpan span;
    g_assert_null (pl_notation_read (cases[i][0], &span, NULL, &error));
    assert_contains (error->message, cases[i][1]);
    g_assert_cmpuint (span.line, >, 0);
  }
}

/* Stored examples mean what they always did. */
static void
test_examples (void)
{
  g_autoptr (PlModel) model = test_model (X "y = LeakyRelu(x) alpha=1 s=\"a\\n\"; z = Mystery(y, {1.5})");
  g_assert_cmpint (pl_node_attr (test_node (model, "y"), "alpha")->kind, ==, PL_ATTR_INT);
  g_assert_cmpstr (pl_node_string (test_node (model, "y"), "s", ""), ==, "a\\n");
  g_assert_cmpint (test_node (model, "const1")->tensor->type.elem, ==, PL_I64);
}

static void
test_files_as_saved (void)
{
  static const char *const forms[] = { "\xef\xbb\xbfx = Input f32[2]\r\nOutput(x)\r\n",
                                       "x\xc2\xa0= Input f32[2]\rOutput(x)",
                                       "# Title\n\n\tx = Input f32[2] \nOutput(x)\n\n" };
  g_autoptr (PlModel) clean = read_text ("x = Input f32[2]; Output(x)");
  g_autofree char *wanted = print (clean);
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (forms); i++) {
    g_autoptr (PlModel) model = pl_model_read (test_file ("a.GRAPH", forms[i]), PL_READ_OWNED, NULL, &error);
    g_assert_no_error (error);
    g_autofree char *text = print (model);
    g_assert_cmpstr (text, ==, wanted);
  }
  g_autofree char *wide = pl_notation_decode ("\xff\xfex\0\r\0\n\0", 8, NULL);
  g_assert_cmpstr (wide, ==, "x\n");
  g_assert_null (pl_notation_decode ("x\ny\0z", 5, &error));
  assert_contains (error->message, "line 2, column 2");
}

static void
test_round_trip (void)
{
  static const char *const files[] = { "tests/fuzz/cases/graph/every-form.graph", "data/samples/lstm.onnx" };

  for (guint i = 0; i < G_N_ELEMENTS (files); i++) {
    g_autoptr (GError) error = NULL;
    g_autoptr (PlModel) model = pl_model_read (test_source (files[i]), PL_READ_OWNED, NULL, &error);
    g_assert_no_error (error);
    g_autofree char *text = print (model);
    g_autoptr (PlModel) again = read_text (text);
    g_autofree char *same = print (again);
    g_assert_cmpstr (same, ==, text);
    PL_FOR_EACH_NODE (node, model->graph)
      if (node->kind == PL_NODE_CONST)
        g_assert_true (pl_tensor_equal (node->tensor, test_node (again, node->outputs[0]->name)->tensor));
  }
}

/* Typing goes through every kind of broken text. Each is refused with a message, or else can be written again. */
static void
test_half_typed (void)
{
  static const char typed[] = "\"\\<>()[]{},=#;\n _1a";
  g_autofree char *whole = NULL;
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  gsize length;

  g_assert_true (g_file_get_contents (test_source ("tests/fuzz/cases/graph/every-form.graph"), &whole, &length, NULL));
  for (gsize i = 0; i < 2 * length; i++) {
    g_autofree char *text = g_strdup (whole);
    g_autoptr (GError) error = NULL;
    text[i / 2] = typed[i % 2 == 0 ? (gint32) strlen (typed) : g_rand_int_range (random, 0, sizeof typed - 1)];
    g_autoptr (PlModel) model = pl_notation_read (text, NULL, NULL, &error);
    g_assert_true ((model == NULL) == (error != NULL));
    if (model != NULL) {
      g_autofree char *again = print (model);
      assert_contains (again, "version 1\n");
    }
  }
}

static void
test_too_large (void)
{
  g_autoptr (PlModel) model = read_text ("w = Const f64[900,1000]; Output(w)");
  g_autoptr (GError) error = NULL;

  g_assert_false (pl_model_write (model, test_scratch ("large.graph"), NULL, &error));
  assert_contains (error->message, "node w: with all its weights the text exceeds the limit of 16 MiB");
  g_assert_false (g_file_test (test_scratch ("large.graph"), G_FILE_TEST_EXISTS));
}

static void
test_pieces (void)
{
  g_autoptr (PlModel) model = read_text (X "y = LeakyRelu(x); \"7\" = Neg(y)");
  guint n_values = model->values->len;
  g_autoptr (GError) error = NULL;

  g_autoptr (PlStatement) node = pl_notation_read_statement (model->graph, "y, z = Split(x, {1, 2}) axis=1", &error);
  g_assert_no_error (error);
  g_assert_true (node->draft.inputs[0] == test_node (model, "x")->outputs[0]);
  g_assert_null (pl_statement_literal (node, 0));
  g_assert_cmpint (pl_tensor_get_int (pl_statement_literal (node, 1), 1), ==, 2);
  g_assert_cmpstr (node->draft.outputs[1]->name, ==, "z");
  g_assert_cmpint (pl_node_int (&node->draft, "axis", 0), ==, 1);
  g_assert_cmpuint (model->values->len, ==, n_values);

  g_autoptr (PlStatement) attrs = pl_notation_read_attrs (test_node (model, "y"), "alpha=2", NULL);
  g_assert_cmpfloat (pl_node_float (&attrs->draft, "alpha", 0), ==, 2);
  g_assert_null (pl_notation_read_statement (model->graph, "z = Neg(7)", &error));
  assert_contains (error->message, "7 is also the name of a value");

  const char *text = " \"a b\" c[0]=";
  g_autofree char *first = pl_notation_read_name (&text, NULL), *second = pl_notation_read_name (&text, NULL);
  g_assert_cmpstr (first, ==, "a b");
  g_assert_cmpstr (second, ==, "c[0]");
  g_assert_cmpstr (text, ==, "=");

  PlType type;
  g_assert_true (pl_notation_read_type ("f16[1, 2]", &type, NULL));
  g_autoptr (PlTensor) listed = pl_notation_read_tensor ("{3, 3}", &type, NULL),
                       filled = pl_notation_read_tensor ("3", &type, NULL);
  g_assert_true (pl_type_identical (&listed->type, &type) && pl_tensor_equal (listed, filled));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/notation/meaning", test_meaning);
  g_test_add_func ("/notation/faults", test_faults);
  g_test_add_func ("/notation/examples", test_examples);
  g_test_add_func ("/notation/files-as-saved", test_files_as_saved);
  g_test_add_func ("/notation/round-trip", test_round_trip);
  g_test_add_func ("/notation/half-typed", test_half_typed);
  g_test_add_func ("/notation/too-large", test_too_large);
  g_test_add_func ("/notation/pieces", test_pieces);
  return g_test_run ();
}
