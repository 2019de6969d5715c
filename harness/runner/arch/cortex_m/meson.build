runner_sources += files(
  'checked_call.S',
  'exceptions.c',
  'marked_call.S',
  'mpu.c',
  'registers.c',
  'semihosting.c',
  'vectors.S',
)
