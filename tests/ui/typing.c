/* The text pane: typing graphs and rules, their faults, and their files. */
#include "tests/ui/driver.h"
#include "ui/model/lesson.h"
#include "ui/text/text-pane.h"

#include <string.h>

#define NEGS "x = Input f32[4]\na = Neg(x)\nb = Neg(a)\nc = Relu(b)\ny = Output(c)\n"

static PlTextPane *
pane (void)
{
  return ui_find (window, PL_TYPE_TEXT_PANE);
}

static void
settle (void)
{
  ui_wait_for (pane () != NULL);
  pl_jobs_wait ();
  ui_settle ();
}

static GtkTextBuffer *
buffer (void)
{
  return gtk_text_view_get_buffer (ui_find (pane (), GTK_TYPE_TEXT_VIEW));
}

static void
retype (const char *text)
{
  GtkTextIter start, end;

  gtk_text_buffer_get_bounds (buffer (), &start, &end);
  gtk_text_buffer_delete (buffer (), &start, &end);
  gtk_text_buffer_insert_at_cursor (buffer (), text, -1);
  settle ();
}

static void
assert_marked (const char *tag_name, const char *wanted)
{
  GtkTextTag *tag = gtk_text_tag_table_lookup (gtk_text_buffer_get_tag_table (buffer ()), tag_name);
  GtkTextIter start, end;

  gtk_text_buffer_get_start_iter (buffer (), &start);
  gtk_text_iter_forward_to_tag_toggle (&start, tag);
  end = start;
  gtk_text_iter_forward_to_tag_toggle (&end, tag);
  g_autofree char *marked = gtk_text_iter_get_text (&start, &end);
  g_assert_cmpstr (marked, ==, wanted);
}

static void
assert_text_has (const char *part)
{
  g_autofree char *text = NULL;
  g_object_get (buffer (), "text", &text, NULL);
  assert_contains (text, part);
}

static void
test_live_graph (void)
{
  ui_launch (NULL);
  ui_send ("new-graph", NULL);
  settle ();
  g_assert_nonnull (ui_box ("product"));

  retype (NEGS);
  g_assert_nonnull (ui_box ("a"));
  ui_do ("run-all", NULL);
  g_assert_cmpuint (ui_count_operators (), ==, 1);

  retype ("x = Input f32[4]\né = Rellu(x)\n");
  g_assert_true (ui_shows ("Line 2, column 5: there is no operator Rellu; did you mean Relu?"));
  assert_marked ("error", "Rellu");
  g_assert_nonnull (ui_box ("c"));

  /* Whoever was at the end stays there. */
  retype (NEGS "d = Identity(c)\ne = Tanh(d)\nz = Output(e)\n");
  assert_marked ("error", "");
  g_assert_cmpuint (document->range.to, ==, document->timeline->last);
  g_assert_cmpuint (ui_count_operators (), ==, 2);

  retype ("x = Input f32[4]\ns = Mul(x, 2)\ny = Output(s)\n");
  assert_marked ("warning", "s = Mul(x, 2)");
  g_assert_nonnull (ui_box ("s"));
  retype ("");
  g_assert_null (ui_box ("s"));
  ui_close ();
}

static void
test_files (void)
{
  const char *path = test_file ("mend.graph", "# Mine\nx = Input f32[4]\ny = Output(z)\n");

  ui_launch (path, NULL);
  settle ();
  assert_marked ("error", "z");
  g_assert_null (document->problem);

  retype ("# Mine\n" NEGS);
  g_assert_false (ui_can ("copy-command"));
  ui_send ("save-text-to", "%s", path);
  settle ();
  g_assert_cmpstr (test_contents (path), ==, "# Mine\n" NEGS);
  g_assert_true (ui_can ("copy-command"));

  test_file ("mend.graph", "# Another program's\n" NEGS);
  retype (NEGS);
  gtk_widget_activate_action (GTK_WIDGET (pane ()), "text.save", NULL);
  settle ();
  assert_contains (document->problem, "has changed on disk");
  ui_close ();
}

