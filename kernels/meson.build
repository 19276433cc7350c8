library_sources += files('parallel.c')

subdir('tensor')
subdir('nn')
subdir('onnxruntime')
subdir('control')
