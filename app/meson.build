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

cli = executable(
  'passlens',
  files(
    'cli/diff.c', 'cli/draw.c', 'cli/extract.c', 'cli/info.c', 'cli/main.c', 'cli/open.c', 'cli/optimize.c',
    'cli/output.c', 'cli/passes.c', 'cli/prepare.c', 'cli/report.c', 'cli/run.c', 'cli/summary.c',
    'cli/verify-options.c', 'cli/verify.c', 'cli/why.c',
  ),
  dependencies: passlens,
  install: true,
  install_rpath: library_rpath,
)
gui = executable('passlens-gui', 'gui/main.c', dependencies: [passlens, ui], install: true, install_rpath: library_rpath)
programs = [cli, gui, helpers]
