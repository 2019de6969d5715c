driver_sources += files(
  'command_line.c',
  'diagnosis.c',
  'findings.c',
  'known.c',
  'tally.c',
  'tally_report.c',
)
