pangocairo = dependency('pangocairo', include_type: 'system')

helpers = [
  executable(
    'passlens-layout', 'layout.c',
    include_directories: root,
    dependencies: [dependency('libgvc', include_type: 'system'), libm],
    install: true,
    install_dir: helper_dir,
  ),
  shared_module(
    'passlens-cairo', 'cairo.c',
    name_prefix: '',
    include_directories: root,
    dependencies: pangocairo,
    install: true,
    install_dir: helper_dir,
  ),
]
