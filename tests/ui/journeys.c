/* What people come to the workbench for, in the real window. */
#include "tests/ui/driver.h"

#include "ui/canvas/search-bar.h"

#include <math.h>
#include <string.h>

#define RESNET test_source ("data/samples/resnet50.onnx")
#define BERT test_source ("data/samples/bert.onnx")

static const char chain[] = "x = Input f32[2,3]; first = Mul(x, 2.0); same = Reshape(first, {2, 3}); second = "
                            "Mul(same, 5.0); dead = Exp(x); y = Output(second)";

static gboolean
same_bytes (const char *a, const char *b)
{
  g_autoptr (GMappedFile) first = g_mapped_file_new (a, FALSE, NULL), second = g_mapped_file_new (b, FALSE, NULL);
  g_autoptr (GBytes) one = g_mapped_file_get_bytes (first), other = g_mapped_file_get_bytes (second);
  return g_bytes_equal (one, other);
}

static void
on_pasted (GObject *clipboard, GAsyncResult *result, gpointer text)
{
  *(char **) text = gdk_clipboard_read_text_finish (GDK_CLIPBOARD (clipboard), result, NULL);
}

/* Runs "Copy as command" through a shell, and compares its output with the window's export. */
static void
assert_command_reproduces (void)
{
  g_autofree char *command = NULL;
  const char *exported = test_scratch ("exported.onnx"), *made = test_scratch ("made.onnx");
  int status;

  ui_do ("export-to", "%s", exported);
  ui_do ("copy-command", NULL);
  gdk_clipboard_read_text_async (gtk_widget_get_clipboard (GTK_WIDGET (window)), NULL, on_pasted, &command);
  ui_wait_for (command != NULL);
  g_autofree char *script = g_strdup_printf ("PATH=\"$1:$PATH\"; %s -o \"$2\"", command);
  const char *argv[] = { "sh", "-c", script, "sh", g_test_get_filename (G_TEST_BUILT, "app", NULL), made, NULL };
  g_assert_true (g_spawn_sync (NULL, (char **) argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
                               NULL, NULL, &status, NULL));
  g_assert_cmpint (status, ==, 0);
  g_assert_true (same_bytes (exported, made));
}

static gboolean
is_in_view (const PlBox *box)
{
  PlPoint place = ui_place (box);
  return place.y > 0 && place.y < gtk_widget_get_height (ui_find (window, PL_TYPE_CANVAS));
}

static void
test_stepping (void)
{
  ui_launch (RESNET, NULL);
  ui_settle ();
  g_assert_true (ui_shows ("As loaded") && ui_shows ("Numbers hold"));
  g_assert_false (ui_can ("previous-rewrite") || ui_can ("rewind") || ui_can ("next-change"));

  for (int i = 0; i < 3; i++)
    ui_send ("next-rewrite", NULL);
  ui_send ("previous-rewrite", NULL);
  g_assert_false (ui_can ("export-to"));
  ui_settle ();
  g_assert_cmpuint (document->picture->range.to, ==, 2);
  g_assert_true (ui_shows ("Step 2 of") && ui_shows ("BatchNormalization → Add, Mul, Add") && ui_shows ("This rewrite")
                 && ui_shows ("Same, "));
  g_assert_true (is_in_view (pl_scene_next_change (document->picture->scene, NULL, FALSE)));
  assert_command_reproduces ();

  ui_do ("next-pass", NULL);
  g_assert_true (ui_shows ("Step 53 of"));
  ui_do ("next-pass", NULL);
  ui_do ("previous-pass", NULL);
  g_assert_true (ui_shows ("Step 53 of"));
  ui_press ("fuse-into-weights");
  g_assert_true (ui_shows ("172 → 119 operators"));
  g_assert_true (ui_shows ("225 → 119") && ui_shows ("pytorch"));
  g_assert_false (ui_can ("next-rewrite") || ui_can ("run-all"));
  assert_command_reproduces ();
  ui_close ();
}

