driver_sources += files(
  'bias.c',
  'cause.c',
  'choices.c',
  'command_line.c',
  'diagnosis.c',
  'findings.c',
  'prelude.c',
  'tally.c',
  'tally_report.c',
)
