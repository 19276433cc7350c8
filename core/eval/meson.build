library_sources += files(
  'call.c',
  'executor.c',
  'feed.c',
  'fill.c',
  'fit.c',
  'given.c',
  'infer.c',
  'op.c',
  'plan.c',
  'relations.c',
  'static-faults.c',
  'usage.c',
)