static void
test_camera_holds_selection (void)
{
  static const char name[] = "/model/encoder/stages.1/layers.0/activation/Relu";

  ui_launch (RESNET, NULL);
  ui_settle ();
  ui_do ("select", "%s", name);
  PlPoint place = ui_place (ui_box (name));
  for (int i = 0; i < 3; i++) {
    ui_do ("next-pass", NULL);
    g_assert_cmpfloat (hypot (ui_place (ui_box (name)).x - place.x, ui_place (ui_box (name)).y - place.y), <, 1);
  }
  ui_close ();
}

static void
test_views (void)
{
  ui_launch (RESNET, NULL);
  ui_settle ();
  ui_do ("next-rewrite", NULL);
  guint n_boxes = document->picture->scene->n_boxes;

  ui_press ("Side by Side");
  g_assert_true (ui_shows ("Before") && ui_shows ("After"));
  ui_do ("focus", "'changes'");
  g_assert_cmpuint (document->picture->scene->n_boxes, <, 15);
  ui_do ("next-change", NULL);
  g_assert_true (ui_shows ("Added") && ui_shows ("History") && ui_shows ("Stands for"));
  ui_press ("Changes ✕");
  g_assert_cmpuint (document->picture->scene->n_boxes, ==, n_boxes);
  ui_do ("focus", "'selection'");
  g_assert_cmpuint (document->picture->scene->n_boxes, <, 15);
  ui_press ("Result");
  g_assert_false (document->picture->scene->is_diff);
  ui_do ("zoom-in", NULL);
  g_assert_false (ui_shows ("100%"));
  ui_do ("zoom-reset", NULL);
  g_assert_true (ui_shows ("100%"));
  ui_close ();
}

static void
test_scopes_and_search (void)
{
  static const char layer[] = "model/encoder/layer.0", softmax[] = "/model/encoder/layer.7/attention/self/Softmax";

  ui_launch (BERT, "--passes", "none", NULL);
  ui_settle ();
  g_assert_cmpuint (document->picture->scene->n_boxes, <, 30);
  ui_click (ui_box (layer), 1);
  g_assert_null (ui_box (layer));
  ui_do ("fold", "%^ay", layer);
  g_assert_nonnull (ui_box (layer));

  ui_do ("search", NULL);
  gtk_editable_set_text (ui_find (ui_find (window, PL_TYPE_SEARCH_BAR), GTK_TYPE_SEARCH_ENTRY), "SOFTMAX layer.7");
  ui_wait_for (document->found != NULL);
  g_assert_cmpuint (document->found->len, ==, 1);
  g_assert_null (ui_box (softmax));
  ui_press ("layer.7/attention");
  g_assert_nonnull (ui_box (softmax));
  ui_press ("self/MatMul_1");
  g_assert_true (g_str_has_suffix (document->details->name, "/MatMul_1"));

  ui_do ("isolate", "%^ay", layer);
  g_assert_null (ui_box (softmax));
  ui_do ("select", "%s", softmax);
  g_assert_nonnull (ui_box (softmax));
  ui_do ("unfold-all", NULL);
  g_assert_cmpuint (document->picture->scene->n_boxes, >, 1000);
  ui_close ();
}

static void
test_stub_leads_to_its_source (void)
{
  ui_launch (BERT, "--passes", "none", NULL);
  ui_settle ();
  ui_do ("unfold-all", NULL);
  ui_do ("select", "'/model/encoder/layer.9/attention/self/Add'");
  const PlScene *scene = document->picture->scene;
  const PlBox *stub = scene->boxes;
  while (stub < scene->boxes + scene->n_boxes - 1 && !(stub->kind == PL_BOX_STUB && is_in_view (stub)))
    stub++;
  g_assert_cmpint (stub->kind, ==, PL_BOX_STUB);
  g_autofree char *source = g_strdup (pl_box_face (stub, PL_SIDE_AFTER)->name);
  g_assert_false (is_in_view (ui_box (source)));
  ui_click (stub, 1);
  g_assert_cmpstr (document->details->name, ==, source);
  g_assert_true (is_in_view (ui_box (source)));
  ui_close ();
}

