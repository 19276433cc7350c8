#include "app/out-of-memory.h"

#include <glib.h>

static void
test_failed_allocation (void)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  g_test_skip ("a sanitizer ends the process before an allocation can fail");
#else
  if (g_test_subprocess ()) {
    exit_when_out_of_memory ("no memory is left\n", TRUE);
    g_free (g_realloc (NULL, G_MAXSSIZE / 2));
    return;
  }
  g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
  g_test_trap_assert_failed ();
  g_test_trap_assert_stderr ("no memory is left\n");
  g_test_trap_assert_stdout ("{\"error\":{\"status\":3,*}}\n");
#endif
}

static void
test_other_faults (void)
{
  if (g_test_subprocess ()) {
    exit_when_out_of_memory ("no memory is left\n", FALSE);
    g_error ("a fault of another kind");
  }
  g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
  g_test_trap_assert_failed ();
  g_test_trap_assert_stderr_unmatched ("*no memory*");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/out-of-memory/failed-allocation", test_failed_allocation);
  g_test_add_func ("/out-of-memory/other-faults", test_other_faults);
  return g_test_run ();
}
