/* On a model of a few megabytes, faulting in the heap page by page would take a sixth of a command's time. */
#include "app/cli/cli.h"

#include "core/graph/memory.h"

#include <malloc.h>
#include <sys/mman.h>

enum { HUGE_PAGES = 6 };

void
cli_prepare_heap (void)
{
#ifdef __GLIBC__
  /* volatile, so that it is kept: it fills the heap up to the first huge page. */
  static char *volatile padding;

  /* glibc raises its thresholds to these by itself, once it has seen large blocks freed. */
  mallopt (M_MMAP_THRESHOLD, 32 << 20);
  mallopt (M_TRIM_THRESHOLD, 64 << 20);
  padding = g_try_malloc ((gsize) (HUGE_PAGES + 1) * PL_HUGE_PAGE);
  if (padding != NULL) {
    gsize to_boundary = PL_HUGE_PAGE - GPOINTER_TO_SIZE (padding) % PL_HUGE_PAGE;
    madvise (padding + to_boundary, (gsize) HUGE_PAGES * PL_HUGE_PAGE, MADV_HUGEPAGE);
    padding = g_realloc (padding, to_boundary);
  }
#endif
}
