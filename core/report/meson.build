library_sources += import('gnome').compile_resources('report-resources', 'report.gresource.xml', c_name: 'pl_report')

library_sources += files(
  'census.c',
  'chapters.c',
  'near-misses.c',
  'page.c',
  'report.c',
  'summary.c',
)
