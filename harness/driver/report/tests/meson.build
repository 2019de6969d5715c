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
  report_runners = {}
  foreach name, source : {'flawed': 'runner.c', 'elusive': 'elusive.c', 'related': 'related.c'}
    report_runners += {
      name: executable(name + '-runner', source, dependencies: runner_dep, link_args: '-static'),
    }
  endforeach
  flawed_runner = report_runners['flawed']
  report_depends = programs + [flawed_runner, report_runners['elusive'], report_runners['related']]
  foreach name : ['accounting', 'formats', 'groups', 'known', 'merge', 'parallel', 'ssh', 'terminal']
    test(name, python, args: ['-B', files('test_@0@.py'.format(name))], suite: 'report',
      kwargs: script_test + {'depends': report_depends})
  endforeach
endif
