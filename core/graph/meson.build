library_sources += files(
  'attr.c',
  'check.c',
  'copy.c',
  'dim.c',
  'error.c',
  'memory.c',
  'model.c',
  'node.c',
  'tensor.c',
  'text.c',
  'type.c',
  'walk.c',
)
