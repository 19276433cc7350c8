/* The window with bad files, odd names, and a user who does not wait. */
#include "tests/ui/driver.h"
#include "ui/model/search.h"

#include <locale.h>
#include <stdio.h>

#define BERT test_source ("data/samples/bert.onnx")

static const char small[] =
    "x = Input f32[9]; dead = Exp(x); tenth = Mul(x, 0.1); triple = Mul(tenth, 3.0); y = Output(triple)";

static void
test_bad_files (void)
{
  ui_launch (test_file ("junk.onnx", "not a model"), NULL);
  ui_settle ();
  g_assert_true (ui_shows ("junk.onnx") && ui_shows ("Samples"));

  ui_do ("open-paths", "[%^ay]", test_model_file ("good.json", small));
  g_assert_null (document->problem);
  ui_do ("open-paths", "[%^ay]", test_scratch ("absent.onnx"));
  g_assert_true (ui_shows ("absent.onnx") && ui_shows ("good.json"));
  ui_do ("open-paths", "[%^ay]", test_file ("bad.lesson.json", "{}"));
  ui_wait_for (ui_shows ("bad.lesson.json"));
  ui_do ("dismiss-problem", NULL);
  ui_do ("run-all", NULL);
  g_assert_true (ui_shows ("3 → 1 operator"));
  ui_close ();
}

/* GTK cannot fake a drag, so the window's target is made to report its end. */
static void
test_dropped_files (void)
{
  g_autoptr (GFile) tenth = g_file_new_for_path (test_model_file ("10.json", small)),
                    ninth = g_file_new_for_path (test_model_file ("9.json", small));
  g_auto (GValue) files = G_VALUE_INIT;
  gboolean taken = FALSE;

  g_value_take_boxed (g_value_init (&files, GDK_TYPE_FILE_LIST),
                      gdk_file_list_new_from_array ((GFile *[]){ tenth, ninth }, 2));
  ui_launch (NULL);
  g_signal_emit_by_name (ui_controller (window, GTK_TYPE_DROP_TARGET), "drop", &files, 0.0, 0.0, &taken);
  ui_settle ();
  g_assert_true (taken && ui_shows ("File 1 of 2"));
  g_assert_cmpstr (gtk_window_get_title (GTK_WINDOW (window)), ==, "9.json");
  ui_close ();
}

static void
test_missing_weights (void)
{
  g_autoptr (PlModel) model = test_model ("x = Input f32[300]; w = Const f32[300]; sum = Add(x, w); y = Output(sum)");
  g_ptr_array_add (model->weight_files, g_strdup ("elsewhere.bin"));
  g_assert_true (pl_model_write (model, test_scratch ("bare.onnx"), NULL, NULL));
  g_assert_no_errno (remove (test_scratch ("bare.onnx.data")));

  ui_launch (test_scratch ("bare.onnx"), NULL);
  ui_settle ();
  g_assert_true (ui_shows ("bare.onnx.data is missing") && ui_shows ("No pass can run"));
  ui_click (ui_box ("sum"), 1);
  ui_do ("export-to", "%s", test_scratch ("bare.svg"));
  ui_do ("export-to", "%s", test_scratch ("bare.html"));
  g_assert_true (ui_shows ("bare.onnx.data is missing") && g_file_test (test_scratch ("bare.svg"), G_FILE_TEST_EXISTS));
  ui_close ();
}

static void
test_export_spares_the_source (void)
{
  const char *path = test_model_file ("source.json", small);
  ui_launch (path, NULL);
  ui_settle ();
  ui_do ("export-to", "%s", path);
  g_assert_true (ui_shows ("would overwrite the model"));
  ui_close ();
}

static void
test_refused_options (void)
{
  ui_launch (test_model_file ("refused.json", small), "--passes", "prun", NULL);
  ui_settle ();
  g_assert_true (ui_shows ("did you mean prune") && ui_box ("dead") != NULL);
  ui_do ("use-pipeline", "'default'");
  g_assert_true (document->problem == NULL && ui_can ("next-rewrite"));
  ui_close ();
}

