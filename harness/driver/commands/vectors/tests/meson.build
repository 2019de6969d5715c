test('npy',
  executable('test-npy', 'test_npy.c',
    dependencies: [driver_dep, driver_cmocka], native: driver_native),
  suite: 'vectors')

if python.found() and run_command(python, '-c', 'import numpy', check: false).returncode() == 0
  test('golden', python, args: ['-B', files('test_golden.py')],
    suite: 'vectors', kwargs: script_test)
  test('verify', python, args: ['-B', files('test_verify.py')],
    suite: 'vectors', kwargs: script_test)
endif

if has_runner
  test('golden-c', python,
    args: ['-B', files('test_c_source.py'), meson.get_compiler('c').cmd_array()],
    suite: 'vectors', kwargs: script_test)
endif

if get_option('extra_data') != ''
  test('wrong-vectors', python,
    args: ['-B', files('test_wrong.py'), get_option('extra_data') / 'vectors' / 'wrong'],
    suite: 'vectors', kwargs: script_test)
  test('wrong-low-bit-vectors', python,
    args: ['-B', files('test_wrong.py'), get_option('extra_data') / 'lowbit' / 'wrong', 'value'],
    suite: 'vectors', kwargs: script_test)
endif
