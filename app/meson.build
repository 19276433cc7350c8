subdir('include')

# All of the library's functions are in the archive, and those that are marked PL_API in the shared library.
archive = static_library(
  'passlens-whole', library_sources, 'passlens.c',
  include_directories: root,
  dependencies: library_deps,
  pic: true,
)
libpasslens = shared_library(
  'passlens',
  link_whole: archive,
  dependencies: library_deps,
  # The library's one reference to GIO is weak, and would not load it.
  link_args: ['-Wl,-Bsymbolic-functions', '-Wl,--push-state,--no-as-needed,-lgio-2.0,--pop-state'],
  soversion: 0,
  install: true,
)
# For the project's own programs and tests.
passlens = declare_dependency(link_whole: archive, include_directories: root, dependencies: library_deps)
# What others get from pkg-config.
passlens_public = declare_dependency(
  link_with: libpasslens,
  sources: public_headers,
  include_directories: public_include,
  dependencies: [gio, gmodule],
)
# A program exports the same functions as the shared library and bears its name. So the loader links a plug-in to the
# program, and both use one registry.
as_library = ['-Wl,--export-dynamic', '-Wl,-soname,libpasslens.so.0']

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
    'cli/check.c', 'cli/expect.c', 'cli/heap.c',
    'cli/diff.c', 'cli/draw.c', 'cli/extract.c', 'cli/info.c', 'cli/main.c', 'cli/open.c', 'cli/optimize.c',
    'cli/output.c', 'cli/passes.c', 'cli/prepare.c', 'cli/report.c', 'cli/run.c', 'cli/summary.c',
    'cli/layers.c', 'cli/profile.c', 'cli/table.c', 'cli/test-rules.c',
    'cli/verify-options.c', 'cli/verify.c', 'cli/why.c',
  ),
  'failure.c', 'out-of-memory.c',
  dependencies: passlens,
  link_args: as_library,
  install: true,
)
gui = executable(
  'passlens-gui', 'gui/main.c', 'failure.c', 'out-of-memory.c',
  dependencies: [passlens, ui],
  link_args: as_library,
  install: true,
)
programs = [cli, gui, libpasslens, public_headers, helpers, data_files]

# What is installed. Meson's default target builds the tests too.
alias_target('programs', programs)
