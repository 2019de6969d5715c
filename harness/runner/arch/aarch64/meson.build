runner_sources += files(
  '../emulation.c',
  'checked_call.S',
  'marked_call.S',
  'modes.S',
  'registers.c',
  'scalable.c',
)
