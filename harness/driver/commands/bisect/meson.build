driver_sources += files(
  'bisect.c',
  'builder.c',
  'clone.c',
  'command.c',
  'git.c',
  'outcome.c',
  'regression.c',
  'repository.c',
  'slowdown.c',
  'wrong_result.c',
)
