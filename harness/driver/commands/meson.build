driver_sources += files(
  'destinations.c',
  'golden.c',
  'list.c',
  'manual.c',
  'merge.c',
  'options.c',
  'publish.c',
  'replay.c',
  'run.c',
  'scheduler.c',
  'selection.c',
  'verify.c',
)
subdir('bench')
subdir('bisect')
subdir('selftest')
subdir('vectors')
