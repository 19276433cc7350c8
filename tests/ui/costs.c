/* The tint, the table of costs, and comparing with another file. */
#include "ui/model/costs.h"

#include "tests/ui/driver.h"
#include "ui/table.h"

#include <math.h>
#include <string.h>

#define CNN "data/samples/precision/cnn.onnx"
#define QUANTISED "data/samples/precision/cnn_qdq.onnx"
#define WORST_LAYER "/blocks/blocks.3/blocks.3.0/Conv"

static const char *
twins (void)
{
  return test_model_file ("twins.onnx",
                          "x = Input f32[n,4]; w = Const f32[4,8]; v = Const f32[8,32]; i = Identity(x)\n"
                          "a = MatMul(i, w); b = MatMul(i, w); s = Add(a, b); big = MatMul(s, v); Output(big)");
}

static double
amount_of (const char *name)
{
  const PlTint *tint = pl_document_tint (document, PL_SIDE_AFTER);
  g_assert_true (tint != NULL && tint->scene == document->picture->scene);
  return tint->amounts[ui_box (name) - tint->scene->boxes];
}

static PlTable *
table (void)
{
  return ui_find (window, PL_TYPE_TABLE);
}

static const char *
name_of_row (guint row)
{
  g_assert_cmpuint (row, !=, PL_TABLE_NONE);
  return g_array_index (document->costs->measurement->groups[document->costs->rows], PlProfileRow, row).name;
}

static GtkColumnView *
column_view (void)
{
  return ui_find (table (), GTK_TYPE_COLUMN_VIEW);
}

static void
click_row (guint position)
{
  gtk_selection_model_select_item (gtk_column_view_get_model (column_view ()), position, TRUE);
  ui_settle ();
}

static void
test_tint (void)
{
  ui_launch (twins (), NULL);
  ui_settle ();
  g_assert_null (document->costs->measurement);
  ui_do ("tint", "'multiply-adds'");
  g_assert_cmpfloat (amount_of ("a"), ==, 2 * 4 * 8);
  g_assert_true (ui_shows ("with n=2"));
  ui_press ("Go to the Largest");
  g_assert_cmpstr (document->details->name, ==, "big");

  /* It follows the step, the pinned axes and the inputs. */
  ui_do ("run-all", NULL);
  g_assert_cmpuint (document->costs->measurement->step, ==, document->timeline->last);
  g_assert_true (isnan (amount_of ("b")) != isnan (amount_of ("a")));
  g_assert_null (pl_document_tint (document, PL_SIDE_BEFORE));
  const char *both = ui_export ("picture.svg");
  assert_contains (both, "in one run, with n=2");
  assert_contains (both, "2 removed");

  ui_do ("use-inputs", "[%^ay]", test_tensor_file ("x.npy", "f32[3,4]{1}"));
  g_assert_cmpfloat (amount_of ("big"), ==, 3 * 8 * 32);
  g_assert_cmpstr (document->costs->effects->sizes, ==, "n=3");
  pl_document_save_edits (document, test_scratch ("x.npy"));
  assert_contains (document->problem, "would overwrite an input");
  pl_document_reseed (document);
  ui_do ("pin", "(b'n', '10')");
  g_assert_cmpfloat (amount_of ("big"), ==, 10 * 8 * 32);

  ui_do ("tint", "'none'");
  const char *plain = ui_export ("picture.svg");
  g_assert_null (strstr (plain, "in one run"));
  ui_close ();
}

static void
test_stop (void)
{
  ui_launch (twins (), NULL);
  ui_settle ();
  ui_send ("tint", "'bytes'");
  g_assert_false (ui_can ("export-to"));
  ui_do ("stop-measuring", NULL);
  ui_do ("mode", "'plain'");
  g_assert_true (document->costs->measurement == NULL && ui_shows ("Not measured"));
  ui_press ("Measure This Step");
  g_assert_cmpfloat (amount_of ("i"), ==, 32);

  /* The colours of the last step stay, and say so. */
  ui_send ("next-rewrite", NULL);
  ui_wait_for (pl_document_is_measuring (document));
  ui_do ("stop-measuring", NULL);
  g_assert_true (ui_shows ("At step 0"));
  const char *stale = ui_export ("picture.svg");
  assert_contains (stale, "as it was at step 0");

  ui_send ("measure", NULL);
  ui_close ();
}

