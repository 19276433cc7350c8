libpasslens = shared_library(
  'passlens', library_sources, 'passlens.c',
  include_directories: root,
  dependencies: library_deps,
  link_args: '-Wl,-Bsymbolic-functions',
  soversion: 0,
  install: true,
)
passlens = declare_dependency(link_with: libpasslens, include_directories: root, dependencies: [gio, cjson, libm])
library_rpath = '$ORIGIN/..' / get_option('libdir')

subdir('helpers')

cli_sources = files('cli/main.c', 'cli/output.c', 'cli/prepare.c')
foreach name : ['open', 'info', 'passes', 'optimize', 'why', 'draw', 'run', 'verify', 'diff', 'extract', 'report', 'verify-options', 'summary']
  if fs.exists('cli' / name + '.c')
    cli_sources += files('cli' / name + '.c')
  endif
endforeach
cli = executable('passlens', cli_sources, dependencies: passlens, install: true, install_rpath: library_rpath)
programs = [cli]

if fs.exists('gui/main.c')
  programs += executable('passlens-gui', 'gui/main.c', dependencies: [passlens, ui], install: true, install_rpath: library_rpath)
endif
programs += helpers
