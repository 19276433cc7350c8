/* From a file and options to a session. */
#include "app/cli/cli.h"

#include "core/graph/data-file.h"

/* Of PlDataFile: those that the command's models read their weights from. */
static GPtrArray *open_files;

/* Whether two paths name one file, or would. */
static gboolean
is_same_place (const char *a, const char *b)
{
  g_autofree char *name = g_path_get_basename (a), *other_name = g_path_get_basename (b);
  g_autofree char *folder = g_path_get_dirname (a), *other_folder = g_path_get_dirname (b);
  return pl_path_is_same_file (a, b) || (g_str_equal (name, other_name) && pl_path_is_same_file (folder, other_folder));
}

static gboolean
spares (const char *output, char *const *files, const char *what, GError **error)
{
  for (; files != NULL && *files != NULL; files++)
    if (is_same_place (output, *files))
      return pl_fail (error, PL_ERROR_INVALID, "%s: this would overwrite %s", output, what);
  return TRUE;
}

static gboolean
check_outputs (const Call *call, const PlModel *model, GError **error)
{
  const Command *command = call->command;
  char *outputs[G_N_ELEMENTS (command->other_outputs) + 2] = { (char *) call->out };
  guint count = call->out != NULL;

  for (guint i = 0; i < G_N_ELEMENTS (command->other_outputs); i++)
    if (command->other_outputs[i] != NULL && *command->other_outputs[i] != NULL)
      outputs[count++] = *command->other_outputs[i];
  for (guint i = 0; i < count; i++) {
    gboolean is_in_place =
        command->may_replace_source && outputs[i] == call->out && pl_path_is_same_file (call->out, model->path);
    if ((!is_in_place && !pl_model_is_spared (model, outputs[i], error))
        || !spares (outputs[i], call->options->rules, "a rule file that it is made with", error)
        || !spares (outputs[i], call->options->plugins, "a plug-in that it is made with", error)
        || !spares (outputs[i], outputs + i + 1, "another output of the command", error))
      return FALSE;
  }
  return TRUE;
}

void
cli_note_replaced (const GPtrArray *passes)
{
  g_autofree char *note = pl_passes_describe_replaced (passes);
  if (note != NULL)
    cli_warn ("%s", note);
}

gboolean
cli_close_files (GError **error)
{
  g_autoptr (GPtrArray) files = g_steal_pointer (&open_files);

  for (guint i = 0; files != NULL && i < files->len; i++)
    if (!pl_data_file_check (files->pdata[i], error))
      return FALSE;
  return TRUE;
}

PlSession *
cli_open (const Call *call, const char *path, PlSessionFlags flags, GError **error)
{
  PlReadMode mode = PL_READ_MAPPED | (call->command->needs_no_weights ? PL_READ_EVEN_WITHOUT_WEIGHTS : 0);
  g_autoptr (PlModel) model = pl_model_read (path, mode, call->progress, error);
  if (model == NULL || !check_outputs (call, model, error))
    return NULL;

  if (open_files == NULL)
    open_files = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_data_file_unref);
  /* A command that writes checks them first, and must not fail once it has. */
  for (guint i = 0; call->out == NULL && i < model->open_files->len; i++)
    g_ptr_array_add (open_files, pl_data_file_ref (model->open_files->pdata[i]));

  PlSession *session = pl_session_new (g_steal_pointer (&model), call->options, flags, error);
  if (session == NULL)
    g_prefix_error (error, "%s: ", path);
  else if (path == call->files[0])
    cli_note_replaced (pl_session_passes (session));
  return session;
}

gboolean
cli_run (const Call *call, PlSession *session, GError **error)
{
  const PlModel *model = pl_session_model (session);
  g_autoptr (GError) lack = NULL;

  if (!pl_session_run (session, call->progress, error)) {
    g_prefix_error (error, "%s: ", model->path);
    return FALSE;
  }
  if (!pl_model_has_weights (model, &lack))
    cli_warn ("%s: %s", model->path, lack->message);
  return TRUE;
}

PlSession *
cli_prepare (const Call *call, const char *path, PlSessionFlags flags, GError **error)
{
  g_autoptr (PlSession) session = cli_open (call, path, flags, error);
  return session != NULL && cli_run (call, session, error) ? g_steal_pointer (&session) : NULL;
}

gboolean
cli_choose (const char *option, const char *typed, const char *const *words, int *choice, GError **error)
{
  g_autoptr (GString) list = g_string_new (NULL);

  for (int i = 0; typed != NULL && words[i] != NULL; i++) {
    if (g_ascii_strcasecmp (typed, words[i]) == 0) {
      *choice = i;
      return TRUE;
    }
    g_string_append_printf (list, "%s%s", i == 0 ? "" : words[i + 1] != NULL ? ", " : " or ", words[i]);
  }
  return typed == NULL || pl_fail (error, PL_ERROR_INVALID, "--%s takes %s, not %s", option, list->str, typed);
}
