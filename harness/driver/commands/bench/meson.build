driver_sources += files(
  'baseline.c',
  'bench.c',
  'command.c',
  'measurer.c',
  'model.c',
  'results.c',
  'table.c',
  'timing.c',
  'trace.c',
  'workloads.c',
)

# The list is compiled in, so that an installed driver needs no data file.
workloads = configuration_data()
workloads.set_quoted('TW_WORKLOADS', import('fs').read('workloads.txt').replace('\n', '\\n'))
configure_file(output: 'workloads_text.h', configuration: workloads)
