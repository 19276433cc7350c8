library_sources += files('parallel.c', 'register.c')
