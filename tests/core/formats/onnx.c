/* Reading ONNX, and getting it back. */
#include "tests/core/formats/proto.h"

#include "core/formats/properties.h"

#define RELU NODE ("Relu", "x", "y") X_AND_Y
#define ADD_W " 1{1'x' 1'w' 2'y' 4'Add'} " X_AND_Y

/* The file after a round trip, which a detour through JSON must not change. */
static const char *
round_trip (const char *text)
{
  const char *in = proto_file ("in.onnx", text), *out = convert (in, "out.onnx");
  assert_same_files (out, convert (convert (in, "detour.json"), "detour.onnx"));
  assert_same_files (out, convert (out, "again.onnx"));
  return out;
}

static void
test_samples (void)
{
  static const char *const samples[] = { "data/samples/bert.onnx", "data/samples/lstm.onnx" };
  for (guint i = 0; i < G_N_ELEMENTS (samples); i++) {
    const char *path = test_source (samples[i]), *out = convert (path, "out.onnx");
    g_autoptr (PlModel) before = pl_model_read (path, PL_READ_OWNED, NULL, NULL), after = read_model (out);
    pl_infer (before);
    g_autoptr (PlDiff) diff = pl_models_diff (before, after);
    g_assert_true (pl_diff_is_empty (diff));
    assert_same_files (out, convert (convert (path, "detour.json"), "detour.onnx"));
  }
}

static void
test_unknown_fields (void)
{
  static const char *const kept[] = {
    "2'tool'",  "14{1'key' 2'value'}", "99:7",           "10'graph doc'", "6'node doc'",     "7'ai.onnx'",
    "98:1.5",   "13'attribute doc'",   "12'tensor doc'", "3'value doc'",  "3'output doc'",   "1{1:1 3'BATCH'}",
    "14{1'x'}", "13{1'gone'}",         "4{1{1{1:1}}}",   "10{2:1 4:2.0}", "20{2{2'train'}}",
  };
  const char *out = round_trip (
      "1:8 2'tool' 14{1'key' 2'value'} 99:7 20{2{2'train'}} 8{1'ai.onnx' 2:17} 7{2'g' 10'graph doc' 14{1'x'}"
      " 1{1'x' 1'w' 2'y' 2'' 2's' 4'Odd' 7'ai.onnx' 6'node doc' 98:1.5 5{1'a' 20:2 3:1 13'attribute doc'} 5{1'ts' 20:9 "
      "10{2:1 4:2.0}}}"
      " 5{2:1 8'w' 4:1.0 12'tensor doc'} 11{1'x' 2{1{1:1 2{1{1:1 3'BATCH'}}}} 3'value doc'}"
      " 12{1'y' " F32_1 " 3'output doc'} 13{1's' 2{4{1{1{1:1}}}}} 13{1'gone'}}");
  for (guint i = 0; i < G_N_ELEMENTS (kept); i++)
    if (!file_holds (out, kept[i]))
      g_error ("lost: %s", kept[i]);
}

static void
test_tensor_encodings (void)
{
  static const struct {
    const char *fields, *tensor;
  } cases[] = {
    { "1:2 2:1 4:1.5 4:-2.0", "f32[2]{1.5, -2}" },
    { "1:2 2:1 4'\\x00\\x00\\x80\\x3f\\x00\\x00\\x00\\x40'", "f32[2]{1, 2}" },
    { "2:11 10'\\x00\\x00\\x00\\x00\\x00\\x00\\xf0\\x3f'", "f64[]{1}" },
    { "1:2 2:7 7:-1 7:5000000000", "i64[2]{-1, 5000000000}" },
    { "1:2 2:3 5:-128 5:127", "i8[2]{-128, 127}" },
    { "1:1 2:10 5:15360", "f16[1]{1}" },
    { "1:2 2:9 5'\\x01\\x00'", "bool[2]{1, 0}" },
    { "1:1 2:12 11:4000000000", "u32[1]{4000000000}" },
    { "1:0 1:3 2:1", "f32[0,3]" },
  };
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *text = g_strdup_printf (MODEL (8, ADD_W "5{8'w' %s}"), cases[i].fields);
    g_autoptr (PlModel) model = read_model (round_trip (text));
    g_autoptr (PlTensor) expected = test_tensor (cases[i].tensor);
    g_assert_true (pl_tensor_equal (test_node (model, "w")->tensor, expected));
  }
}

