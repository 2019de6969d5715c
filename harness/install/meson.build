# What the project offers to others: as installed files, or to a parent project. Libraries and
# runners are marked for installation where they are defined.
libraries = {
  'ops': [ops_lib, ops_dep, 'Tensor descriptions, ops and the kernel table entry'],
  'ref': [ref_lib, ref_dep, 'The scalar reference, with error bounds'],
}
if has_neon
  libraries += {'neon': [neon_lib, neon_dep, 'NEON tensor kernels']}
endif
if has_runner
  libraries += {
    'runner': [runner_lib, runner_dep, 'Turns a table of kernels into a program that twincheck checks'],
  }
endif

foreach name, library : libraries
  meson.override_dependency('twincheck-' + name, library[1])
endforeach
if has_driver
  meson.override_find_program('twincheck', driver)
  meson.override_dependency('twincheck-module', module_dep, native: driver_native)
endif

if not standalone
  subdir_done()
endif

source_root = meson.project_source_root()
doc_dir = get_option('datadir') / 'doc' / 'twincheck'
installed_targets = programs + adapter_runners

foreach name, library : libraries
  folder = name == 'runner' ? 'harness/runner' : name
  install_subdir(source_root / folder / 'include/twincheck', install_dir: get_option('includedir'))
  # Meson drops a plain -L, once it has found the libraries there.
  has_scripts = name == 'runner' and runner_scripts.length() > 0
  import('pkgconfig').generate(library[0], description: library[2],
    libraries: has_scripts ? ['-Wl,-L${libdir}', runner_start_args] : [])
  installed_targets += library[0]
endforeach

if has_driver
  install_subdir(source_root / 'harness/driver/include/twincheck',
    install_dir: get_option('includedir'))
  import('pkgconfig').generate(name: 'twincheck-module', libraries: '-lm',
    description: 'Ops of your own, as a shared library that twincheck loads')
endif

cmake_dir = get_option('libdir') / 'cmake/twincheck'
foreach name : ['twincheck-config.cmake', 'twincheck-config-version.cmake']
  configure_file(input: name + '.in', output: name, install_dir: cmake_dir, install_tag: 'devel',
    configuration: {
      'version': meson.project_version(),
      'cmake_dir': get_option('prefix') / cmake_dir,
      'include_dir': get_option('prefix') / get_option('includedir'),
      'lib_dir': get_option('prefix') / get_option('libdir'),
      'bin_dir': get_option('prefix') / get_option('bindir'),
      'libraries': ' '.join(libraries.keys()),
      'start_args': has_runner ? ' '.join(runner_start_args) : '',
      'has_driver': has_driver.to_string(),
      'driver_native': (has_driver and driver_native).to_string(),
    })
endforeach

if has_driver and driver_native
  # Meson refuses to install a program for the build machine, but installs a copy of one.
  installed_targets += custom_target('installed-driver',
    input: driver,
    output: 'twincheck',
    command: ['cp', '@INPUT@', '@OUTPUT@'],
    install: true,
    install_dir: get_option('bindir'),
    install_mode: 'rwxr-xr-x',
    install_tag: 'runtime',
  )
endif

if has_driver and (driver_native or meson.can_run_host_binaries())
  installed_targets += custom_target('manual',
    output: 'twincheck.1',
    command: [driver, '--manual'],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
    install_tag: 'man',
  )
endif

if has_driver
  install_data(source_root / 'vectors/import-onnx', install_dir: runner_dir, install_mode: 'rwxr-xr-x')
  install_subdir(source_root / 'vectors/onnx_import', install_dir: runner_dir,
    exclude_files: 'meson.build', exclude_directories: '__pycache__')
  install_symlink('twincheck-import-onnx', install_dir: get_option('bindir'),
    pointing_to: runners_from_bin / 'import-onnx')
endif

foreach adapter : adapter_runners
  name = adapter.name().replace('twincheck-runner-', '')
  known = source_root / 'harness/runners/adapters' / name / 'known.txt'
  if import('fs').exists(known)
    install_data(known, install_dir: get_option('datadir') / 'twincheck/known', rename: name + '.txt')
  endif
endforeach

install_subdir(source_root / 'docs', install_dir: doc_dir, strip_directory: true, install_tag: 'doc')
install_subdir(source_root / 'harness/runners/examples', install_dir: doc_dir / 'example',
  strip_directory: true, install_tag: 'doc')
install_data(source_root / 'LICENSE', install_dir: doc_dir, install_tag: 'doc')
