driver_sources += files(
  'keys.c',
  'shapes.c',
  'shrink.c',
  'values.c',
)
