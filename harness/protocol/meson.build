protocol_sources = files(
  'description.c',
  'hello.c',
  'placement.c',
  'request.c',
  'result.c',
  'wire.c',
)
