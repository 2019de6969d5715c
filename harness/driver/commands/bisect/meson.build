driver_sources += files(
  'bisect.c',
  'command.c',
  'outcome.c',
  'repository.c',
  'slowdown.c',
  'symptom.c',
  'workshop.c',
  'wrong_result.c',
)
