#include "core/report/page-private.h"
#include "tests/support/sessions.h"

#include <sys/wait.h>
#include <unistd.h>

static const char *
report_on (PlModel *taken, const char *args)
{
  g_autoptr (PlSession) session = test_run (taken, args);
  guint step = pl_session_n_rewrites (session) / 2;
  pl_session_seek (session, step);
  g_assert_true (pl_report_write (session, NULL, test_scratch ("page.html"), NULL, NULL));
  g_assert_cmpuint (pl_session_step (session), ==, step);
  return test_contents (test_scratch ("page.html"));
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
  const char *html = report_on (test_model ("x = Input f32[2]; a = Identity(x); b = Sin(a); c = Identity(b); d = "
                                            "Cos(c); e = Mul(d, 1.0); f = Identity(e); g = Tan(f); y = Output(g)"),
                                "--passes remove-no-ops");

  g_assert_cmpuint (count (html, ">Before</figcaption>"), ==, 2);
  assert_contains (html, "Step 1: Bypass Identity</a></h3><span class=\"count\">× 3<");
  assert_contains (html, "2 more like it");
  assert_contains (html, "Not checked");
}

static void
test_nothing_to_do (void)
{
  const char *html = report_on (test_model ("x = Input f32[2]; r = Relu(x); y = Output(r)"), "--passes remove-no-ops");

  assert_contains (html, "Changed nothing: remove-no-ops");
  g_assert_cmpuint (count (html, "<svg"), ==, 0);
}

static void
test_no_weights (void)
{
  const char *html =
      report_on (test_model ("x = Input f32[2]; b = Add(x, f32[2]{0.73131, -0.64242}); c = Mul(b, 0.91919); d = Add(c, "
                             "f32[1]{5.5555e-07})\n"
                             "i = Identity(d); k = Neg(f32[2]{0.48484, 7}); e = Div(i, k); y = Output(e)\n"
                             "q = Input i32[9]; s = Add(q, i32[9]{98761, 2, 3, 4, 5, 6, 7, 8, 9}); j = Identity(s); n "
                             "= Neg(j); z = Output(n)"),
                 "--passes remove-no-ops,fold-constants");
  const char *const secrets[] = { "7313", "6424", "9191", "5.555", "4848", "98761" };

  assert_contains (html, "⟨2⟩");
  for (guint i = 0; i < G_N_ELEMENTS (secrets); i++)
    g_assert_null (strstr (html, secrets[i]));
}

static void
assert_lacks (const char *html, const char *secrets)
{
  g_auto (GStrv) each = g_strsplit (secrets, " ", -1);
  for (guint i = 0; each[i] != NULL; i++)
    g_assert_cmpstr (strstr (html, each[i]), ==, NULL);
}

/* Whole numbers and small integers can be weights too, and a rule may bind one and compute with it. */
static void
test_no_weights_in_sentences (void)
{
  const char *rules = test_file ("mine.rules", "passlens-rules 2\n"
                                               "rule halve\n Sin(Mul(x, 0.375))\n=>\n Cos(Mul(x, 0.625))\n"
                                               "rule root\n Cos(Div(x, sqrt(5)))\n=>\n Cos(x)\n"
                                               "rule step\n Abs(Add(x, 3))\n=>\n Abs(x)\n"
                                               "rule twice\n Tan(Add(Mul(x, c: scalar), c * 2))\n=>\n Tan(x)\n"
                                               "rule small\n Exp(Mul(x, c: scalar))\n where c < 0.125\n=>\n Exp(x)\n");
  g_autofree char *args = g_strdup_printf ("--rules %s --passes halve,root,step,twice,small,merge-clips", rules);
  const char *html =
      report_on (test_model ("x = Input f32[2]; q = Input i32[2]; a = Mul(x, 0.375); b = Sin(a); y1 = Output(b)\n"
                             "c = Mul(x, f32[2]{81818, 72727}); d = Sin(c); y2 = Output(d); e = Div(x, 0.63636); f = "
                             "Cos(e); y3 = Output(f)\n"
                             "g = Add(q, i32[1]{54545}); h = Abs(g); y4 = Output(h)\n"
                             "i = Mul(x, 0.21212); j = Add(i, 0.91919); k = Tan(j); y5 = Output(k); l = Mul(x, "
                             "0.34343); m = Exp(l); y6 = Output(m)\n"
                             "n = Clip(x, -0.15151, 0.86868); o = Clip(n, -0.17171, 0.78787); y7 = Output(o)"),
                 args);

  assert_lacks (html, "81818 72727 6363 54545 2121 4242 9191 3434 1515 8686 1717 7878");
  assert_contains (html, "clip to between ⟨hidden⟩ and ⟨hidden⟩");
  assert_contains (html, "is ⟨hidden⟩. Needed: an operand of c is 0.375.");
  assert_contains (html, "is 2.236068");
  assert_contains (html, "c &lt; 0.125");
  assert_contains (html, ">0.375</text>");
  assert_contains (html, ">0.625</text>");
}

