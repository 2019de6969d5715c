driver_sources += files(
  'compares.c',
  'explorer.c',
  'sizes.c',
  'vary.c',
)