static void
test_file_changes (void)
{
  ui_launch (test_model_file ("changing.json", small), NULL);
  ui_settle ();
  ui_do ("select", "'triple'");
  test_model_file ("changing.json", "x = Input f32[9]; fresh = Relu(x); triple = Mul(fresh, 3.0); y = Output(triple)");
  ui_wait_for (ui_shows ("changed on disk"));
  g_assert_null (ui_box ("fresh"));
  ui_press ("Reload");
  g_assert_true (ui_box ("fresh") != NULL && !ui_shows ("changed on disk"));
  g_assert_cmpstr (document->details->name, ==, "triple");
  ui_close ();
}

static void
test_odd_names (void)
{
  static const char name[] = "<b>&amp; %s%n \033[2J \xff \u202e*,/_x";
  g_autoptr (PlModel) model = test_model ("x = Input f32[n]; shape = Shape(x); dead = Exp(x); y = Output(shape)");
  const char *path = test_scratch ("<i>&\xfe.onnx");

  test_node (model, "shape")->name = name;
  test_node (model, "shape")->unnamed = test_node (model, "dead")->unnamed = false;
  test_node (model, "dead")->name = "<u>\xfe&";
  g_assert_true (pl_model_write (model, path, NULL, NULL));
  ui_launch (path, NULL);
  ui_settle ();
  ui_do ("next-rewrite", NULL);
  g_assert_true (ui_shows ("<u>\\xfe&") && ui_shows ("<i>&\\xfe.onnx"));
  ui_press ("Missed");
  ui_press ("because of axis n");
  g_assert_true (ui_shows ("<b>&amp; %s%n \\x1b[2J \\xff \\u202e"));
  ui_do ("copy-name", NULL);
  ui_do ("keep", NULL);
  g_assert_true (document->details->is_kept);
  ui_press ("Passes");
  ui_do ("select", "'<a href=\"x\">'");
  ui_wait_for (ui_shows ("<a href=\"x\">"));
  ui_do ("export-to", "%s", test_scratch ("<b>&.svg"));
  ui_wait_for (ui_shows ("Wrote <b>&.svg"));
  ui_close ();
}

static void
test_decimal_comma (void)
{
  if (!test_use_decimal_comma ())
    return;
  ui_launch (test_model_file ("comma.json", small), NULL);
  ui_settle ();
  ui_do ("run-all", NULL);
  ui_do ("select", "'triple'");
  g_assert_true (ui_shows ("+ f32[] = 0.3") && ui_shows ("Numbers hold"));
  pl_document_search (document, "0.3");
  ui_settle ();
  g_assert_cmpuint (document->found->len, ==, 1);
  ui_close ();
  setlocale (LC_ALL, "C");
}

static void
test_cancel (void)
{
  ui_launch (BERT, NULL);
  ui_send ("cancel", NULL);
  ui_settle ();
  g_assert_true (document->replica == NULL && document->problem == NULL);

  ui_send ("open-paths", "[%^ay]", BERT);
  ui_wait_for (pl_document_is_settled (document));
  guint last = document->timeline->last;
  ui_send ("check", NULL);
  ui_do ("cancel", NULL);
  ui_wait_for (ui_shows ("Cancelled"));
  ui_send ("enable-pass", "('fold-constants', false)");
  ui_do ("cancel", NULL);
  g_assert_cmpuint (document->timeline->last, ==, last);
  g_assert_true (pl_timeline_find_pass (document->timeline, "fold-constants")->enabled);
  ui_close ();
}

