tests += {
  'nn-layers': {
    'sources': files(
      'layers.c', 'mutations.c', 'product-cases.c', 'sampling-cases.c', 'scaling-cases.c', 'sequence-cases.c',
      'window-cases.c', '../harness.c',
    ),
  },
  'nn-manual': {'sources': files('manual.c')},
  'nn-naive': {'sources': files('naive.c')},
  'nn-runtime': {'sources': files('runtime.c', '../harness.c'), 'dependencies': gmodule},
}
