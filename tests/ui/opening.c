/* The welcome page and its lessons, and opening files of each kind. */
#include "tests/ui/driver.h"
#include "ui/model/lesson.h"
#include "ui/panels/welcome.h"

static const char small[] = "x = Input f32[3]; dead = Exp(x); r = Relu(x); s = Abs(r); y = Output(s)";

/* ---- Lessons ---- */

static void
lesson_do (const char *action)
{
  gtk_widget_activate_action (ui_find_label (window, "Back"), action, NULL);
  ui_settle ();
}

static void
take_lesson (const PlLesson *lesson)
{
  for (guint i = 0; i < lesson->pages->len; i++) {
    const PlLessonPage *page = &g_array_index (lesson->pages, PlLessonPage, i);

    ui_wait_for (ui_shows (page->question) && pl_document_is_settled (document));
    g_assert_false (ui_shows (page->explanation));
    g_assert_true (document->hides_steps_ahead && ui_can ("next-rewrite") && ui_shows ("Show the Answer"));
    GtkWidget *choice = ui_find (window, GTK_TYPE_CHECK_BUTTON);
    for (guint skipped = 0; skipped < page->answer; skipped++)
      choice = gtk_widget_get_next_sibling (choice);
    gtk_widget_activate (choice);
    lesson_do ("lesson.reveal");
    g_assert_true (ui_shows ("Right.") && ui_shows (page->explanation) && document->problem == NULL);
    g_assert_cmpuint (document->picture->range.to, ==, MIN (page->range.to, document->timeline->last));
    g_assert_true (page->pass == NULL || pl_document_marked_verdict (document) != NULL);
    g_assert_false (pl_lesson_is_finished (lesson));
    lesson_do ("lesson.next");
  }
  g_autofree char *score = g_strdup_printf ("%u of %u correctly", lesson->pages->len, lesson->pages->len);
  g_assert_true (ui_shows ("You have finished") && ui_shows (score) && pl_lesson_is_finished (lesson));
}

static void
test_lessons (void)
{
  g_autoptr (GPtrArray) lessons = pl_lessons_list ();

  ui_launch (NULL);
  ui_settle ();
  g_assert_false (ui_shows ("✓"));
  for (guint i = 0; i < lessons->len; i++) {
    g_assert_true (ui_shows (((const PlLesson *) lessons->pdata[i])->summary));
    ui_press (i == 0 ? "Dead code" : "Start It");
    take_lesson (lessons->pdata[i]);
  }
  g_assert_false (ui_shows ("Start It"));
  ui_press ("All Lessons");
  g_assert_true (ui_shows ("Samples") && ui_shows ("✓"));
  ui_press ("A recurrent model");
  g_assert_true (ui_shows ("lstm.onnx") && !ui_shows ("Lesson") && ui_shows ("Step 0 of"));
  ui_close ();
}

static void
test_lesson_keeps_its_answers (void)
{
  g_autofree char *text =
      g_strdup ("{'format': 'passlens-lesson', 'version': 1, 'title': 'Mine', 'pages': ["
                "{'graph': ['x = Input f32[2]', 'a = Identity(x)', 'dead = Exp(a)', 'y = Output(x)'], "
                " 'options': ['--passes', 'remove-no-ops,prune'], 'text': 't', 'question': 'First?', 'run': 1, 'see': "
                "'Seen one'},"
                "{'text': 't', 'question': 'Second?', 'run': 'all', 'see': 'Seen two'},"
                "{'options': ['--passes', 'fuse-linear'], 'text': 't', 'question': 'Third?', 'see': 'Seen three'}]}");

  ui_launch (test_file ("mine.json", g_strdelimit (text, "'", '"')), NULL);
  ui_wait_for (ui_shows ("First?") && pl_document_is_settled (document));
  ui_settle ();
  ui_press ("Steps");
  g_assert_false (ui_shows ("Step 0 of") || ui_shows ("remove-no-ops") || ui_shows ("Numbers hold"));
  ui_do ("next-rewrite", NULL);
  g_assert_true (ui_shows ("Bypass Identity") && !ui_shows ("prune") && !ui_shows ("Step 1 of"));
  ui_press ("Lesson");
  g_assert_true (ui_shows ("Seen one"));
  lesson_do ("lesson.next");
  ui_do ("run-all", NULL);
  g_assert_true (ui_shows ("Seen two") && ui_shows ("Step 2 of 2") && ui_shows ("Numbers hold"));

  /* That no pass fires is an answer too. */
  lesson_do ("lesson.next");
  g_assert_true (ui_shows ("Press →") && !ui_shows ("Seen three"));
  ui_do ("next-pass", NULL);
  g_assert_true (ui_shows ("Seen three") && !ui_can ("next-pass"));
  ui_close ();
}

/* ---- Files ---- */

static const char *
json_rules (void)
{
  g_autofree char *text =
      g_strdup ("{'version': 1, 'rules': [{'name': 'mine', 'match': [{'name': 'a', 'op': 'Input'}, {'name': 'r', 'op': "
                "'Relu', 'inputs': ['a']}, {'name': 's', 'op': 'Abs', 'inputs': ['r']}], 'replace': [{'name': 's', "
                "'op': 'Relu', 'inputs': ['a']}]}], 'format' : 'passlens-rules'}");
  return test_file ("mine.json", g_strdelimit (text, "'", '"'));
}

