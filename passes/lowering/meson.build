library_sources += files(
  'attention.c',
  'changes.c',
  'convert-opset.c',
  'norms.c',
  'spell-out.c',
  'spelling.c',
)

# Apart from the other rules, since most commands never read these.
spelling_rules = fs.read('spellings.rules').replace('"', '\\"').replace('?', '\\?').replace('\n', '\\n')
configure_file(output: 'spelling-rules.h', configuration: {'PL_SPELLING_RULES': '"' + spelling_rules + '"'})
