pangocairo = dependency('pangocairo', include_type: 'system')
gvc = dependency('libgvc', include_type: 'system')
gvc_plugin_dir = gvc.get_variable('libdir') / 'graphviz'

helpers = [
  executable(
    'passlens-layout', 'layout.c',
    include_directories: root,
    dependencies: [gvc, cc.find_library('gvplugin_dot_layout', dirs: gvc_plugin_dir), libm],
    build_rpath: gvc_plugin_dir,
    install_rpath: gvc_plugin_dir,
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
