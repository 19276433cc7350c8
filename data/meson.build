# Copied into the build folder, where programs that run from there find them.
data_files = []

subdir('samples')
subdir('lessons')
subdir('rules')
subdir('desktop')

install_data('plugin/example.c', install_dir: data_dir / 'plugin')
