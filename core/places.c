#include "core/places.h"

#include "config.h"

#include <dlfcn.h>
#include <stdlib.h>

/* `installed` and `built` are relative to the library's folder. */
static char *
place (const char *installed, const char *built, const char *name)
{
  static const char anchor;
  Dl_info info = { 0 };

  dladdr (&anchor, &info);
  g_autofree char *library = realpath (info.dli_fname, NULL);
  g_autofree char *folder = g_path_get_dirname (library != NULL ? library : info.dli_fname);
  g_autofree char *ninja = g_build_filename (folder, "..", "build.ninja", NULL);
  g_autofree char *path = g_build_filename (g_file_test (ninja, G_FILE_TEST_EXISTS) ? built : installed, name, NULL);
  return g_canonicalize_filename (path, folder);
}

char *
pl_place_helper (const char *name)
{
  return place ("passlens", "helpers", name);
}

char *
pl_place_data (const char *name)
{
  return place (PL_DATA_FROM_LIBRARY, "../data", name);
}
