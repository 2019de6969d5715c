runner_sources += files(
  'arena.c',
  'islands.c',
  'link.c',
  'machine.c',
  'threads.c',
  'trap.c',
)
runner_libraries += dependency('threads')
runner_link_args += '-static'
