library_sources += files(
  'attention.c',
  'changes.c',
  'convert-opset.c',
  'decompose-operator.c',
  'norms.c',
  'spelling.c',
)

# Apart from the other rules, since most commands never read these.
library_texts += {'PL_SPELLING_RULES': files('spellings.rules')}