static void
test_carried_tensors (void)
{
  const char *out =
      round_trip (MODEL (10, RELU "5{8's' 1:2 2:8 6'a\\x00b' 6''} 5{8'q' 1:3 2:22 5:33 5:3} 5{8'n' 1:1 2:77 5:9}"
                                  "15{1{8'sparse' 1:1 2:1 4:1.0} 2{1:1 2:7 7:0} 3:4}"));
  g_assert_true (file_holds (out, "6'a\\x00b' 6''"));
  g_assert_true (file_holds (out, "8'q' 9'\\x21\\x03'"));
  g_assert_true (file_holds (out, "2:77 8'n' 5:9"));
  g_assert_true (file_holds (out, "15{1{8'sparse' 1:1 2:1 4:1.0} 2{1:1 2:7 7:0} 3:4}"));
}

static void
test_constants (void)
{
  g_autoptr (PlModel) model = read_model (round_trip (MODEL (
      8, ADD_W "1{2'w' 4'Constant' 5{1'value_float' 20:1 2:2.5}} 1{2'i' 4'Constant' 5{1'value_ints' 20:7 8:4 8:5}}"
               "1{2's' 4'Constant' 6'doc' 5{1'value_string' 20:3 4'text'}} 11{1'd' " F32_1 "} 5{8'd' 1:1 2:1 4:3.0}")));
  g_assert_cmpfloat (pl_tensor_get (test_node (model, "w")->tensor, 0), ==, 2.5);
  g_assert_cmpint (pl_tensor_get_int (test_node (model, "i")->tensor, 1), ==, 5);
  g_assert_cmpint (test_node (model, "s")->tensor->type.elem, ==, PL_STRING);
  g_assert_true (file_holds (model->path, "6'doc'"));
  g_assert_cmpint (test_node (model, "d")->kind, ==, PL_NODE_INPUT);
  g_assert_cmpfloat (pl_tensor_get (test_node (model, "d")->tensor, 0), ==, 3);
}

static void
test_constant_as_untyped_output (void)
{
  const char *out =
      round_trip (MODEL (8, X_AND_Y "1{1'x' 2'y' 4'If' 5{1'then_branch' 20:5 6{12{1'c'} 5{8'c' 2:1 4:1.0}}}}"));
  g_assert_true (file_holds (out, "4'Constant'"));
}

static void
test_ir_3 (void)
{
  const char *out = round_trip (
      MODEL (3, "11{1'w' " F32_1 "}" ADD_W "5{8'w' 1:1 2:1 4:3.0} 1{2'c' 4'Constant' 5{1'value' 20:4 5{2:1 4:1.0}}}"));
  g_autoptr (PlModel) model = read_model (out);
  g_assert_cmpint (test_node (model, "w")->kind, ==, PL_NODE_CONST);
  g_assert_cmpuint (model->graph->inputs->len, ==, 1);
  g_assert_true (file_holds (out, "11{1'w' " F32_1 "} 11{1'x' " F32_1 "}"));
  g_assert_true (file_holds (out, "2'c' 4'Constant'"));
}

static void
test_unknown_sizes (void)
{
  const char *out = round_trip (
      MODEL (8, NODE ("Relu", "x", "y") "12{1'y'} 11{1'x' 2{1{1:1 2{1{2'n' 3'BATCH'} 1{1:-1} 1{2'?'} 1{2''} 1{}}}}}"));
  g_autoptr (PlModel) model = read_model (out);
  g_autofree char *type = pl_type_to_string (test_node (model, "x")->outputs[0]->declared);
  g_assert_cmpstr (type, ==, "f32[n,?,?,?,?]");

  const char *pinned = test_scratch ("pinned.onnx");
  g_assert_cmpint (test_cli ("optimize", out, "-o", pinned, "--passes", "none", "--dim", "n=2", NULL).status, ==, 0);
  g_assert_true (file_holds (pinned, "2{1{1:2 3'BATCH'} 1{1:-1} 1{2'?'} 1{2''} 1{}}"));
}

