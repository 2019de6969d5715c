driver_sources += files(
  'list.c',
  'options.c',
  'publish.c',
  'replay.c',
  'run.c',
)
