runner_sources += files(
  '../aarch32/marked_call.S',
  '../aarch32/scalable.c',
  'checked_call.S',
  'exceptions.c',
  'mpu.c',
  'registers.c',
  'semihosting.c',
  'vectors.S',
)
