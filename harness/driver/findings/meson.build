driver_sources += files(
  'campaign.c',
  'checker.c',
  'command_line.c',
  'diagnosis.c',
  'findings.c',
  'known.c',
  'selection.c',
  'tally.c',
  'tally_report.c',
  'verdict.c',
)
