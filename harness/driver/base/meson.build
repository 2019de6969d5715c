driver_sources += files(
  'error.c',
  'interrupt.c',
  'jobs.c',
  'lines.c',
  'list.c',
  'memory.c',
  'output_file.c',
  'record.c',
  'record_json.c',
  'text.c',
  'tool.c',
)
