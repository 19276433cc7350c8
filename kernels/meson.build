subdir('tensor')
subdir('nn')
subdir('control')