static void
test_unsaved (void)
{
  const char *path = test_file ("a.graph", NEGS);

  ui_launch (path, NULL);
  settle ();
  retype ("# More\n" NEGS);
  gtk_window_close (GTK_WINDOW (window));
  ui_answer ("cancel");
  assert_text_has ("# More");

  ui_send ("new-graph", NULL);
  ui_answer ("save");
  settle ();
  assert_contains (test_contents (path), "# More");
  g_assert_nonnull (ui_box ("product"));

  retype (NEGS);
  ui_send ("open-paths", "[%^ay]", test_model_file ("other.json", "p = Input f32[2]; q = Tanh(p); Output(q)"));
  ui_answer ("discard");
  ui_settle ();
  g_assert_nonnull (ui_box ("q"));
  g_assert_null (pane ());

  /* The numbers are still checked as the user has set that up. */
  ui_do ("reseed", NULL);
  ui_do ("use-inputs", "[%^ay]", test_tensor_file ("p.npy", "f32[2]{1, 2}"));
  ui_do ("tolerance", "'0.5'");
  ui_send ("edit-graph", NULL);
  settle ();
  assert_text_has ("q = Tanh(p)");
  g_assert_true (document->setup.inputs != NULL && document->setup.seed == 1 && document->setup.tolerance == 0.5);
  ui_close ();
}

static void
test_rules (void)
{
  ui_launch (test_model_file ("m.json", "x = Input f32[4]; e = Exp(x); l = Log(e); m = Mul(l, 0.5); y = Output(m)"),
             NULL);
  ui_settle ();
  g_assert_cmpuint (document->timeline->last, ==, 0);
  PlNodeRef exp = pl_picture_node (document->picture, ui_box ("e"), NULL, PL_SIDE_AFTER);
  ui_do ("select", "'l'");
  pl_document_toggle_selected (document, exp);
  ui_settle ();
  ui_send ("rule-from-selection", NULL);
  settle ();
  assert_text_has ("rule my-rule-1\n  exp2 = Exp(x1)\n  Log(exp2)\n=>");

  gtk_text_buffer_insert_at_cursor (buffer (), "x1\n", -1);
  settle ();
  g_assert_cmpuint (document->timeline->last, ==, 1);
  g_assert_true (pl_text_pane_has_draft_rules (pane ()));

  ui_send ("save-text-to", "%s", test_scratch ("mine"));
  settle ();
  g_assert_cmpstrv (document->replica->options->rules, ((const char *[]){ test_scratch ("mine.rules"), NULL }));

  retype ("rule wrong\n  Rellu(x)\n=>\n  x\n");
  g_assert_true (ui_shows ("Rellu"));
  g_assert_cmpuint (document->timeline->last, ==, 1);
  retype ("rule other\n  Tanh(Tanh(x))\n=>\n  x\n");
  g_assert_cmpuint (document->timeline->last, ==, 0);

  gtk_widget_activate_action (GTK_WIDGET (pane ()), "text.close", NULL);
  ui_answer ("discard");
  ui_settle ();
  g_assert_cmpuint (document->timeline->last, ==, 1);
  ui_close ();
}

static void
test_lesson (void)
{
  g_autoptr (GPtrArray) lessons = pl_lessons_list ();

  ui_launch (((const PlLesson *) lessons->pdata[0])->path, NULL);
  ui_wait_for (pl_document_is_settled (document));
  ui_settle ();
  ui_press ("Edit the Graph");
  PlWindow *other = ui_other_window (PL_TYPE_WINDOW);
  g_assert_nonnull (other);
  ui_wait_for (pl_document_is_settled (ui_document_of (other)) && ui_find (other, PL_TYPE_TEXT_PANE) != NULL);
  g_assert_cmpuint (ui_document_of (other)->timeline->last, ==, document->timeline->last);
  gtk_window_destroy (GTK_WINDOW (other));
  ui_close ();
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  ui_start ();
  g_test_add_func ("/typing/live-graph", test_live_graph);
  g_test_add_func ("/typing/files", test_files);
  g_test_add_func ("/typing/unsaved", test_unsaved);
  g_test_add_func ("/typing/rules", test_rules);
  g_test_add_func ("/typing/lesson", test_lesson);
  return g_test_run ();
}
