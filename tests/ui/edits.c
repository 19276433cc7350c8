/* Editing the model in the window. */
#include "tests/ui/driver.h"
#include "ui/canvas/edit-bar.h"

#define BLOCKED                                                                                                        \
  "x = Input f32[2]; y = Input f32[2]; inner = Concat(x, y) axis=0; outer = Concat(inner, x) axis=0; "                 \
  "act = LeakyRelu(outer) alpha=0.25; padded = Pad(act, {1, 2}); out = Output(padded); debug = Output(inner)"

static void
start (void)
{
  ui_launch (test_model_file ("blocked.onnx", BLOCKED), NULL);
  ui_settle ();
}

static void
finish (void)
{
  pl_document_let_edits_go (document);
  ui_close ();
}

static const char *
last_edit (void)
{
  return document->replica->options->edits[pl_document_n_edits (document) - 1];
}

static void
test_undo_and_redo (void)
{
  start ();
  ui_do ("edit", "'drop debug'");
  g_assert_cmpuint (document->range.to, ==, 1);
  g_assert_cmpuint (document->picture->scene->n_removed, ==, 1);
  g_assert_true (ui_shows ("1 edit, unsaved") && ui_shows ("4 → 3 operators"));
  g_autofree char *command = pl_document_command (document);
  assert_contains (command, "--edit 'drop debug'");

  ui_do ("edit", "'set act beta=1'");
  assert_contains (document->problem, "beta");
  ui_do ("undo", NULL);
  g_assert_cmpuint (pl_document_n_edits (document), ==, 0);
  g_assert_true (ui_shows ("3 → 4 operators"));
  /* A redo that is cancelled can be tried again. */
  ui_send ("redo", NULL);
  ui_do ("cancel", NULL);
  g_assert_true (pl_document_n_edits (document) == 0 && !ui_can ("undo"));
  ui_do ("redo", NULL);
  g_assert_cmpstr (last_edit (), ==, "drop debug");
  g_assert_false (ui_can ("redo"));

  /* A refused edit is forgotten, and the others outlast a reload. */
  ui_do ("edit", "'bypass nothing'");
  ui_do ("reload", NULL);
  g_assert_cmpuint (pl_document_n_edits (document), ==, 1);
  g_assert_true (pl_document_has_unsaved_edits (document));

  ui_send ("edit-graph", NULL);
  pl_jobs_wait ();
  g_assert_true (document->replica->source->is_typed && pl_document_has_unsaved_edits (document));
  finish ();
}

static void
test_remedy_and_gain (void)
{
  start ();
  pl_document_select_name (document, "outer");
  ui_settle ();
  ui_do ("mark-pass", "'merge-concats'");
  ui_press ("Drop the output debug");
  g_assert_cmpstr (last_edit (), ==, "drop debug");

  g_autoptr (PlDocument) gain = pl_document_new ();
  pl_document_open_gain (gain, document);
  ui_wait_for (pl_document_is_settled (gain) && pl_document_is_idle (gain));
  g_assert_cmpuint (gain->timeline->steps[0].n_operators, ==, 4);
  g_assert_cmpuint (gain->timeline->steps[1].n_operators, ==, 3);
  finish ();
}

static const PlEditField *
field_named (const char *label)
{
  for (guint s = 0; s < document->details->sections->len; s++) {
    const GArray *rows = g_array_index (document->details->sections, PlSection, s).rows;
    for (guint i = 0; i < rows->len; i++)
      if (g_str_equal (g_array_index (rows, PlDetail, i).label, label))
        return g_array_index (rows, PlDetail, i).field;
  }
  return NULL;
}

static void
test_selection (void)
{
  start ();
  ui_click (ui_box ("padded"), 1);
  ui_settle ();
  g_assert_cmpstr (field_named ("mode")->start, ==, "set padded mode=");
  g_assert_true (g_strv_contains ((const char *const *) field_named ("mode")->choices, "\"reflect\""));
  assert_contains (field_named ("pads")->text, "{1, 2}");

  ui_do ("edit-node", "'rename'");
  GtkEditable *line = ui_find (ui_find (window, PL_TYPE_EDIT_BAR), GTK_TYPE_ENTRY);
  g_assert_cmpstr (gtk_editable_get_text (line), ==, "rename padded ");
  gtk_editable_set_text (line, "rename padded act");
  g_signal_emit_by_name (line, "activate");
  ui_settle ();
  g_assert_true (gtk_widget_has_css_class (GTK_WIDGET (line), "error"));
  gtk_editable_set_text (line, "rename padded wide");
  g_signal_emit_by_name (line, "activate");
  ui_settle ();
  g_assert_false (gtk_widget_is_visible (GTK_WIDGET (line)));

  ui_click (ui_box ("act"), 1);
  ui_settle ();
  ui_do ("edit-node", "'remove'");
  g_assert_cmpstr (last_edit (), ==, "bypass act");
  finish ();
}

static void
test_completion (void)
{
  static const char *const cases[][2] = {
    { "by", "bypass " },
    { "drop d", "drop debug" },
    { "set ac", "set act " },
    { "set act ", "set act alpha=" },
    { "set padded mode=re", "set padded mode=\"reflect\"" },
    { "type x ", "type x f32[2]" },
    { "act = Sigm", "act = Sigmoid(" },
    { "act = Add(x, ou", "act = Add(x, outer" },
    { "act = Elu(x) ", "act = Elu(x) alpha=" },
  };
  g_autoptr (PlModel) model = test_model (BLOCKED);
  PlVocabulary *vocabulary = pl_vocabulary_new (model);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GArray) found = pl_complete_edit (vocabulary, cases[i][0]);
    g_assert_cmpuint (found->len, >, 0);
    g_assert_cmpstr (g_array_index (found, PlCompletion, 0).line, ==, cases[i][1]);
  }
  pl_vocabulary_free (vocabulary);
}

static void
test_saving (void)
{
  const char *path = test_scratch ("edits.txt");
  g_auto (GStrv) edits = NULL;

  start ();
  ui_do ("edit", "'bypass act'");
  gtk_window_close (GTK_WINDOW (window));
  ui_answer ("cancel");
  g_assert_true (pl_document_has_unsaved_edits (document));

  ui_do ("save-edits-to", "%s", document->replica->source->paths[0]);
  g_assert_nonnull (document->problem);
  ui_do ("save-edits-to", "%s", path);
  g_assert_true (pl_edits_read (path, &edits, NULL));
  g_assert_cmpstrv (edits, ((const char *[]){ "bypass act", NULL }));
  g_assert_false (pl_document_has_unsaved_edits (document));
  ui_close ();
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  ui_start ();
  g_test_add_func ("/window-edits/undo-and-redo", test_undo_and_redo);
  g_test_add_func ("/window-edits/remedy-and-gain", test_remedy_and_gain);
  g_test_add_func ("/window-edits/selection", test_selection);
  g_test_add_func ("/window-edits/completion", test_completion);
  g_test_add_func ("/window-edits/saving", test_saving);
  return g_test_run ();
}
