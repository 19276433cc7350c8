#include "tests/support/support.h"

#include "kernels/openblas.h"

#include <glib/gstdio.h>
#include <locale.h>
#include <string.h>
#include <sys/wait.h>

void
test_init (int *argc, char ***argv)
{
  pl_openblas_set_environment ();
  g_test_init (argc, argv, NULL);
  pl_init ();
}

PlModel *
test_model (const char *notation)
{
  g_autoptr (GError) error = NULL;
  PlModel *model = pl_notation_parse (notation, &error);
  g_assert_no_error (error);
  pl_infer (model);
  return model;
}

PlNode *
test_node (const PlModel *model, const char *name)
{
  g_autoptr (GError) error = NULL;
  PlNode *node = pl_model_find_node (model, name, &error);
  g_assert_no_error (error);
  return node;
}

PlTensor *
test_tensor (const char *notation)
{
  g_autofree char *text = g_strconcat ("t = Const ", notation, NULL);
  g_autoptr (PlModel) model = test_model (text);
  return pl_tensor_ref (test_node (model, "t")->tensor);
}

static const char *
until_the_end (char *text)
{
  g_test_queue_free (text);
  return text;
}

const char *
test_source (const char *path)
{
  return g_test_get_filename (G_TEST_DIST, path, NULL);
}

static char *scratch;

static void
remove_tree (const char *path)
{
  g_autoptr (GDir) folder = g_file_test (path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open (path, 0, NULL);

  for (const char *name; folder != NULL && (name = g_dir_read_name (folder)) != NULL;) {
    g_autofree char *inner = g_build_filename (path, name, NULL);
    remove_tree (inner);
  }
  g_assert_cmpint (g_remove (path), ==, 0);
}

static void
remove_scratch (gpointer unused)
{
  remove_tree (scratch);
  g_clear_pointer (&scratch, g_free);
}

/* G_TEST_OPTION_ISOLATE_DIRS would do this, but in GLib 2.74 it leaks. */
const char *
test_scratch (const char *name)
{
  if (scratch == NULL) {
    scratch = g_dir_make_tmp ("passlens-test-XXXXXX", NULL);
    g_assert_nonnull (scratch);
    g_test_queue_destroy (remove_scratch, NULL);
  }
  return until_the_end (g_build_filename (scratch, name, NULL));
}

const char *
test_file (const char *name, const char *text)
{
  const char *path = test_scratch (name);
  g_assert_true (g_file_set_contents (path, text, -1, NULL));
  return path;
}

TestRun
test_cli (const char *argument, ...)
{
  g_autoptr (GPtrArray) argv = g_ptr_array_new ();
  g_autoptr (GError) error = NULL;
  char *out, *err;
  int status;
  va_list args;

  g_ptr_array_add (argv, (gpointer) g_test_get_filename (G_TEST_BUILT, "app", "passlens", NULL));
  va_start (args, argument);
  for (; argument != NULL; argument = va_arg (args, const char *))
    g_ptr_array_add (argv, (gpointer) argument);
  va_end (args);
  g_ptr_array_add (argv, NULL);

  g_spawn_sync (NULL, (char **) argv->pdata, NULL, G_SPAWN_DEFAULT, NULL, NULL, &out, &err, &status, &error);
  g_assert_no_error (error);
  if (!WIFEXITED (status) || WEXITSTATUS (status) > 3)
    g_error ("passlens crashed: %s", err);
  return (TestRun){ WEXITSTATUS (status), until_the_end (out), until_the_end (err) };
}

void
test_assert_contains (const char *text, const char *part, const char *place)
{
  if (text == NULL || strstr (text, part) == NULL)
    g_error ("%s: \"%s\" is not in \"%s\"", place, part, text);
}

/* Such a locale is seldom installed, so this makes one. localedef warns of all that it leaves out. */
gboolean
test_use_decimal_comma (void)
{
  const char *argv[] = {
    "localedef",
    "--force",
    "--quiet",
    "-f",
    test_file ("charmap", "<code_set_name> ASCII\n<escape_char> /\nCHARMAP\n<U002C> /x2c\nEND CHARMAP\n"),
    "-i",
    test_file ("source", "LC_NUMERIC\ndecimal_point \"<U002C>\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n"),
    test_scratch ("comma"),
    NULL
  };
  g_spawn_sync (NULL, (char **) argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL, NULL);
  g_setenv ("LOCPATH", test_scratch (""), TRUE);
  if (setlocale (LC_NUMERIC, "comma") != NULL && localeconv ()->decimal_point[0] == ',')
    return TRUE;
  g_test_skip ("localedef cannot make a locale here");
  return FALSE;
}
