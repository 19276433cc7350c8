project(
  'passlens', 'c',
  version: '0.2.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=release', 'pkgconfig.relocatable=true'],
)

cc = meson.get_compiler('c')
fs = import('fs')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DG_LOG_DOMAIN="passlens"',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  cc.get_supported_arguments(
    '-Wno-unused-parameter', '-Wno-missing-field-initializers',
    '-Wshadow', '-Wmissing-prototypes', '-Wstrict-prototypes', '-Wvla', '-Wformat-security',
    '-fno-math-errno', '-fno-trapping-math', '-fno-semantic-interposition', '-fvisibility=hidden',
  ),
  language: 'c',
)

root = include_directories('.')
gio = dependency('gio-2.0', version: '>= 2.74', include_type: 'system')
gmodule = dependency('gmodule-no-export-2.0', include_type: 'system')
cjson = dependency('libcjson', include_type: 'system')
libm = cc.find_library('m')

data_dir = get_option('datadir') / 'passlens'
helper_dir = get_option('libdir') / 'passlens'
prefix_from = {}
foreach folder : ['libdir', 'bindir']
  steps = []
  foreach _ : get_option(folder).split('/')
    steps += '..'
  endforeach
  prefix_from += {folder: '/'.join(steps)}
endforeach
configure_file(output: 'config.h', configuration: {
  'PL_VERSION': '"@0@"'.format(meson.project_version()),
  'PL_PREFIX_FROM_LIBRARY': '"@0@"'.format(prefix_from['libdir']),
  'PL_PREFIX_FROM_PROGRAM': '"@0@"'.format(prefix_from['bindir']),
  'PL_DATA_DIR': '"@0@"'.format(data_dir),
  'PL_HELPER_DIR': '"@0@"'.format(helper_dir),
})

# Each folder adds its part of libpasslens to these.
library_sources = []
library_deps = [gio, gmodule, cjson, libm]
# And the text files that it holds as strings, by the name of a macro in texts.h. The files of one macro are joined.
library_texts = {}

subdir('core')
subdir('kernels')
subdir('passes')

strings = {}
foreach macro, texts : library_texts
  joined = ''
  foreach text : texts
    joined += fs.read(text) + '\n'
  endforeach
  strings += {macro: '"' + joined.replace('\\', '\\\\').replace('"', '\\"').replace('?', '\\?').replace('\n', '\\n') + '"'}
endforeach
configure_file(output: 'texts.h', configuration: strings)

subdir('data')
subdir('ui')
subdir('app')
subdir('tests')

install_data('README.md', 'CHANGELOG.md', install_dir: get_option('datadir') / 'doc/passlens')
install_subdir('docs', install_dir: get_option('datadir') / 'doc/passlens')
