tests += {
  'passes': {'sources': files('passes.c', 'algebra.c', 'attention.c', 'clean-up.c', 'movement.c', 'recognisers.c', 'shared.c', 'sizes.c', 'subgraphs.c')},
  'attention-spellings': {'sources': files('attention-spellings.c')},
  'core-cases': {'sources': files('core-cases.c')},
  'lowering': {'sources': files('lowering.c', 'generator.c')},
  'traps': {'sources': files('traps.c')},
  'random-graphs': {'sources': files('random-graphs.c', 'generator.c')},
  'samples': {'sources': files('samples.c')},
}
