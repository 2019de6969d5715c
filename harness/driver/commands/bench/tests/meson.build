test('trace',
  executable('test-trace', 'test_trace.c',
    dependencies: [driver_dep, driver_cmocka], native: driver_native),
  suite: 'bench')

emulator = find_program('qemu-aarch64-static', 'qemu-aarch64', native: true, required: false)
if has_runner and emulator.found()
  loop_runners = []
  foreach name, variant : {
    'static': {'link_args': '-static'},
    'dynamic': {'link_args': '-s', 'pie': true},
    'hardware': {'link_args': '-static', 'c_args': '-DPRETEND_HARDWARE'},
  }
    loop_runners += executable('loops-' + name, 'loops.c', 'loops.S',
      include_directories: harness_include, dependencies: runner_dep, kwargs: variant)
  endforeach
  test('bench', python, args: ['-B', files('test_bench.py'), emulator.full_path()],
    suite: 'bench', kwargs: script_test + {'depends': programs + loop_runners})

  benchmark('instructions', driver,
    args: ['bench', '--baseline', files('../baseline.json')],
    verbose: true, kwargs: script_test)
endif
