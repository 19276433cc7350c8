/* Random graphs under passes in random order. `-m slow` tries many more. */
#include "tests/passes/generator.h"
#include "tests/support/sessions.h"

#include <stdio.h>

static GBytes *
bytes_of (const PlSession *session)
{
  g_autoptr (GError) error = NULL;
  const char *path = test_scratch ("model.onnx");
  char *contents;
  gsize size;

  pl_model_write (pl_session_model (session), path, NULL, &error);
  g_assert_no_error (error);
  g_assert_true (g_file_get_contents (path, &contents, &size, NULL));
  g_assert_cmpint (remove (path), ==, 0);
  return g_bytes_new_take (contents, size);
}

static char *
shuffled_passes (GRand *random)
{
  g_autoptr (GPtrArray) passes = pl_passes_list ();
  GString *args = g_string_new ("--passes '(none");
  gboolean with_subgraphs = g_rand_int_range (random, 0, 4) == 0;

  while (passes->len > 0) {
    const PlPass *pass = g_ptr_array_remove_index (passes, g_rand_int_range (random, 0, (int) passes->len));
    if (pass->pipeline != PL_PIPELINE_KERNELS || with_subgraphs)
      g_string_append_printf (args, ",%s", pass->name);
  }
  return g_string_free (g_string_append (args, ")'"), FALSE);
}

/* Verification draws no empty axis. Wherever the original runs on one, the result must, and give the same shapes. */
static void
assert_same_when_empty (const PlModel *before, const PlModel *after)
{
  static const PlDim sizes[][2] = { { 0, 0 }, { 0, 3 }, { 3, 0 } };

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++) {
    g_autoptr (GPtrArray) wanted = run_at_sizes (before, sizes[i][0], sizes[i][1]);
    g_autoptr (GPtrArray) found = run_at_sizes (after, sizes[i][0], sizes[i][1]);
    g_assert_true (wanted == NULL || found != NULL);
    for (guint k = 0; wanted != NULL && found != NULL && k < wanted->len; k++)
      g_assert_true (pl_type_identical (&((PlTensor *) wanted->pdata[k])->type, &((PlTensor *) found->pdata[k])->type));
  }
}

static void
check_graph (GRand *random)
{
  g_autofree char *graph = generate_graph (random), *args = shuffled_passes (random);
  g_test_message ("%s%s", graph, args);

  g_autoptr (PlSession) untouched = test_session (graph, ""), session = test_session (graph, args);
  g_autoptr (GBytes) first = bytes_of (untouched), last = bytes_of (session);
  assert_same_numbers (session);
  assert_same_when_empty (pl_session_model (untouched), pl_session_model (session));

  /* Asking leaves no trace, and neither does going back and forth. */
  guint middle = g_rand_int_range (random, 0, (int) pl_session_n_rewrites (session) + 1);
  pl_session_seek (session, middle);
  g_autoptr (GPtrArray) verdicts = pl_session_why (session, NULL, NULL);
  g_autofree char *stopping = g_strdup_printf ("%s --stop-after %u", args, middle);
  g_autoptr (PlSession) stopped = test_session (graph, stopping);
  g_autoptr (GBytes) sought = bytes_of (session), reached = bytes_of (stopped);
  g_assert_true (g_bytes_equal (sought, reached));

  pl_session_seek (session, 0);
  g_autoptr (GBytes) undone = bytes_of (session);
  g_assert_true (pl_model_check (pl_session_model (session), NULL));
  g_assert_true (g_bytes_equal (undone, first));
  pl_session_seek (session, G_MAXUINT);
  g_autoptr (GBytes) redone = bytes_of (session);
  g_assert_true (g_bytes_equal (redone, last));
}

static void
test_random_graphs (void)
{
  for (guint seed = 0; seed < (g_test_slow () ? 10000 : 200); seed++) {
    g_autoptr (GRand) random = g_rand_new_with_seed (seed);
    check_graph (random);
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/random-graphs", test_random_graphs);
  return g_test_run ();
}
