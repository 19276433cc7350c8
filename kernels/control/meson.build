library_sources += files(
  'branch.c',
  'control.c',
  'function.c',
  'loop.c',
  'register.c',
)