static void
test_names (void)
{
#define ODD "a\\x00\\xc0\\x80\\xc0\\xff\\x1b[2J\\x22\\x5c\\xc3\\xa9"
  const char *out =
      round_trip (MODEL (8, NODE ("Neg", "x", ODD) NODE ("Neg", ODD, "a") NODE ("Neg", "a", "y") X_AND_Y));
  g_assert_true (file_holds (out, NODE ("Neg", "x", ODD) NODE ("Neg", ODD, "a")));
  g_assert_true (g_utf8_validate (g_bytes_get_data (file_bytes (test_scratch ("detour.json")), NULL), -1, NULL));
}

static void
test_scope_and_properties (void)
{
  g_autoptr (PlModel) model = read_model (round_trip ("2'tool' 3'1.0' 14{1'k' 2'v'}" MODEL (
      8, X_AND_Y "1{1'x' 2'y' 3'n' 4'Relu' 9{1'namespace' "
                 "2': Net/model: A/model.layer.3: B/model.layer.3.act: C/relu: aten.relu'}}")));
  g_autofree char *producer = pl_model_producer (model);
  g_auto (GStrv) metadata = pl_model_metadata (model);
  g_assert_cmpstr (test_node (model, "n")->scope, ==, "/model/layer.3/act");
  g_assert_cmpstr (producer, ==, "tool 1.0");
  g_assert_null (pl_model_description (model));
  g_assert_cmpstrv (metadata, ((const char *[]){ "k", "v", NULL }));
}

#define FUNCTION(name, rest) " 25{1'" name "' 10'local' 4'a' 5'b' 9{1'' 2:13} " rest "}"
#define CALL(name) "1'a' 2'b' 4'" name "' 7'local'"

static void
test_functions (void)
{
#define LEAKY FUNCTION ("F", "11{1'k' 20:1 2:0.5} 7{1'a' 2'b' 4'LeakyRelu' 5{1'alpha' 20:1 21'k'}}")
#define OVERLOADS FUNCTION ("G", "13'one' 7{1'a' 2'b' 4'Neg'}") FUNCTION ("G", "13'two' 7{1'a' 2'b' 4'Abs'}")
  g_autoptr (PlModel) model = read_model (round_trip (
      MODEL (10, X_AND_Y "1{1'x' 2'f' 4'F' 7'local'} 1{1'f' 2'y' 3'g' 4'G' 7'local' 8'two'}") LEAKY OVERLOADS));
  const PlFunction *function = pl_node_function (test_node (model, "f"));
  g_assert_cmpint (function->body->opset, ==, 13);
  g_assert_cmpfloat (function->defaults[0].f, ==, 0.5);
  g_assert_null (pl_node_function (test_node (model, "g"))->body);
  g_assert_true (file_holds (model->path, LEAKY OVERLOADS) && file_holds (model->path, "8'two'"));
}

static void
test_refusals (void)
{
  static const char *const cases[][2] = {
    { "1:8", "no graph" },
    { MODEL (8, NODE ("Relu", "z", "y") X_AND_Y), "node y: nothing produces the value \"z\"" },
    { MODEL (8, X_AND_Y), "output y" },
    { MODEL (8, RELU NODE ("Neg", "x", "y")), "two values are named y" },
    { MODEL (8, NODE ("", "x", "y") X_AND_Y), "no operator" },
    { MODEL (8, RELU "1'\\x0f'"), "a node is damaged" },
    { MODEL (8, ADD_W "5{8'w' 1:-5 2:1}"), "initializer w: axis 0 has the negative size -5" },
    { MODEL (8, ADD_W "5{8'w' 1:3 2:1 4:1.0}"), "it has 4 bytes, but f32[3] needs 12" },
    { MODEL (8, ADD_W "5{8'w' 1:3 2:8 6'a'}"), "it has 1 strings" },
    { MODEL (8, ADD_W "5{8'w' 1:4611686018427387904 1:4 2:1}"), "limit of 16 GiB" },
    { MODEL (8, ADD_W "5{8'w' 1'1111111111111' 2:1}"), "its rank is 13, and the limit is 12" },
    { MODEL (8, ADD_W "5{8'w' 4:1.0}"), "no element type" },
    { MODEL (8, X_AND_Y "1{2'y' 4'Op' 5{1'a' 3:1} 5{1'a' 3:2}}"), "the attribute a twice" },
    { MODEL (8, X_AND_Y "1{2'y' 4'Op' 5{1'a' 20:3 21'k'}}"), "outside any function" },
    { MODEL (8, RELU) FUNCTION ("F", "7{" CALL ("G") "}") FUNCTION ("G", "7{" CALL ("F") "}"), "calls itself" },
  };
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_refused (proto_file ("bad.onnx", cases[i][0]), cases[i][1]);
}

