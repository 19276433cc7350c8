#include "core/graph/memory.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64 };

/* Faulting in small pages costs more than the arithmetic on a new weight, and a walk over a large graph would miss the
 * TLB at every node. */
void *
pl_memory_allocate (gsize size)
{
  void *memory;
  if (posix_memalign (&memory, size >= PL_HUGE_PAGE ? PL_HUGE_PAGE : CACHE_LINE, size) != 0)
    return NULL;
  if (size >= PL_HUGE_PAGE)
    madvise (memory, size, MADV_HUGEPAGE);
  return memory;
}
