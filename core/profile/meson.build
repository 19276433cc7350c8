library_sources += files(
  'effects.c',
  'measure.c',
  'profile.c',
  'runtime.c',
  'tints.c',
)
