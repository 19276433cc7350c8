library_sources += files('arguments.c', 'convert.c')
