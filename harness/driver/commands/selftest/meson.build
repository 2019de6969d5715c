driver_sources += files(
  'command.c',
  'family.c',
  'selftest.c',
)
