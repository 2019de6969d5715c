runner_include = include_directories('include')
runner_sources = files(
  'blame.c',
  'check.c',
  'fixture.c',
  'lengths.c',
  'measure.c',
  'pass.c',
  'pieces.c',
  'placed.c',
  'plan.c',
  'serve.c',
  'transfer.c',
  'workspace.c',
)

# Each part adds its sources. The system's part also says what a runner is linked with and how.
runner_libraries = [ops_dep, libm]
runner_link_args = []
# With no operating system, every program that links the library needs these too.
runner_start_args = []
runner_scripts = []
runner_script_folder = []
subdir('arch' / runner_arch)
subdir('os' / runner_os)

runner_lib = static_library('twincheck-runner', runner_sources, protocol_sources,
  include_directories: [runner_include, harness_include],
  dependencies: runner_libraries,
  c_args: [runner_os == 'linux' ? '-O3' : '-Os', own_inlining],
  kwargs: installed,
)
runner_dep = declare_dependency(
  link_with: runner_lib,
  include_directories: runner_include,
  sources: runner_scripts,
  link_args: runner_script_folder + runner_start_args,
  dependencies: runner_libraries,
)
