driver_sources += files(
  'hunt.c',
  'selftest.c',
)
