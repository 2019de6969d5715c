driver_sources += files(
  'golden.c',
  'list.c',
  'options.c',
  'publish.c',
  'replay.c',
  'run.c',
  'selftest.c',
  'verify.c',
)