static void
test_table (void)
{
  ui_launch (twins (), NULL);
  ui_settle ();
  ui_do ("tint", "'multiply-adds'");
  ui_press ("Costs");
  g_assert_cmpstr (name_of_row (pl_table_row_at (table (), 0)), ==, "big");
  click_row (1);
  g_assert_cmpstr (document->details->name, ==, "a");
  ui_click (ui_box ("s"), 1);
  g_assert_cmpstr (name_of_row (pl_table_selected (table ())), ==, "s");

  g_autoptr (GtkColumnViewColumn) names = g_list_model_get_item (gtk_column_view_get_columns (column_view ()), 0);
  gtk_column_view_sort_by_column (column_view (), names, GTK_SORT_DESCENDING);
  g_assert_cmpstr (name_of_row (pl_table_row_at (table (), 1)), ==, "i");
  g_assert_cmpstr (name_of_row (pl_table_selected (table ())), ==, "s");

  ui_do ("group-costs", "'op'");
  g_assert_cmpstr (name_of_row (pl_table_selected (table ())), ==, "Add");
  click_row (0);
  g_assert_cmpstr (document->details->name, ==, "big");

  ui_press ("By Pass");
  g_assert_true (ui_shows ("Counted from shapes, with n=2") && ui_shows ("−1 operator, −64 mul-adds"));
  click_row (2);
  g_assert_true (document->range.from == 1 && document->range.to == 2);
  ui_do ("previous-rewrite", NULL);
  g_assert_cmpuint (pl_table_selected (table ()), ==, document->range.to);
  ui_close ();
}

static double
scrolled_by (void)
{
  return gtk_adjustment_get_value (gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (column_view ())));
}

static void
scroll_down (void)
{
  pl_table_select (table (), pl_table_row_at (table (), 50));
  ui_wait_for (scrolled_by () > 0);
}

static void
test_sorting_shows_the_top (void)
{
  ui_launch (test_source ("data/samples/lstm.onnx"), NULL);
  ui_settle ();
  ui_do ("tint", "'multiply-adds'");
  ui_press ("Costs");
  scroll_down ();
  ui_do ("tint", "'bytes'");
  ui_wait_for (scrolled_by () == 0);

  /* A hidden table has no rows to scroll to. */
  scroll_down ();
  ui_send ("cost-table", NULL);
  ui_do ("tint", "'multiply-adds'");
  ui_do ("cost-table", NULL);
  ui_wait_for (scrolled_by () == 0);
  ui_close ();
}

static void
test_non_finite (void)
{
  ui_launch (test_model_file ("overflow.onnx", "x = Input f32[8]; a = Abs(x); b = Add(a, 100.0); e = Exp(b)\n"
                                               "t = Concat(e, e) axis=0; Output(t)"),
             NULL);
  ui_settle ();
  ui_do ("tint", "'non-finite'");
  ui_do ("cost-table", NULL);
  g_assert_true (amount_of ("b") == 0 && amount_of ("e") == 8 && amount_of ("t") == 16);
  g_assert_cmpstr (name_of_row (pl_table_row_at (table (), 0)), ==, "e");
  ui_press ("Go to the First: Exp");
  g_assert_cmpstr (document->details->name, ==, "e");
  ui_close ();
}

static void
test_runtime_profile (void)
{
  const char *profile = test_file ("ort.json", "[{\"cat\": \"Node\", \"name\": \"s_kernel_time\", \"dur\": 7000, "
                                               "\"ts\": 1, \"args\": {\"op_name\": \"Add\"}}]");

  ui_launch (twins (), NULL);
  ui_settle ();
  ui_do ("use-runtime-profile", "%s", profile);
  g_assert_cmpfloat (amount_of ("s"), ==, 7);
  g_assert_true (ui_shows ("in ONNX Runtime"));
  ui_do ("export-to", "%s", profile);
  assert_contains (document->problem, "would overwrite");

  /* It says nothing of another step. */
  ui_do ("run-all", NULL);
  g_assert_true (ui_shows ("own kernels"));
  ui_do ("use-runtime-profile", "%s", test_file ("bad.json", "{"));
  g_assert_true (strstr (document->problem, "bad.json") != NULL && ui_shows ("own kernels"));
  ui_close ();
}