static const char *
nested (guint depth)
{
  g_autoptr (GString) text = g_string_new ("1:8 8{2:17} 7{");
  for (guint i = 0; i < depth; i++)
    g_string_append (text, "1{4'If' 5{1'then_branch' 6{");
  for (guint i = 0; i <= 3 * depth; i++)
    g_string_append_c (text, '}');
  return proto_file ("nested.onnx", text->str);
}

static void
test_limits (void)
{
  convert (convert (nested (PL_MAX_NESTING), "deep.json"), "deep.onnx");
  assert_refused (nested (PL_MAX_NESTING + 1), "nesting limit of 64");

  g_autoptr (GString) doubling = g_string_new (MODEL (8, RELU));
  for (guint i = 0; i < 40; i++)
    g_string_append_printf (doubling, FUNCTION ("F%u", "7{" CALL ("F%u") "} 7{1'a' 2'c' 4'F%u' 7'local'}"), i, i + 1,
                            i + 1);
  assert_refused (proto_file ("doubling.onnx", doubling->str), "limit of 5000000 nodes");
}

static void
test_cut_short (void)
{
  gsize size;
  const char *whole = g_bytes_get_data (proto (MODEL (8, ADD_W "5{8'w' 1:1 2:1 4:1.0}")), &size),
             *path = test_scratch ("cut.onnx");
  for (gsize kept = 0; kept < size; kept++) {
    g_assert_true (g_file_set_contents_full (path, whole, kept, G_FILE_SET_CONTENTS_NONE, 0666, NULL));
    assert_refused (path, kept == 0 ? "empty" : "not an ONNX model");
  }
}

static void
test_foreign_files (void)
{
  static const char *const cases[][3] = {
    { "m.onnx", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull" },
    { "m.json", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull" },
    { "m.pt", "PK\x03\x04 archive/data.pkl", "PyTorch checkpoint" },
    { "m.tflite", "\x1c   TFL3", "TensorFlow Lite" },
    { "m.xml", "<?xml version=\"1.0\"?>\n<net name=\"m\">", "OpenVINO" },
    { "m.onnx", "<!DOCTYPE html>\n<html>", "web page" },
    { "m.json", "{\"ir_version\": \"8\", \"producer_name\": \"p\"}", "ONNX in JSON form" },
  };
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_refused (test_file (cases[i][0], cases[i][1]), cases[i][2]);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/onnx/samples", test_samples);
  g_test_add_func ("/onnx/unknown-fields", test_unknown_fields);
  g_test_add_func ("/onnx/tensor-encodings", test_tensor_encodings);
  g_test_add_func ("/onnx/carried-tensors", test_carried_tensors);
  g_test_add_func ("/onnx/constants", test_constants);
  g_test_add_func ("/onnx/constant-as-untyped-output", test_constant_as_untyped_output);
  g_test_add_func ("/onnx/ir-3", test_ir_3);
  g_test_add_func ("/onnx/unknown-sizes", test_unknown_sizes);
  g_test_add_func ("/onnx/names", test_names);
  g_test_add_func ("/onnx/scope-and-properties", test_scope_and_properties);
  g_test_add_func ("/onnx/functions", test_functions);
  g_test_add_func ("/onnx/refusals", test_refusals);
  g_test_add_func ("/onnx/limits", test_limits);
  g_test_add_func ("/onnx/cut-short", test_cut_short);
  g_test_add_func ("/onnx/foreign-files", test_foreign_files);
  return g_test_run ();
}
