/* The sidebar: the list of steps, the near misses and the fields of the passes; and the counts around the picture. */
#include "tests/ui/driver.h"
#include "ui/panels/passes-panel.h"
#include "ui/panels/setting-entry.h"
#include "ui/panels/timeline-panel.h"
#include "ui/parts.h"

#define BERT test_source ("data/samples/bert.onnx")

static const char two_axes[] = "x = Input f32[batch,tokens]; dead = Exp(x); shape = Shape(x); y = Output(shape)";

static gpointer
steps_panel (void)
{
  return ui_find (window, PL_TYPE_TIMELINE_PANEL);
}

static gboolean
lists (const char *text)
{
  return ui_find_label (steps_panel (), text) != NULL;
}

/* Opens or closes the row that says this, as its arrow does. */
static void
toggle (const char *text)
{
  GtkWidget *cell = gtk_widget_get_parent (gtk_widget_get_parent (ui_find_label (steps_panel (), text)));
  g_signal_emit_by_name (ui_find (cell, GTK_TYPE_BUTTON), "clicked");
  ui_settle ();
}

static void
filter (const char *text)
{
  gtk_editable_set_text (ui_find (steps_panel (), GTK_TYPE_SEARCH_ENTRY), text);
  ui_settle ();
}

static void
test_groups (void)
{
  ui_launch (BERT, NULL);
  ui_settle ();
  toggle ("fix-reshape-targets");
  g_assert_true (lists ("× 46, layers 0–11") && !lists ("Reshape_1"));
  toggle ("× 46");
  g_assert_true (lists ("Reshape_1") && lists ("layer.0/attention/self"));
  ui_press ("layer.1/attention/self");
  g_assert_cmpstr (document->timeline->steps[document->range.to].scope, ==, "model/encoder/layer.1/attention/self");
  ui_close ();
}

static void
test_filter (void)
{
  ui_launch (BERT, NULL);
  ui_settle ();
  filter ("fix-reshape LAYER.1 ");
  g_assert_true (lists ("The filter leaves 4 of") && lists ("Reshape_3") && !lists ("fold-constants"));
  g_signal_emit_by_name (ui_find (steps_panel (), GTK_TYPE_SEARCH_ENTRY), "activate");
  ui_settle ();
  g_assert_cmpstr (document->timeline->steps[document->range.to].title, ==,
                   "/model/encoder/layer.1/attention/self/Reshape");
  filter ("transpose");
  g_assert_true (lists ("Transpose → constant") && !lists ("simplify-sizes"));
  filter ("417");
  g_assert_true (lists ("The filter leaves 1 of") && lists ("417"));
  filter ("no-such-thing");
  g_assert_true (lists ("The filter leaves 0 of"));
  ui_do ("next-rewrite", NULL);
  g_signal_emit_by_name (ui_find (steps_panel (), GTK_TYPE_SEARCH_ENTRY), "stop-search");
  ui_settle ();
  g_assert_true (lists ("fold-constants") && !lists ("The filter"));
  g_assert_true (PL_IS_CANVAS (gtk_window_get_focus (GTK_WINDOW (window))));
  ui_close ();
}

static void
test_touches (void)
{
  ui_launch (test_model_file ("touch.json", "x = Input f32[2]; dead = Exp(x); same = Identity(x); root = Sqrt(4.0); "
                                            "m = Mul(same, root); other = Neg(x); y = Output(m); z = Output(other)"),
             "--passes", "remove-no-ops,prune,fold-constants", NULL);
  ui_settle ();
  g_assert_false (ui_can ("next-touch") || lists ("the selection"));
  ui_do ("select", "'other'");
  g_assert_true (lists ("No step touches") && !ui_can ("next-touch"));
  ui_do ("select", "'m'");
  ui_press ("2 steps touch the selection");
  g_assert_true (lists ("Bypass Identity") && lists ("Sqrt → constant") && !lists ("prune"));
  ui_do ("next-touch", NULL);
  g_assert_true (ui_shows ("Step 1 of 3") && !ui_can ("previous-touch"));
  ui_do ("next-touch", NULL);
  g_assert_true (ui_shows ("Step 3 of 3") && !ui_can ("next-touch"));
  ui_do ("previous-touch", NULL);
  g_assert_true (ui_shows ("Step 1 of 3"));
  ui_do ("run-all", NULL);
  ui_do ("previous-touch", NULL);
  g_assert_true (document->range.from == 2 && document->range.to == 3);
  ui_close ();
}

/* More rows close than have widgets, with their heading far out of view. */
static void
test_long_run_closes (void)
{
  enum { LENGTH = 600 };
  g_autoptr (GString) graph = g_string_new ("n0 = Input f32[2]; ");

  for (guint i = 1; i <= LENGTH; i++)
    g_string_append_printf (graph, "n%u = Identity(n%u); ", i, i - 1);
  g_string_append_printf (graph, "a = Mul(n%u, 2.0); b = Mul(a, 3.0); y = Output(b)", LENGTH);
  ui_launch (test_model_file ("long.json", graph->str), NULL);
  ui_settle ();
  ui_do ("next-rewrite", NULL);
  toggle ("Bypass Identity");
  ui_do ("next-pass", NULL);
  ui_do ("previous-rewrite", NULL);
  ui_wait_for (lists ("n599"));
  ui_do ("rewind", NULL);
  ui_wait_for (lists ("As loaded"));
  g_assert_true (lists ("remove-no-ops") && lists ("fuse-linear") && !lists ("n59") && !lists ("n600"));
  ui_close ();
}

