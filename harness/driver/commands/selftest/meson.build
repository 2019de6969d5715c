driver_sources += files(
  'command.c',
  'hunt.c',
  'selftest.c',
)
