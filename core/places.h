/* Where Passlens's own files are. They are found from the place of the program or the shared library that holds this
 * code, so any prefix and the build tree work. */
#pragma once

#include <glib.h>

/* The path of a private program or module, such as "passlens-layout". Free it. */
char *pl_place_helper (const char *name);

/* The path of a folder or file of data/, such as "samples". Free it. */
char *pl_place_data (const char *name);
