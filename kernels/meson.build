subdir('tensor')
subdir('nn')
subdir('onnxruntime')
subdir('control')
