test('merge-malformed',
  executable('test-merge-malformed', 'test_malformed.c',
    dependencies: [driver_dep, driver_cmocka],
    native: driver_native,
  ),
  args: files('format-1/shard-1.json', 'format-1/shard-2.json'),
  suite: 'report',
  timeout: 120,
)
test('format-1', python, args: ['-B', files('test_format_1.py')], suite: 'report',
  kwargs: script_test)

if has_runner
  flawed_runner = executable('flawed-runner', 'runner.c',
    dependencies: runner_dep,
    link_args: '-static',
  )
  elusive_runner = executable('elusive-runner', 'elusive.c',
    dependencies: runner_dep,
    link_args: '-static',
  )
  foreach name : ['accounting', 'formats', 'known', 'merge', 'parallel', 'ssh', 'terminal']
    test(name, python, args: ['-B', files('test_@0@.py'.format(name))], suite: 'report',
      kwargs: script_test + {'depends': programs + [flawed_runner, elusive_runner]})
  endforeach
endif
