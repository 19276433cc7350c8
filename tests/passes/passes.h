/* A table of cases per group of passes. passes.c runs them, with the examples that the passes carry. */
#pragma once

#include "tests/support/sessions.h"

typedef struct {
  const char *pass, *graph;
  const char *outcome; /* the code that the pass declines with  or "=> " and the operators left after it has run */
  const char *args;    /* further options; may be NULL */
  const char *node;    /* where the pass is tried; NULL for `n` */
} Case;

/* Each ends with a NULL pass. Every graph gets an Output for `n`. */
extern const Case algebra_cases[], attention_cases[], clean_up_cases[], movement_cases[], recogniser_cases[],
    shared_cases[], size_cases[], subgraph_cases[];
