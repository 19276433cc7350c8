/* The command line as scripts use it: statuses, JSON and files. */
#include "config.h"
#include "tests/support/support.h"

#include <cJSON.h>

static const char *const commands[] = { "open", "info",    "check",  "passes", "optimize", "why",    "draw",
                                        "run",  "profile", "verify", "diff",   "extract",  "report", "test-rules" };

/* Asserts what stands at a path such as "verify/culprit/pass" or "0/node". */
static void
assert_json (const char *text, const char *path, const char *expected)
{
  g_auto (GStrv) keys = g_strsplit (path, "/", -1);
  cJSON *root = cJSON_Parse (text), *item = root;

  for (guint i = 0; keys[i] != NULL; i++)
    item = cJSON_IsArray (item) ? cJSON_GetArrayItem (item, keys[i][0] - '0')
                                : cJSON_GetObjectItemCaseSensitive (item, keys[i]);
  char *found = cJSON_PrintUnformatted (item);
  g_assert_cmpstr (found, ==, expected);
  cJSON_free (found);
  cJSON_Delete (root);
}

static void
test_help (void)
{
  g_autoptr (GRegex) option = g_regex_new ("^  (?:-., )?(--[a-z-]+)", G_REGEX_MULTILINE, 0, NULL);
  const char *manual = test_contents (test_source ("docs/command-line.md")),
             *man_page = test_contents (test_source ("data/desktop/passlens.1"));

  for (guint i = 0; i < G_N_ELEMENTS (commands); i++) {
    TestRun run = test_cli (commands[i], "--help", NULL);
    g_autoptr (GMatchInfo) found = NULL;
    g_assert_cmpint (run.status, ==, 0);
    assert_contains (run.out, "Examples:");
    g_assert_cmpstr (test_cli ("help", commands[i], NULL).out, ==, run.out);
    assert_contains (test_cli ("--help", NULL).out, commands[i]);
    assert_contains (man_page, commands[i]);
    for (g_regex_match (option, run.out, 0, &found); g_match_info_matches (found); g_match_info_next (found, NULL)) {
      g_autofree char *name = g_match_info_fetch (found, 1);
      assert_contains (manual, name);
    }
  }
}

static void
assert_refused (TestRun run, const char *cause)
{
  g_assert_cmpint (run.status, ==, 2);
  g_assert_cmpstr (run.out, ==, "");
  assert_contains (run.err, cause);
}

static void
test_bad_calls (void)
{
  const char *in = test_model_file ("in.onnx", "x = Input f32[n]; relu = Relu(x); Output(relu)"),
             *out = test_file ("out.onnx", "old");

  assert_refused (test_cli ("optimise", NULL), "did you mean optimize");
  assert_refused (test_cli ("optimize", in, NULL), "usage");
  assert_refused (test_cli ("optimize", in, "-o", test_scratch ("out.txt"), NULL), ".onnx");
  assert_refused (test_cli ("optimize", test_scratch ("absent.onnx"), "-o", out, NULL), "absent.onnx");
  assert_refused (test_cli ("optimize", in, "-o", out, "--dim", "n=-1", NULL), "n=-1");
  assert_refused (test_cli ("optimize", in, "-o", out, "--fold-limit", "much", NULL), "much");
  assert_refused (test_cli ("optimize", in, "-o", out, "--trace", in, NULL), "overwrite");
  assert_refused (test_cli ("why", in, "--node", "rellu", NULL), "did you mean relu");
  assert_refused (test_cli ("why", in, "--pass", "prun", NULL), "did you mean prune");
  g_assert_cmpstr (test_contents (out), ==, "old");
}

static void
test_optimize (void)
{
  const char *in = test_source ("data/samples/resnet50.onnx"), *out = test_scratch ("OUT.ONNX"),
             *trace = test_scratch ("trace.json");
  TestRun run = test_cli ("optimize", in, "-o", out, "--json", "--trace", trace, "--verify", NULL);

  g_assert_cmpint (run.status, ==, 0);
  assert_json (run.out, "before/operators", "172");
  assert_json (run.out, "after/operators", "119");
  assert_json (run.out, "verify/status", "\"same\"");
  assert_json (test_contents (trace), "rewrites/0/index", "1");
  assert_json (test_cli ("info", out, "--json", NULL).out, "operators", "119");
  assert_contains (test_cli ("optimize", in, "-o", out, NULL).out, "fuse-into-weights");
}

