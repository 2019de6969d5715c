runner_include = include_directories('include')
runner_sources = files(
  'arch/checked_call.S',
  'arch/emulation.c',
  'arch/marked_call.S',
  'arch/modes.S',
  'arch/registers.c',
  'arch/scalable.c',
  'blame.c',
  'check.c',
  'fixture.c',
  'lengths.c',
  'measure.c',
  'os/arena.c',
  'os/islands.c',
  'os/link.c',
  'os/machine.c',
  'os/threads.c',
  'os/trap.c',
  'pass.c',
  'pieces.c',
  'placed.c',
  'plan.c',
  'serve.c',
  'transfer.c',
  'workspace.c',
)

runner_lib = static_library('twincheck-runner', runner_sources, protocol_sources,
  include_directories: [runner_include, harness_include],
  dependencies: [ops_dep, threads, libm],
  c_args: ['-O3', own_inlining],
  kwargs: installed,
)
runner_dep = declare_dependency(
  link_with: runner_lib,
  include_directories: runner_include,
  dependencies: [ops_dep, threads, libm],
)
