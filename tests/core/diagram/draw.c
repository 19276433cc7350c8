/* passlens draw, and the files that it writes. */
#include "tests/support/support.h"

#include <cJSON.h>
#include <cairo.h>

#define BERT "data/samples/bert.onnx"
#define HOSTILE "%<script>alert(1)</script> \"q\" \\N {a|b} &amp; 卷积"

static const char *
save (PlModel *taken, const char *name)
{
  g_autoptr (PlModel) model = taken;
  g_assert_true (pl_model_write (model, test_scratch (name), NULL, NULL));
  return test_scratch (name);
}

static void
collect_text (GMarkupParseContext *context, const char *text, gsize length, gpointer all, GError **error)
{
  g_string_append_len (all, text, (gssize) length);
}

/* All the text of a well-formed SVG file. */
static char *
read_svg (const char *path)
{
  const char *svg = test_contents (path);
  GString *text = g_string_new (NULL);
  GMarkupParser parser = { .text = collect_text };
  g_autoptr (GMarkupParseContext) context = g_markup_parse_context_new (&parser, 0, text, NULL);

  g_assert_true (g_markup_parse_context_parse (context, svg, -1, NULL)
                 && g_markup_parse_context_end_parse (context, NULL));
  g_assert_null (strstr (svg, "<script"));
  g_assert_null (strstr (svg, "\xEF\xBF\xBF"));
  return g_string_free (text, FALSE);
}

static void
test_names (void)
{
  PlModel *model = test_model ("x = Input f32[2]; a = Relu(x); b = Neg(a); y = Output(b)");
  g_autofree char *endless = g_strnfill (40000, '/');

  test_node (model, "a")->name = HOSTILE "\x01\xFF\xEF\xBF\xBF";
  test_node (model, "b")->name = endless;
  const char *file = save (model, "odd.onnx");
  const char *const outs[] = { "odd.SVG", "odd.png", "odd.pdf", "odd.dot", "odd.json" }, *const starts[] = {
    "<svg", "\x89PNG", "%PDF", "digraph", "{"
  };
  for (guint i = 0; i < G_N_ELEMENTS (outs); i++) {
    g_assert_cmpint (test_cli ("draw", file, "-o", test_scratch (outs[i]), NULL).status, ==, 0);
    const char *bytes = test_contents (test_scratch (outs[i]));
    g_assert_true (g_str_has_prefix (bytes, starts[i]));
  }

  g_autofree char *text = read_svg (test_scratch ("odd.SVG"));
  const char *dot = test_contents (test_scratch ("odd.dot"));
  assert_contains (text, HOSTILE "\\x01\\x");
  assert_contains (dot, "\\\"q\\\" \\\\N {a|b} &amp;amp; 卷积");
  g_assert_cmpuint (strlen (dot), <, 16384);
}

static cJSON *
read_geometry (const char *side)
{
  const char *out = test_scratch ("scene.json");

  g_assert_cmpint (test_cli ("draw", test_source ("data/samples/shufflenet_v2.onnx"), "-o", out, "--expand", "--passes",
                             "default", "--side", side, NULL)
                       .status,
                   ==, 0);
  const char *text = test_contents (out);
  cJSON *json = cJSON_Parse (text);
  g_assert_nonnull (json);
  return json;
}

static void
test_sides (void)
{
  cJSON *before = read_geometry ("before"), *after = read_geometry ("after");
  const cJSON *old, *new;
  int n_kept = 0;

  cJSON_ArrayForEach (old, cJSON_GetObjectItem (before, "nodes")) {
    cJSON_ArrayForEach (new, cJSON_GetObjectItem (after, "nodes")) {
      if (!cJSON_Compare (cJSON_GetObjectItem (old, "name"), cJSON_GetObjectItem (new, "name"), TRUE))
        continue;
      n_kept++;
      g_assert_true (cJSON_Compare (cJSON_GetObjectItem (old, "x"), cJSON_GetObjectItem (new, "x"), TRUE));
      g_assert_true (cJSON_Compare (cJSON_GetObjectItem (old, "y"), cJSON_GetObjectItem (new, "y"), TRUE));
    }
  }
  g_assert_cmpint (n_kept, >, 100);
  g_assert_cmpint (n_kept, <, cJSON_GetArraySize (cJSON_GetObjectItem (before, "nodes")));
  cJSON_Delete (before);
  cJSON_Delete (after);
}