static void
test_no_weights_in_findings (void)
{
  static const char *const cases[][2] = {
    { "w is -0.53 at [2,0], and was 5e-07.", "w differs most at [2,0]." },
    { "w is 12, and was 7. More", "w differs. More" },
    { "w is NaN at [1], and was 0.25.", "w is NaN at [1], and was finite." },
    { "w is f32[2], and was f32[3].", "w is f32[2], and was f32[3]." },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GString) html = g_string_new (NULL);
    pl_page_add_finding (&(PlPage){ .html = html }, cases[i][0]);
    g_assert_cmpstr (html->str, ==, cases[i][1]);
  }

  const char *graph =
      test_file ("g.graph", "x = Input f32[1]; a = Abs(f32[1]{-0.73737}); b = Mul(x, a); y = Output(b)");
  TestRun run = test_cli ("report", graph, "-o", test_scratch ("page.html"), "--rules",
                          test_source ("data/rules/unsound.json"), "--passes", "drop-abs", NULL);
  const char *html = test_contents (test_scratch ("page.html"));
  assert_contains (run.err, "7373");
  assert_lacks (html, "7373");
}

static void
test_edited_constant (void)
{
  g_autofree char *args =
      g_strdup_printf ("--edit 'constant w %s'", test_tensor_file ("w.npy", "f32[2]{0.46464, 0.57575}"));

  const char *html =
      report_on (test_model ("x = Input f32[2]; w = Const f32[2]{1, 2}; a = Mul(x, w); y = Output(a)"), args);
  assert_lacks (html, "4646 5757");
  assert_contains (html, "differ only in what is not drawn");
}

static void
test_passes_that_never_ran (void)
{
  const char *html = report_on (
      test_model ("x = Input f32[2]; a = Identity(x); b = Sin(a); c = Identity(b); d = Cos(c); y = Output(d)"),
      "--passes fuse-pad,remove-no-ops,prune,fuse-gemm --stop-after 1 --then merge-clips");

  assert_contains (html, "Changed nothing: fuse-pad, merge-clips</p>");
  assert_contains (html, "reached first: prune, fuse-gemm</p>");
}

