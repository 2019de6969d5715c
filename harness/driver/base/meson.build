driver_sources += files(
  'error.c',
  'interrupt.c',
  'jobs.c',
  'json.c',
  'lines.c',
  'memory.c',
  'output_file.c',
  'text.c',
  'tool.c',
)
