driver_sources += files(
  'report.c',
  'terminal.c',
  'text.c',
)
