harness_include = include_directories('.')

# What `cross/run` builds, and what tests of the command line depend on.
programs = []

# Each stage adds its own.
driver_sources = []
subdir('base')
subdir('bench')
subdir('bisect')
subdir('cases')
subdir('check')
subdir('cli')
subdir('generate')
subdir('judge')
subdir('protocol')
subdir('report')
subdir('selftest')
subdir('session')
subdir('shrink')
subdir('vectors')

if has_runner
  threads = dependency('threads')
  subdir('runner')
  runner = executable('twincheck-runner', 'runner/builtin.c',
    dependencies: [runner_dep, neon_dep],
    link_args: '-static',
    kwargs: installed_runner,
  )
  programs += runner
  subdir('faults')
  faults_runner = executable('twincheck-runner-faults', faults_sources,
    c_args: '-fno-sanitize=all', # its kernels are wrong on purpose
    dependencies: [runner_dep, libm],
    link_args: '-static',
    kwargs: installed_runner,
  )
  programs += faults_runner
endif

if has_driver
  driver_libraries = [
    driver_ref_dep,
    driver_ops_dep,
    driver_libm,
    dependency('jansson', native: driver_native),
    dependency('libmd', native: driver_native),
    dependency('threads', native: driver_native),
  ]
  driver_dep = declare_dependency(
    link_with: static_library('driver', driver_sources,
      c_args: runners_from_bin_arg,
      include_directories: harness_include,
      implicit_include_directories: false,
      dependencies: driver_libraries,
      native: driver_native,
      kwargs: internal,
    ),
    include_directories: harness_include,
    dependencies: driver_libraries,
  )
  driver = executable('twincheck', 'cli/main.c', dependencies: driver_dep, native: driver_native,
    kwargs: driver_native ? {'build_by_default': standalone} : installed)
  programs += driver
endif

if programs.length() > 0
  alias_target('programs', programs)
endif

if has_driver and has_tests
  subdir('tests')
  subdir('fuzz')
  subdir('shrink/tests')
  subdir('bench/tests')
  subdir('bisect/tests')
  subdir('report/tests')
  subdir('vectors/tests')
  if has_runner
    subdir('selftest/tests')
  endif
endif

subdir('adapters')