static void
test_target (void)
{
  ui_launch (test_model_file ("gelu.json", "x = Input f32[3]; d = Div(x, 1.4142135); e = Erf(d); a = Add(e, 1.0); "
                                           "m = Mul(x, a); n = Mul(m, 0.5); y = Output(n)"),
             NULL);
  ui_settle ();
  ui_do ("set-target", "('opset', '20')");
  ui_do ("run-all", NULL);
  g_assert_true (ui_shows ("convert-opset") && ui_shows ("recognise-gelu"));
  assert_command_reproduces ();

  ui_do ("set-target", "('without', 'Erf')");
  g_assert_true (ui_shows ("e: Erf cannot be decomposed"));
  ui_do ("set-target", "('without', '')");
  ui_do ("set-target", "('opset', '')");
  g_assert_false (ui_shows ("recognise-gelu"));
  ui_do ("set-target", "('target', 'onnxruntime')");
  g_assert_true (ui_shows ("recognise-gelu"));
  ui_close ();
}

static void
test_bodies (void)
{
  ui_launch (test_model_file ("bodies.json",
                              "x = Input f32[2]; p = Input bool[]; choice = If(p) then_branch=<t = Neg(x); dead = "
                              "Exp(x); Output(t)> else_branch=<e = Abs(x); Output(e)>; y = Output(choice)"),
             NULL);
  ui_settle ();
  ui_click (ui_box ("choice"), 2);
  g_assert_true (ui_shows ("If: then_branch") && ui_box ("dead") != NULL);
  ui_press ("Main graph");
  g_assert_null (ui_box ("dead"));

  pl_document_select (document, PL_NO_NODE_REF, PL_AIM_HOLD);
  ui_do ("next-rewrite", NULL);
  g_assert_cmpint (ui_box ("dead")->state, ==, PL_STATE_REMOVED);
  ui_do ("leave", NULL);
  g_assert_false (ui_can ("leave"));
  ui_close ();
}

static gboolean
is_at_fault (const char *name)
{
  const GArray *marks = pl_canvas_marks (ui_find (window, PL_TYPE_CANVAS));

  for (guint i = 0; i < marks->len; i++)
    if (g_array_index (marks, PlMark, i).kind == PL_MARK_BLAMED)
      return g_array_index (marks, PlMark, i).box == ui_box (name);
  return FALSE;
}

static void
test_why_and_remedy (void)
{
  ui_launch (test_model_file ("why.json", "x = Input f32[batch,3]; shape = Shape(x); y = Output(shape)"), NULL);
  ui_settle ();
  ui_press ("Missed");
  ui_press ("because of axis batch");
  g_assert_true (ui_shows ("unknown-shape") && ui_shows ("At fault: x"));
  g_assert_true (is_at_fault ("x"));

  ui_press ("--dim batch=1");
  g_assert_true (ui_shows ("1 → 0 operators"));
  assert_command_reproduces ();
  ui_do ("undo", NULL);
  g_assert_null (document->replica->options->dims);
  g_assert_false (ui_can ("undo"));
  ui_close ();
}

static guint
count_of (const char *pass)
{
  return pl_timeline_find_pass (document->timeline, pass)->count;
}

static void
test_editing (void)
{
  ui_launch (test_model_file ("it's a chain.json", chain), "--passes", "fuse-linear,remove-reshapes", NULL);
  ui_settle ();
  ui_press ("Passes");
  ui_do ("run-all", NULL);
  g_assert_cmpuint (count_of ("fuse-linear"), ==, 0);
  ui_do ("move-pass", "('remove-reshapes', uint32 0)");
  g_assert_cmpuint (count_of ("fuse-linear"), ==, 1);
  ui_do ("enable-pass", "('prune', true)");
  g_assert_true (ui_shows ("4 → 1 operator"));
  ui_do ("enable-pass", "('remove-reshapes', false)");
  g_assert_true (ui_shows ("4 → 3 operators"));
  assert_command_reproduces ();

  ui_do ("use-pipeline", "'default'");
  ui_do ("select", "'same'");
  ui_do ("keep", NULL);
  g_assert_true (ui_shows ("Kept from all passes") && ui_shows ("4 → 3 operators"));
  ui_do ("keep", NULL);
  g_assert_true (ui_shows ("4 → 1 operator"));

  ui_do ("rewind", NULL);
  ui_do ("mark-pass", "'remove-reshapes'");
  ui_press ("Apply Here");
  g_assert_true (ui_shows ("Step 1 of 1") && ui_shows ("Removed"));
  assert_command_reproduces ();
  ui_do ("undo", NULL);
  ui_do ("run-pass", "'remove-reshapes'");
  g_assert_true (ui_shows ("Step 1 of 1"));
  assert_command_reproduces ();
  ui_press ("Steps");
  ui_press ("Go On With the Pipeline");
  g_assert_true (ui_shows ("4 → 1 operator") && !ui_can ("resume"));
  assert_command_reproduces ();
  ui_close ();
}

