#include "kernels/nn/blas.h"

#include "kernels/nn/config.h"
#include "kernels/nn/parallel.h"

#include <gmodule.h>
#include <sys/mman.h>
#include <unistd.h>

/* A little more than the address space that OpenBLAS maps for each thread that is inside it. */
#define BUFFER_BYTES ((gsize) 136 << 20)

static PlBlas blas;

/* OpenBLAS picks its kernels by the processor's model number, and for one newer than itself falls back to those of a
 * Pentium 4. What the processor can do is the better guide. */
static const char *
core_for_processor (void)
{
#ifdef __x86_64__
  if (__builtin_cpu_supports ("avx512vl") && __builtin_cpu_supports ("avx512bw") && __builtin_cpu_supports ("avx512dq"))
    return "SkylakeX";
  if (__builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("fma"))
    return "Haswell";
#endif
  return NULL;
}

/* OpenBLAS takes its settings from the environment as it loads. setenv () may free what another thread is reading, so
 * the whole environment gives way for that moment to a copy, which is never freed. */
static GModule *
open_library (GError **error)
{
  static char **copy;
  char **original = environ;
  const char *core = core_for_processor ();

  copy = g_environ_setenv (g_get_environ (), "OPENBLAS_NUM_THREADS", "1", TRUE);
  if (core != NULL)
    copy = g_environ_setenv (copy, "OPENBLAS_CORETYPE", core, FALSE);
  g_atomic_pointer_set (&environ, copy);
  GModule *module = g_module_open_full (PL_OPENBLAS_SONAME, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL, error);
  g_atomic_pointer_compare_and_exchange (&environ, copy, original);
  return module;
}

/* OpenBLAS maps a buffer when it first needs one, keeps it, and tries for ever if it cannot. So it is made to map them
 * now, when there is known to be room. */
static gboolean
reserve_buffers (GModule *module, GError **error)
{
  void *(*take) (int position);
  void (*give_back) (void *buffer);
  if (!g_module_symbol (module, "blas_memory_alloc", (gpointer *) &take)
      || !g_module_symbol (module, "blas_memory_free", (gpointer *) &give_back))
    return TRUE;

  gsize bytes = pl_parallel_width () * BUFFER_BYTES;
  void *room = mmap (NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (room == MAP_FAILED)
    return pl_fail (error, PL_ERROR_UNSUPPORTED, "there is no room for its buffers");
  munmap (room, bytes);

  g_autoptr (GPtrArray) buffers = g_ptr_array_new_with_free_func (give_back);
  for (guint i = 0; i < pl_parallel_width (); i++)
    g_ptr_array_add (buffers, take (0));
  return TRUE;
}

/* A build for all processors has them for those with AVX-512. */
static gboolean
has_small_kernels (GModule *module)
{
  __typeof__ (openblas_get_config) *get_config;
  if (!g_module_symbol (module, "openblas_get_config", (gpointer *) &get_config))
    return FALSE;

  const char *config = get_config ();
  return strstr (config, "DYNAMIC_ARCH") != NULL && strstr (config, "SkylakeX") != NULL;
}

/* Returns the error, or NULL. */
static gpointer
load (gpointer unused)
{
  GError *error = NULL;
  GModule *module = open_library (&error);

  if (module == NULL)
    return error;
  blas.has_small_kernels = has_small_kernels (module);
  if (g_module_symbol (module, "cblas_sgemm", (gpointer *) &blas.sgemm)
      && g_module_symbol (module, "cblas_dgemm", (gpointer *) &blas.dgemm))
    reserve_buffers (module, &error);
  else
    pl_fail (&error, PL_ERROR_UNSUPPORTED, "%s", g_module_error ());
  return error;
}

const PlBlas *
pl_blas_load (PlCall *call)
{
  static GOnce once = G_ONCE_INIT;
  const GError *error = g_once (&once, load, NULL);

  if (error == NULL)
    return &blas;
  pl_call_fail (call, PL_ERROR_UNSUPPORTED, "OpenBLAS (" PL_OPENBLAS_SONAME ") cannot be loaded: %s", error->message);
  return NULL;
}
