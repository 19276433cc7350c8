/* Graphs that grow in width, for the tests and the benchmark that hold their cost to be linear. */
#pragma once

#include <glib.h>

typedef struct {
  const char *name;
  /* In the short notation. Text in « » is repeated, with its number for # and the next for @. Text in ‹ › is too, with
   * commas between. $ is the width. */
  const char *pattern;
} TestWideGraph;

/* Ends with a NULL name. */
extern const TestWideGraph test_wide_graphs[];

/* Free it. */
char *test_wide_notation (const TestWideGraph *graph, guint width);