static void
test_subjects (void)
{
  const char *out = test_scratch ("out.svg");
  const char *branches = save (test_model ("p = Input bool[]; x = Input f32[2]; f = If(p) else_branch=<u = Abs(x); "
                                           "Output(u)> then_branch=<t = Neg(x); Output(t)>; y = Output(f)"),
                               "if.json");
  const struct {
    const char *file, *option, *value, *shown, *hidden;
  } cases[] = {
    { test_source (BERT), "--dark", NULL, "79 operators", "Softmax" },
    { test_source (BERT), "--scope", "/layer.2/", "layer.2/attention/self/Softmax", "layer.3/attention/self/Softmax" },
    { test_source (BERT), "--around", "/model/encoder/layer.2/attention/self/Softmax", "layer.2/attention/self/Mul",
      "Erf" },
    { test_source (BERT), "--changes", "--passes=fold-constants:1", "1 removed", "Softmax" },
    { test_source ("data/samples/resnet50.onnx"), "--fold", "stages.1", "stages.2/layers.0/Add",
      "stages.1/layers.0/Add" },
    { branches, "--body", "f", "Neg", "Abs" },
    { branches, "--body", "f:else_branch", "Abs", "Neg" },
    { branches, "--around", "u", "from x", "Neg" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_assert_cmpstr (test_cli ("draw", cases[i].file, "-o", out, cases[i].option, cases[i].value, NULL).err, ==, "");
    g_autofree char *text = read_svg (out);
    assert_contains (text, cases[i].shown);
    g_assert_null (strstr (text, cases[i].hidden));
  }
}

static void
test_large_pictures (void)
{
  const char *out = test_scratch ("tall.png");
  g_autoptr (GString) text = g_string_new ("n0 = Input f32[]\n");

  for (guint i = 1; i <= 700; i++)
    g_string_append_printf (text, "n%u = Sin(n%u)\n", i, i - 1);
  const char *chain = save (test_model (g_string_append (text, "y = Output(n700)")->str), "chain.json");
  assert_contains (test_cli ("draw", chain, "-o", test_scratch ("tall.pdf"), NULL).err, "scaled down");
  assert_contains (test_cli ("draw", chain, "-o", out, NULL).err, "scaled down");
  cairo_surface_t *image = cairo_image_surface_create_from_png (out);
  int height = cairo_image_surface_get_height (image), stride = cairo_image_surface_get_stride (image);
  g_assert_cmpint (height, >, 30000);
  /* It ends with the dark box of the output, and then a margin. */
  const guchar *pixels = cairo_image_surface_get_data (image);
  guchar darkest[2] = { 255, 255 };
  for (int row = height - 40; row < height; row++)
    for (int i = 0; i < cairo_image_surface_get_width (image); i++)
      darkest[row >= height - 4] = MIN (darkest[row >= height - 4], pixels[row * stride + 4 * i + 1]);
  g_assert_true (darkest[0] < 100 && darkest[1] > 200);
  cairo_surface_destroy (image);
}

static void
test_bad_calls (void)
{
  const char *out = test_file ("kept.svg", "precious");
  const char *const cases[][3] = {
    { "--side", "left", "before, after or diff" },
    { "--radius", "-1", "negative" },
    { "--around", "/model/Gathr", "did you mean" },
    { "--scope", "attention", "12 scopes end in attention" },
    { "--fold", "model/encodr", "did you mean model/encoder" },
    { "--body", "/model/Gather", "has no body" },
    { "-o", "picture.gif", "must end in .svg" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    TestRun run = test_cli ("draw", test_source (BERT), "-o", out, cases[i][0], cases[i][1], NULL);
    g_assert_cmpint (run.status, ==, 2);
    assert_contains (run.err, cases[i][2]);
  }
  const char *text = test_contents (out);
  g_assert_cmpstr (text, ==, "precious");

  const char *graph = save (test_model ("x = Input f32[2]; y = Output(x)"), "graph.json");
  assert_contains (test_cli ("draw", graph, "-o", graph, NULL).err, "would overwrite");
}

static const cJSON *
find_box (const cJSON *picture, const char *title)
{
  const cJSON *box;
  cJSON_ArrayForEach (box, cJSON_GetObjectItem (picture, "nodes"))
    if (g_str_equal (cJSON_GetObjectItem (box, "title")->valuestring, title))
      return box;
  g_error ("no box is titled %s", title);
}

static const char *
text_at (const cJSON *object, const char *key)
{
  return cJSON_GetStringValue (cJSON_GetObjectItem (object, key));
}

static void
test_colours (void)
{
  const char *cnn = test_source ("data/samples/precision/cnn.onnx"), *out = test_scratch ("tint.json");

  g_assert_cmpint (test_cli ("draw", cnn, "-o", out, "--colour", "multiply-adds", "--fold", "blocks", NULL).status, ==,
                   0);
  const char *text = test_contents (out);
  cJSON *picture = cJSON_Parse (text);
  const cJSON *scale = cJSON_GetObjectItem (cJSON_GetObjectItem (picture, "legend"), "scale");
  g_assert_cmpint (cJSON_GetObjectItem (find_box (picture, "blocks"), "amount")->valueint, ==,
                   16 * 16 * 16 * 9 * (3 + 4 * 16));
  g_assert_cmpstr (text_at (find_box (picture, "blocks"), "colour"), ==,
                   text_at (cJSON_GetArrayItem (scale, 4), "colour"));
  g_assert_cmpstr (text_at (find_box (picture, "Softmax"), "colour"), ==, text_at (scale->child, "colour"));
  cJSON_Delete (picture);

  /* A node with a body has the body's cost. */
  const char *looping = save (
      test_model ("x = Input f32[1,2]; w = Const f32[2,2]; y = Loop(3, _, x) body=<i = Input i64[]; c = Input bool[]\n"
                  "s = Input f32[1,2]; t = MatMul(s, w); Output(c); Output(t)>; Output(y)"),
      "loop.onnx");
  g_assert_cmpint (test_cli ("draw", looping, "-o", out, "--color", "multiply-adds", NULL).status, ==, 0);
  const char *looped = test_contents (out);
  assert_contains (looped, "\"title\": \"Loop\", \"amount\": 12,");
}

static void
test_error_colours (void)
{
  g_autofree char *bytes = NULL;
  gsize size;
  const char *quantised = test_source ("data/samples/precision/cnn_qdq.onnx"),
             *reference = test_scratch ("<a>&\".onnx");
  const char *const outs[] = { "tint.svg", "tint.dot", "tint.json", "tint.png", "tint.pdf" };

  g_assert_true (g_file_get_contents (test_source ("data/samples/precision/cnn.onnx"), &bytes, &size, NULL));
  g_assert_true (pl_file_write (reference, bytes, size, NULL));
  for (guint i = 0; i < G_N_ELEMENTS (outs); i++)
    g_assert_cmpint (test_cli ("draw", quantised, "-o", test_scratch (outs[i]), "--colour", "error", "--against",
                               reference, "--dark", NULL)
                         .status,
                     ==, 0);
  g_autofree char *svg = read_svg (test_scratch ("tint.svg"));
  const char *dot = test_contents (test_scratch ("tint.dot"));
  assert_contains (svg, "against <a>&\".onnx");
  assert_contains (svg, " dB");
  assert_contains (dot, "against &lt;a&gt;&amp;&quot;.onnx");
  assert_contains (
      dot,
      "tooltip=\"/blocks/blocks.3/blocks.3.0/Conv\", fontcolor=\"#1c2128\", color=\"#626a76\", fillcolor=\"#fce588\"");

  assert_contains (test_cli ("draw", quantised, "-o", test_scratch ("a.svg"), "--colour", "error", NULL).err,
                   "needs --against");
  assert_contains (
      test_cli ("draw", quantised, "-o", test_scratch ("a.svg"), "--colour", "time", "--changes", NULL).err,
      "cannot go with");
  assert_contains (test_cli ("draw", quantised, "-o", test_scratch ("tint.json"), "--runtime-profile",
                             test_scratch ("tint.json"), NULL)
                       .err,
                   "would overwrite");
}

static void
test_from_the_library (void)
{
  g_autoptr (PlModel) model = pl_model_read (test_source (BERT), PL_READ_MAPPED, NULL, NULL);
  g_autoptr (GError) error = NULL;

  pl_infer (model);
  g_assert_true (pl_model_draw (model, "encoder/layer.1", test_scratch ("layer.svg"), NULL, NULL));
  const char *picture = test_contents (test_scratch ("layer.svg"));
  assert_contains (picture, "Softmax");
  g_assert_false (pl_model_draw (model, "nowhere", test_scratch ("none.svg"), NULL, &error));
  assert_contains (error->message, "nowhere");
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  /* For the programs that this starts: fontconfig keeps its memory, and ThreadSanitizer cannot see Pango's locks. */
  g_setenv ("TSAN_OPTIONS", "ignore_noninstrumented_modules=1", TRUE);
  g_autofree char *leaks = g_test_build_filename (G_TEST_DIST, "tests/ui/leaks.supp", NULL);
  g_autofree char *options = g_strdup_printf ("suppressions='%s':print_suppressions=0", leaks);
  g_setenv ("LSAN_OPTIONS", options, TRUE);
  g_test_add_func ("/draw/names", test_names);
  g_test_add_func ("/draw/from-the-library", test_from_the_library);
  g_test_add_func ("/draw/sides", test_sides);
  g_test_add_func ("/draw/subjects", test_subjects);
  g_test_add_func ("/draw/large-pictures", test_large_pictures);
  g_test_add_func ("/draw/colours", test_colours);
  g_test_add_func ("/draw/error-colours", test_error_colours);
  g_test_add_func ("/draw/bad-calls", test_bad_calls);
  return g_test_run ();
}
