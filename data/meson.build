subdir('samples')
subdir('lessons')
subdir('rules')
