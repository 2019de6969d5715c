driver_sources += files(
  'checker.c',
  'expectation.c',
  'explain.c',
  'intervals.c',
  'judge.c',
  'verdict.c',
)