static const char *
write_rule (const char *replacement)
{
  g_autofree char *text =
      g_strdup_printf ("{'format': 'passlens-rules', 'version': 1, 'rules': [{'name': 'mine', 'match': [{'name': 'a', "
                       "'op': 'Input'}, {'name': 'r', 'op': 'Relu', 'inputs': ['a']}, {'name': 's', 'op': 'Abs', "
                       "'inputs': ['r']}], 'replace': [{'name': 's', 'op': '%s', 'inputs': ['a']}]}]}",
                       replacement);
  return test_file ("mine.json", g_strdelimit (text, "'", '"'));
}

static void
test_wrong_rule (void)
{
  ui_launch (test_model_file ("rule.json", "x = Input f32[9]; dead = Exp(x); r = Relu(x); s = Abs(r); y = Output(s)"),
             "--rules", write_rule ("Abs"), "--passes", "prune,mine", NULL);
  ui_settle ();
  g_assert_true (ui_shows ("Step 2 changes the results: mine at s") && ui_shows ("Numbers differ"));
  ui_do ("show-culprit", NULL);
  g_assert_true (ui_shows ("Step 2 of 2") && ui_shows ("Differs, error") && is_at_fault ("s"));
  ui_do ("reproduce-to", "%s", test_scratch ("small.onnx"));
  TestRun again = test_cli ("optimize", test_scratch ("small.onnx"), "-o", test_scratch ("out.onnx"), "--rules",
                            test_scratch ("mine.json"), "--passes", "mine", "--verify", NULL);
  g_assert_cmpint (again.status, ==, 1);

  test_file ("mine.json", "{");
  ui_wait_for (document->problem != NULL);
  assert_contains (document->problem, "mine.json");
  write_rule ("Relu");
  ui_wait_for (ui_shows ("Numbers hold"));
  g_assert_true (document->problem == NULL && !ui_can ("show-culprit"));
  ui_close ();
}

static GtkWindow *
find_window (const char *title)
{
  GListModel *windows = gtk_window_get_toplevels ();

  for (guint i = 0; i < g_list_model_get_n_items (windows); i++) {
    g_autoptr (GtkWindow) one = g_list_model_get_item (windows, i);
    if (g_strcmp0 (gtk_window_get_title (one), title) == 0)
      return one;
  }
  return NULL;
}

static void
test_rules_are_tested (void)
{
  const char *rules = test_file ("mine.rules", "passlens-rules 2\nrule fuse-not\n Not(Not(x))\n=>\n x\n"
                                               "rule regroup\n exact\n Add(Add(x, y), z)\n=>\n Add(x, Add(y, z))\n");

  ui_launch (test_model_file ("relu.json", "x = Input f32[9]; r = Relu(x); y = Output(r)"), NULL);
  ui_settle ();
  g_assert_false (ui_can ("test-rules"));
  pl_document_add_rules (document, rules);
  ui_wait_for (ui_shows ("Your rule fuse-not takes the place"));
  ui_settle ();
  ui_do ("test-rules", NULL);

  GtkWindow *results = find_window ("Tests of the Rules");
  g_assert_nonnull (ui_find_label (results, "fuse-not: no counterexample"));
  g_assert_nonnull (ui_find_label (results, "regroup: wrong"));
  g_signal_emit_by_name (gtk_widget_get_parent (ui_find_label (results, "Open the Counterexample")), "clicked");
  ui_wait_for (find_window ("regroup.counterexample.json") != NULL);

  GtkWindow *shown = find_window ("regroup.counterexample.json");
  ui_wait_for (ui_find_label (shown, "Step 1 changes the results: regroup") != NULL);
  g_assert_nonnull (ui_find_label (shown, "As loaded"));
  g_autofree char *path = g_strdup (ui_document_of (shown)->replica->source->paths[0]);
  g_autofree char *folder = g_path_get_dirname (path);
  gtk_window_destroy (shown);
  gtk_window_destroy (results);
  ui_close ();
  g_assert_true (remove (path) == 0 && remove (folder) == 0);
}

