# For tests of the command line: test(NAME, python, args: ['-B', SCRIPT], kwargs: script_test).
python = find_program('/usr/bin/python3', 'python3', native: true, required: false, disabler: true)
test_env = environment({
  'PYTHONPATH': meson.current_source_dir(),
  'TEST_BUILD': meson.project_build_root(),
})
driver_words = [driver.full_path()]
if meson.is_cross_build() and not driver_native
  # The driver itself is emulated, and cannot start an aarch64 program without help.
  qemu = find_program('qemu-aarch64-static', 'qemu-aarch64', native: true)
  libc = '/usr/aarch64-linux-gnu'
  driver_words = [qemu.full_path(), '-L', libc, '-E', 'LD_LIBRARY_PATH=' + libc / 'lib'] + driver_words
  test_env.set('TWINCHECK_QEMU', qemu.full_path())
endif
quoted_words = []
foreach word : driver_words
  quoted_words += '\'' + word.replace('\'', '\'"\'"\'') + '\''
endforeach
test_env.set('TEST_DRIVER', ' '.join(quoted_words))
script_test = {'env': test_env, 'depends': programs, 'timeout': 240}

if has_runner
  # An Arm host checks itself; elsewhere these span the variants of every kernel.
  cpus = []
  if meson.is_cross_build()
    cpus = ['--cpu', 'cortex-a53', '--cpu', 'neoverse-n1', '--cpu', 'max']
  endif
  foreach op : op_names
    test(op, driver, args: ['run', '--op', op, '--jobs', '1', cpus],
      suite: 'conformance', kwargs: script_test)
  endforeach
endif

test('driver', executable('test-driver',
  'unit.c', 'test_generated.c', 'test_judge.c', 'test_layers.c', 'test_lines.c', 'test_where.c',
  '../runner/pieces.c',
  dependencies: [driver_dep, driver_cmocka], native: driver_native), suite: 'harness', timeout: 240)

test('attention-bound', executable('test-attention', 'test_attention.c', 'attending.c',
  dependencies: [driver_dep, driver_cmocka], native: driver_native), suite: 'harness', timeout: 240)

test('q31', executable('test-q31', 'test_q31.c',
  dependencies: [driver_dep, driver_cmocka], native: driver_native), suite: 'harness', timeout: 240)

test('sums', executable('test-sums', 'test_sums.c', 'summing.c',
  dependencies: [driver_dep, driver_cmocka], native: driver_native), suite: 'harness', timeout: 240)

if has_runner
  unruly_runner = executable('twincheck-runner-unruly', 'unruly_runner.c',
    c_args: '-fno-sanitize=all', dependencies: runner_dep, link_args: '-static')
  two_faults_runner = executable('twincheck-runner-two-faults', 'two_faults_runner.c',
    c_args: '-fno-sanitize=all', dependencies: runner_dep, link_args: '-static')
  stateful_runner = executable('twincheck-runner-stateful', 'stateful_runner.c',
    c_args: '-fno-sanitize=all', dependencies: runner_dep, link_args: '-static')
  test('state', python, args: ['-B', files('test_state.py')], suite: 'harness',
    env: test_env, depends: [programs, stateful_runner], timeout: 240)
  newer_runner = executable('twincheck-runner-newer', 'newer_runner.c',
    dependencies: runner_dep, link_args: '-static')
  test('newer', python, args: ['-B', files('test_newer.py')], suite: 'harness',
    kwargs: script_test + {'depends': programs + [newer_runner]})
  limited_runner = executable('twincheck-runner-limited', 'limited_runner.c',
    c_args: '-fno-sanitize=all', dependencies: runner_dep, link_args: '-static')
  foreach name : ['commands', 'destinations', 'excuses', 'flags', 'limits', 'mishaps']
    test(name, python, args: ['-B', files('test_@0@.py'.format(name))], suite: 'harness',
      env: test_env, depends: [programs, limited_runner, unruly_runner, two_faults_runner], timeout: 240)
  endforeach
endif
