#include "core/places.h"

#include "config.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

/* The build tree, if `folder` is its `app` or lies in its `tests`. Free it. */
static char *
find_build_tree (const char *folder)
{
  const char *tests = g_strrstr (folder, "/tests");
  g_autofree char *tree = tests != NULL && !g_str_has_suffix (folder, "/app") ? g_strndup (folder, tests - folder)
                                                                              : g_path_get_dirname (folder);
  g_autofree char *ninja = g_build_filename (tree, "build.ninja", NULL);

  return g_file_test (ninja, G_FILE_TEST_EXISTS) ? g_steal_pointer (&tree) : NULL;
}

/* `installed` is relative to the prefix, and `built` to the build tree. */
static char *
place (const char *installed, const char *built, const char *name)
{
  static const char anchor;
  struct link_map *object = NULL;
  Dl_info info;

  dladdr1 (&anchor, &info, (void **) &object, RTLD_DL_LINKMAP);
  gboolean in_library = object != NULL && *object->l_name != '\0';
  const char *known_as = in_library ? object->l_name : "/proc/self/exe";
  g_autofree char *file = in_library ? realpath (known_as, NULL) : g_file_read_link (known_as, NULL);
  g_autofree char *folder = g_path_get_dirname (file != NULL ? file : known_as), *tree = find_build_tree (folder);
  g_autofree char *path = tree != NULL
                              ? g_build_filename (tree, built, name, NULL)
                              : g_build_filename (folder, in_library ? PL_PREFIX_FROM_LIBRARY : PL_PREFIX_FROM_PROGRAM,
                                                  installed, name, NULL);
  return g_canonicalize_filename (path, NULL);
}

char *
pl_place_helper (const char *name)
{
  return place (PL_HELPER_DIR, "app/helpers", name);
}

char *
pl_place_data (const char *name)
{
  return place (PL_DATA_DIR, "data", name);
}
