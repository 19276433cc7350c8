library_sources += files(
  'notation.c',
)
