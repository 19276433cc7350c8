#include "tests/kernels/nn/cases.h"

int
main (int argc, char **argv)
{
  const CaseTable *const files[] = { product_cases, window_cases, scaling_cases, sampling_cases, sequence_cases };

  test_init (&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS (files); i++) {
    for (const CaseTable *table = files[i]; table->name != NULL; table++) {
      test_add_case_list (table->name, table->cases, table->count);
      add_mutations (table);
    }
  }
  return g_test_run ();
}
