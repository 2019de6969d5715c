driver_sources += files(
  'bench.c',
  'bisect.c',
  'golden.c',
  'list.c',
  'manual.c',
  'merge.c',
  'options.c',
  'publish.c',
  'replay.c',
  'run.c',
  'selftest.c',
  'verify.c',
)
