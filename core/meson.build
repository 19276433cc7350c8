library_sources += files('places.c')

subdir('graph')
subdir('definitions')
subdir('eval')
subdir('rewrite')
subdir('formats')
subdir('compare')
subdir('diagram')
subdir('profile')
subdir('refute')
subdir('report')

# What app/passlens.h includes.
install_headers(
  'compare/diff.h', 'compare/extract.h', 'compare/layers.h', 'compare/verify.h',
  'definitions/definition.h',
  'diagram/export.h', 'diagram/layout.h', 'diagram/paint.h', 'diagram/scene.h', 'diagram/snapshot.h',
  'diagram/tint.h', 'diagram/view.h',
  'eval/call.h', 'eval/executor.h', 'eval/feed.h', 'eval/infer.h', 'eval/op.h', 'eval/validity.h',
  'formats/file.h', 'formats/notation.h', 'formats/properties.h',
  'graph/amount.h',
  'graph/attr.h', 'graph/check.h', 'graph/copy.h', 'graph/dim.h', 'graph/error.h', 'graph/model.h', 'graph/node.h',
  'graph/tensor.h', 'graph/text.h', 'graph/type.h', 'graph/walk.h',
  'profile/profile.h', 'profile/tints.h',
  'report/census.h', 'report/report.h',
  'rewrite/explain.h', 'rewrite/journal.h', 'rewrite/manual.h', 'rewrite/match.h', 'rewrite/options.h',
  'rewrite/pass.h', 'rewrite/plugin.h', 'rewrite/rewriter.h', 'rewrite/rule-function.h', 'rewrite/rules.h', 'rewrite/session.h',
  'rewrite/verdict.h',
  preserve_path: true,
  subdir: 'passlens/core',
)
