driver_sources += files(
  'figures.c',
  'html.c',
  'join.c',
  'junit.c',
  'markup.c',
  'merge.c',
  'report.c',
  'schema.c',
  'style.c',
  'terminal.c',
  'text.c',
  'wording.c',
)
