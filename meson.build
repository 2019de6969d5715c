project('twincheck', 'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: [
    'c_std=c11', 'optimization=2', 'debug=false', 'warning_level=2', 'pkgconfig.relocatable=true',
  ],
)

has_driver = get_option('driver') != 'none'
driver_native = meson.is_cross_build() and get_option('driver') == 'build'

# What runners are built for: the name that `--target` gives it, and its parts in harness/runner.
target = ''
runner_arch = ''
runner_os = 'linux'
if host_machine.cpu_family() == 'aarch64'
  target = 'aarch64'
  runner_arch = 'aarch64'
elif host_machine.cpu_family() == 'arm' and host_machine.system() == 'linux'
  target = 'armv7'
  runner_arch = 'armv7'
elif host_machine.cpu_family() == 'arm' and host_machine.cpu().startswith('cortex-m')
  target = host_machine.cpu()
  runner_arch = 'cortex_m'
  runner_os = 'bare_metal'
endif
is_32_bit = target not in ['', 'aarch64']
has_runner = target != ''
has_neon = target in ['aarch64', 'armv7']
if runner_arch == 'cortex_m' # where the kernel library needs at least the DSP extension
  has_neon = meson.get_compiler('c').get_define('__ARM_FEATURE_SIMD32') == '1'
endif
if is_32_bit and has_driver and not driver_native
  error('The driver needs a 64-bit machine: cross-compile with -Ddriver=build, or set -Ddriver=none')
endif

# A parent project gets no tests, installs nothing of ours, and builds only what it uses.
standalone = not meson.is_subproject()
# The runners of a 32-bit target are tested from an aarch64 build: see cross/test.
has_tests = get_option('tests') and standalone and not is_32_bit
internal = {'build_by_default': false}
installed = {'build_by_default': standalone, 'install': standalone}
runner_dir = get_option('libexecdir') / 'twincheck'
installed_runner = installed + {'install_dir': is_32_bit ? runner_dir / target : runner_dir}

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
if has_neon
  subdir('neon')
endif
subdir('harness')
subdir('vectors')
subdir('harness/install')
if has_tests and has_driver and has_runner
  subdir('harness/tests/install')
endif
