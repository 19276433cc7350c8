#include "core/report/page-private.h"
#include "tests/support/support.h"

static char *
report_on (PlModel *taken, const char *passes)
{
  g_autoptr (PlOptions) options = pl_options_new ();
  char *html = NULL;

  pl_options_append (&options->passes, passes);
  g_autoptr (PlSession) session = pl_session_new (taken, options, PL_SESSION_JOURNAL, NULL);
  g_assert_true (pl_session_run (session, NULL, NULL));
  guint step = pl_session_n_rewrites (session) / 2;
  pl_session_seek (session, step);
  g_assert_true (pl_report_write (session, NULL, test_scratch ("page.html"), NULL, NULL));
  g_assert_cmpuint (pl_session_step (session), ==, step);
  g_assert_true (g_file_get_contents (test_scratch ("page.html"), &html, NULL, NULL));
  return html;
}

static guint
count (const char *text, const char *part)
{
  guint found = 0;
  for (text = strstr (text, part); text != NULL; text = strstr (text + 1, part))
    found++;
  return found;
}

static void
test_bert (void)
{
  const char *out = test_scratch ("bert.html");
  g_autofree char *html = NULL;
  gsize size;

  g_assert_cmpint (
      test_cli ("report", test_source ("data/samples/bert.onnx"), "-o", out, "--skip", "merge-duplicates", NULL).status,
      ==, 0);
  g_assert_true (g_file_get_contents (out, &html, &size, NULL));
  g_assert_cmpuint (size, <, 10 << 20);
  g_assert_true (g_utf8_validate (html, -1, NULL));
  const char *const parts[] = {
    "<dd>1,042 → ",     "class=\"chart\"", "<h2>fold-constants</h2>", "because of axis batch",
    "--dim sequence=1", "✓ The same",      "--skip merge-duplicates", "default-src 'none'"
  };
  for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
    assert_contains (html, parts[i]);
  g_assert_cmpuint (count (html, "href=\""), ==, count (html, "href=\"#"));
  g_assert_cmpuint (count (html, "src=") + count (html, "url(") + count (html, "style="), ==, 0);
}

static void
test_repeats (void)
{
  g_autofree char *html = report_on (test_model ("x = Input f32[2]; a = Identity(x); b = Sin(a); c = Identity(b); d = "
                                                 "Cos(c); e = Mul(d, 1.0); f = Identity(e); g = Tan(f); y = Output(g)"),
                                     "remove-no-ops");

  g_assert_cmpuint (count (html, ">Before</figcaption><svg"), ==, 2);
  assert_contains (html, "×3</span><h3>Step 1<");
  assert_contains (html, "2 more like it");
  assert_contains (html, "Not checked");
}

static void
test_nothing_to_do (void)
{
  g_autofree char *html = report_on (test_model ("x = Input f32[2]; r = Relu(x); y = Output(r)"), "remove-no-ops");

  assert_contains (html, "Changed nothing: remove-no-ops");
  g_assert_cmpuint (count (html, "<svg"), ==, 0);
}

static void
test_no_weights (void)
{
  g_autofree char *html =
      report_on (test_model ("x = Input f32[2]; b = Add(x, f32[2]{0.73131, -0.64242}); c = Mul(b, 0.91919); d = Add(c, "
                             "f32[1]{5.5555e-07})\n"
                             "i = Identity(d); k = Neg(f32[2]{0.48484, 7}); e = Div(i, k); y = Output(e)\n"
                             "q = Input i32[9]; s = Add(q, i32[9]{98761, 2, 3, 4, 5, 6, 7, 8, 9}); j = Identity(s); n "
                             "= Neg(j); z = Output(n)"),
                 "remove-no-ops,fold-constants");
  const char *const secrets[] = { "7313", "6424", "9191", "5.555", "4848", "98761" };

  assert_contains (html, "⟨2⟩");
  for (guint i = 0; i < G_N_ELEMENTS (secrets); i++)
    g_assert_null (strstr (html, secrets[i]));
}

