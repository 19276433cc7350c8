library_sources += files(
  'call.c',
  'executor.c',
  'feed.c',
  'given.c',
  'infer.c',
  'op.c',
  'plan.c',
  'static-faults.c',
  'usage.c',
)
