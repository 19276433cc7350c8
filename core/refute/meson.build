library_sources += files(
  'arguments.c',
  'choices.c',
  'elements.c',
  'from-example.c',
  'from-pattern.c',
  'instance.c',
  'judge.c',
  'refute.c',
  'trial.c',
)
