driver_sources += files(
  'batch.c',
  'checker.c',
  'expectation.c',
  'explain.c',
  'intervals.c',
  'judge.c',
  'known.c',
  'verdict.c',
)
