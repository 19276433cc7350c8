/* The user's own inputs, from files. */
#include "core/eval/feed.h"

#include "core/formats/file.h"
#include "core/graph/text.h"

#include <string.h>

GHashTable *
pl_given_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) pl_tensor_unref);
}

static gboolean
read_input (GHashTable *given, const PlNode *input, const char *path, GError **error)
{
  if (g_hash_table_contains (given, input->name))
    return pl_fail (error, PL_ERROR_INVALID, "the input %s is given twice", input->name);

  g_autoptr (PlTensor) tensor = pl_tensor_read (path, error);
  if (tensor == NULL)
    return FALSE;
  if (!pl_input_accepts (input, tensor, error)) {
    g_prefix_error (error, "%s: ", path);
    return FALSE;
  }
  return g_hash_table_insert (given, g_strdup (input->name), g_steal_pointer (&tensor));
}

gboolean
pl_given_read (GHashTable *given, const PlModel *model, const char *argument, GError **error)
{
  const GPtrArray *inputs = model->graph->inputs;
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  const PlNode *needed = NULL;
  guint n_needed = 0;

  /* Both the name and the path may hold an equals sign. */
  for (guint i = 0; i < inputs->len; i++) {
    const PlNode *input = inputs->pdata[i];
    if (g_str_has_prefix (argument, input->name) && argument[strlen (input->name)] == '=')
      return read_input (given, input, argument + strlen (input->name) + 1, error);
    g_ptr_array_add (names, (gpointer) input->name);
    if (input->tensor == NULL) {
      needed = input;
      n_needed++;
    }
  }

  const char *equals = strchr (argument, '=');
  if (equals == NULL && n_needed == 1)
    return read_input (given, needed, argument, error);
  if (equals == NULL)
    return pl_fail (error, PL_ERROR_INVALID, "say which input %s is for, as in NAME=%s", argument, argument);
  g_autofree char *name = g_strndup (argument, equals - argument), *suggestion = pl_text_suggest (name, names);
  return pl_fail (error, PL_ERROR_INVALID, "the model has no input named %s%s", name, suggestion);
}

gboolean
pl_given_read_folder (GHashTable *given, const PlModel *model, const char *folder, GError **error)
{
  const GPtrArray *inputs = model->graph->inputs;
  guint index = 0;

  if (!g_file_test (folder, G_FILE_TEST_IS_DIR))
    return pl_fail (error, PL_ERROR_INVALID, "%s is not a folder", folder);
  for (int defaults = FALSE; defaults <= TRUE; defaults++) {
    for (guint i = 0; i < inputs->len; i++) {
      const PlNode *input = inputs->pdata[i];
      if ((input->tensor != NULL) != defaults)
        continue;
      g_autofree char *path = g_strdup_printf ("%s/input_%u.pb", folder, index++);
      if (g_hash_table_contains (given, input->name) || (defaults && !g_file_test (path, G_FILE_TEST_EXISTS)))
        continue;
      if (!read_input (given, input, path, error))
        return FALSE;
    }
  }
  return TRUE;
}