/* Holds each tooltip against the graph, and returns how many there are. */
static guint
check_chart (PlModel *taken, const char *args)
{
  g_autoptr (PlSession) session = pl_session_new (taken, test_options (args), PL_SESSION_JOURNAL, NULL);
  g_autoptr (GRegex) tooltip =
      g_regex_new ("<title>([\\w -]+) steps? (\\d+)(?:–(\\d+))?: (\\d+) → (\\d+) operators", 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  guint n_bands = 0, step = 0;

  g_assert_true (pl_session_run (session, NULL, NULL));
  g_assert_true (pl_report_write (session, NULL, test_scratch ("page.html"), NULL, NULL));
  g_autoptr (GString) html = g_string_new (NULL);
  const char *page = test_contents (test_scratch ("page.html"));
  g_string_replace (g_string_assign (html, page), ",", "", 0);
  for (g_regex_match (tooltip, html->str, 0, &match); g_match_info_matches (match); g_match_info_next (match, NULL)) {
    g_auto (GStrv) parts = g_match_info_fetch_all (match);
    guint last = g_ascii_strtoull (parts[*parts[3] != '\0' ? 3 : 2], NULL, 10);
    g_assert_cmpuint (g_ascii_strtoull (parts[2], NULL, 10), ==, step + 1);
    pl_session_seek (session, step);
    g_assert_cmpuint (g_ascii_strtoull (parts[4], NULL, 10), ==,
                      pl_graph_count_operators (pl_session_model (session)->graph));
    for (; step < last; step++)
      if (!g_str_equal (parts[1], "Several passes"))
        g_assert_cmpstr (parts[1], ==, pl_session_rewrite (session, step + 1)->pass->name);
    pl_session_seek (session, step);
    g_assert_cmpuint (g_ascii_strtoull (parts[5], NULL, 10), ==,
                      pl_graph_count_operators (pl_session_model (session)->graph));
    n_bands++;
  }
  g_assert_cmpuint (step, ==, pl_session_n_rewrites (session));
  return n_bands;
}

static PlModel *
new_chain (guint length)
{
  g_autoptr (GString) text = g_string_new ("v0 = Input f32[2]; dead = Sin(v0)\n");

  for (guint i = 1; i <= length; i++)
    g_string_append_printf (text, "v%u = %s(v%u)\n", i, i % 3 == 0 ? "Identity" : "Abs", i - 1);
  g_string_append_printf (text, "last = Cos(v%u); y = Output(last)", length);
  return test_model (text->str);
}

static void
test_chart (void)
{
  g_autoptr (GString) turns = g_string_new (NULL);

  g_string_printf (turns, "--rules %s --passes none", test_file ("abs.rules", "rule drop-abs\nAbs(x) => Identity(x)"));
  g_assert_cmpuint (check_chart (new_chain (3), "--passes remove-no-ops"), ==, 1);
  /* A pass that makes one rewrite among a thousand keeps its band. */
  g_assert_cmpuint (check_chart (new_chain (3001), "--passes remove-no-ops:501,prune,remove-no-ops"), ==, 3);
  /* Of 900 runs, three share each band. */
  for (guint i = 0; i < 450; i++)
    g_string_append (turns, ",drop-abs:1,remove-no-ops:1");
  g_assert_cmpuint (check_chart (new_chain (700), turns->str), ==, 300);
}

/* Runs the page's nth command through a shell in the scratch folder, and returns its status. */
static int
run_command (const char *html, guint index, char **out)
{
  g_auto (GStrv) parts = g_strsplit (html, "<pre class=\"command\">", -1);
  g_autoptr (GString) script = g_string_new_len (parts[index + 1], (gssize) strcspn (parts[index + 1], "<"));
  int status;

  g_string_replace (script, "&apos;", "'", 0);
  g_string_prepend (script, "PATH=\"$0:$PATH\"; ");
  const char *argv[] = { "sh", "-c", script->str, g_test_get_filename (G_TEST_BUILT, "app", NULL), NULL };
  g_assert_true (
      g_spawn_sync (test_scratch (""), (char **) argv, NULL,
                    G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL | (out == NULL ? G_SPAWN_STDOUT_TO_DEV_NULL : 0),
                    NULL, NULL, out, NULL, &status, NULL));
  return WEXITSTATUS (status);
}

/* The rule is wrong by so little, and on so few inputs, that only these options show it. */
static void
test_command_reproduces (void)
{
  const char *graph = test_file ("it's a.graph", "x = Input f32[8]; a = Mul(x, 1.00001); b = Sin(a); y = Output(b)");
  const char *rules = test_file ("r.rules", "passlens-rules 2\nrule near-one\n Mul(x, c: scalar)\n=>\n x\n");
  const char *const checks[][2] = { { "--seed", "-7" },
                                    { "--input", test_tensor_file ("x.npy", "f32[8]{1, 2, 3, 4, 5, 6, 7, 8}") },
                                    { "--input-dir", test_scratch ("") } };

  for (guint i = 0; i < G_N_ELEMENTS (checks); i++) {
    TestRun run = test_cli ("report", graph, "-o", test_scratch ("page.html"), "--rules", rules, "--passes", "near-one",
                            "--tolerance", "1e-7", checks[i][0], checks[i][1], NULL);
    const char *html = test_contents (test_scratch ("page.html"));
    g_autofree char *out = NULL;
    assert_contains (run.err, "Rewrite 1");
    g_assert_cmpint (run_command (html, 0, &out), ==, 1);
    assert_contains (out, strstr (run.err, "Rewrite 1"));
    g_assert_cmpint (run_command (html, 1, NULL), ==, 0);
    g_autoptr (PlModel) result = pl_model_read (test_scratch ("optimized-it's a.graph"), PL_READ_OWNED, NULL, NULL);
    g_assert_cmpuint (pl_graph_count_operators (result->graph), ==, 1);
  }
}

static void
test_command_spares_inputs (void)
{
  const char *text = "x = Input f32[2]; a = Identity(x); b = Sin(a); y = Output(b)";
  const char *target = test_file ("optimized-link.graph", text);
  g_autoptr (PlModel) model = test_model (text);

  g_assert_true (pl_model_write (model, test_scratch ("optimized.onnx"), NULL, NULL));
  g_assert_cmpint (symlink (target, test_scratch ("link.graph")), ==, 0);
  const char *const files[] = { test_scratch ("optimized.onnx"), test_scratch ("link.graph"), target };
  for (guint i = 0; i < G_N_ELEMENTS (files); i++) {
    g_assert_cmpint (test_cli ("report", files[i], "-o", test_scratch ("page.html"), NULL).status, ==, 0);
    const char *html = test_contents (test_scratch ("page.html"));
    g_autofree char *out = NULL;
    g_assert_cmpint (run_command (html, 0, &out), ==, 0);
    assert_contains (out, "same");
    g_autoptr (PlModel) input = pl_model_read (files[i], PL_READ_OWNED, NULL, NULL);
    g_assert_cmpuint (pl_graph_count_operators (input->graph), ==, 2);
  }
}

static void
test_names (void)
{
  PlModel *model =
      test_model ("x = Input f32[2]; a = Identity(x); b = Sin(a); c = Identity(b); d = Cos(c); y = Output(d)");

  test_node (model, "a")->name = "</title></svg><script>alert(1)</script>\xFF%s%n";
  test_node (model, "c")->name = "\"><img src=x onerror=alert(1)>";
  model->path = "</title><script>'s.onnx";
  const char *html = report_on (model, "--passes default");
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
  assert_contains (html, "Step 2: Abs → Relu</a></h3><span class=\"verdict differs\">");
  assert_contains (html, ">at fault</text>");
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
  g_test_add_func ("/report/no-weights-in-sentences", test_no_weights_in_sentences);
  g_test_add_func ("/report/no-weights-in-findings", test_no_weights_in_findings);
  g_test_add_func ("/report/edited-constant", test_edited_constant);
  g_test_add_func ("/report/passes-that-never-ran", test_passes_that_never_ran);
  g_test_add_func ("/report/chart", test_chart);
  g_test_add_func ("/report/command-reproduces", test_command_reproduces);
  g_test_add_func ("/report/command-spares-inputs", test_command_spares_inputs);
  g_test_add_func ("/report/names", test_names);
  g_test_add_func ("/report/culprit", test_culprit);
  g_test_add_func ("/report/bad-calls", test_bad_calls);
  return g_test_run ();
}
