/* A wide graph costs what a long one does. These count the work, so they do not depend on the machine. */
#include "core/graph/check.h"
#include "tests/support/sessions.h"
#include "tests/support/wide.h"

enum { NARROW = 2 * PL_WIDE + 22, FACTOR = 4 };

/* The inputs, control edges and nodes that the rewrites have recorded, and that each reader of the journal meets. */
static gsize
journal_size (const PlSession *session)
{
  gsize size = 0;

  for (guint step = 1; step <= pl_session_n_rewrites (session); step++) {
    const PlRewrite *rewrite = pl_session_rewrite (session, step);
    for (const PlNodeEdit *edit = rewrite->nodes; edit < rewrite->nodes + rewrite->n_nodes; edit++) {
      size += 1 + edit->after.n_after;
      for (PlInputEdit input = { 0 }; pl_edit_next_input (edit, &input);)
        size++;
    }
  }
  return size;
}

static PlSession *
run (const TestWideGraph *graph, guint width)
{
  g_autofree char *notation = test_wide_notation (graph, width);
  PlSession *session =
      pl_session_new (test_model (notation), test_options ("--passes default"), PL_SESSION_JOURNAL, NULL);
  g_assert_true (pl_session_run (session, NULL, NULL));
  return session;
}

static GBytes *
as_json (const PlSession *session)
{
  const char *path = test_scratch ("step.json");
  char *text;
  gsize size;

  g_assert_true (pl_model_check (pl_session_model (session), NULL));
  g_assert_true (pl_model_write (pl_session_model (session), path, NULL, NULL));
  g_assert_true (g_file_get_contents (path, &text, &size, NULL));
  return g_bytes_new_take (text, size);
}

/* Quadratic growth would multiply the size by the square of the factor. */
static void
test_linear (gconstpointer graph)
{
  g_autoptr (PlSession) narrow = run (graph, NARROW), wide = run (graph, FACTOR * NARROW);
  g_assert_cmpuint (journal_size (wide), <=, journal_size (narrow) * FACTOR * 3 / 2);
  assert_same_numbers (narrow);
}

/* The inputs of a wide node are edited in place, so every step must come back as it was. */
static void
test_seeking (gconstpointer graph)
{
  g_autofree char *notation = test_wide_notation (graph, NARROW);
  g_autoptr (PlSession) session = run (graph, NARROW);
  const guint last = pl_session_n_rewrites (session), steps[] = { last / 2, 0, last, last / 3 };

  for (guint i = 0; i < G_N_ELEMENTS (steps) && last > 0; i++) {
    g_autofree char *args = g_strdup_printf ("--passes default --stop-after %u", steps[i]);
    g_autoptr (PlSession) direct =
        pl_session_new (test_model (notation), test_options (args), PL_SESSION_FORWARD, NULL);
    g_assert_true (pl_session_run (direct, NULL, NULL));
    pl_session_seek (session, steps[i]);
    g_ptr_array_unref (pl_session_why (session, NULL, NULL));

    g_autoptr (GBytes) expected = as_json (direct), found = as_json (session);
    g_assert_true (g_bytes_equal (expected, found));
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  for (const TestWideGraph *graph = test_wide_graphs; graph->name != NULL; graph++) {
    test_add (graph, test_linear, "/growth/linear/%s", graph->name);
    test_add (graph, test_seeking, "/growth/seeking/%s", graph->name);
  }
  return g_test_run ();
}
