/* What both programs do when memory runs out. */
#pragma once

#include <glib.h>

/* From now on, an allocation that fails ends the process with `message` and exit status 3, where GLib would trap.
 * With `as_json`, the failure also goes to standard output. */
void exit_when_out_of_memory (const char *message, gboolean as_json);