static void
test_wrong_rule_is_named (void)
{
  const char *in = test_model_file (
      "in.json", "x = Input f32[8]; r = Relu(x); fine = Abs(r); s = Sub(x, fine); wrong = Abs(s); Output(wrong)");
  const char *out = test_file ("out.onnx", "old"), *piece = test_scratch ("piece.onnx"),
             *rules = test_source ("data/rules/unsound.json");
  TestRun run =
      test_cli ("optimize", in, "-o", out, "--rules", rules, "--verify", "--json", "--reproducer", piece, NULL);

  g_assert_cmpint (run.status, ==, 1);
  assert_json (run.out, "verify/culprit/pass", "\"drop-abs\"");
  assert_json (run.out, "verify/culprit/node", "\"wrong\"");
  g_assert_cmpstr (test_contents (out), ==, "old");
  g_assert_cmpint (test_cli ("optimize", piece, "-o", out, "--rules", rules, "--verify", NULL).status, ==, 1);
}

static void
test_unknown_is_written (void)
{
  const char *in = test_model_file ("in.onnx", "x = Input f32[8]; y = other.Op(x) f32[8]; Output(y)"),
             *out = test_scratch ("out.onnx");
  TestRun run = test_cli ("optimize", in, "-o", out, "--verify", "--json", NULL);

  g_assert_cmpint (run.status, ==, 3);
  assert_json (run.out, "verify/status", "\"unknown\"");
  assert_json (test_cli ("info", out, "--json", NULL).out, "operators", "1");
  g_assert_cmpint (test_cli ("run", out, NULL).status, ==, 3);
}

static void
test_why (void)
{
  const char *in = test_model_file ("in.onnx", "x = Input f32[batch,3]; shape = Shape(x); Output(shape)");
  TestRun run = test_cli ("why", in, "--node", "shape", "--pass", "fold-dimensions", "--json", NULL);

  assert_json (run.out, "0/fires", "false");
  assert_json (run.out, "0/blame", "\"x\"");
  assert_json (run.out, "0/remedies/0/args", "[\"--dim\",\"batch=1\"]");
  assert_contains (test_cli ("why", in, NULL).out, "1 Shape node stays because of axis batch");
  assert_contains (test_cli ("why", in, "--node", "shape", NULL).out, "✗");
}

static void
test_two_models (void)
{
  const char *a =
      test_model_file ("a.onnx", "x = Input f32[4]; p = Exp(x); q = Elu(x) alpha=1.0; s = Add(p, q); y = Output(s)");
  const char *b =
      test_model_file ("b.onnx", "x = Input f32[4]; u = Exp(x); v = Elu(x) alpha=2.0; w = Add(u, v); y = Output(w)");
  TestRun verify = test_cli ("verify", a, b, "--json", NULL), diff = test_cli ("diff", a, b, "--json", NULL);

  g_assert_cmpint (verify.status, ==, 1);
  assert_json (verify.out, "first_difference/node", "\"q\"");
  g_assert_cmpint (diff.status, ==, 1);
  assert_json (diff.out, "changed/0/after", "\"v\"");
  assert_json (diff.out, "added", "[]");
  g_assert_cmpint (test_cli ("diff", a, a, NULL).status, ==, 0);
}

static void
test_diff_sets_rounding_apart (void)
{
  const char *a =
      test_model_file ("a.onnx", "x = Input f32[4]; slight = Mul(x, 0.1); gross = Add(slight, 1.0); Output(gross)");
  const char *b = test_model_file (
      "b.onnx", "x = Input f32[4]; slight = Mul(x, 0.10000001); gross = Add(slight, 1.01); Output(gross)");
  const char *text = test_cli ("diff", a, b, NULL).out;

  assert_contains (text, "~ Add gross");
  assert_contains (text, "1 more, whose weights differ only by rounding");
  assert_json (test_cli ("diff", a, b, "--json", NULL).out, "changed/0/after", "\"slight\"");
}

static void
test_extract_and_run (void)
{
  const char *in = test_model_file ("in.onnx", "x = Input f32[2]; a = Exp(x); b = Neg(a); c = Exp(b); Output(c)");
  const char *piece = test_scratch ("piece.onnx"), *input = test_scratch ("a.npy");
  g_autoptr (PlTensor) given = test_tensor ("f32[2]{1, -2}"), expected = test_tensor ("f32[2]{-1, 2}");
  g_autofree char *binding = g_strconcat ("a=", input, NULL);

  g_assert_true (pl_tensor_write (given, NULL, input, NULL));
  g_assert_cmpint (test_cli ("extract", in, "-o", piece, "--from", "a", "--to", "b", NULL).status, ==, 0);
  g_assert_cmpint (test_cli ("run", piece, "--input", binding, "--output-dir", test_scratch ("new"), NULL).status, ==,
                   0);
  g_autoptr (PlTensor) result = pl_tensor_read (test_scratch ("new/output_0.pb"), NULL);
  g_assert_true (pl_tensor_equal (result, expected));
}