static void
test_conversion_is_one_run (void)
{
  ui_launch (test_model_file ("old.json", "opset 11; x = Input f32[2,3]; s = ReduceSum(x) axes=[1]; y = Output(s)"),
             "--opset", "18", "--passes", "none", NULL);
  ui_settle ();
  g_assert_cmpuint (document->timeline->last, ==, 2);
  g_assert_cmpuint (document->timeline->runs->len, ==, 1);
  ui_close ();
}

static void
test_missed_names_remedies (void)
{
  ui_launch (test_model_file ("gelu.json", "x = Input f32[3]; d = Div(x, 1.4142135); e = Erf(d); a = Add(e, 1.0); "
                                           "m = Mul(x, a); n = Mul(m, 0.5); y = Output(n)"),
             NULL);
  ui_settle ();
  ui_press ("Missed");
  g_assert_true (ui_shows ("Remedy: --opset 20\nor --target onnxruntime"));
  ui_close ();
}

/* The title, the counter and the caption, when all steps are in view. */
static void
assert_counts_tell (guint loaded, guint left)
{
  guint last = document->timeline->last;
  g_autofree char *title = g_strdup_printf ("%u → %u operator", loaded, left),
                  *counter = g_strdup_printf ("Step %u of %u", last, last),
                  *caption =
                      g_strdup_printf ("Steps 1 to %u take the number of operators from %u to %u", last, loaded, left);

  g_assert_true (ui_shows (title) && ui_shows (counter) && ui_shows (caption));
  g_assert_cmpuint (ui_count_operators (), ==, left);
}

static void
test_counts_after_remedy_and_reload (void)
{
  ui_launch (test_model_file ("counts.json", "x = Input f32[batch]; dead = Exp(x); shape = Shape(x); a = Identity(x); "
                                             "b = Neg(a); y = Output(shape); z = Output(b)"),
             NULL);
  ui_settle ();
  ui_press ("Missed");
  ui_wait_for (ui_shows ("Remedy: --dim batch=1"));
  ui_do ("apply-remedy", "[b'--dim', b'batch=1']");
  assert_counts_tell (4, 1);

  test_model_file ("counts.json",
                   "x = Input f32[batch]; a = Identity(x); b = Identity(a); c = Identity(b); d = Identity(c); "
                   "e = Identity(d); f = Neg(e); g = Exp(f); y = Output(g)");
  ui_do ("reload", NULL);
  assert_counts_tell (7, 2);
  ui_close ();
}

static void
assert_counts_agree (const char *graph, const char *passes)
{
  ui_launch (test_model_file ("counts.json", graph), "--passes", passes, NULL);
  ui_settle ();
  g_assert_cmpuint (document->timeline->last, >, 1);
  while (ui_can ("next-rewrite")) {
    ui_do ("next-rewrite", NULL);
    g_assert_cmpuint (document->timeline->steps[document->range.to].n_operators, ==, ui_count_operators ());
  }
  ui_close ();
}

static void
test_counts_within_runs (void)
{
  assert_counts_agree ("x = Input f32[8]; n = Neg(x); gate = Sigmoid(n); swish = Mul(n, gate); y = Output(swish)",
                       "start-subgraph,attach-to-subgraph");
  /* Of two outputs of one value, one is an Identity. */
  assert_counts_agree ("x = Input f32[2]; a = Neg(x); b = Neg(x); c = Exp(x); d = Exp(x); e = Sin(x); f = Sin(x); "
                       "p = Output(a); q = Output(b); r = Output(d); s = Output(c); g = Add(e, f); t = Output(g)",
                       "merge-duplicates");
  assert_counts_agree (
      "x = Input f32[2]; yes = Const bool[] {1}; a = If(yes) then_branch=<t = Neg(x); u = Exp(t); "
      "Output(u)> else_branch=<e = Abs(x); Output(e)>; b = If(yes) then_branch=<v = Neg(a); Output(v)> "
      "else_branch=<w = Abs(a); Output(w)>; y = Output(b)",
      "inline-branch");
}

/* ---- Fields ---- */

static GtkWidget *
field (const char *name)
{
  return gtk_label_get_mnemonic_widget (GTK_LABEL (ui_find_label (ui_find (window, PL_TYPE_PASSES_PANEL), name)));
}

static void
type_in (const char *name, const char *text)
{
  gtk_widget_grab_focus (field (name));
  gtk_editable_set_text (GTK_EDITABLE (field (name)), text);
}

static void
assert_field (const char *name, const char *text)
{
  g_assert_cmpstr (gtk_editable_get_text (GTK_EDITABLE (field (name))), ==, text);
}

