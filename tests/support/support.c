#include "tests/support/support.h"

#include "kernels/openblas.h"

#include <glib/gstdio.h>
#include <locale.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void
test_init (int *argc, char ***argv)
{
  pl_openblas_set_environment ();
  g_test_init (argc, argv, NULL);
  pl_init ();
}

void
test_add (gconstpointer data, GTestDataFunc test, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *path = g_strdup_vprintf (format, args);
  va_end (args);
  g_test_add_data_func (path, data, test);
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

/* So that it outlives the kill of a test that has run out of time. */
static void
leave_process_group (gpointer unused)
{
  setsid ();
}

/* One folder for the whole program. A shell removes it once its input ends, which happens however the program ends. A
 * failed assertion would skip any clean-up of the program's own. */
static const char *
scratch_root (void)
{
  static char *root;
  int input;

  if (root == NULL) {
    root = g_dir_make_tmp ("passlens-test-XXXXXX", NULL);
    const char *argv[] = { "/bin/sh", "-c", "read -r line; rm -rf \"$0\"", root, NULL };
    g_assert_true (g_spawn_async_with_pipes (
        NULL, (char **) argv, NULL, G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL | G_SPAWN_CLOEXEC_PIPES,
        leave_process_group, NULL, NULL, &input, NULL, NULL, NULL));
  }
  return root;
}

static void
forget_scratch (gpointer unused)
{
  g_clear_pointer (&scratch, g_free);
}

const char *
test_scratch (const char *name)
{
  if (scratch == NULL) {
    scratch = g_mkdtemp (g_build_filename (scratch_root (), "XXXXXX", NULL));
    g_assert_nonnull (scratch);
    g_test_queue_destroy (forget_scratch, NULL);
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

const char *
test_model_file (const char *name, const char *notation)
{
  g_autoptr (PlModel) model = test_model (notation);
  const char *path = test_scratch (name);

  g_assert_true (pl_model_write (model, path, NULL, NULL));
  return path;
}

const char *
test_tensor_file (const char *name, const char *notation)
{
  g_autoptr (PlTensor) tensor = test_tensor (notation);
  const char *path = test_scratch (name);
  g_autofree char *folder = g_path_get_dirname (path);

  g_assert_no_errno (g_mkdir_with_parents (folder, 0700));
  g_assert_true (pl_tensor_write (tensor, NULL, path, NULL));
  return path;
}

const char *
test_contents (const char *path)
{
  char *text = NULL;
  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  return until_the_end (text);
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

static void
use_decimal_point (gpointer unused)
{
  setlocale (LC_NUMERIC, "C");
  g_unsetenv ("LOCPATH");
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
  g_test_queue_destroy (use_decimal_point, NULL);
  if (setlocale (LC_NUMERIC, "comma") != NULL && localeconv ()->decimal_point[0] == ',')
    return TRUE;
  g_test_skip ("localedef cannot make a locale here");
  return FALSE;
}
