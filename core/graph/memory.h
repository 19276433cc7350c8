#pragma once

#include <glib.h>

enum { PL_HUGE_PAGE = 2 << 20 };

/* Aligned to a cache line, and on huge pages if it fills one. NULL if there is no room; else free () it. */
void *pl_memory_allocate (gsize size);
