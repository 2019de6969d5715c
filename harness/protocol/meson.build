protocol_sources = files(
  'hello.c',
  'placement.c',
  'request.c',
  'result.c',
  'wire.c',
)
driver_sources += protocol_sources
