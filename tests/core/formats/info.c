/* passlens info. */
#include "tests/core/formats/proto.h"

#include "core/formats/json.h"

#include <string.h>

static const char *
small_model (void)
{
  g_autoptr (PlModel) model =
      test_model ("x = Input f32[batch,4]; w = Const f32[4,5]; m = MatMul(x, w); i = Identity(m)\n"
                  "a = example.Odd(i); b = example.Odd(a) f32[batch,5]; y = Output(b)");
  return write_model (model, "m.onnx");
}

static void
test_text (void)
{
  TestRun run = test_cli ("info", small_model (), NULL);
  g_assert_cmpint (run.status, ==, 0);
  assert_contains (run.out, "17, example 1");
  assert_contains (run.out, "20 in 80 bytes");
  assert_contains (run.out, "20*batch");
  assert_contains (run.out, "f32[batch,4]");
  assert_contains (strstr (run.out, "cannot run"), "Odd");
}

static void
test_json (void)
{
  TestRun run = test_cli ("info", small_model (), "--json", "--dim", "batch=3", "--passes", "default", NULL);
  g_autoptr (cJSON) json = cJSON_Parse (run.out);
  g_assert_cmpint (pl_json_get (json, "operators")->valueint, ==, 3);
  g_assert_cmpint (pl_json_get (pl_json_get (json, "by_type"), "Odd")->valueint, ==, 2);
  g_assert_cmpstr (pl_json_get (json, "multiply_adds")->valuestring, ==, "at least 60");
  g_assert_cmpstr (pl_json_get (pl_json_get (json, "inputs")->child, "type")->valuestring, ==, "f32[3,4]");
  g_assert_cmpstr (pl_json_get (pl_json_get (json, "cannot_run")->child, "node")->valuestring, ==, "a");
}

static void
test_harmless_names (void)
{
  const char *path =
      proto_file ("m.onnx", "2'\\x1b[2J' 14{1'\\xff' 2'\\x1b'}" MODEL (8, "11{1'\\x1b\\xff'} 1{2'y' 4'\\x1b'}"));
  for (int json = 0; json < 2; json++) {
    TestRun run = test_cli ("info", path, json ? "--json" : NULL, NULL);
    assert_contains (run.out, "\\x1b");
    g_assert_true (g_utf8_validate (run.out, -1, NULL) && strchr (run.out, '\x1b') == NULL);
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/info/text", test_text);
  g_test_add_func ("/info/json", test_json);
  g_test_add_func ("/info/harmless-names", test_harmless_names);
  return g_test_run ();
}
