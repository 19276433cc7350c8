test_support = declare_dependency(
  link_with: static_library('support', 'support/support.c', 'support/sessions.c', 'support/wide.c', dependencies: passlens.partial_dependency(compile_args: true, includes: true)),
  dependencies: passlens,
)

# Each folder adds test programs: 'name': {'sources': files(...)}, with 'dependencies', 'depends' and 'env' if need be,
# and 'wrapper', a program that runs it.
tests = {}
# And tests in Python: 'name': files(...).
python_tests = {}
# Benchmarks and other programs for developers.
tools = []

subdir('core/graph')
subdir('core/eval')
subdir('core/rewrite')
subdir('core/formats')
subdir('core/compare')
subdir('core/diagram')
subdir('core/profile')
subdir('core/refute')
subdir('core/report')
subdir('kernels/tensor')
subdir('kernels/nn')
subdir('kernels/onnxruntime')
subdir('kernels/control')
subdir('passes')
subdir('ui')
subdir('app')
subdir('python')
subdir('manual')
subdir('bench')
subdir('fuzz')

test_env = {
  'G_TEST_SRCDIR': meson.project_source_root(),
  'G_TEST_BUILDDIR': meson.project_build_root(),
}
foreach name, spec : tests
  program = executable(
    'test-' + name, spec['sources'],
    dependencies: [test_support, spec.get('dependencies', [])],
    build_by_default: false,
  )
  test(
    name, spec.get('wrapper', program),
    args: 'wrapper' in spec ? [program] : [],
    depends: [programs, spec.get('depends', [])],
    env: test_env + spec.get('env', {}),
    protocol: 'tap',
    timeout: 600,
  )
endforeach

# Debian's packages of onnx and NumPy serve only its own Python, which need not be the first on the PATH.
python = find_program('/usr/bin/python3', 'python3')
foreach name, script : python_tests
  test(
    name, on_screen,
    args: [python.full_path(), '-B', script],
    depends: programs,
    env: test_env + {
      'PYTHONPATH': meson.project_source_root() / 'app/python:' + meson.current_source_dir() / 'support',
    },
    protocol: 'tap',
    timeout: 600,
  )
endforeach

alias_target('tools', tools)
