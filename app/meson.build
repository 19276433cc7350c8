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

install_headers('passlens.h', subdir: 'passlens')
import('pkgconfig').generate(
  name: 'Passlens',
  filebase: 'passlens',
  description: 'Rewrites, explains and verifies neural-network graphs',
  subdirs: 'passlens',
  libraries: ['-L${libdir}', '-lpasslens'],
  requires: ['gio-2.0', 'gmodule-no-export-2.0'],
)

subdir('helpers')

cli = executable(
  'passlens',
  files(
    'cli/check.c',
    'cli/diff.c', 'cli/draw.c', 'cli/extract.c', 'cli/info.c', 'cli/main.c', 'cli/open.c', 'cli/optimize.c',
    'cli/output.c', 'cli/passes.c', 'cli/prepare.c', 'cli/report.c', 'cli/run.c', 'cli/summary.c',
    'cli/layers.c', 'cli/profile.c', 'cli/table.c', 'cli/test-rules.c',
    'cli/verify-options.c', 'cli/verify.c', 'cli/why.c',
  ),
  'out-of-memory.c',
  dependencies: passlens,
  install: true,
  install_rpath: library_rpath,
)
gui = executable(
  'passlens-gui', 'gui/main.c', 'out-of-memory.c',
  dependencies: [passlens, ui],
  install: true,
  install_rpath: library_rpath,
)
programs = [cli, gui, helpers, data_files]

# What is installed. Meson's default target builds the tests too.
alias_target('programs', programs)
