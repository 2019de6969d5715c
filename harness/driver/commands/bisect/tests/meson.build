git = find_program('git', native: true, required: false, disabler: true)
if has_runner and emulator.found()
  # Scratch repositories link their runners against the libraries of this build.
  link_runner = [
    meson.get_compiler('c').cmd_array(), '-static',
    '-I' + meson.project_source_root() / 'ops/include',
    '-I' + meson.project_source_root() / 'harness/runner/include',
    'kernel.c', runner_lib.full_path(), ops_lib.full_path(), '-lm', '-pthread',
    get_option('c_link_args'), get_option('b_coverage') ? ['--coverage'] : [],
    get_option('b_sanitize') != 'none' ? ['-fsanitize=' + get_option('b_sanitize')] : [],
  ]
  test('bisect', python, args: ['-B', files('test_bisect.py'), git.full_path(), link_runner],
    suite: 'bisect', kwargs: script_test + {'depends': [programs, modules]})
  test('protocol', python, args: ['-B', files('test_protocol.py'), emulator.full_path()],
    suite: 'bisect', kwargs: script_test)
endif
