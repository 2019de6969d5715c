runner_include = include_directories('include')
runner_sources = files(
  'arena.c',
  'blame.c',
  'check.c',
  'checked_call.S',
  'emulation.c',
  'marked_call.S',
  'measure.c',
  'pass.c',
  'pieces.c',
  'placed.c',
  'serve.c',
  'stage.c',
  'threads.c',
  'transfer.c',
  'trap.c',
)

runner_lib = static_library('twincheck-runner', runner_sources, protocol_sources,
  include_directories: [runner_include, harness_include],
  dependencies: [ops_dep, threads, libm],
  kwargs: installed,
)
runner_dep = declare_dependency(
  link_with: runner_lib,
  include_directories: runner_include,
  dependencies: [ops_dep, threads, libm],
)
