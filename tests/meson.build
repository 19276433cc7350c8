test_support = declare_dependency(
  link_with: static_library('support', 'support/support.c', 'support/sessions.c', 'support/wide.c', dependencies: passlens.partial_dependency(compile_args: true, includes: true)),
  dependencies: passlens,
)

# Each folder adds test programs: 'name': {'sources': files(...)}, with 'dependencies' and 'depends' if need be, and
# 'wrapper', a program that runs it.
tests = {}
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
    env: test_env,
    protocol: 'tap',
    timeout: 600,
  )
endforeach

alias_target('tools', tools)
