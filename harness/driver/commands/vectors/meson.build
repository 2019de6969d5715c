driver_sources += files(
  'c_preamble.c',
  'c_source.c',
  'cover.c',
  'files.c',
  'folder.c',
  'golden.c',
  'npy.c',
  'npy_header.c',
  'search.c',
  'set.c',
  'stored_outputs.c',
  'sums.c',
)
