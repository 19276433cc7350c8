on_screen = find_program('on-screen')
ui_driver = declare_dependency(
  link_with: static_library('driver', 'driver.c', dependencies: [test_support, ui.partial_dependency(compile_args: true, includes: true)], build_by_default: false),
  dependencies: ui,
)

# GTK 4.8 leaks in its file chooser, and when text is selected in quick succession under X11.
unchecked_leaks = {'LSAN_OPTIONS': 'detect_leaks=0'}

tests += {
  'lessons': {'sources': files('lessons.c'), 'dependencies': ui},
  'window': {'sources': files('journeys.c'), 'dependencies': ui_driver, 'wrapper': on_screen},
  'window-closing': {'sources': files('closing.c'), 'dependencies': ui_driver, 'wrapper': on_screen, 'env': unchecked_leaks},
  'window-opening': {'sources': files('opening.c'), 'dependencies': ui_driver, 'wrapper': on_screen},
  'window-steps': {'sources': files('steps.c'), 'dependencies': ui_driver, 'wrapper': on_screen},
  'window-typing': {'sources': files('typing.c'), 'dependencies': ui_driver, 'wrapper': on_screen},
  'window-costs': {'sources': files('costs.c'), 'dependencies': ui_driver, 'wrapper': on_screen},
  'window-large': {'sources': files('large.c'), 'dependencies': ui_driver, 'wrapper': on_screen},
  'window-values': {'sources': files('values.c'), 'dependencies': ui_driver, 'wrapper': on_screen},
  'window-edits': {'sources': files('edits.c'), 'dependencies': ui_driver, 'wrapper': on_screen},
  'window-navigation': {'sources': files('navigation.c'), 'dependencies': ui_driver, 'wrapper': on_screen},
  'window-exports': {'sources': files('exports.c'), 'dependencies': ui_driver, 'wrapper': on_screen},
  'window-folding': {'sources': files('folding.c'), 'dependencies': ui_driver, 'wrapper': on_screen},
  'window-impatience': {'sources': files('impatience.c'), 'dependencies': ui_driver, 'wrapper': on_screen, 'env': unchecked_leaks},
  'window-keys': {'sources': files('keys.c'), 'dependencies': ui_driver, 'wrapper': on_screen},
  'window-mishaps': {'sources': files('mishaps.c'), 'dependencies': ui_driver, 'wrapper': on_screen},
}
tools += executable('bench-window', 'bench.c', dependencies: [test_support, ui_driver], build_by_default: false)