static void
test_run_writes_npy (void)
{
  const char *in = test_model_file ("in.onnx", "x = Input f32[3]; half = Cast(x) to=16; Output(half); Output(x)");
  const char *input = test_scratch ("x.npy"), *folder = test_scratch ("out");
  g_autoptr (PlTensor) given = test_tensor ("f32[3]{1, -2.5, 257}"), rounded = test_tensor ("f32[3]{1, -2.5, 256}");

  g_assert_true (pl_tensor_write (given, NULL, input, NULL));
  TestRun run =
      test_cli ("run", in, "--input", input, "--output-dir", folder, "--output-format", "npy", "--json", NULL);
  assert_contains (run.out, "out/output_1.npy");
  g_autoptr (PlTensor) first = pl_tensor_read (test_scratch ("out/output_0.npy"), NULL);
  g_autoptr (PlTensor) second = pl_tensor_read (test_scratch ("out/output_1.npy"), NULL);
  g_assert_true (pl_tensor_equal (first, rounded));
  g_assert_true (pl_tensor_equal (second, given));
  assert_refused (test_cli ("run", in, "--output-format", "npy", NULL), "--output-dir");
  assert_refused (test_cli ("run", in, "--output-dir", folder, "--output-format", "csv", NULL), "pb or npy");
}

static void
assert_fails_in_json (TestRun run, int status, const char *cause)
{
  cJSON *json = cJSON_ParseWithOpts (run.out, NULL, TRUE), *error = cJSON_GetObjectItem (json, "error");

  g_assert_cmpint (run.status, ==, status);
  g_assert_nonnull (error);
  g_assert_cmpint (cJSON_GetObjectItem (error, "status")->valueint, ==, status);
  assert_contains (cJSON_GetStringValue (cJSON_GetObjectItem (error, "message")), cause);
  assert_contains (run.err, cause);
  g_assert_true (g_utf8_validate (run.out, -1, NULL));
  cJSON_Delete (json);
}

static void
test_failures_are_json (void)
{
  const char *in = test_model_file ("in.onnx", "x = Input f32[8]; y = other.Op(x) f32[8]; Output(y)");

  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    assert_fails_in_json (test_cli (commands[i], "--no-such-option", "--json", NULL), 2, "--no-such-option");
  assert_fails_in_json (test_cli ("optimise", "--json", NULL), 2, "optimize");
  assert_fails_in_json (test_cli ("optimize", in, "--json", NULL), 2, "-o OUT");
  assert_fails_in_json (test_cli ("info", "--json", "\"absent\xff.onnx", NULL), 2, "\"absent");
  assert_fails_in_json (test_cli ("run", in, "--json", NULL), 3, "other.Op");
  assert_refused (test_cli ("info", "--", "--json", NULL), "--json");
}

static void
test_version (void)
{
  g_autofree char *release = g_strdup_printf ("<releases>\n    <release version=\"%s\"", PL_VERSION);

  g_assert_cmpstr (test_cli ("--version", NULL).out, ==, "passlens " PL_VERSION "\n");
  assert_contains (test_contents (test_source ("data/desktop/org.passlens.Passlens.metainfo.xml")), release);
}

static void
test_conversions_are_described (void)
{
  assert_contains (test_cli ("passes", NULL).out, "\n  convert-opset ");
  assert_contains (test_cli ("passes", "decompose-operator", NULL).out, "--without");
  assert_json (test_cli ("passes", "convert-opset", "--json", NULL).out, "0/pipeline", "\"conversion\"");
  g_assert_null (strstr (test_cli ("passes", "--json", NULL).out, "\"convert-opset\""));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/cli/help", test_help);
  g_test_add_func ("/cli/bad-calls", test_bad_calls);
  g_test_add_func ("/cli/optimize", test_optimize);
  g_test_add_func ("/cli/wrong-rule-is-named", test_wrong_rule_is_named);
  g_test_add_func ("/cli/unknown-is-written", test_unknown_is_written);
  g_test_add_func ("/cli/why", test_why);
  g_test_add_func ("/cli/two-models", test_two_models);
  g_test_add_func ("/cli/diff-sets-rounding-apart", test_diff_sets_rounding_apart);
  g_test_add_func ("/cli/extract-and-run", test_extract_and_run);
  g_test_add_func ("/cli/run-writes-npy", test_run_writes_npy);
  g_test_add_func ("/cli/failures-are-json", test_failures_are_json);
  g_test_add_func ("/cli/version", test_version);
  g_test_add_func ("/cli/conversions-are-described", test_conversions_are_described);
  return g_test_run ();
}
