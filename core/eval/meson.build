library_sources += files(
  'call.c',
  'infer.c',
  'op.c',
)
