# Holds the example to the project's warnings, and shows it to clang-tidy.
executable('example', '../../runners/examples/leaky_relu.c', dependencies: runner_dep)

# The tutorial's commands link statically and start the driver without an emulator.
is_plain = get_option('b_sanitize') == 'none' and not get_option('b_coverage')
if is_plain and (driver_native or not meson.is_cross_build())
  meson_program = find_program('meson', native: true, required: false, disabler: true)
  test('install', python,
    args: [
      '-B', files('test_install.py'), meson_program.full_path(),
      meson.get_compiler('c').cmd_array(), get_option('c_link_args'),
    ],
    suite: 'harness',
    kwargs: script_test + {'depends': installed_targets},
  )
  test('cortex-m', python,
    args: ['-B', files('../cortex_m/test_cortex_m.py'), meson_program.full_path()],
    suite: 'harness', kwargs: script_test)
  foreach name : ['armv7', 'cortex-m55', 'cortex-m4']
    test('target-' + name, python,
      args: ['-B', files('../targets/test_targets.py'), meson_program.full_path(), name],
      suite: 'targets', kwargs: script_test)
  endforeach
endif