static void
test_own_inputs_and_tolerance (void)
{
  const char *input = test_tensor_file ("x.npy", "f32[3]{1, 2, 3}"), *stray = test_tensor_file ("z.npy", "f32[3]{1}");

  ui_launch (test_model_file ("abs.json", "x = Input f32[3]; unused = Input f32[3]; a = Abs(x); y = Output(a)"),
             test_model_file ("relu.json", "x = Input f32[3]; unused = Input f32[3]; a = Relu(x); y = Output(a)"),
             NULL);
  ui_settle ();
  g_assert_true (ui_shows ("Numbers differ"));
  ui_do ("use-inputs", "[%^ay]", input);
  g_assert_true (ui_shows ("Numbers hold"));
  ui_do ("use-inputs", "[%^ay]", stray);
  g_assert_true (ui_shows ("no input named z") && ui_shows ("Numbers unknown"));
  ui_do ("reseed", NULL);
  g_assert_true (ui_shows ("Numbers differ") && document->problem == NULL);
  ui_do ("tolerance", "'loose'");
  ui_wait_for (ui_shows ("not loose"));
  ui_do ("tolerance", "'100'");
  g_assert_true (ui_shows ("Numbers hold"));
  ui_close ();
}

static void
assert_command_has (const char *part, gboolean expected)
{
  g_autofree char *command = pl_document_command (document);
  g_assert_cmpint (strstr (command, part) != NULL, ==, expected);
}

static void
test_commands_repeat_the_check (void)
{
  ui_launch (test_model_file ("abs.json", "x = Input f32[9]; a = Abs(x); b = Sin(a); y = Output(b)"), "--rules",
             test_source ("data/rules/unsound.json"), "--passes", "drop-abs", NULL);
  ui_settle ();
  assert_command_has ("--verify", FALSE);
  ui_do ("run-all", NULL);
  assert_command_has ("--verify", TRUE);
  ui_do ("reseed", NULL);
  ui_do ("tolerance", "'0.5'");
  ui_do ("use-inputs", "[%^ay]", test_tensor_file ("x.npy", "f32[9]{-1}"));
  g_autofree char *check = g_strconcat ("--verify --seed 1 --tolerance 0.5 --input ", test_scratch ("x.npy"), NULL);
  assert_command_has (check, TRUE);
  ui_do ("export-to", "%s", test_scratch ("bug.html"));
  assert_contains (test_contents (test_scratch ("bug.html")), check);
  ui_close ();
}

static void
test_series (void)
{
  ui_launch (test_model_file (
                 "a.json", "x = Input f32[9]; a = Relu(x); dead = Exp(x); b = Mul(a, 2.0); c = Tanh(b); y = Output(c)"),
             test_model_file ("b.json", "x = Input f32[9]; p = Relu(x); q = Mul(p, 2.0); r = Tanh(q); y = Output(r)"),
             test_model_file ("c.json", "x = Input f32[9]; u = Relu(x); v = Mul(u, 3.0); w = Tanh(v); y = Output(w)"),
             NULL);
  ui_settle ();
  g_assert_true (ui_shows ("File 3 of 3") && ui_shows ("− f32[] = 2") && ui_shows ("+ f32[] = 3"));
  g_assert_cmpstr (document->details->name, ==, "v");
  g_assert_true (is_at_fault ("v"));
  ui_do ("previous-rewrite", NULL);
  g_assert_cmpstr (document->details->name, ==, "q");
  g_assert_cmpint (ui_box ("dead")->state, ==, PL_STATE_REMOVED);
  ui_click (ui_box ("dead"), 1);
  g_assert_true (ui_shows ("Removed"));
  g_assert_false (ui_can ("keep") || ui_can ("report"));
  ui_close ();
}

