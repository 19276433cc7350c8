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
    'list.c', 'panel.c', 'parts.c',
    'canvas/canvas-camera.c', 'canvas/canvas-input.c', 'canvas/canvas.c', 'canvas/minimap.c', 'canvas/search-bar.c',
    'canvas/edit-bar.c', 'canvas/stage.c',
    'inspector/field-button.c', 'inspector/inspector.c', 'inspector/tensor-view.c', 'inspector/verdict-row.c',
    'inspector/detail-line.c', 'inspector/detail-row.c',
    'inspector/sample-card.c', 'inspector/tensor-grid.c', 'inspector/tensor-window.c',
    'model/cells.c', 'model/details-files.c', 'model/details-sheet.c', 'model/details-texts.c',
    'model/document-values.c', 'model/values.c', 'window/commands-value.c',
    'model/checks.c', 'model/details.c', 'model/document-checks.c', 'model/document-edit.c', 'model/document-rules.c',
    'model/document-export.c', 'model/document-questions.c', 'model/document-view.c', 'model/document.c',
    'model/completion.c', 'model/document-model-edits.c', 'model/fields.c',
    'model/document-steps.c', 'model/step-list.c', 'model/lesson-progress.c', 'panels/setting-entry.c',
    'model/file-kinds.c', 'window/window-open.c',
    'model/document-compare.c', 'model/document-costs.c', 'window/commands-cost.c',
    'table.c', 'canvas/tint-card.c', 'panels/cost-panel.c',
    'model/jobs.c', 'model/lesson-check.c', 'model/lesson.c',
    'model/picture.c', 'model/replica.c', 'model/search.c', 'model/spread.c', 'model/timeline.c',
    'panels/near-miss-panel.c', 'panels/lesson-panel.c', 'panels/pass-help.c', 'panels/pass-row.c',
    'panels/passes-panel.c', 'panels/scrubber.c', 'panels/timeline-panel.c', 'panels/transport.c', 'panels/welcome.c',
    'model/document-text.c', 'model/typed-text.c', 'text/editor.c', 'text/text-pane.c', 'window/window-text.c',
    'window/application.c', 'window/window-edits.c',
    'window/commands-edit.c', 'window/commands-file.c', 'window/commands-help.c', 'window/commands-step.c',
    'window/commands-view.c', 'window/window-actions.c', 'window/window-files.c', 'window/window-keys.c',
    'window/window-rules.c',
    'window/window.c',
    'canvas/breadcrumb.c', 'canvas/canvas-aim.c', 'canvas/canvas-menu.c', 'model/document-history.c', 'model/document-outline.c',
    'model/outline.c', 'panels/outline-panel.c', 'window/window-export.c',
  ),
  c_args: ui_args,
  include_directories: root,
  dependencies: ui_deps,
)
ui = declare_dependency(link_whole: libui, compile_args: ui_args, dependencies: ui_deps)
