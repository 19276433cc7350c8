/* Command lines that repeat what a report or the window shows. */
#pragma once

#include "core/rewrite/options.h"

/* "passlens optimize FILE -o OUT …", quoted for a POSIX shell, with an OUT that is none of the files that it reads.
 * `more` may be NULL, or holds further arguments. Free it. */
char *pl_command_to_optimize (const PlOptions *options, const char *file, const char *const *more);
/* Likewise "passlens open FILE …". */
char *pl_command_to_open (const PlOptions *options, const char *file, const char *const *more);
