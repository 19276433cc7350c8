/* Replays the inputs in cases/, each of which once made a fuzzer's target fail or shows it a form that matters. */
#include "tests/fuzz/targets.h"
#include "tests/support/support.h"

/* A case whose name starts with "refused-" must be refused, and any other accepted. */
static void
test_cases (gconstpointer data)
{
  const FuzzTarget *target = data;
  g_autofree char *cases = g_build_filename (test_source ("tests/fuzz/cases"), target->name, NULL);
  g_autoptr (GDir) listing = g_dir_open (cases, 0, NULL);
  guint count = 0;

  for (const char *name; (name = g_dir_read_name (listing)) != NULL; count++) {
    g_autofree char *path = g_build_filename (cases, name, NULL);
    g_test_message ("%s", name);
    g_assert_cmpint (target->try_file (path, test_scratch ("")), ==, !g_str_has_prefix (name, "refused-"));
  }
  g_assert_cmpuint (count, >, 0);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  for (const FuzzTarget *target = fuzz_targets; target->name != NULL; target++)
    test_add (target, test_cases, "/fuzz/%s", target->name);
  return g_test_run ();
}
