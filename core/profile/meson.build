library_sources += files(
  'measure.c',
  'profile.c',
  'runtime.c',
  'tints.c',
)
