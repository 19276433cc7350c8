/* A shared library that is no plug-in, or one for another version of the interface. */
#pragma GCC visibility push(default)

const int pl_plugin_version = -1;

#ifdef OLD_VERSION
#include <stdlib.h>

void pl_plugin_init (void);

void
pl_plugin_init (void)
{
  abort ();
}
#endif
