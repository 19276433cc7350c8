library_sources += files('places.c')

subdir('graph')
subdir('eval')
subdir('rewrite')
subdir('formats')
subdir('compare')
subdir('diagram')
subdir('report')
