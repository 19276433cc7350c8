/* Users' passes and kernels in C. */
#pragma once

#include "core/api.h"

#include <gmodule.h>

/* Changes whenever a struct or function that plug-ins use does. */
#define PL_PLUGIN_VERSION 2

/* A plug-in is a shared library with one
 *
 *   PL_PLUGIN () { pl_pass_register (&my_pass); pl_ops_register (my_ops, G_N_ELEMENTS (my_ops)); }
 */
#define PL_PLUGIN()                                                                                                    \
  G_MODULE_EXPORT const int pl_plugin_version = PL_PLUGIN_VERSION;                                                     \
  G_MODULE_EXPORT void pl_plugin_init (void);                                                                          \
  G_MODULE_EXPORT void pl_plugin_init (void)

/* Loads each of `paths`, which may be NULL, once and for the rest of the process. No search path is consulted. */
PL_API gboolean pl_plugins_load (char *const *paths, GError **error);
