/* From a file and options to a session. */
#include "app/cli/cli.h"

PlSession *
cli_open (const Call *call, const char *path, PlSessionFlags flags, GError **error)
{
  PlModel *model = pl_model_read (path, PL_READ_MAPPED, call->progress, error);
  if (model == NULL)
    return NULL;

  PlSession *session = pl_session_new (model, call->options, flags, error);
  if (session == NULL)
    g_prefix_error (error, "%s: ", path);
  return session;
}

gboolean
cli_run (const Call *call, PlSession *session, GError **error)
{
  if (pl_session_run (session, call->progress, error))
    return TRUE;
  g_prefix_error (error, "%s: ", pl_session_model (session)->path);
  return FALSE;
}

PlSession *
cli_prepare (const Call *call, const char *path, PlSessionFlags flags, GError **error)
{
  g_autoptr (PlSession) session = cli_open (call, path, flags, error);
  return session != NULL && cli_run (call, session, error) ? g_steal_pointer (&session) : NULL;
}

gboolean
cli_same_file (const char *a, const char *b)
{
  g_autofree char *first = g_canonicalize_filename (a, NULL), *second = g_canonicalize_filename (b, NULL);
  return g_str_equal (first, second) || pl_path_is_same_file (a, b);
}
