protocol_sources = files(
  'hello.c',
  'placement.c',
  'request.c',
  'result.c',
  'wire.c',
)
