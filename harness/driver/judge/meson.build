driver_sources += files(
  'expectation.c',
  'explain.c',
  'intervals.c',
  'judge.c',
)
