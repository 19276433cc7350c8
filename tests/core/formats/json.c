/* Graph JSON as people type it. Here ` stands for a double quote. */
#include "tests/core/formats/proto.h"

#include <math.h>

#define HEADER "{`format`: `passlens-graph`, `version`: 1, "
#define GRAPH(nodes) HEADER "`nodes`: [{`name`: `x`, `op`: `Input`, `type`: `f32[2]`}, " nodes "]}"
#define CONST(type, value) GRAPH ("{`name`: `c`, `op`: `Const`, `type`: `" type "`, `value`: " value "}")
#define ATTRS(attrs) GRAPH ("{`name`: `n`, `op`: `Op`, `attrs`: {" attrs "}}")

static const char *
typed (const char *text)
{
  g_autofree char *json = g_strdelimit (g_strdup (text), "`", '"');
  return test_file ("typed.json", json);
}

static void
test_layout (void)
{
  const char *path = typed ("{\n  `format`: `passlens-graph`, `version`: 1, `opset`: 13,\n  `nodes`: [\n"
                            "    {`name`: `x`, `op`: `Input`, `type`: `f32[batch,?]`},\n"
                            "    {`name`: `c`, `op`: `Const`, `type`: `f32[3]`, `value`: [6, 0.1, -0.0]},\n"
                            "    {`name`: `s`, `op`: `Subgraph`, `inputs`: [`x`, ``], `attrs`: {`body`: {`nodes`: [\n"
                            "      {`name`: `p`, `op`: `Input`}\n"
                            "    ]}}, `after`: [`c`], `keep`: true},\n"
                            "    {`name`: `s`, `op`: `Output`, `inputs`: [`s`]}\n  ]\n}\n");
  g_assert_cmpstr (test_contents (convert (path, "out.json")), ==, test_contents (path));
}

static void
test_spellings (void)
{
  static const char *const cases[] = {
    "\xef\xbb\xbf{`nodes`: [\r\n\t{`op`: `Input`, `name`: `x`, `type`: ` F32 [ n , 2 ] `, `inputs`: [], `attrs`: {}, "
    "`keep`: null},\r\n"
    "{`name`: `c`, `op`: `Constant`, `attrs`: {`value_int`: 3}}], `version`: 1.0, `format`: `passlens-graph`}\r\n",
    HEADER "`opset`: `17`, `nodes`: [{`name`: `x`, `op`: `input`, `outputs`: [`x`], `type`: [`f32['n',2]`]},"
           "{`name`: `\\u0063`, `op`: `Const`, `type`: `i64[]`, `value`: 3e0}]}",
  };
  const char *clean = convert (typed (HEADER "`nodes`: [{`name`: `x`, `op`: `Input`, `type`: `f32[n,2]`},"
                                             "{`name`: `c`, `op`: `Const`, `type`: `i64[]`, `value`: [3]}]}"),
                               "clean.json");
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    g_assert_cmpstr (test_contents (convert (typed (cases[i]), "out.json")), ==, test_contents (clean));
}

static void
test_any_order (void)
{
  g_autoptr (PlModel) model =
      read_model (convert (typed (HEADER "`nodes`: [{`name`: `y`, `op`: `Output`, `inputs`: [`d`]},"
                                         "{`op`: `Sub`, `inputs`: [`b`, `a`], `outputs`: [`d`]}, {`name`: `a`, `op`: "
                                         "`Input`}, {`name`: `b`, `op`: `Input`}]}"),
                           "out.json"));
  g_assert_true (model->graph->inputs->pdata[0] == test_node (model, "a"));
  g_assert_true (test_node (model, "d")->unnamed);
  g_assert_cmpstr (test_node (model, "d")->inputs[0]->name, ==, "b");
}

/* Random bits, so NaNs with payloads too, and both the list and base64. */
static void
test_exact_values (void)
{
  for (guint trial = 0; trial < 20; trial++) {
    g_autoptr (PlModel) model = pl_model_new (17);
    for (PlElem elem = PL_F32; elem <= PL_U64; elem++) {
      g_autoptr (PlTensor) tensor = pl_tensor_new (&(PlType){ elem, 1, { trial == 0 ? 2000 : 3 * trial } });
      PlValue *value = pl_model_add_value (model, pl_elem_name (elem));
      for (gsize i = 0; tensor != NULL && i < tensor->size; i++)
        ((guint8 *) pl_tensor_fill (tensor))[i] = g_test_rand_int_range (0, elem == PL_BOOL ? 2 : 256);
      if (tensor != NULL)
        pl_graph_add (model->graph,
                      &(PlNode){ .kind = PL_NODE_CONST, .n_outputs = 1, .outputs = &value, .tensor = tensor });
    }
    g_autoptr (PlModel) copy = read_model (write_model (model, "out.json"));
    PL_FOR_EACH_NODE (node, model->graph)
      g_assert_true (pl_tensor_equal (node->tensor, test_node (copy, node->name)->tensor));
  }
}