static void
test_constants (void)
{
  ui_launch (test_model_file (
                 "constant.json",
                 "x = Input f32[9]; w = Const f32[9] {1, 2, 3, 4, 5, 6, 7, 8, inf}; m = Mul(x, w); y = Output(m)"),
             NULL);
  ui_settle ();
  ui_do ("select", "'w'");
  ui_wait_for (ui_shows ("1 to 8, mean 4.5; 1 not finite"));
  g_assert_true (ui_shows ("[1, 2, 3, 4, 5, 6, …]"));
  ui_close ();
}

static void
test_outputs (void)
{
  static const char *const names[] = { "out.json", "out.SVG", "out.png", "out.pdf", "out.dot", "out.html" };
  const char *model = test_model_file ("outputs.json", chain), *piece = test_scratch ("piece.onnx");

  ui_launch (model, NULL);
  ui_settle ();
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    ui_send ("export-to", "%s", test_scratch (names[i]));
  ui_settle ();
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    g_assert_true (g_file_test (test_scratch (names[i]), G_FILE_TEST_EXISTS));
  g_assert_cmpint (test_cli ("draw", model, "-o", test_scratch ("drawn.svg"), NULL).status, ==, 0);
  g_assert_true (same_bytes (test_scratch ("out.SVG"), test_scratch ("drawn.svg")));

  ui_click (ui_box ("first"), 1);
  pl_document_toggle_selected (document, pl_picture_node (document->picture, ui_box ("same"), NULL, PL_SIDE_AFTER));
  ui_do ("extract-to", "%s", piece);
  g_autoptr (PlModel) cut = pl_model_read (piece, PL_READ_OWNED, NULL, NULL);
  g_assert_cmpuint (pl_graph_count_operators (cut->graph), ==, 2);

  ui_do ("export-to", "%s", test_scratch ("out.txt"));
  g_assert_true (ui_shows ("end the name in .onnx"));
  ui_do ("export-to", "%s", test_scratch ("nowhere/out.onnx"));
  assert_contains (document->problem, "nowhere");
  ui_close ();
}

static GtkWindow *
newest_window (void)
{
  GListModel *windows = gtk_window_get_toplevels ();
  g_autoptr (GtkWindow) newest = g_list_model_get_item (windows, g_list_model_get_n_items (windows) - 1);
  return newest;
}

static void
test_help (void)
{
  ui_launch (test_model_file ("help.json", chain), NULL);
  ui_settle ();
  ui_do ("shortcuts", NULL);
  ui_wait_for (ui_find_label (newest_window (), "Next or previous rewrite") != NULL);
  gtk_window_destroy (newest_window ());

  ui_do ("pass-help", "'fuse-linear'");
  ui_wait_for (ui_find_label (newest_window (), "loses-precision") != NULL);
  g_signal_emit_by_name (gtk_widget_get_parent (ui_find_label (newest_window (), "Open This Example")), "clicked");
  ui_wait_for (PL_IS_WINDOW (newest_window ()) && ui_find_label (newest_window (), "Apply Here") != NULL);
  g_assert_cmpstr (gtk_window_get_title (newest_window ()), ==, "Where fuse-linear fires");
  gtk_window_destroy (newest_window ());
  ui_close ();
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  ui_start ();
  g_test_add_func ("/window/stepping", test_stepping);
  g_test_add_func ("/window/camera-holds-selection", test_camera_holds_selection);
  g_test_add_func ("/window/views", test_views);
  g_test_add_func ("/window/scopes-and-search", test_scopes_and_search);
  g_test_add_func ("/window/stub-leads-to-its-source", test_stub_leads_to_its_source);
  g_test_add_func ("/window/target", test_target);
  g_test_add_func ("/window/bodies", test_bodies);
  g_test_add_func ("/window/why-and-remedy", test_why_and_remedy);
  g_test_add_func ("/window/editing", test_editing);
  g_test_add_func ("/window/wrong-rule", test_wrong_rule);
  g_test_add_func ("/window/rules-are-tested", test_rules_are_tested);
  g_test_add_func ("/window/commands-repeat-the-check", test_commands_repeat_the_check);
  g_test_add_func ("/window/own-inputs-and-tolerance", test_own_inputs_and_tolerance);
  g_test_add_func ("/window/series", test_series);
  g_test_add_func ("/window/constants", test_constants);
  g_test_add_func ("/window/outputs", test_outputs);
  g_test_add_func ("/window/help", test_help);
  return g_test_run ();
}