static void
test_cancel_after_a_job_is_dropped (void)
{
  ui_launch (test_model_file ("dropped.json", small), NULL);
  ui_settle ();
  for (int cancels = 0; cancels < 2; cancels++) {
    pl_document_want_near_misses (document, TRUE);
    pl_document_want_near_misses (document, FALSE);
    if (cancels)
      ui_send ("cancel", NULL);
    ui_wait_for (!ui_can ("cancel"));
  }
  ui_close ();
}

static void
cancel_layout (void)
{
  if (pl_document_activity (document) != NULL
      && g_str_equal (pl_document_activity (document)->type->activity, "Laying out"))
    pl_document_cancel (document);
}

static void
test_cancel_the_picture_of_a_new_timeline (void)
{
  ui_launch (test_model_file ("replaced.json", small), NULL);
  ui_settle ();
  ui_do ("run-all", NULL);
  gulong handler = g_signal_connect (document, "changed", cancel_layout, NULL);
  ui_do ("use-pipeline", "'prune'");
  g_signal_handler_disconnect (document, handler);
  g_assert_true (document->picture == NULL && !ui_can ("copy-command"));
  ui_do ("rewind", NULL);
  g_assert_nonnull (ui_box ("dead"));
  ui_close ();
}

static void
test_search_for_numbers (void)
{
  static const char *const cases[][2] = {
    { "inf", "a" }, { "-inf", "b" }, { "nan", "c" }, { "0.1", "d" }, { "0", "e" }
  };
  g_autoptr (PlModel) model = test_model ("a = Const f32[] {inf}; b = Const f32[2] {1, -inf}; c = Const f32[] {nan}; "
                                          "d = Const f16[] {0.1}; e = Const f16[] {0}");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GArray) found = pl_search (model, cases[i][0]);
    g_assert_cmpuint (found->len, ==, 1);
    g_assert_cmpstr (g_array_index (found, PlFound, 0).name, ==, cases[i][1]);
  }
}

static void
test_close_while_busy (void)
{
  const char *model = test_scratch ("closing.onnx"), *report = test_scratch ("closing.html");

  ui_launch (BERT, NULL);
  ui_close ();
  ui_launch (BERT, NULL);
  ui_wait_for (document->replica != NULL);
  ui_close ();

  ui_launch (test_source ("data/samples/lstm.onnx"), NULL);
  ui_wait_for (pl_document_is_settled (document));
  ui_send ("export-to", "%s", model);
  ui_send ("export-to", "%s", report);
  ui_send ("check", NULL);
  pl_document_want_near_misses (document, TRUE);
  ui_send ("run-all", NULL);
  ui_send ("unfold-all", NULL);
  ui_send ("use-pipeline", "'kernels'");
  ui_close ();
  g_assert_true (g_file_test (model, G_FILE_TEST_EXISTS) && g_file_test (report, G_FILE_TEST_EXISTS));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  ui_start ();
  g_test_add_func ("/mishaps/bad-files", test_bad_files);
  g_test_add_func ("/mishaps/dropped-files", test_dropped_files);
  g_test_add_func ("/mishaps/refused-options", test_refused_options);
  g_test_add_func ("/mishaps/file-changes", test_file_changes);
  g_test_add_func ("/mishaps/odd-names", test_odd_names);
  g_test_add_func ("/mishaps/cancel", test_cancel);
  g_test_add_func ("/mishaps/cancel-after-a-job-is-dropped", test_cancel_after_a_job_is_dropped);
  g_test_add_func ("/mishaps/cancel-the-picture-of-a-new-timeline", test_cancel_the_picture_of_a_new_timeline);
  g_test_add_func ("/mishaps/search-for-numbers", test_search_for_numbers);
  g_test_add_func ("/mishaps/close-while-busy", test_close_while_busy);
  g_test_add_func ("/mishaps/decimal-comma", test_decimal_comma);
  g_test_add_func ("/window/missing-weights", test_missing_weights);
  g_test_add_func ("/window/export-spares-the-source", test_export_spares_the_source);
  return g_test_run ();
}
