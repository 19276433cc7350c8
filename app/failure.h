/* How both programs give a failure to a script that asked for --json. */
#pragma once

#include <glib.h>

/* Whether --json stands among the options. This holds even for a command line that cannot be parsed. */
gboolean asks_for_json (char *const *argv);
/* {"error": {"status", "message"}}, as a line. Free it. */
char *failure_to_json (int status, const char *message);
