library_sources += files(
  'choices.c', 'conform.c',
  'definition.c', 'describe.c',
  'signature.c',
)
