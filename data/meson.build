subdir('samples')
subdir('lessons')
subdir('rules')
subdir('desktop')

install_data('plugin/example.c', install_dir: data_dir / 'plugin')
