driver_sources += files(
  'binutils.c',
  'coverage.c',
  'image.c',
  'listing.c',
  'log_pipe.c',
  'scaffolding.c',
  'sources.c',
  'summary.c',
  'symbols.c',
  'watch.c',
)
