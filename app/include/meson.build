public_headers = custom_target(
  'headers',
  input: 'join.py',
  output: [
    'pl-base.h', 'pl-tensor.h', 'pl-graph.h', 'pl-files.h', 'pl-operator.h', 'pl-run.h', 'pl-pass.h', 'pl-support.h',
    'pl-plugin.h', 'pl-session.h', 'pl-compare.h', 'passlens.h',
  ],
  depfile: 'headers.d',
  command: [find_program('python3'), '@INPUT@', meson.project_source_root(), '@OUTDIR@'],
  install: true,
  install_dir: get_option('includedir') / 'passlens',
)
public_include = include_directories('.')
