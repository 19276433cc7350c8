/* Small cases of every layer. They are checked as they stand, and serve as the seeds of mutations. */
#pragma once

#include "tests/kernels/harness.h"

typedef struct {
  const char *name;
  const TestCase *cases;
  gsize count;
} CaseTable;

#define CASE_TABLE(cases)                                                                                              \
  {                                                                                                                    \
    "/" #cases, (cases), G_N_ELEMENTS (cases)                                                                          \
  }

/* Each ends with a table that has no name. */
extern const CaseTable product_cases[], window_cases[], scaling_cases[], sampling_cases[], sequence_cases[];

/* Adds a test that mutates the cases of `table`. */
void add_mutations (const CaseTable *table);
