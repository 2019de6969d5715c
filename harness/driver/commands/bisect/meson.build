driver_sources += files(
  'bisect.c',
  'builder.c',
  'command.c',
  'outcome.c',
  'regression.c',
  'repository.c',
  'slowdown.c',
  'wrong_result.c',
)