static void
test_special_values (void)
{
  g_autoptr (PlModel) floats = read_model (typed (CONST ("f32[4]", "[NaN, `-Infinity`, -0, `inf`]")));
  const float *numbers = pl_tensor_data (test_node (floats, "c")->tensor);
  g_assert_true (isnan (numbers[0]) && numbers[1] == -INFINITY && signbit (numbers[2]) && numbers[3] == INFINITY);

  g_autoptr (PlModel) integers = read_model (typed (CONST ("i64[2]", "[9223372036854775807, `-9007199254740993`]")));
  g_assert_cmpint (pl_tensor_get_int (test_node (integers, "c")->tensor, 0), ==, G_MAXINT64);
  g_assert_cmpint (pl_tensor_get_int (test_node (integers, "c")->tensor, 1), ==, -9007199254740993);
}

static void
test_attribute_kinds (void)
{
  static const struct {
    const char *domain, *member;
    PlAttrKind kind;
  } cases[] = {
    { "", "`alpha`: 2", PL_ATTR_FLOAT },
    { "", "`axis`: 1.0", PL_ATTR_INT },
    { "", "`keepdims`: false", PL_ATTR_INT },
    { "", "`scales`: [1, 2]", PL_ATTR_FLOATS },
    { "", "`other`: 0.5", PL_ATTR_FLOAT },
    { "", "`other`: {`float`: 1}", PL_ATTR_FLOAT },
    { "", "`alpha`: {`int`: 1}", PL_ATTR_INT },
    { "", "`axes`: []", PL_ATTR_INTS },
    { "", "`activations`: []", PL_ATTR_STRINGS },
    { "", "`max`: -Infinity", PL_ATTR_FLOAT },
    { "", "`other`: 3.4e38", PL_ATTR_FLOAT },
    { "", "`axis`: `-1`", PL_ATTR_INT },
    { "", "`scales`: [`1`, `2.5`]", PL_ATTR_FLOATS },
    { "", "`mode`: {`string`: `1`}", PL_ATTR_STRING },
    { "", "`delimiter`: `.`", PL_ATTR_STRING },
    { "my", "`axis`: `1`", PL_ATTR_STRING },
    { "my", "`alpha`: 2", PL_ATTR_INT },
    { "my", "`k`: 2.0", PL_ATTR_FLOAT },
    { "my", "`k`: [1, 2.5]", PL_ATTR_FLOATS },
    { "my", "`k`: {`floats`: []}", PL_ATTR_FLOATS },
    { "my", "`k`: {`strings`: []}", PL_ATTR_STRINGS },
    { "my", "`k`: `NaN`", PL_ATTR_STRING },
    { "my", "`k`: {`type`: `u8[1]`, `value`: [7]}", PL_ATTR_TENSOR },
  };
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *text = g_strdup_printf (GRAPH ("{`name`: `n`, `op`: `Op`, `domain`: `%s`, `attrs`: {%s}}"),
                                             cases[i].domain, cases[i].member);
    g_autoptr (PlModel) model = read_model (typed (text)), copy = read_model (write_model (model, "out.json"));
    g_assert_cmpint (test_node (model, "n")->attrs[0].kind, ==, cases[i].kind);
    g_assert_true (pl_node_same_attrs (test_node (model, "n"), test_node (copy, "n")));
  }
}

static void
test_axis_names (void)
{
  const char *out = convert (
      typed (GRAPH ("{`name`: `z`, `op`: `Input`, `type`: `bf16['Min(5, s)','it''s','4*n','?',s0 + 1]`}")), "out.json");
  g_autoptr (PlModel) model = read_model (out);
  const PlType *type = test_node (model, "z")->outputs[0]->declared;
  const char *const names[] = { "Min(5, s)", "it's", "4*n", "?", "s0 + 1" };
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    g_assert_cmpstr (pl_dim_symbol_name (type->dims[i]), ==, names[i]);
}

static void
test_decimal_comma (void)
{
  const char *path = typed (CONST ("f64[2]", "[0.5, 1.25e-3]")), *plain = convert (path, "plain.json");
  if (!test_use_decimal_comma ())
    return;
  assert_same_files (plain, convert (path, "comma.json"));
}

