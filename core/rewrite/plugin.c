#include "core/rewrite/plugin.h"

#include "core/graph/error.h"

static GHashTable *loaded;
G_LOCK_DEFINE_STATIC (loaded);

static gboolean
load (const char *path, GError **error)
{
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  gpointer version, init;

  /* GModule would go on to try other suffixes. */
  if (!g_file_test (absolute, G_FILE_TEST_IS_REGULAR))
    return pl_fail (error, PL_ERROR_INVALID, "plug-in %s: there is no such file", path);
  GModule *module = g_module_open (absolute, G_MODULE_BIND_LOCAL);
  if (module == NULL)
    return pl_fail (error, PL_ERROR_INVALID, "plug-in %s cannot be loaded: %s", path, g_module_error ());
  g_module_make_resident (module);

  if (!g_module_symbol (module, "pl_plugin_version", &version) || !g_module_symbol (module, "pl_plugin_init", &init))
    return pl_fail (error, PL_ERROR_INVALID, "plug-in %s has no PL_PLUGIN () entry point", path);
  if (*(const int *) version != PL_PLUGIN_VERSION)
    return pl_fail (error, PL_ERROR_INVALID,
                    "plug-in %s was built for version %d of the interface, and this is %d: build it again", path,
                    *(const int *) version, PL_PLUGIN_VERSION);
  if (g_hash_table_add (loaded, module))
    ((void (*) (void)) init) ();
  return TRUE;
}

gboolean
pl_plugins_load (char *const *paths, GError **error)
{
  gboolean ok = TRUE;

  G_LOCK (loaded);
  if (loaded == NULL)
    loaded = g_hash_table_new (NULL, NULL);
  for (guint i = 0; ok && paths != NULL && paths[i] != NULL; i++)
    ok = load (paths[i], error);
  G_UNLOCK (loaded);
  return ok;
}
