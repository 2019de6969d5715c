runner_sources += files(
  '../aarch32/marked_call.S',
  '../aarch32/scalable.c',
  '../emulation.c',
  'checked_call.S',
  'registers.c',
)