static const char *
inputs (void)
{
  g_autoptr (PlTensor) tensor = test_tensor ("f32[3]{1, 2, 3}");
  g_assert_true (pl_tensor_write (tensor, "x", test_scratch ("x.npy"), NULL));
  return test_scratch ("x.npy");
}

static void
test_recent_lists_models (void)
{
  const char *const chosen[] = { json_rules (), test_file ("chosen.onnx", "") };

  /* As a chooser does, and release 0.1 did. */
  for (guint i = 0; i < G_N_ELEMENTS (chosen); i++) {
    g_autofree char *uri = g_filename_to_uri (chosen[i], NULL, NULL);
    gtk_recent_manager_add_full (gtk_recent_manager_get_default (), uri,
                                 &(GtkRecentData){ .mime_type = "application/octet-stream",
                                                   .app_name = (char *) g_get_application_name (),
                                                   .app_exec = "passlens-gui %u" });
  }
  ui_launch (test_model_file ("recent.json", small), NULL);
  ui_settle ();
  ui_do ("welcome", NULL);
  g_assert_true (ui_shows ("Recent"));
  g_assert_true (ui_shows ("recent.json"));
  g_assert_true (ui_shows ("chosen.onnx"));
  g_assert_false (ui_shows ("mine.json"));
  ui_do ("open-paths", "[%^ay]", json_rules ());
  g_assert_null (ui_find (window, PL_TYPE_WELCOME));
  g_assert_cmpuint (pl_timeline_find_pass (document->timeline, "mine")->count, ==, 1);
  ui_close ();
}

static void
test_files_that_join_a_model (void)
{
  const char *model = test_model_file ("model.json", small), *edits = test_file ("edits.txt", "rename r rectified\n");

  ui_launch (inputs (), NULL);
  assert_contains (document->problem, "x.npy holds no model");
  ui_do ("open-paths", "[%^ay]", test_file ("model.onnx.data", ""));
  assert_contains (document->problem, "only the weights");
  ui_do ("open-paths", "[%^ay]", test_file ("profile.json", "[]"));
  assert_contains (document->problem, "as a profile");

  ui_do ("open-paths", "[%^ay, %^ay, %^ay, %^ay, %^ay]", edits, json_rules (), model, test_scratch ("model.onnx.data"),
         inputs ());
  g_assert_true (document->problem == NULL && !pl_document_is_series (document) && pl_document_has_rules (document));
  g_assert_true (pl_document_n_edits (document) == 1 && document->setup.inputs != NULL);

  ui_do ("open-paths", "[%^ay]", model);
  g_assert_true (pl_document_n_edits (document) == 0 && document->setup.inputs == NULL);
  ui_do ("open-paths", "[%^ay, %^ay]", inputs (), edits);
  g_assert_true (document->problem == NULL && pl_document_n_edits (document) == 1 && document->setup.inputs != NULL);
  ui_close ();
}

static void
test_checks_as_on_the_command_line (void)
{
  const char *paths[] = { test_model_file ("model.json", small), NULL };
  g_autofree char *named = g_strconcat ("x=", inputs (), NULL);

  ui_launch (NULL);
  pl_document_open (document, &(PlOpening){ paths, .setup = { (char *[]){ named, NULL }, 7, TRUE, 0.5 } });
  ui_settle ();
  g_assert_null (document->problem);
  g_autofree char *command = pl_document_command (document);
  assert_contains (command, "--seed 7 --tolerance 0.5 --input x=");
  ui_close ();
}

static void
test_rules_saved_with_an_error (void)
{
  const char *rules = test_file ("mine.rules", "rule mine\n Abs(Abs(a)) => Abs(a)\n");

  ui_launch (test_model_file ("abs.json", "x = Input f32[3]; a = Abs(x); b = Abs(a); y = Output(b)"), "--rules", rules,
             "--passes", "mine", NULL);
  ui_settle ();
  test_file ("mine.rules", "rule mine\n Abs(");
  ui_wait_for (document->problem != NULL);
  ui_settle ();
  pl_document_reseed (document);
  ui_settle ();
  g_assert_null (document->problem);
  g_assert_cmpint (pl_checks_step (document->checks, 1)->status, ==, PL_SAME);
  ui_close ();
}

static void
test_folder_of_dumps (void)
{
  g_autofree char *folder = g_path_get_dirname (test_model_file ("10.onnx", small));

  test_model_file ("9.onnx", small);
  ui_launch (folder, NULL);
  ui_settle ();
  g_assert_true (ui_shows ("File 1 of 2"));
  g_assert_cmpstr (gtk_window_get_title (GTK_WINDOW (window)), ==, "9.onnx");
  ui_do ("open-paths", "[%^ay]", json_rules ());
  assert_contains (document->problem, "mine.json needs a single model");
  ui_close ();
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  ui_start ();
  g_test_add_func ("/opening/lessons", test_lessons);
  g_test_add_func ("/opening/lesson-keeps-its-answers", test_lesson_keeps_its_answers);
  g_test_add_func ("/opening/recent-lists-models", test_recent_lists_models);
  g_test_add_func ("/opening/files-that-join-a-model", test_files_that_join_a_model);
  g_test_add_func ("/opening/checks-as-on-the-command-line", test_checks_as_on_the_command_line);
  g_test_add_func ("/opening/rules-saved-with-an-error", test_rules_saved_with_an_error);
  g_test_add_func ("/opening/folder-of-dumps", test_folder_of_dumps);
  return g_test_run ();
}
