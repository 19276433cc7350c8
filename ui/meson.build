ui_deps = [
  dependency('gtk4', version: '>= 4.8', include_type: 'system'),
  dependency('libadwaita-1', version: '>= 1.2', include_type: 'system'),
  dependency('gtksourceview-5', version: '>= 5.4', include_type: 'system'),
  cjson,
  libm,
]
ui_args = [
  '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8', '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
  '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2', '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
]

ui_resources = import('gnome').compile_resources(
  'passlens-resources', 'resources/passlens.gresource.xml',
  source_dir: ['resources', '../data/icons'],
)
libui = static_library(
  'ui', ui_resources,
  files(
    'list.c', 'panel.c', 'parts.c', 'table.c',
    'canvas/breadcrumb.c', 'canvas/canvas-aim.c', 'canvas/canvas-camera.c', 'canvas/canvas-input.c',
    'canvas/canvas-menu.c', 'canvas/canvas.c', 'canvas/edit-bar.c', 'canvas/minimap.c', 'canvas/search-bar.c',
    'canvas/stage.c', 'canvas/tint-card.c',
    'inspector/detail-line.c', 'inspector/detail-row.c', 'inspector/field-button.c', 'inspector/inspector.c',
    'inspector/sample-card.c', 'inspector/tensor-grid.c', 'inspector/tensor-view.c', 'inspector/tensor-window.c',
    'inspector/verdict-row.c',
    'model/cells.c', 'model/checks.c', 'model/completion.c', 'model/details-files.c', 'model/details-sheet.c',
    'model/details-texts.c', 'model/details.c', 'model/document-checks.c', 'model/document-compare.c',
    'model/document-costs.c', 'model/document-edit.c', 'model/document-export.c', 'model/document-history.c',
    'model/document-model-edits.c', 'model/document-outline.c', 'model/document-questions.c', 'model/document-rules.c',
    'model/document-steps.c', 'model/document-text.c', 'model/document-values.c', 'model/document-view.c',
    'model/document.c', 'model/fields.c', 'model/file-kinds.c', 'model/jobs.c', 'model/lesson-check.c',
    'model/lesson-progress.c', 'model/lesson.c', 'model/outline.c', 'model/picture.c', 'model/replica.c',
    'model/search.c', 'model/spread.c', 'model/step-list.c', 'model/timeline.c', 'model/typed-text.c', 'model/values.c',
    'panels/cost-panel.c', 'panels/lesson-panel.c', 'panels/near-miss-panel.c', 'panels/outline-panel.c',
    'panels/pass-help.c', 'panels/pass-row.c', 'panels/passes-panel.c', 'panels/scrubber.c', 'panels/setting-entry.c',
    'panels/timeline-panel.c', 'panels/transport.c', 'panels/welcome.c',
    'text/editor.c', 'text/text-pane.c',
    'window/application.c', 'window/commands-cost.c', 'window/commands-edit.c', 'window/commands-file.c',
    'window/commands-help.c', 'window/commands-step.c', 'window/commands-value.c', 'window/commands-view.c',
    'window/window-actions.c', 'window/window-edits.c', 'window/window-export.c', 'window/window-files.c',
    'window/window-keys.c', 'window/window-open.c', 'window/window-rules.c', 'window/window-text.c', 'window/window.c',
  ),
  c_args: ui_args,
  include_directories: root,
  dependencies: ui_deps,
)
ui = declare_dependency(link_whole: libui, compile_args: ui_args, dependencies: ui_deps)