static void
test_cannot_run (void)
{
  ui_launch (
      test_model_file ("opaque.onnx", "x = Input f32[2]; a = Neg(x); b = Mystery(a); c = Neg(b); Output(c); Output(a)"),
      NULL);
  ui_settle ();
  ui_do ("tint", "'bytes'");
  g_assert_true (amount_of ("a") == 8 && isnan (amount_of ("c")));
  g_assert_true (ui_shows ("Only a part of the model ran") && document->problem == NULL);
  ui_do ("tint", "'error'");
  g_assert_true (pl_document_tint (document, PL_SIDE_AFTER) == NULL && ui_shows ("Compare With…"));
  ui_close ();
}

static void
test_refused_pipeline (void)
{
  ui_launch (twins (), "--passes", "no-such-pass", NULL);
  ui_settle ();
  g_assert_true (document->replica->is_preview);
  ui_do ("tint", "'bytes'");
  g_assert_cmpfloat (amount_of ("i"), ==, 32);
  ui_close ();
}

/* Goes on in the window that opens, and closes the first. */
static void
compare_with (const char *path)
{
  GtkApplication *application = gtk_window_get_application (GTK_WINDOW (window));

  ui_do ("compare-with", "%s", path);
  g_assert_cmpuint (g_list_length (gtk_application_get_windows (application)), ==, 2);
  ui_close ();
  window = gtk_application_get_windows (application)->data;
  g_set_weak_pointer (&document, ui_document_of (window));
  ui_settle ();
}

static void
test_compare_files (void)
{
  ui_launch (test_source (QUANTISED), NULL);
  ui_settle ();
  ui_do ("compare-with", "%s", test_file ("bad.onnx", "no model"));
  assert_contains (document->problem, "bad.onnx");

  compare_with (test_source (CNN));
  g_assert_true (document->picture->scene->is_diff && ui_shows ("against cnn.onnx"));
  g_assert_cmpstr (document->details->name, ==, WORST_LAYER);
  g_assert_cmpstr (name_of_row (pl_table_row_at (table (), 0)), ==, WORST_LAYER);
  g_assert_cmpfloat (amount_of (WORST_LAYER), ==, pl_document_tint (document, PL_SIDE_AFTER)->most);
  ui_do ("rewind", NULL);
  g_assert_true (pl_document_tint (document, PL_SIDE_AFTER) == NULL && ui_shows ("This file is the reference"));
  ui_do ("reverse-files", NULL);
  g_assert_true (ui_shows ("against cnn_qdq.onnx"));
  ui_close ();
}

static void
test_compare_step (void)
{
  const char *path = twins ();

  ui_launch (path, "--dim", "n=3", NULL);
  ui_settle ();
  ui_do ("run-all", NULL);
  ui_do ("tint", "'error'");
  g_assert_true (ui_shows ("against the model as loaded") && amount_of ("big") == 0);
  compare_with (path);
  g_assert_true (ui_shows ("twins.onnx at step 2") && amount_of ("big") == 0);
  g_assert_cmpint (pl_checks_whole (document->checks)->status, ==, PL_SAME);
  ui_close ();
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  ui_start ();
  g_test_add_func ("/costs/tint", test_tint);
  g_test_add_func ("/costs/stop", test_stop);
  g_test_add_func ("/costs/table", test_table);
  g_test_add_func ("/costs/sorting-shows-the-top", test_sorting_shows_the_top);
  g_test_add_func ("/costs/non-finite", test_non_finite);
  g_test_add_func ("/costs/runtime-profile", test_runtime_profile);
  g_test_add_func ("/costs/cannot-run", test_cannot_run);
  g_test_add_func ("/costs/refused-pipeline", test_refused_pipeline);
  g_test_add_func ("/costs/compare-files", test_compare_files);
  g_test_add_func ("/costs/compare-step", test_compare_step);
  return g_test_run ();
}
