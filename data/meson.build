subdir('samples')
subdir('lessons')
