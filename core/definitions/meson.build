library_sources += files(
  'conform.c',
  'definition.c',
  'signature.c',
)