static void
test_sentences (void)
{
  g_autoptr (GString) html = g_string_new (NULL);
  PlPage page = { .html = html };

  pl_page_add (&page, "%S",
               "/layer.0/b.1 is [0.5, -2e-05, 3] or [7, 8, …] at axis -1 of f32[2,3]; 1.5 MiB; it is 0.25.");
  g_regex_unref (page.values);
  g_assert_cmpstr (html->str, ==, "/layer.0/b.1 is […, …, 3] or […] at axis -1 of f32[2,3]; 1.5 MiB; it is ….");
}

static void
test_names (void)
{
  PlModel *model =
      test_model ("x = Input f32[2]; a = Identity(x); b = Sin(a); c = Identity(b); d = Cos(c); y = Output(d)");

  test_node (model, "a")->name = "</title></svg><script>alert(1)</script>\xFF%s%n";
  test_node (model, "c")->name = "\"><img src=x onerror=alert(1)>";
  model->path = "</title><script>'s.onnx";
  g_autofree char *html = report_on (model, "default");
  g_assert_true (g_utf8_validate (html, -1, NULL));
  g_assert_cmpuint (count (html, "<script"), ==, 1);
  g_assert_cmpuint (count (html, "<img"), ==, 0);
  assert_contains (html, "&lt;script&gt;alert(1)&lt;/script&gt;\\x");
}

static void
test_culprit (void)
{
  g_autoptr (PlModel) model = test_model (
      "x = Input f32[64]; r = Relu(x); a = Abs(r); s = Sub(a, x); n = Neg(s); b = Abs(n); c = Sin(b); y = Output(c)");
  const char *rules = test_file (
      "rules.json",
      "{\"format\": \"passlens-rules\", \"version\": 1, \"rules\": [{\"name\": \"abs-is-relu\", \"summary\": "
      "\"<wrong>\","
      "\"match\": [{\"name\": \"a\", \"op\": \"Input\"}, {\"name\": \"r\", \"op\": \"Abs\", \"inputs\": [\"a\"]}],"
      "\"replace\": [{\"name\": \"r\", \"op\": \"Relu\", \"inputs\": [\"a\"]}]}]}");
  g_autofree char *html = NULL;

  g_assert_true (pl_model_write (model, test_scratch ("graph.json"), NULL, NULL));
  TestRun run = test_cli ("report", test_scratch ("graph.json"), "-o", test_scratch ("bug.html"), "--rules", rules,
                          "--passes", "abs-is-relu", NULL);
  g_assert_cmpint (run.status, ==, 0);
  g_assert_cmpstr (run.err, !=, "");
  g_assert_true (g_file_get_contents (test_scratch ("bug.html"), &html, NULL, NULL));
  assert_contains (html, "Step 2</h3><span class=\"verdict differs\">");
  assert_contains (html, "<a href=\"#step-2\">");
  assert_contains (html, "&lt;wrong&gt;");
}

static void
test_bad_calls (void)
{
  const char *file = test_source ("data/samples/lstm.onnx");

  assert_contains (test_cli ("report", file, "-o", test_scratch ("page.pdf"), NULL).err, "must end in .html");
  g_assert_cmpint (
      test_cli ("report", file, "-o", test_scratch ("page.html"), "--no-verify", "--seed", "3", NULL).status, ==, 2);
  g_assert_false (g_file_test (test_scratch ("page.html"), G_FILE_TEST_EXISTS));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/report/bert", test_bert);
  g_test_add_func ("/report/repeats", test_repeats);
  g_test_add_func ("/report/nothing-to-do", test_nothing_to_do);
  g_test_add_func ("/report/no-weights", test_no_weights);
  g_test_add_func ("/report/sentences", test_sentences);
  g_test_add_func ("/report/names", test_names);
  g_test_add_func ("/report/culprit", test_culprit);
  g_test_add_func ("/report/bad-calls", test_bad_calls);
  return g_test_run ();
}
