/* Lesson files, without a window. */
#include "tests/support/support.h"
#include "ui/model/lesson.h"

static void
test_claims_hold (void)
{
  g_autoptr (GPtrArray) lessons = pl_lessons_list ();

  g_assert_cmpuint (lessons->len, ==, 9);
  for (guint i = 0; i < lessons->len; i++) {
    PlLesson *lesson = lessons->pdata[i];
    g_autoptr (GError) error = NULL;

    pl_lesson_check (lesson, NULL, &error);
    g_assert_no_error (error);
    for (guint number = 0; number < lesson->pages->len; number++) {
      const PlLessonPage *page = &g_array_index (lesson->pages, PlLessonPage, number);
      g_assert_cmpint (cJSON_GetArraySize (page->claims), >, 0);
      if (page->false_claim != NULL) {
        g_printerr ("%s: page %u: %s\n", lesson->path, number + 1, page->false_claim);
        g_test_fail ();
      }
    }
  }
}

/* Reads and plays a lesson whose first page has these members, written with ' for ". Returns the error, or that page's
 * false claim after "marked: ", or "". */
static const char *
fault_of (const char *members)
{
  g_autofree char *text =
      g_strdup_printf ("{'format': 'passlens-lesson', 'version': 1, 'title': 'T', 'pages': [{%s}]}", members);
  g_autoptr (GError) error = NULL;
  g_autoptr (PlLesson) lesson = pl_lesson_read (test_file ("mine.lesson.json", g_strdelimit (text, "'", '"')), &error);

  if (lesson != NULL && pl_lesson_check (lesson, NULL, &error)) {
    const char *untrue = g_array_index (lesson->pages, PlLessonPage, 0).false_claim;
    char *mark = g_strconcat (untrue != NULL ? "marked: " : "", untrue, NULL);
    g_test_queue_free (mark);
    return mark;
  }
  assert_contains (error->message, "mine.lesson.json");
  char *message = g_steal_pointer (&error->message);
  g_test_queue_free (message);
  return message;
}

#define PAGE "'text': 't', 'graph': ['x = Input f32[2]', 'dead = Exp(x)', 'live = Relu(x)', 'y = Output(live)'], "

static void
test_bad_files (void)
{
  assert_contains (fault_of ("'text': 't'"), "graph");
  assert_contains (fault_of (PAGE "'qestion': 'q'"), "page 1");
  assert_contains (fault_of (PAGE "'claims': [{'operaters': 1}]"), "page 1: unknown key");
  assert_contains (fault_of (PAGE "'claims': [{'operators': 'one'}]"), "page 1: \"operators\"");
  assert_contains (fault_of (PAGE "'run': 'some'"), "a number of rewrites or \"all\"");
  assert_contains (fault_of (PAGE "'run': 2"), "marked: it runs to step 2");
  assert_contains (fault_of (PAGE "'question': 'q', 'choices': ['a'], 'answer': 'b'"), "not among the choices");
  assert_contains (fault_of (PAGE "'options': ['--plugin', 'x.so']"), "may not load a plug-in");
  assert_contains (fault_of (PAGE "'options': ['--passes', 'prun']"), "did you mean prune");
  assert_contains (fault_of (PAGE "'select': 'lvie'"), "did you mean live");
  assert_contains (fault_of (PAGE "'run': 1}, {'text': 't', 'graph': 'missing.onnx'"), "page 2");
}

static void
test_false_claims (void)
{
  static const char *const false_claims[] = {
    "'operators': 2",
    "'rewrites': 0",
    "'weights': 4",
    "'present': ['dead']",
    "'gone': ['live']",
    "'node': 'dead', 'op': 'Exp'",
    "'numbers': 'differs'",
    "'culprit': 1",
    "'exact': false",
    "'node': 'live', 'op': 'Exp'",
    "'node': 'live', 'constants': '1'",
    "'node': 'live', 'after': 'x'",
    "'node': 'live', 'pass': 'prune', 'verdict': 'fires'",
    "'node': 'live', 'pass': 'prune', 'blame': 'x'",
    "'node': 'live', 'pass': 'prune', 'remedy': '--dim n=1'",
  };

  g_assert_cmpstr (fault_of (PAGE "'run': 1, 'claims': [{'operators': 1, 'gone': ['dead'], 'exact': true}]"), ==, "");
  for (guint i = 0; i < G_N_ELEMENTS (false_claims); i++) {
    g_autofree char *members = g_strdup_printf (PAGE "'run': 1, 'claims': [{%s}]", false_claims[i]);
    assert_contains (fault_of (members), "marked: ");
  }
}

static void
test_graph_beside_it (void)
{
  g_autoptr (PlModel) model = test_model ("x = Input f32[2]; dead = Exp(x); y = Output(x)");

  g_assert_true (pl_model_write (model, test_scratch ("graph.json"), NULL, NULL));
  g_assert_cmpstr (fault_of ("'text': 't', 'graph': 'graph.json', 'run': 'all', 'claims': [{'gone': ['dead']}]"), ==,
                   "");
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/lessons/claims-hold", test_claims_hold);
  g_test_add_func ("/lessons/bad-files", test_bad_files);
  g_test_add_func ("/lessons/false-claims", test_false_claims);
  g_test_add_func ("/lessons/graph-beside-it", test_graph_beside_it);
  return g_test_run ();
}
