driver_sources += files(
  'campaign.c',
  'destinations.c',
  'golden.c',
  'list.c',
  'manual.c',
  'merge.c',
  'options.c',
  'publish.c',
  'replay.c',
  'run.c',
  'selection.c',
  'verify.c',
)
subdir('bench')
subdir('bisect')
subdir('selftest')
subdir('vectors')
