#include "kernels/nn/blas.h"

#include "kernels/nn/config.h"
#include "kernels/openblas.h"
#include "kernels/parallel.h"

#include <dlfcn.h>
#include <gmodule.h>
#include <sys/mman.h>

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

void
pl_openblas_set_environment (void)
{
  const char *core = core_for_processor ();

  g_setenv ("OPENBLAS_NUM_THREADS", "1", TRUE);
  if (core != NULL)
    g_setenv ("OPENBLAS_CORETYPE", core, FALSE);
}

/* OpenBLAS maps a buffer whenever more threads are inside it than before, and tries for ever if it cannot. */
static gboolean
has_room (guint n_buffers)
{
  gsize bytes = n_buffers * BUFFER_BYTES;
  void *room = mmap (NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

  return room != MAP_FAILED && munmap (room, bytes) == 0;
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
  void *of_host = dlopen (PL_OPENBLAS_SONAME, RTLD_LAZY | RTLD_NOLOAD);
  GModule *module = g_module_open_full (PL_OPENBLAS_SONAME, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL, &error);
  __typeof__ (openblas_set_num_threads) *set_threads;

  if (module == NULL)
    return error;
  blas.has_small_kernels = has_small_kernels (module);
  if (!g_module_symbol (module, "cblas_sgemm", (gpointer *) &blas.sgemm)
      || !g_module_symbol (module, "cblas_dgemm", (gpointer *) &blas.dgemm)
      || !g_module_symbol (module, "openblas_set_num_threads", (gpointer *) &set_threads))
    pl_fail (&error, PL_ERROR_UNSUPPORTED, "%s", g_module_error ());
  /* The kernels share out the work themselves, but a host that uses OpenBLAS too keeps its setting. */
  else if (of_host == NULL)
    set_threads (1);
  return error;
}

const PlBlas *
pl_blas_load (PlCall *call)
{
  static GOnce once = G_ONCE_INIT;

  if (!has_room (pl_parallel_width ())) {
    pl_call_fail (call, PL_ERROR_UNSUPPORTED, "there is no room in memory for the buffers of OpenBLAS");
    return NULL;
  }
  const GError *error = g_once (&once, load, NULL);
  if (error == NULL)
    return &blas;
  pl_call_fail (call, PL_ERROR_UNSUPPORTED, "OpenBLAS (" PL_OPENBLAS_SONAME ") cannot be loaded: %s", error->message);
  return NULL;
}
