/* A session's whole timeline as one HTML page, which needs neither Passlens nor a network, and holds no weights. */
#pragma once

#include "core/compare/verify.h"

/* Whether `path` ends in .html; if not, the error says so. */
gboolean pl_report_can_write (const char *path, GError **error);

/* Writes the page, whole or not at all, for a session that has its journal and has run. It seeks through the session,
 * and leaves it at the step where it was. Without `verification`, the page says that the numbers were not checked. */
PL_API gboolean pl_report_write (PlSession *session, const PlVerification *verification, const char *path,
                                 const PlProgress *progress, GError **error);
