library_sources += import('gnome').compile_resources('report-resources', 'report.gresource.xml', c_name: 'pl_report')

library_sources += files(
  'census.c',
  'chances.c',
  'chapters.c',
  'page.c',
  'report.c',
  'summary.c',
)
