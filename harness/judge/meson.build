driver_sources += files(
  'expectation.c',
  'explain.c',
  'judge.c',
)
