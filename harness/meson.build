harness_include = include_directories('.')

# What `cross/run` builds, and what tests of the command line depend on.
programs = []

subdir('protocol')
subdir('driver')

# The programs are defined here, since scripts and `bisect` rely on where they are built.
if has_runner
  subdir('runner')
endif

if has_runner and has_neon
  runner = executable('twincheck-runner', 'runners/builtin/main.c',
    dependencies: [runner_dep, neon_dep],
    link_args: runner_link_args,
    link_depends: runner_scripts,
    kwargs: installed_runner,
  )
  programs += runner
endif

if has_runner
  subdir('runners/faults')
  faults_runner = executable('twincheck-runner-faults', faults_sources,
    c_args: faults_args,
    include_directories: faults_include,
    link_with: faults_libraries,
    dependencies: [runner_dep, libm],
    link_args: runner_link_args,
    link_depends: runner_scripts,
    kwargs: installed_runner,
  )
  programs += faults_runner
endif

if has_driver
  driver = executable('twincheck', 'driver/commands/main.c',
    dependencies: exported_driver_deps, export_dynamic: true, native: driver_native,
    kwargs: driver_native ? {'build_by_default': standalone} : installed)
  programs += driver
endif

if programs.length() > 0
  alias_target('programs', programs)
endif

if has_driver and has_tests
  subdir('tests')
  if has_runner
    subdir('tests/modules')
  endif
  subdir('tests/fuzz')
  subdir('tests/released')
  subdir('driver/shrink/tests')
  subdir('driver/commands/bench/tests')
  subdir('driver/commands/bisect/tests')
  subdir('driver/report/tests')
  subdir('driver/commands/vectors/tests')
  if has_runner
    subdir('driver/commands/selftest/tests')
    if has_sve2 and has_sme and meson.is_cross_build()
      subdir('tests/scalable')
    endif
    subdir('driver/coverage/tests')
    subdir('driver/explore/tests')
  endif
endif

subdir('runners/adapters')
