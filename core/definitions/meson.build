library_sources += files(
  'choices.c', 'conform.c',
  'definition.c',
  'signature.c',
)
