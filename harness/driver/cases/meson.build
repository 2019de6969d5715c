driver_sources += files(
  'case.c',
  'cut.c',
  'data.c',
  'facts.c',
  'keys.c',
  'line.c',
  'numbers.c',
  'registry.c',
  'retype.c',
  'sparse.c',
  'where.c',
)
