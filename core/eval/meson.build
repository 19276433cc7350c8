library_sources += files(
  'call.c',
  'executor.c',
  'given.c',
  'infer.c',
  'op.c',
  'plan.c',
)
