project('twincheck', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: [
    'c_std=c11', 'optimization=2', 'debug=false', 'warning_level=2', 'pkgconfig.relocatable=true',
  ],
)

has_driver = get_option('driver') != 'none'
driver_native = meson.is_cross_build() and get_option('driver') == 'build'
has_runner = host_machine.cpu_family() == 'aarch64'

# A parent project gets no tests, installs nothing of ours, and builds only what it uses.
standalone = not meson.is_subproject()
has_tests = get_option('tests') and standalone
internal = {'build_by_default': false}
installed = {'build_by_default': standalone, 'install': standalone}
runner_dir = get_option('libexecdir') / 'twincheck'
installed_runner = installed + {'install_dir': runner_dir}

# Lets a file inline its own public functions, in the libraries that every case passes through.
own_inlining = '-fno-semantic-interposition'

# Contraction would make results depend on the compiler and the machine.
common_args = [
  '-ffp-contract=off', '-D_GNU_SOURCE', '-DTW_VERSION="@0@"'.format(meson.project_version()),
  '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla',
]
if get_option('fuzz')
  if meson.is_cross_build() or meson.get_compiler('c').get_id() != 'clang'
    error('-Dfuzz=true needs a native build with CC=clang')
  endif
  common_args += ['-fsanitize=fuzzer-no-link', '-fno-sanitize-recover=all']
endif
add_project_arguments(common_args, language: 'c', native: false)
if driver_native
  add_languages('c', native: true)
  add_project_arguments(common_args, language: 'c', native: true)
endif

libm = meson.get_compiler('c').find_library('m')
driver_libm = meson.get_compiler('c', native: driver_native).find_library('m')

# Tests that need a missing cmocka are left out.
cmocka = disabler()
driver_cmocka = disabler()
if has_tests
  cmocka = dependency('cmocka', required: false, disabler: true)
  driver_cmocka = dependency('cmocka', native: driver_native, required: false, disabler: true)
endif

subdir('ops')
subdir('ref')
if has_runner
  subdir('neon')
endif
subdir('harness')
subdir('vectors')
subdir('harness/install')
if has_tests and has_driver and has_runner
  subdir('harness/tests/install')
endif
