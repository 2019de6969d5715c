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

# The lists are compiled in, so that an installed driver needs no data file.
workloads = configuration_data()
foreach list : ['workloads', 'workloads_max']
  workloads.set_quoted('TW_' + list.to_upper(), import('fs').read(list + '.txt').replace('\n', '\\n'))
endforeach
configure_file(output: 'workloads_text.h', configuration: workloads)