static void
assert_pins (const char *pins)
{
  char **dims = document->replica->options->dims;
  g_autofree char *joined = dims != NULL ? g_strjoinv (" ", dims) : g_strdup ("");
  g_assert_cmpstr (joined, ==, pins);
}

static void
test_fields (void)
{
  ui_launch (test_model_file ("fields.json", two_axes), NULL);
  ui_settle ();
  ui_press ("Passes");

  /* The run for the first axis ends while the second is being typed. */
  type_in ("batch", "1");
  type_in ("tokens", "16");
  ui_settle ();
  assert_pins ("batch=1");
  assert_field ("tokens", "16");
  g_signal_emit_by_name (field ("tokens"), "activate");
  ui_settle ();
  assert_pins ("batch=1 tokens=16");
  assert_field ("batch", "1");
  g_assert_true (PL_IS_CANVAS (gtk_window_get_focus (GTK_WINDOW (window))));

  /* Or it has not ended yet. */
  type_in ("batch", " 2 ");
  type_in ("tokens", "");
  ui_do ("focus-graph", NULL);
  assert_pins ("batch=2");
  assert_field ("batch", "2");

  type_in ("batch", "many");
  ui_do ("focus-graph", NULL);
  assert_contains (document->problem, "many");
  assert_field ("batch", "2");
  ui_do ("undo", NULL);
  assert_field ("batch", "1");

  type_in ("Without", "Gelu");
  ui_do ("focus-graph", NULL);
  g_assert_cmpstr (document->replica->options->without[0], ==, "Gelu");
  type_in ("Without", "Gleu");
  ui_do ("focus-graph", NULL);
  assert_contains (document->problem, "Gleu");
  assert_field ("Without", "Gelu");
  ui_close ();
}

static void
test_tolerance_field (void)
{
  ui_launch (test_model_file ("tolerance.json", two_axes), NULL);
  ui_settle ();
  gtk_menu_button_popup (
      GTK_MENU_BUTTON (gtk_widget_get_ancestor (ui_find_label (window, "Numbers hold"), GTK_TYPE_MENU_BUTTON)));
  ui_wait_for (ui_shows ("Tolerance"));
  GtkEditable *entry = ui_find (window, PL_TYPE_SETTING_ENTRY);
  ui_do ("tolerance", "'0.5'");
  g_assert_cmpstr (gtk_editable_get_text (entry), ==, "0.5");
  gtk_editable_set_text (entry, "loose");
  g_signal_emit_by_name (entry, "activate");
  g_assert_cmpstr (gtk_editable_get_text (entry), ==, "0.5");
  gtk_widget_grab_focus (GTK_WIDGET (entry));
  gtk_editable_set_text (entry, "0.25");
  ui_do ("focus-graph", NULL);
  g_assert_cmpfloat (document->setup.tolerance, ==, 0.25);
  ui_close ();
}

static void
test_brief_sentences (void)
{
  static const char *const cases[][2] = {
    { "/m/h.2/Add feeds /m/h.2/Mul.", "Add feeds Mul." },
    { "/m/h.2/attn/shape is /m/h.0/attn/shape.", "h.2/…/shape is h.0/…/shape." },
    { "/m/a/x and /m/b/x, but /m/a/x.", "a/x and b/x, but a/x." },
    { "/m/a/x is /m/a/x.", "x is x." },
    { "/m/x is /m/a/x", "x is a/x" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *brief = pl_sentence_brief (cases[i][0]);
    g_assert_cmpstr (brief, ==, cases[i][1]);
  }
}

/* A lesson lists only the steps so far, so each click makes the list anew. */
static void
test_rows_of_a_lesson (void)
{
  ui_launch (test_model_file ("dead.json", "x = Input f32[2]; a = Exp(x); b = Neg(x); c = Abs(x); y = Output(x)"),
             NULL);
  ui_settle ();
  pl_document_hide_steps_ahead (document, TRUE);
  ui_do ("go-to-step", "uint32 2");
  g_assert_true (document->range.to > 0 && lists ("prune"));
  ui_press ("As loaded");
  g_assert_true (document->range.to == 0 && !lists ("prune"));
  ui_close ();
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  ui_start ();
  g_test_add_func ("/steps/groups", test_groups);
  g_test_add_func ("/steps/filter", test_filter);
  g_test_add_func ("/steps/touches", test_touches);
  g_test_add_func ("/steps/long-run-closes", test_long_run_closes);
  g_test_add_func ("/steps/conversion-is-one-run", test_conversion_is_one_run);
  g_test_add_func ("/steps/missed-names-remedies", test_missed_names_remedies);
  g_test_add_func ("/steps/counts-after-remedy-and-reload", test_counts_after_remedy_and_reload);
  g_test_add_func ("/steps/counts-within-runs", test_counts_within_runs);
  g_test_add_func ("/steps/rows-of-a-lesson", test_rows_of_a_lesson);
  g_test_add_func ("/steps/fields", test_fields);
  g_test_add_func ("/steps/tolerance-field", test_tolerance_field);
  g_test_add_func ("/steps/brief-sentences", test_brief_sentences);
  return g_test_run ();
}
