library_texts += {'PL_REPORT_STYLE': files('report.css'), 'PL_REPORT_SCRIPT': files('report.js')}

library_sources += files(
  'census.c',
  'chapters.c',
  'chart.c',
  'command.c',
  'near-misses.c',
  'page.c',
  'pictures.c',
  'report.c',
  'summary.c',
)
