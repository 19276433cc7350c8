scenes = declare_dependency(link_with: static_library('scenes', 'scenes.c', dependencies: test_support, build_by_default: false))

tests += {
  'diagram-layout': {'sources': files('layout.c'), 'dependencies': scenes},
  'diagram-levels': {'sources': files('levels.c'), 'dependencies': scenes},
  'diagram-view': {'sources': files('view.c'), 'dependencies': scenes},
  'diagram-edges': {'sources': files('edges.c'), 'dependencies': scenes},
  'diagram-folds': {'sources': files('folds.c'), 'dependencies': scenes},
  'diagram-paint': {'sources': files('paint.c'), 'dependencies': [scenes, pangocairo]},
  'diagram-draw': {'sources': files('draw.c'), 'dependencies': pangocairo},
}
