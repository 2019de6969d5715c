driver_sources += files(
  'exchange.c',
  'launch.c',
  'process.c',
  'session.c',
)
