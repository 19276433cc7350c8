report_parts = {}
foreach name, file : {'PL_REPORT_STYLE': 'report.css', 'PL_REPORT_SCRIPT': 'report.js'}
  text = fs.read(file).replace('\\', '\\\\').replace('"', '\\"').replace('?', '\\?').replace('\n', '\\n')
  report_parts += {name: '"' + text + '"'}
endforeach
configure_file(output: 'report-parts.h', configuration: report_parts)

library_sources += files(
  'census.c',
  'chapters.c',
  'near-misses.c',
  'page.c',
  'report.c',
  'summary.c',
)
