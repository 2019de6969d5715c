driver_sources += files(
  'campaign.c',
  'checker.c',
  'diagnosis.c',
  'findings.c',
  'known.c',
  'selection.c',
  'tally.c',
)
