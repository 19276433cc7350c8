#include "core/graph/error.h"

GQuark
pl_error_quark (void)
{
  return g_quark_from_static_string ("pl-error");
}

gboolean
pl_fail (GError **error, PlError code, const char *format, ...)
{
  if (error != NULL) {
    va_list args;
    va_start (args, format);
    g_propagate_error (error, g_error_new_valist (PL_ERROR, code, format, args));
    va_end (args);
  }
  return FALSE;
}

/* Loading GIO would take a tenth of a short command. Whoever made a GCancellable has loaded it. */
#pragma weak g_cancellable_set_error_if_cancelled

gboolean
pl_progress_step (const PlProgress *progress, const char *activity, double fraction, GError **error)
{
  if (progress == NULL)
    return TRUE;
  if (progress->report != NULL)
    progress->report (activity, fraction, progress->data);
  return progress->cancellable == NULL || g_cancellable_set_error_if_cancelled == NULL
         || !g_cancellable_set_error_if_cancelled (progress->cancellable, error);
}

GQuark
pl_io_error_quark (void)
{
  return g_quark_from_static_string ("g-io-error-quark");
}