static void
test_errors (void)
{
  static const char *const cases[][2] = {
    { "{\n `é`: 1,\n}", "line 2, column 8: JSON allows no comma after the last item" },
    { "{`a`: 1\r\n `b`: 2}", "line 2, column 2: a comma or colon is missing" },
    { "{ // note\n}", "line 1, column 3: JSON has no comments" },
    { "{'a': 1}", "line 1, column 2: expected a number, true, false, null or text in straight double quotes" },
    { "{`a`: `b}\n", "column 7: this string does not end" },
    { "{`a`: `C:\\x`}", "column 10: this is not a valid escape" },
    { "{`a`: 1.2.3}", "column 7: this is not a number" },
    { "{`a`: [1}}", "column 9: this is not valid JSON" },
    { "{`a`: [1", "ends before its brackets are closed" },
    { "{} junk", "column 4: more follows the end" },
    { "[]", "must be an object with \"format\"" },
    { "{`format`: `passlens-rules`}", "where \"passlens-graph\" is needed" },
    { "{`format`: `passlens-graph`, `version`: 2}", "needs a newer Passlens" },
    { HEADER "`node`: []}", "unknown key \"node\"; did you mean nodes" },
    { HEADER "`opset`: 0}", "\"opset\" must be a whole number from 1" },
    { HEADER "`nodes`: [], `nodes`: []}", "the key \"nodes\" comes twice" },
    { GRAPH ("{`name`: `n`, `op`: `Neg`, `input`: [`x`]}"), "node n: unknown key \"input\"; did you mean inputs?" },
    { GRAPH ("{`name`: `n`, `op`: `Neg`, `inputs`: `x`}"), "node n: \"inputs\" must be a list" },
    { GRAPH ("{`name`: `n`, `op`: `Neg`, `inputs`: [`xx`]}"), "no value named xx; did you mean" },
    { GRAPH ("{`name`: `n`, `op`: `Neg`, `after`: [`q`]}"), "no node named q" },
    { GRAPH ("{`op`: `Neg`}"), "node number 2: \"name\" is missing" },
    { GRAPH ("{`name`: `x`, `op`: `Neg`}"), "two values are named x" },
    { GRAPH ("{`name`: `y`, `op`: `Output`}"), "an Output takes one name" },
    { GRAPH ("{`name`: `n`, `op`: `Op`, `outputs`: [`a`, `b`], `type`: `f32[]`}"),
      "one type for each of the 2 outputs" },
    { GRAPH ("{`name`: `n`, `op`: `Op`, `onnx`: {`node`: `!`}}"), "base64" },
    { CONST ("i4[1]", "[8]"), "8 is not a value of type i4" },
    { CONST ("f8e4m3fn[1]", "[465]"), "465 is not a value" },
    { CONST ("f4e2m1[1]", "[NaN]"), "NaN is not a value" },
    { CONST ("f8e8m0[1]", "[-2]"), "-2 is not a value" },
    { CONST ("float[1]", "[1]"), "\"float\" is none of f16" },
    { CONST ("f32[-1]", "[1]"), "\"-1\" is not a size" },
    { CONST ("f32[1", "[1]"), "must end with one ]" },
    { CONST ("f32[n]", "[1]"), "all sizes as numbers" },
    { CONST ("f32[1,1,1,1,1,1,1,1,1,1,1,1,1]", "[1]"), "limit of 12" },
    { CONST ("f32[2,2]", "[1, 2, 3]"), "node c: \"value\": the type needs 4 elements, and the list has 3" },
    { CONST ("f32[2,1]", "[[1], [2]]"), "one flat list" },
    { CONST ("f32[1]", "[1e39]"), "1e39 is not a value of type f32" },
    { CONST ("f32[1]", "[`0,5`]"), "0,5 is not a value" },
    { CONST ("u8[1]", "[256]"), "256 is not a value of type u8" },
    { CONST ("i64[1]", "[1.5]"), "1.5 is not a value" },
    { CONST ("i64[1]", "[9223372036854775808]"), "is not a value" },
    { ATTRS ("`axes`: [1, `a`]"), "attribute \"axes\": expected a whole number" },
    { ATTRS ("`a`: 1, `a`: 2"), "the key \"a\" comes twice" },
    { ATTRS ("`body`: {`nodes`: [{`name`: `m`}]}"), "node n: node m: \"op\" is missing" },
  };
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_refused (typed (cases[i][0]), cases[i][1]);

  g_autofree char *brackets = g_strnfill (100000, '[');
  assert_refused (typed (brackets), "nesting limit");
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/json/layout", test_layout);
  g_test_add_func ("/json/spellings", test_spellings);
  g_test_add_func ("/json/any-order", test_any_order);
  g_test_add_func ("/json/exact-values", test_exact_values);
  g_test_add_func ("/json/special-values", test_special_values);
  g_test_add_func ("/json/attribute-kinds", test_attribute_kinds);
  g_test_add_func ("/json/axis-names", test_axis_names);
  g_test_add_func ("/json/decimal-comma", test_decimal_comma);
  g_test_add_func ("/json/errors", test_errors);
  return g_test_run ();
}
