scalable_runner = executable('scalable-runner', 'runner.c',
  c_args: ['-march=armv8.2-a+sve', '-DWITH_SME'], dependencies: runner_dep, link_args: '-static')

# Those of its tests that need SME run only if TWINCHECK_QEMU names an emulator that gets it right.
test('scalable', python, args: ['-B', files('test_scalable.py')], suite: 'harness',
  kwargs: script_test + {'depends': programs + [scalable_runner]})
