runner_sources += files(
  'checked_call.S',
  'emulation.c',
  'marked_call.S',
  'modes.S',
  'registers.c',
  'scalable.c',
)
